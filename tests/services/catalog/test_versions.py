"""What becomes of the catalog after a fault, an edit or a second server."""

from pathlib import Path

import pytest

from tests.support.servers import eventually, system
from unstuck.errors import UnstuckError
from unstuck_catalog.sources import reload


async def edited(running, description):
    Path("skills.yaml").write_text(f"disk-full: {description}")

    async def listed():
        return description in (await running.http.get("/v1/skills")).text

    await eventually(listed)


@pytest.fixture
async def running(start):
    Path("skills.yaml").write_text("disk-full: Frees space.")
    return await start(skills=["skills.yaml"])


async def test_edits_are_published_after_a_reload_has_failed(running, monkeypatch, caplog):
    failures = [OSError("a fault")]

    def once_failing(*arguments):
        if failures:
            raise failures.pop()
        return reload(*arguments)

    monkeypatch.setattr("unstuck_catalog.watching.reload", once_failing)
    await edited(running, "Clears caches.")
    assert "starts again" in caplog.text


async def test_a_version_that_no_conversation_uses_is_dropped(running):
    await running.say("/probe disk-full")
    for description in ("Never used.", "The latest."):
        await edited(running, description)

    async def kept():
        stored = [await running.store.redis.get(key) or "" for key in await running.store.redis.keys("*:version:*")]
        return len(stored) == 2 and " ".join(stored)

    assert "Never used" not in await eventually(kept)
    assert (await running.say("take disk-full"))["outcome"] == "recognized"


async def test_a_second_server_on_one_data_folder_cannot_replace_the_catalog(tmp_path, monkeypatch):
    monkeypatch.setattr("unstuck_catalog.service.LASTS_SECONDS", 0)
    Path("skills.yaml").write_text("other: Does something else.")
    async with system(None, data=tmp_path) as first:
        with pytest.raises(UnstuckError, match="other skills"):
            async with system(None, data=tmp_path, skills=["skills.yaml"]):
                pass
        assert "disk-full" in (await first.http.get("/v1/skills")).text
