"""What is wrong with a catalog: in its files, against the settings, and in the local judge's eyes."""

import difflib
from collections.abc import Iterator

from unstuck.contract.values.skills import Catalog
from unstuck.errors import UnstuckError
from unstuck.settings import Settings
from unstuck.text.decoding import bytes_of, encoding_of
from unstuck.text.wording import Wording
from unstuck_catalog.files import CatalogProblem
from unstuck_catalog.sources import LoadedSkills
from unstuck_cli.wiring import left_to_the_caller
from unstuck_probe.drawer.derived import line_texts
from unstuck_probe.drawer.drawer import Drawer


class _Keys(Wording):
    """Gives a template's name in place of its text, to show which one a line would use."""

    def __call__(self, key: str, /, **values: object) -> str:
        return key


def problems_of(loaded: LoadedSkills, settings: Settings) -> Iterator[CatalogProblem]:
    catalog = Catalog.of(loaded.skills.values(), demo=not settings.skills)
    yield from loaded.problems
    yield from _against_settings(catalog, settings)
    for path in dict.fromkeys(loaded.files.values()):
        if not (encoding := encoding_of(bytes_of(path))).startswith("utf"):
            cause = f"it is not Unicode, and was read as {encoding}; if any letter looks wrong, save it as UTF-8"
            yield CatalogProblem(str(path), cause, warning=True)
    if not catalog.skills:
        yield CatalogProblem("skills", "no skill was found; add a SKILL.md, or correct the setting")
    for skill in catalog.skills:
        if not skill.body and settings.via(skill.name, demo=catalog.demo) == "builtin":
            cause = f"{skill.name} is builtin and has no body, so its reply would be its description; add a `body`"
            yield CatalogProblem(str(loaded.files[skill.name]), cause, warning=True)
    keys = _Keys(None)
    for name, skill in catalog.candidates.items():
        if line_texts([skill], keys)[name].situation == "derived.situation.bare":
            cause = f"the description of {name} gives no situation; say what it does, or add a `situation`"
            yield CatalogProblem(str(loaded.files[name]), cause, warning=True)
    if len(catalog.candidates) > 1:
        drawer = Drawer(Wording(settings.wording))
        try:
            pairs = drawer.confusable(catalog)
        except UnstuckError as error:
            pairs = []
            yield CatalogProblem("skills", f"they were not compared with each other. {error}", warning=True)
        for one, other in pairs:
            cause = f"the judge cannot tell {one} from {other}; say in their descriptions how they differ"
            yield CatalogProblem(str(loaded.files[one]), cause, warning=True)


def _against_settings(catalog: Catalog, settings: Settings) -> Iterator[CatalogProblem]:
    named = {f"[deliver.{name}]": name for name in settings.deliver if name not in ("*", settings.handoff)}
    for where, name in (named | ({"fallback": settings.fallback} if settings.fallback else {})).items():
        if name not in catalog.by_name:
            meant = "".join(f"; did you mean {each}?" for each in difflib.get_close_matches(name, catalog.by_name, 1))
            yield CatalogProblem(where, f"there is no skill named {name}{meant}")
    if left := left_to_the_caller(catalog.skills, settings):
        yield left
