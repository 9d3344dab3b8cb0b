"""`unstuck catalog`."""

import typer
from rich.table import Table

from unstuck.markdown import printable
from unstuck.settings import load_settings
from unstuck_cli.commands.enrich import enrich
from unstuck_cli.commands.options import Config, Json, Skills, out, print_json
from unstuck_cli.wiring import read_catalog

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
