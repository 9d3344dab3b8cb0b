"""The helpdesk catalog as SKILL.md files, with one skill made vague. Its further cases here are model-written."""

import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from tests.support import ROOT
from unstuck.errors import UnstuckError
from unstuck_cli.main import app

HELPDESK = ROOT / "evals/routing/helpdesk"
NAME = "second-factor"
VAGUE = f"---\r\nname: {NAME}\r\nlicense: MIT\r\ndescription: Helps with some things.\r\n---\r\n\r\nAsk which app.\r\n"
SOURCE = [
    "the authenticator app shows no accounts since I changed phones",
    "the verification code never arrives by text",
]
TARGET = [
    "my authenticator codes get refused",
    "no SMS code is coming through",
    "I lost the phone that had my authenticator on it",
    "it wants a verification code and I don't get one",
    "the six digit code has always expired",
    "new phone, and the code app is blank",
    "I never receive the text with the code",
    "the one-time code does not work",
    "can't get verification texts abroad",
    "I deleted the authenticator app by accident",
]


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def skill_md(name, description, examples=(), **keys):
    head = {"name": name, **keys, "description": description, "metadata": {"examples": "\n".join(examples)}}
    return f"---\n{yaml.safe_dump(head, sort_keys=False)}---\n\nAsk which app.\n"


def write(name, content):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else yaml.safe_dump(content)).encode())
    return path


def write_cases(name, cases):
    return write(name, "".join(json.dumps({"text": text, "skill": skill}) + "\n" for text, skill in cases))


def about(texts, skill=NAME):
    return [(text, skill) for text in texts]


def evolve(*arguments, typed=""):
    return CliRunner().invoke(
        app, ["evolve", *map(str, arguments), "--skills", "skills"], typed, catch_exceptions=False
    )


def printed(*arguments, **options):
    return json.loads(evolve(*arguments, "--json", **options).stdout)


def refusal(*arguments, **options):
    with pytest.raises(UnstuckError) as caught:
        evolve(*arguments, **options)
    return str(caught.value)


def contract(**changes):
    fields = {
        "skill_name": NAME,
        "failure_owner": "skill",
        "objective": {"minimum_meaningful_gain_delta": 0.1},
        "confirmed": True,
        "cases": {name: f"{name}.jsonl" for name in ("source", "target", "regression", "challenge")},
    }
    return write("contract.yaml", fields | changes)


@pytest.fixture(autouse=True)
def vague(no_settings_from_outside):
    skills = {row["name"]: row for row in rows(HELPDESK / "skills.jsonl")}
    for name, row in skills.items():
        write(f"skills/{name}/SKILL.md", skill_md(name, row["description"], row["examples"]))
    write("good.md", skill_md(NAME, skills[NAME]["description"], skills[NAME]["examples"], license="MIT"))
    cases = [(row["text"], row["skill"]) for row in rows(HELPDESK / "cases.jsonl")]
    write_cases("source.jsonl", about(SOURCE))
    write_cases("target.jsonl", about(TARGET))
    write_cases("regression.jsonl", [case for case in cases if case[1] not in (NAME, None)])
    write_cases("challenge.jsonl", [case for case in cases if not case[1]])
    return write(f"skills/{NAME}/SKILL.md", VAGUE)
