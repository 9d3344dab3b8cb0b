import asyncio
import json
from pathlib import Path

from starlette.responses import Response

from tests.support.model_server import error
from tests.support.redis_servers import RedisServer, free_port
from tests.support.servers import unstuck
from tests.support.web import web_server


async def test_each_fault_is_named_with_no_secret_and_no_skill_is_run(server, tmp_path):
    server.replies = [error(400, "Unsupported parameter: max_tokens. Your key is hush-hush or sk-abc***xyz.")]
    async with web_server(lambda _: Response()) as skill:
        Path("unstuck.toml").write_text(f"""
            model = {{ name = "openai/any", api_base = "{server.url}/v1", api_key = "hush-hush" }}
            deliver.disk-full = {{ via = "webhook", url = "{skill.url}" }}
            deliver.vpn-drops = {{ via = "webhook", url = "http://127.0.0.1:{free_port()}" }}
        """)
        with RedisServer(tmp_path, "maxmemory-policy allkeys-lru") as redis:
            done = await asyncio.to_thread(unstuck, "doctor", "--json", "--redis", redis.url)
    found = [(it["check"], it["status"]) for it in json.loads(done.stdout)["checks"] if it["status"] != "ok"]
    assert (done.returncode, found) == (1, [("redis", "warning"), ("model", "fault"), ("deliveries", "fault")])
    assert "Unsupported parameter: max_tokens. Your key is *** or ***" in done.stdout
    assert (len(server.requests), skill.requests) == (1, [])


def test_a_fresh_install_is_sound():
    done = unstuck("doctor")
    assert (done.returncode, {line.split()[0] for line in done.stdout.splitlines()}) == (0, {"ok"})
