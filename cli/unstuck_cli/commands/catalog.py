"""`unstuck catalog`."""

import typer
from rich.table import Table

from unstuck.settings import load_settings
from unstuck.text.markdown import printable
from unstuck_catalog.sources import load
from unstuck_cli.commands.enrich import enrich
from unstuck_cli.commands.options import Config, Json, Skills, out, print_json
from unstuck_cli.wiring import DEMO_SKILLS, read_catalog

app = typer.Typer(help="Look at the skills.", no_args_is_help=True)
app.command()(enrich)


@app.command("list")
def list_skills(config: Config = None, skills: Skills = None, as_json: Json = False) -> None:
    """Show the skills as they are read."""
    catalog = read_catalog(load_settings(config, skills=skills))
    if as_json:
        return print_json([skill.model_dump(exclude={"body"}) for skill in catalog.skills])
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(style="bold", no_wrap=True)
    for skill in catalog.skills:
        table.add_row(printable(skill.name), printable(skill.description))
    return out.print(table)


@app.command()
def check(config: Config = None, skills: Skills = None, as_json: Json = False) -> None:
    """Name what is wrong with the skills. Exits with 1 on an error, and with 0 on warnings alone."""
    from unstuck_cli.checking.catalog import problems_of  # Only this command pays for the encoder.

    settings = load_settings(config, skills=skills)
    loaded = load(settings.skills or [DEMO_SKILLS])
    problems = sorted(problems_of(loaded, settings), key=lambda problem: problem.warning)
    errors = [problem for problem in problems if not problem.warning]
    warnings = problems[len(errors) :]
    if as_json:
        print_json(
            {
                "skills": len(loaded.skills),
                "errors": [{"where": each.where, "cause": each.cause} for each in errors],
                "warnings": [{"where": each.where, "cause": each.cause} for each in warnings],
            }
        )
    else:
        for problem in problems:
            out.print(printable(f"{'warning' if problem.warning else 'error'}: {problem}"), soft_wrap=True)
        out.print(f"Skills: {len(loaded.skills)}. Errors: {len(errors)}. Warnings: {len(warnings)}.")
    raise typer.Exit(1 if errors else 0)
