import asyncio
import os
import subprocess
import sys

from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from unstuck.runtime.serving import listen, serving, url_of

PROGRAM = "from unstuck_probe.onnx_models import HubModel; print(open(HubModel('a/b', 'f' * 40).file('c')).read())"


async def only_main(request):
    """Stands in for a mirror of the hub that holds a model's latest revision alone."""
    if request.path_params["revision"] not in ("main", "a" * 40):
        return Response(status_code=404, headers={"x-error-code": "RevisionNotFound"})
    return Response("weights", headers={"etag": '"1"', "x-repo-commit": "a" * 40})


async def test_a_hub_that_lacks_the_pinned_revision_gives_a_warning(tmp_path):
    with listen("127.0.0.1", 0) as listener:
        settings = {"HF_ENDPOINT": url_of(listener), "HF_HUB_CACHE": str(tmp_path), "no_proxy": "127.0.0.1"}
        async with serving(Starlette(routes=[Route("/a/b/resolve/{revision}/c", only_main)]), listener):
            ran = await asyncio.to_thread(
                subprocess.run, [sys.executable, "-c", PROGRAM], env=os.environ | settings, capture_output=True
            )
    assert ran.stdout == b"weights\n" and b"lacks revision" in ran.stderr
