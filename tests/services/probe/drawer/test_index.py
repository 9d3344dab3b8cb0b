import os
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from unstuck.contract.values.skills import Catalog, SkillEntry
from unstuck.text.wording import Wording
from unstuck_probe.drawer.drawer import Drawer
from unstuck_probe.drawer.vector_cache import VectorCache
from unstuck_probe.encoder import Encoder, shared_encoder

BOILER = SkillEntry(name="boiler", description="Gets the heating going when radiators stay cold.")
DRAIN = SkillEntry(name="drain", description="Clears a blocked drain.")
TEXTS = ["cold radiators", "a blocked drain"]


def test_after_a_restart_only_a_changed_skill_is_encoded(tmp_path, monkeypatch):
    Drawer(Wording(), cache=tmp_path).prepare(Catalog.of([BOILER, DRAIN]))
    texts, read = [], Encoder.read
    monkeypatch.setattr(Encoder, "read", lambda self, text: texts.append(text) or read(self, text))
    changed = DRAIN.model_copy(update={"description": "Clears a blocked sink."})
    Drawer(Wording(), cache=tmp_path).prepare(Catalog.of([BOILER, changed]))
    assert "Clears a blocked sink." in texts
    assert not any("radiators" in text for text in texts)


def overwritten(path):
    path.write_bytes(b"not a database" * 100)


def truncated(path):
    path.write_bytes(path.read_bytes()[:5000])


def with_bad_rows(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE encodings SET data = x'0102'")


def unopenable(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize("damage", [overwritten, truncated, with_bad_rows, unopenable])
def test_a_damaged_cache_gives_the_same_vectors(tmp_path, damage):
    sound = VectorCache(tmp_path).encodings(TEXTS)
    damage(next(tmp_path.iterdir()))
    assert VectorCache(tmp_path).encodings(TEXTS) == sound


def test_building_one_version_holds_up_no_other(tmp_path, monkeypatch):
    drawer, ready = Drawer(Wording(), cache=tmp_path), Catalog.of([BOILER])
    drawer.prepare(ready)
    building, release, read = threading.Event(), threading.Event(), Encoder.read

    def held(self, text):
        building.set()
        release.wait(30)
        return read(self, text)

    monkeypatch.setattr(Encoder, "read", held)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(drawer.prepare, Catalog.of([DRAIN]))
        assert building.wait(30)
        pool.submit(drawer.prepare, ready).result(20)
        assert not slow.done()
        release.set()


def test_skills_that_say_the_same_are_listed(tmp_path):
    twin = SkillEntry(name="drains", description="Clears a drain that is blocked.")
    assert Drawer(Wording(), cache=tmp_path).confusable(Catalog.of([BOILER, DRAIN, twin])) == [("drain", "drains")]


def test_any_text_can_be_encoded():
    assert shared_encoder().encode(["", "\ud800", "x" * 100_000]).shape == (3, 384)


@pytest.mark.parametrize("cached", [True, False])
def test_with_no_hub_a_cached_model_loads_and_a_missing_one_is_explained(tmp_path, cached):
    shared_encoder()
    program = (
        "from unstuck.errors import UnstuckError\n"
        "from unstuck_probe.encoder import shared_encoder\n"
        "try: shared_encoder()\n"
        "except UnstuckError as error: print(error)"
    )
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "no_proxy": "127.0.0.1"}
        if not cached:
            settings |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
        ran = subprocess.run([sys.executable, "-c", program], env=os.environ | settings, capture_output=True, text=True)
    assert ran.stderr == ""
    assert ran.stdout == "" if cached else "could not be downloaded" in ran.stdout and "HF_ENDPOINT" in ran.stdout
