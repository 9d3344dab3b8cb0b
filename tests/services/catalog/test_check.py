import json
import os

from tests.support.servers import unstuck

SKILLS = """
disk-full: Finds what fills a disk and frees space.
full-disk: Finds what fills a disk and frees space.
vpn: Use when the VPN drops.
zorp: Zorp.
"""


def test_warnings_alone_pass(write):
    done = unstuck("catalog", "check", "--skills", write("s.yaml", SKILLS), "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["skills"], report["errors"]) == (0, 4, [])
    expected = ['via = "caller"', "zorp gives no situation", "cannot tell disk-full from full-disk"]
    assert all(part in each["cause"] for part, each in zip(expected, report["warnings"], strict=True))


def test_the_list_prints_in_any_locale_and_names_what_it_skipped(write):
    source = write("s.csv", "name,description\ncafé,Open.\nblank,")
    done = unstuck("catalog", "list", "--skills", source, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout.split()) == (0, ["caf\\xe9", "Open."])
    assert "s.csv:3: blank has no `description`" in done.stderr


def test_errors_are_named_and_fail(write):
    write("s.yaml", "vpn: Use when the VPN drops.\nvpn: Again.\nblank:\n  end: e\n")
    write("unstuck.toml", 'skills = ["s.yaml"]\nfallback = "help"\n[deliver.vpm]\n[deliver."*"]\nvia = "builtin"')
    done = unstuck("catalog", "check")
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "error: s.yaml:4: blank has no `description` and no `examples`",
            "error: s.yaml:2: the name vpn is taken by s.yaml:1",
            "error: fallback: there is no skill named help",
            "warning: [deliver.vpm]: there is no skill named vpm; did you mean vpn?",
            "warning: s.yaml: vpn is builtin and has no body, so its reply would be its description; add a `body`",
            "Skills: 1. Errors: 3. Warnings: 2.",
        ],
    )
