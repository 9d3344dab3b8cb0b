import asyncio
import json
import subprocess
from pathlib import Path

from tests.support.servers import unstuck
from unstuck_catalog.sources import load

DRAFT = {"situation": 'It may be: "full" #1.', "rules_out": "it is empty", "examples": ["no room", " key: value\n"]}


async def test_the_diff_applies_and_adds_only_what_each_skill_lacks(server):
    files = {
        "skills/bare one/SKILL.md": "\ufeff---\r\nname: bare\r\n# mine\r\ndescription: Bare.\r\n---\r\nBody",
        "skills/some/SKILL.md": "---\nname: some\nmetadata:\n    situation: Mine.\ndescription: Some.\n---\n",
        "skills/bad/SKILL.md": "---\nname: bad\ndescription: Refused.\n---\n",
        "more.jsonl": '{"name": "row", "description": "A row.", "team": "x"}\n{"name": "row2", "description": "Too."}',
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    Path("unstuck.toml").write_text(f'skills = ["skills", "more.jsonl"]\n[model]\napi_base = "{server.url}/v1"')
    server.replies = [lambda body: "no" if "Refused" in body["messages"][1]["content"] else DRAFT]

    diff = Path("drafts.diff")
    done = await asyncio.to_thread(unstuck, "catalog", "enrich", "--model", "openai/stand-in", text=False)
    assert (done.returncode, b"bad is left as it is" in done.stderr) == (1, True)
    assert all(Path(name).read_bytes() == text.encode() for name, text in files.items())
    diff.write_bytes(done.stdout)
    await asyncio.to_thread(subprocess.run, ["git", "apply", "-p0", diff], check=True)

    skills = load([Path("skills"), Path("more.jsonl")]).skills
    assert {name: skill.situation for name, skill in skills.items()} == {
        **dict.fromkeys(["bare", "row", "row2"], DRAFT["situation"]),
        "some": "Mine.",
        "bad": None,
    }
    assert skills["some"].examples == skills["row"].examples == ("no room", "key: value")
    assert Path("skills/bare one/SKILL.md").read_bytes().startswith(files["skills/bare one/SKILL.md"][:-9].encode())
    assert json.loads(Path("more.jsonl").read_text().splitlines()[0])["team"] == "x"

    server.replies = [DRAFT]
    done = await asyncio.to_thread(unstuck, "catalog", "enrich", "--model", "openai/stand-in", "--write", "--json")
    assert [each["name"] for each in json.loads(done.stdout)] == ["bad"]
    assert load([Path("skills")]).skills["bad"].rules_out == "it is empty"
