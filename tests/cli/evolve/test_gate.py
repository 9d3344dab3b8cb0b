import json
from pathlib import Path

import pytest

from tests.cli.evolve.conftest import (
    HELPDESK,
    NAME,
    SOURCE,
    TARGET,
    VAGUE,
    about,
    contract,
    evolve,
    printed,
    refusal,
    rows,
    skill_md,
    write,
    write_cases,
)

LEDGER = Path("data-home/unstuck/evolution/ledger.jsonl")


def gate(*options, candidate="good.md", **changes):
    return printed("gate", contract(**changes), "--candidate", candidate, *options)


def test_only_promote_changes_the_skill_and_rollback_restores_its_bytes(vague):
    assert gate()["decision"] == "ACCEPTED"
    assert vague.read_bytes() == VAGUE.encode()
    assert gate("--promote")["promoted"]
    assert vague.read_bytes() == Path("good.md").read_bytes()
    evolve("rollback", NAME)
    assert vague.read_bytes() == VAGUE.encode()
    assert [entry["decision"] for entry in printed("ledger")] == ["ACCEPTED", "ACCEPTED", "ROLLED_BACK"]
    assert "no promotion" in refusal("rollback", NAME)


def test_an_unchanged_candidate_is_not_accepted(vague):
    result = evolve("gate", contract(), "--candidate", vague, "--promote")
    assert (result.exit_code, [entry["decision"] for entry in printed("ledger")]) == (1, ["REJECTED"])


def test_a_gain_that_crowds_out_a_neighbour_is_rejected(vague):
    theirs = [row["text"] for row in rows(HELPDESK / "cases.jsonl") if row["skill"] == "account-locked"]
    write("greedy.md", skill_md(NAME, "Fixes sign-in codes, authenticators and passwords.", [*SOURCE, *theirs]))
    entry = gate("--promote", candidate="greedy.md")
    found = entry["evaluation"]
    assert found["lower_bound"] > found["delta"]
    assert entry["decision"] == "REJECTED"
    assert ["account-locked"] in [each["crowded_out"] for each in found["regressions"]]
    assert vague.read_bytes() == VAGUE.encode()
    assert gate(candidate="greedy.md", rho=0.5)["decision"] == "ACCEPTED"


def test_a_source_case_that_still_fails_is_a_rejection():
    write_cases("source.jsonl", about([*SOURCE, "the plants in the lobby look thirsty"]))
    assert gate()["reasons"] == ["1 of the 3 source cases still fail."]


def test_too_few_cases_say_how_many_are_needed_and_copies_do_not_help():
    write_cases("target.jsonl", about(TARGET[:2] * 10))
    entry = gate()
    assert (entry["decision"], entry["evaluation"]["slices"]["target"]["cases"]) == ("INSUFFICIENT_EVIDENCE", 2)
    assert f"about {entry['evaluation']['cases_needed']} target cases" in entry["reasons"][0]


def test_a_candidate_that_quotes_the_held_out_cases_proves_nothing():
    write("copied.md", skill_md(NAME, "Helps with some things.", [*SOURCE, *TARGET]))
    assert gate(candidate="copied.md", rho=1)["decision"] == "INSUFFICIENT_EVIDENCE"


def test_a_contract_and_cases_are_read_as_people_write_them():
    write("source.json", json.dumps([{"text": text, "skill": NAME} for text in SOURCE], indent=2))
    write("target.yaml", [{"text": text, "skill": NAME} for text in TARGET])
    cases = {"source": "source.json", "target": "target.yaml"} | {
        it: f"{it}.jsonl" for it in ("regression", "challenge")
    }
    entry = gate(cases=cases, confirmed="True", invariants=None)
    assert (entry["decision"], entry["evaluation"]["slices"]["target"]["cases"]) == ("ACCEPTED", len(TARGET))


def test_an_empty_slice_is_no_pass():
    write("challenge.jsonl", "")
    assert gate()["reasons"] == ["The challenge slice has no case."]


def test_an_unconfirmed_contract_overlapping_slices_and_a_broken_candidate_are_refused():
    assert "not confirmed" in refusal("gate", contract(confirmed=False), "--candidate", "good.md")
    assert "not confirmed" in refusal("propose", contract(confirmed=False))
    assert "never closed" in refusal("gate", contract(), "--candidate", write("bad.md", "---\nname: x\n"))
    turns = [{"say": f"/probe {TARGET[0].upper()}!", "expect": {"shows": NAME}}]
    write("challenge.jsonl", {"conversations": [{"name": "again", "turns": turns}]})
    assert "target and challenge slices overlap" in refusal("gate", contract(), "--candidate", "good.md")


@pytest.mark.parametrize(
    ("invariant", "attested", "decision"),
    [
        ("Stay polite", False, "CLARIFY"),
        ("Stay polite", True, "ACCEPTED"),
        ("Keep the body, and stay polite", False, "CLARIFY"),
        ("Keep the body unchanged.", False, "ACCEPTED"),
        ("Change only: description, examples", False, "ACCEPTED"),
        ("Change only the description", True, "REJECTED"),
        ("Do not exceed token budget (+15% maximum edit delta)", True, "REJECTED"),
        ('Never say "authenticator"', False, "REJECTED"),
    ],
)
def test_an_invariant_is_checked_or_vouched_for_and_never_assumed(invariant, attested, decision):
    write_cases("regression.jsonl", [("the printer is jammed", "printer-jam")])
    assert gate(invariants=[invariant], attested=[invariant] * attested)["decision"] == decision


def test_a_scope_covers_front_matter_that_unstuck_does_not_read():
    write("wider.md", Path("good.md").read_text().replace("license: MIT", "license: MIT\nallowed-tools: Bash"))
    assert gate(candidate="wider.md", invariants=["Change only: description, examples"])["decision"] == "REJECTED"


@pytest.mark.parametrize(("owner", "decision"), [("spec", "CLARIFY"), ("noise", "RETAIN"), ("tool", "REPAIR_OTHER")])
def test_only_the_skills_own_fault_leads_to_an_edit(owner, decision, vague):
    assert gate("--promote", failure_owner=owner)["decision"] == decision
    assert vague.read_bytes() == VAGUE.encode()
    assert "no edit is drafted" in refusal("propose", "contract.yaml")


def test_conversation_tests_are_cases_too_and_both_sides_get_one_shuffle():
    def by_position(number):
        opening = {"say": f"/probe The printer on floor {number} is jammed. And my laptop battery drains in an hour."}
        return {"name": f"{number}", "turns": [opening, {"say": "the first one", "expect": {"takes": "printer-jam"}}]}

    steady = {"name": "steady", "turns": [{"say": "/probe no wifi signal", "expect": {"shows": "wifi-drops"}}]}
    write("regression.jsonl", {"conversations": [steady, *map(by_position, range(8))]})
    entry = gate()
    regression = entry["evaluation"]["slices"]["regression"]
    assert (entry["decision"], regression["wins"], regression["losses"]) == ("ACCEPTED", 0, 0)


def test_rollback_leaves_a_later_edit_alone(vague):
    gate("--promote")
    vague.write_text(edited := vague.read_text() + "One more step.\n")
    assert "has been edited since" in refusal("rollback", NAME)
    assert vague.read_text() == edited


def test_one_skill_of_a_shared_file_is_promoted_and_rolled_back_alone():
    Path("skills").rename("folders")
    skills = [{"name": NAME, "description": "Helps with some things."}]
    skills += [row for row in rows(HELPDESK / "skills.jsonl") if row["name"] != NAME]
    before = write("skills", "".join(json.dumps(row) + "\n" for row in skills)).read_text()
    assert gate("--promote")["promoted"]
    write("skills", Path("skills").read_text().replace("Clears a printer", "Frees a printer"))
    evolve("rollback", NAME)
    assert (
        rows(Path("skills"))[1:] == rows(write("expected", before.replace("Clears a printer", "Frees a printer")))[1:]
    )
    assert rows(Path("skills"))[0]["description"] == "Helps with some things."


def test_a_torn_ledger_line_costs_no_other_entry(vague):
    gate(failure_owner="noise")
    before = LEDGER.read_text() + '{"format": 1, "date": "20'
    LEDGER.write_text(before)
    gate("--promote")
    evolve("rollback", NAME)
    assert LEDGER.read_text().startswith(before)
    assert (len(printed("ledger")), vague.read_bytes()) == (3, VAGUE.encode())
