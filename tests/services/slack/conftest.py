import pytest

from tests.services.slack.stand_in import stand_in
from unstuck_cli.wiring import SERVICES


@pytest.fixture
def mode():
    return "events"


@pytest.fixture
async def slack(mode):
    async with stand_in(mode) as running:
        yield running


@pytest.fixture
async def unstuck(slack, start):
    return await start(services=(*SERVICES, "slack"), slack=slack.settings(channels=["CHELP"]))
