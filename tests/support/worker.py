"""The command, with the judge that costs nothing: python -m tests.support.worker serve."""

from unittest.mock import patch

from tests.support.free_judge import FreeJudge
from unstuck_cli.main import app


def serve(arguments: list[str] | None = None) -> None:
    with patch("unstuck_cli.wiring.make_judge", lambda *_: FreeJudge()):
        app(arguments)


if __name__ == "__main__":
    serve()
