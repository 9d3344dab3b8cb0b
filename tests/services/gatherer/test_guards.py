"""The gatherer never leaves its roots and hosts. Every folder and server here is the test's own."""

import asyncio
import gzip
import os
from pathlib import Path

import pytest
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from tests.support.model_server import dripping
from tests.support.web import web_server
from unstuck.errors import UnstuckError
from unstuck_gatherer.folders import Folders
from unstuck_gatherer.reads import Unreadable
from unstuck_gatherer.web import MAX_BYTES, Web


@pytest.fixture
def folders(tmp_path):
    for name in ("root/sub/a.log", "root-too/b.log", "outside/secret.log"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    links = {
        "in": "sub/a.log",
        "out": "../outside/secret.log",
        "dir": "../outside",
        "gone": "../outside/no",
        "loop": "loop",
    }
    for name, target in links.items():
        Path("root", name).symlink_to(target)
    os.mkfifo("root/pipe")
    Path("root/core").write_bytes(bytes(range(256)))
    return Folders([tmp_path / "root"])


def read(folders, written):
    try:
        return folders.read(folders.locate(written.format(Path.cwd()))).text
    except Unreadable as refused:
        return refused.why.value


@pytest.mark.parametrize(
    "written", ["{}/root/sub/a.log", "sub/a.log", "root/sub/a.log", "{}/root/in", "sub/../sub/a.log"]
)
def test_a_file_under_a_root_is_read(folders, written):
    assert read(folders, written) == "root/sub/a.log"


@pytest.mark.parametrize(
    "written",
    [
        *("{}/outside/secret.log", "{}/outside/no.log", "{}/root/../outside/secret.log", "../outside/secret.log"),
        *("{}/root-too/b.log", "{}/root/out", "{}/root/gone", "{}/root/dir/secret.log", "{}/root/dir/no.log", "a\0b"),
    ],
)
def test_whatever_is_outside_gets_one_refusal_whether_or_not_it_exists(folders, written):
    assert read(folders, written) == "not_allowed"


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("pipe", "not_text"),
        ("core", "not_text"),
        ("loop", "not_text"),
        ("no.log", "not_found"),
        ("x" * 300, "not_found"),
    ],
)
def test_only_regular_text_files_are_read(folders, name, why):
    assert read(folders, name) == why


def test_a_link_that_appears_after_the_check_is_not_followed(folders):
    Path("outside/a.log").write_text("secret")
    located = folders.locate("sub/a.log")
    Path("root/sub").rename("root/was")
    Path("root/sub").symlink_to("../outside")
    with pytest.raises(Unreadable):
        folders.read(located)


def test_only_plain_files_inside_are_offered(folders):
    assert {path.name for path in folders.worth_offering(folders.roots, "")} == {"a.log", "core"}


def test_a_very_large_file_is_read_from_its_end_with_true_line_numbers(folders, monkeypatch):
    monkeypatch.setattr("unstuck_gatherer.folders.MAX_BYTES", 50)
    Path("root/big.log").write_text("".join(f"line {n}\n" for n in range(1, 1001)))
    content = folders.read(folders.locate("big.log"))
    assert content.text.startswith(f"line {content.first_line}\n") and len(content.text) < 50


@pytest.mark.parametrize("make", [lambda: Folders([Path("nowhere")]), lambda: Web(["https://a.example/"])])
def test_a_wrong_setting_is_refused_at_the_start(make):
    with pytest.raises(UnstuckError, match="gather"):
        make()


async def fetched(web, url):
    try:
        return (await web.fetch(url)).text
    except Unreadable as refused:
        return refused.why.value


async def test_a_page_is_read_as_its_text_through_a_redirect_on_its_host():
    page = HTMLResponse("<script>x()</script><h1>Status</h1><p>VPN <b>down</b>\n&amp; out</p>")
    async with web_server(lambda it: page if it.url.path == "/now" else RedirectResponse("/now")) as site:
        assert await fetched(Web([site.host]), site.url) == "Status\nVPN down & out"


async def test_no_other_host_or_port_is_asked_directly_or_by_redirect():
    async with (
        web_server(lambda _: PlainTextResponse("secret")) as other,
        web_server(lambda it: RedirectResponse(it.query_params["to"])) as site,
    ):
        elsewhere = [other.url, f"http://{site.host}@{other.host}/", other.url.replace("http", "ftp")]
        for url in (*elsewhere, *(f"{site.url}/?to={url}" for url in elsewhere)):
            assert await fetched(Web([site.host]), url) == "not_allowed"
        assert await fetched(Web([]), other.url) == "not_allowed"
        assert other.requests == []


async def test_size_time_and_loops_are_capped(monkeypatch):
    bomb = await asyncio.to_thread(gzip.compress, b"a" * 4 * MAX_BYTES)
    answers = {
        "/bomb": lambda: Response(bomb, headers={"content-encoding": "gzip"}),
        "/loop": lambda: RedirectResponse("/loop"),
        "/gone": lambda: Response(status_code=404),
        "/drip": dripping,
    }
    async with web_server(lambda it: answers[it.url.path]()) as site:
        web = Web([site.host])
        assert len(await fetched(web, f"{site.url}/bomb")) == MAX_BYTES
        assert [await fetched(web, f"{site.url}/{path}") for path in ("loop", "gone")] == ["not_found"] * 2
        monkeypatch.setattr("unstuck_gatherer.web.SECONDS", 0.3)
        assert await fetched(web, f"{site.url}/drip") == "too_slow"
