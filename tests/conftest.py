import gc
import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.model_server import model_server
from tests.support.servers import real_redis, system

# A worker holds every library at once, and would spend much of its time searching them for garbage.
gc.set_threshold(50_000, 10, 10)
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("UNSTUCK_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def redis():
    with real_redis() as url:
        yield url


@pytest.fixture
async def start(redis):
    """Starts services on this test's Redis, with the given settings."""
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(system(redis, **options))


@pytest.fixture
async def server():
    """A stand-in for a language model, on loopback."""
    async with model_server() as running:
        yield running


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("unstuck.runtime.consumer.TICK", 0.05)
