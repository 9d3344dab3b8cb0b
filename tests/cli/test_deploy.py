"""What can be checked of deploy/ with no container engine."""

import os
import re
import subprocess
from contextlib import ExitStack

import httpx
import yaml

from tests.support import ROOT
from tests.support.redis_servers import free_port
from tests.support.servers import UNSTUCK, await_ready, process, program
from unstuck import Client
from unstuck_cli.checking.conversations import run_all
from unstuck_cli.checking.script import read_script

DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}


def test_the_conversation_tests_pass_with_each_service_in_its_own_process_as_compose_starts_them(redis):
    url = f"http://127.0.0.1:{(port := free_port())}"
    by_default = {name: service for name, service in OURS.items() if "profiles" not in service}
    metrics = {name: free_port() for name in by_default}
    with ExitStack() as stack:
        for name, service in by_default.items():
            given = {
                key: re.sub(r"\${\w+:-}", "", it) for key, it in service["environment"].items() if "OTEL" not in key
            }
            given["UNSTUCK_KEYS"] = given["UNSTUCK_KEYS"].partition("${")[0] + 'token"}]'
            here = {"REDIS": redis, "HOST": "127.0.0.1", "PORT": port, "METRICS_PORT": metrics[name]}
            variables = os.environ | given | {f"UNSTUCK_{key}": str(it) for key, it in here.items()}
            stack.enter_context(process(UNSTUCK, *service["command"], env=variables))
        await_ready(url)
        with Client(url, token="token") as client:
            client.send("c", '/probe Saves fail with "no space left".')
            assert "df -h" in client.answer("c", client.send("c", "it's the disk one").dispatch.id).text
            verdicts = run_all(client, read_script(ROOT / "tests/conversations/helpdesk.yaml").conversations)
            assert [verdict for verdict in verdicts if verdict.failure] == []
        assert all(httpx.get(f"http://127.0.0.1:{it}/healthz", trust_env=False).is_success for it in metrics.values())


def test_prometheus_accepts_its_settings_and_scrapes_every_service():
    assert subprocess.run([program("promtool"), "check", "config", DEPLOY / "prometheus.yaml"]).returncode == 0
    (found,) = yaml.safe_load((DEPLOY / "prometheus.yaml").read_text())["scrape_configs"][0]["dns_sd_configs"]
    ports = {name: int(service["environment"]["UNSTUCK_METRICS_PORT"]) for name, service in OURS.items()}
    assert dict.fromkeys(found["names"], found["port"]) == ports


def test_every_mounted_file_exists():
    mounts = [each.partition(":")[0] for service in SERVICES.values() for each in service.get("volumes", ())]
    assert {(DEPLOY / each).is_file() for each in mounts if each.startswith("./")} == {True}


def test_slack_is_a_service_and_the_file_of_tokens_is_never_committed():
    assert OURS["slack"]["command"] == ["serve", "slack"]
    assert "/deploy/.env" in (ROOT / ".gitignore").read_text().split()
