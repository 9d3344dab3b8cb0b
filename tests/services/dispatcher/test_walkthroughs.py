"""The programs in the docs, as they stand there, each in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.support import ROOT
from tests.support.redis_servers import free_port
from tests.support.servers import UNSTUCK, await_ready, process
from unstuck import Client

GUIDES = ROOT / "docs" / "guides"
SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (GUIDES / page).read_text(), re.DOTALL)


def test_the_stream_skill_the_webhook_skill_and_the_client_work_as_written():
    port, hook = free_port(), free_port()
    url, environment = f"http://127.0.0.1:{port}", os.environ | {"WEBHOOK_SECRET": SECRET, "PORT": str(hook)}
    settings = "".join(blocks("delivery.md", "toml")).replace("whsec_…", SECRET).replace("9000", str(hook))
    Path("unstuck.toml").write_text(settings)
    with ExitStack() as stack:
        for program in blocks("delivery.md", "python"):
            stack.enter_context(process(sys.executable, "-c", program, env=environment))
        stack.enter_context(process(UNSTUCK, "serve", "--port", port))
        await_ready(url)
        program = blocks("client.md", "python")[0].replace("8420", str(port))
        assert "Which drive is it?" in subprocess.check_output([sys.executable, "-c", program], text=True)
        client = stack.enter_context(Client(url))
        answered = client.send("ticket-7", "D:", author="u42")
        assert client.answer("ticket-7", answered.dispatch.id).text == "Clearing the caches on D:."
        client.send("c", "/probe The intranet vanishes every few minutes at home.")
        assert "Switching you to TCP" in client.answer("c", client.send("c", "the VPN one").dispatch.id).text
