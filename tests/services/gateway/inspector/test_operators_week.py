"""Learning what the catalog lacks, and taking over from the desk."""

import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.services.gateway.inspector.conftest import messages_arriving, serious_faults, tab_to
from tests.services.slack.stand_in import stand_in
from tests.support.servers import eventually
from unstuck_catalog.sources import load
from unstuck_cli.wiring import SERVICES
from unstuck_evolve.cases import read_cases

PAYSLIPS = ["My payslip shows the wrong tax code", "the tax code on my payslip: it's #wrong"]


async def a_week_of(system):
    for number, text in enumerate([*PAYSLIPS, "Where can I park my bicycle?"]):
        await system.say(f"/probe {text}", f"gap-{number}")
    for text in ("/probe disk-full vpn-drops", "take disk-full"):
        await system.say(text, "taken", author="u1")
    await system.say("/probe disk-full", "waiting", author="u2")
    await system.say("person", "waiting", author="u2")
    await eventually(lambda: system.events("DispatchDelivered", "waiting"))


async def test_a_gap_becomes_a_draft_skill_and_cases_by_keyboard(start, page):
    await a_week_of(system := await start())
    async with messages_arriving(system):
        await page.goto(f"{system.url}/#/gaps")
        gap = page.locator(".gap", has_text="payslip")
        await expect(gap.locator(".figure")).to_have_text("2")
        await tab_to(page, gap.locator("summary"))
        await page.keyboard.press("Enter")
        await tab_to(page, gap.get_by_role("textbox"))
        await page.keyboard.type("tax-code")
        for button in ("Download a draft skill", "Download as test cases"):
            await tab_to(page, gap.get_by_role("button", name=button))
            async with page.expect_download() as download:
                await page.keyboard.press("Enter")
            await (await download.value).save_as(Path("draft", (await download.value).suggested_filename))
    assert sorted(load([Path("draft/SKILL.md")]).skills["tax-code"].examples) == PAYSLIPS
    assert sorted((it.said[0], *it.wants) for it in read_cases(Path("draft/cases.yaml"))) == [
        (text, "tax-code") for text in PAYSLIPS
    ]


async def test_a_skills_figures_lead_to_its_conversations_by_keyboard(start, page):
    await a_week_of(system := await start())
    async with messages_arriving(system):
        await page.goto(f"{system.url}/#/skills")
        skill = page.locator(".skill", has_text="disk-full")
        await expect(skill.locator(".count b")).to_have_text(["2", "1", "0", "0", "0", "0"])
        await tab_to(page, skill.locator("summary"))
        await page.keyboard.press("Enter")
        await tab_to(page, skill.get_by_role("link", name="All its conversations"))
        await page.keyboard.press("Enter")
        await expect(page.locator("#list .id")).to_have_text(["u2", "u1"])


async def test_an_operator_takes_over_a_slack_conversation_by_keyboard(start, browser, page):
    async with stand_in("events") as slack:
        system = await start(services=(*SERVICES, "slack"), slack=slack.settings(), handoff="people")
        await slack.say("uneasy disk-full", "D1")
        await slack.posted(1)
        await slack.say("person", "D1")
        rival = await (await browser()).new_page()
        async with messages_arriving(system):
            await page.goto(f"{system.url}/#/inbox")
            await expect(page.locator(".waiting")).to_contain_text("uneasy disk-fullpersonShown: disk-full")
            await tab_to(page, page.locator(".waiting"))
            await page.keyboard.press("Enter")
            await expect(page.get_by_label("Your name")).to_be_focused()
            await page.keyboard.type("day shift\n")
            await expect(page.get_by_label("Your reply")).to_be_focused()
            await page.keyboard.type("Which drive?\n")
            assert (await slack.posted(3))["text"] == "*A person replies:*\n\nWhich drive?"
            await rival.goto(page.url)
            await expect(rival.locator(".handover")).to_contain_text("is with day shift.Take over")
            await expect(rival.locator("#composer")).to_be_hidden()
            await slack.say("aside: the second", "D1")
            await expect(page.locator(".message").last).to_contain_text("the second")
            await eventually(lambda: second_delivery(system))
            await tab_to(page, page.get_by_role("button", name="Hand back"))
            await page.keyboard.press("Enter")
            assert "back with me" in (await slack.posted(4))["text"]
        await page.get_by_role("link", name="Inbox").click()
        await expect(page.locator("#content")).to_contain_text("Nobody is waiting")


async def second_delivery(system):
    return len(await system.events("DispatchDelivered", "slack:T1:D1")) == 2


@pytest.mark.parametrize(("width", "scheme"), [(1300, "light"), (320, "dark")])
async def test_no_screen_has_a_serious_fault_or_scrolls_sideways(start, page, width, scheme):
    await a_week_of(system := await start(handoff="people"))
    await page.set_viewport_size({"width": width, "height": 700})
    await page.emulate_media(color_scheme=scheme)
    ready = {"list?skill=disk-full": "#list a", "c/waiting": "#panel dl", "inbox": ".waiting", "skills": ".skill"}
    for place, loaded in (ready | {"gaps": ".gap", "overview": ".tile", "": "#welcome"}).items():
        await page.goto(f"{system.url}/#/{place}")
        await expect(page.locator(loaded).first).to_be_visible()
        await page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        assert await serious_faults(page) == [], place
        panes = json.dumps("html, #page, #side, #desk, #scroll")
        assert await page.evaluate(
            f"[...document.querySelectorAll({panes})].every(it => it.scrollWidth <= it.clientWidth)"
        )
