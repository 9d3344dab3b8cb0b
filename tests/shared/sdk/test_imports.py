import subprocess
import sys


def test_the_client_loads_neither_redis_nor_faststream():
    program = "import sys; from unstuck import Client, Skill; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "httpx" in loaded
    assert not {"redis", "faststream"} & set(loaded)
