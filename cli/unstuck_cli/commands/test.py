"""`unstuck test`."""

from pathlib import Path
from typing import Annotated

import typer

from unstuck.settings import load_settings
from unstuck.text.markdown import printable
from unstuck_cli.checking.conversations import at_once_with, run_all
from unstuck_cli.checking.script import read_script
from unstuck_cli.commands.options import Activation, Config, Json, ModelName, Skills, out, print_json
from unstuck_cli.private import private_backend, throwaway


def test(
    files: Annotated[list[Path], typer.Argument(help="Conversation tests, in YAML.")],
    config: Config = None,
    skills: Skills = None,
    activation: Activation = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Run conversation tests on a throwaway store, delivering to no real skill. Exit 1 if any fails."""
    settings = load_settings(config, skills=skills, activation=activation, model=model)
    scripts = [(path, read_script(path)) for path in files]
    at_once, results = at_once_with(settings), []
    for path, script in scripts:
        own = settings.model_copy(update={"skills": (not skills and script.skills) or settings.skills})
        with throwaway(own) as isolated, private_backend(isolated) as client:
            results += [(path, verdict) for verdict in run_all(client, script.conversations, at_once)]
    failed = sum(verdict.failure is not None for _, verdict in results)
    if as_json:
        rows = [
            {"file": str(path), "passed": not each.failure, "name": each.name, "failure": each.failure}
            for path, each in results
        ]
        print_json({"passed": len(results) - failed, "failed": failed, "conversations": rows})
    else:
        for path, each in results:
            line = f"FAIL {each.name} ({path})\n     {each.failure}" if each.failure else f"ok   {each.name}"
            out.print(printable(line), style="red" if each.failure else None, soft_wrap=True)
        out.print(f"\n{len(results) - failed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)
