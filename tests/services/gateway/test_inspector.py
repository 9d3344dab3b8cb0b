"""The inspector in a real Chromium."""

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.servers import program
from unstuck_cli.wiring import SERVICES

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = "<img src=x onerror=alert(1)> **bold** [link](http://localhost/) 🙂"
KEYS = [{"name": "ours", "token": "one"}, {"name": "theirs", "token": "two"}]

expect.set_options(timeout=30_000)


@pytest.fixture
async def page():
    path = program("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET)
        page, errors = await browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        await browser.close()
    assert errors == []


async def say(page, text):
    await page.get_by_label("Your message").fill(text)
    await page.get_by_role("button", name="Send").click()


async def test_it_holds_a_conversation_and_sees_another_arrive_live(start, page):
    system = await start(services=(*SERVICES, "observer"), observe=[{"target": "EvidenceTrace"}])
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await page.goto(system.url)
    await say(page, f"{MARKUP} disk-full or vpn-drops")
    await expect(page.locator(".line")).to_have_count(2)
    await expect(page.locator(".message mark")).to_have_text(["disk-full", "vpn-drops"])
    await say(page, "take disk-full")
    await expect(page.locator(".reply")).to_contain_text("df -h")
    for tab, text in {"Workspace": "concluding", "Explanation": MARKUP, "Timings": "draw", "Audit": "intact"}.items():
        await page.get_by_role("tab", name=tab).click()
        await expect(page.locator("#panel")).to_contain_text(text)

    await system.say(f"/probe {MARKUP} slow-query", "elsewhere", author=MARKUP)
    await system.say("none", "elsewhere", author=MARKUP)
    await page.locator("#list a", has_text="elsewhere").click()
    await expect(page.locator(".trace")).to_contain_text("none of these")
    await expect(page.get_by_label("Your message")).to_be_hidden()
    await page.get_by_role("link", name="Overview").click()
    await expect(page.locator(".gaps li")).to_contain_text(MARKUP)
    assert await page.locator("img").count() == 1
    assert all(url.startswith(system.url) for url in asked)

    await page.set_viewport_size({"width": 360, "height": 700})
    for place in ("overview", "list", "c/elsewhere"):
        await page.goto(f"{system.url}/#/{place}")
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360


async def test_it_asks_for_a_key_and_shows_only_that_keys_conversations(start, page):
    system = await start(keys=KEYS)
    ours, theirs = ({"authorization": f"Bearer {key['token']}"} for key in KEYS)
    assert (await page.goto(system.url)).status == 401
    await page.locator("#token").fill("one")
    await page.get_by_role("button", name="Open").click()
    await expect(page.locator("#live")).to_have_text("Live")
    await system.say("/probe disk-full", "hidden", headers=theirs)
    await system.say("/probe disk-full", "visible", headers=ours)
    await expect(page.locator("#list .id")).to_have_text(["visible"])
    for path in ("overview", "changes", "conversations/hidden", "conversations/hidden/audit"):
        assert (await system.http.get(f"/inspector/{path}")).status_code == 401
    assert (await system.http.get("/inspector/conversations/hidden", headers=ours)).status_code == 404
    assert (await system.http.get("/inspector/overview", headers=ours)).json()["conversations"] == 1
