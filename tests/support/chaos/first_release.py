"""A checkout of the first release, with an environment of its own."""

import subprocess
from pathlib import Path

from tests.support import ROOT

COMMIT = "15f0806"


def first_release() -> Path:
    folder = ROOT / ".venv" / "first-release"
    if not (folder / "Makefile").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    subprocess.run(["make", "--silent", "setup"], cwd=folder, check=True)
    return folder
