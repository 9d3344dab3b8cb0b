import shutil
from pathlib import Path

from tests.cli.evolve.conftest import NAME, VAGUE, evolve, printed

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_ledger_of_format_1_opens_whole_and_its_promotion_can_be_undone(vague):
    """Never rewrite this fixture: the first release wrote it. Only its folder's name is filled in."""
    folder = shutil.copytree(FORMAT_1, "data-home/unstuck/evolution")
    ledger = Path(folder, "ledger.jsonl")
    ledger.write_text(ledger.read_text().replace("{folder}", str(Path.cwd())))
    entries = printed("ledger")
    assert [(entry["decision"], entry["promoted"]) for entry in entries] == [
        ("REJECTED", False),
        ("ACCEPTED", True),
        ("ROLLED_BACK", False),
        ("ACCEPTED", True),
    ]
    shutil.copy(Path(folder, entries[-1]["installed"]), vague)
    evolve("rollback", NAME)
    assert vague.read_bytes() == VAGUE.encode()
