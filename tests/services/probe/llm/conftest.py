import pytest

from unstuck.settings import Settings
from unstuck_cli.wiring import make_judge


@pytest.fixture
def on_model(start, server):
    """Starts the services with the stand-in server as their model."""

    def started(fallback=None, **changes):
        model = server.settings(**changes)
        return start(judge=make_judge(Settings(model=model)), model=model, fallback=fallback)

    return started
