"""Reading the skills of all sources. What is broken is reported, and the rest is read."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unstuck.contract.values.skills import SkillEntry
from unstuck.errors import UnstuckError
from unstuck_catalog.fields import SkillRecord, clean, skill_of, warnings_of
from unstuck_catalog.files import CatalogFile, CatalogProblem, Listing, listing, text_of
from unstuck_catalog.formats import format_of
from unstuck_catalog.formats.imports import agent_files, dialogflow

_MAX_BROKEN = 10_000


@dataclass(frozen=True)
class _FoundSkill:
    skill: SkillEntry
    file: CatalogFile
    where: str


@dataclass
class LoadedSkills:
    skills: dict[str, SkillEntry] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    problems: list[CatalogProblem] = field(default_factory=list)
    listings: dict[Path, Listing] = field(default_factory=dict, repr=False)
    """What each source held just before it was read."""
    _by_file: dict[CatalogFile, list[_FoundSkill | CatalogProblem]] = field(default_factory=dict, repr=False)
    _by_source: dict[Path, list[_FoundSkill]] = field(default_factory=dict, repr=False)


def load(sources: Sequence[Path]) -> LoadedSkills:
    """A broken skill is skipped and reported. A source that does not exist is an error."""
    for source in sources:
        if not os.path.exists(source):  # noqa: PTH110 - never raises
            raise UnstuckError(f"There is no skills folder or file at {source}. Correct the `skills` setting.")
    return reload(survey(sources), LoadedSkills())


def survey(sources: Sequence[Path]) -> dict[Path, Listing]:
    return {source: listing(source) for source in sources}


def reload(listings: dict[Path, Listing], last: LoadedSkills) -> LoadedSkills:
    """Reads only the files that changed. A source that gives no skill any more keeps those that it last gave."""
    loaded, places = LoadedSkills(listings=listings), dict[str, _FoundSkill]()
    for source, entries in listings.items():
        results: list[_FoundSkill | CatalogProblem] = []
        for entry in entries:
            if isinstance(entry, CatalogFile):
                loaded._by_file[entry] = last._by_file.get(entry) or _read_file(entry)
            results += loaded._by_file[entry] if isinstance(entry, CatalogFile) else [entry]
        loaded.problems += [each for each in results if isinstance(each, CatalogProblem)]
        found = [each for each in results if isinstance(each, _FoundSkill)]
        if not found and (found := last._by_source.get(source, [])):
            loaded.problems.append(
                CatalogProblem(str(source), "it gives no skill now, so its last ones stay", warning=True)
            )
        elif not found and not results:
            loaded.problems.append(CatalogProblem(str(source), "it holds no skill", warning=True))
        loaded._by_source[source] = found
        for each in found:
            first = places.setdefault(each.skill.name, each)
            if not _same(first, each):
                cause = f"the name {each.skill.name} is taken by {first.where}"
                loaded.problems.append(CatalogProblem(each.where, cause))
    loaded.skills = {name: each.skill for name, each in places.items()}
    loaded.files = {name: each.file.path for name, each in places.items()}
    return loaded


def read(path: Path, text: str) -> list[tuple[SkillRecord, SkillEntry | UnstuckError]]:
    """Each record of a file, with its skill or with what is wrong with it."""
    return _checked(_records(path, text))


def _records(path: Path, text: str) -> Iterator[SkillRecord]:
    if path.suffix.lower() != ".md" and text.lstrip().startswith("```"):  # pasted from a chat, fence and all
        text = re.sub(r"\A\s*```\w*|```\s*\Z", lambda fence: re.sub(".", " ", fence[0]), text)
    yield from format_of(path, text).records(path, text)


def _checked(records: Iterable[SkillRecord]) -> list[tuple[SkillRecord, SkillEntry | UnstuckError]]:
    results, broken = list[tuple[SkillRecord, SkillEntry | UnstuckError]](), 0
    try:
        for record in records:
            try:
                results.append((record, skill_of(record)))
            except UnstuckError as error:
                results.append((record, error))
                if (broken := broken + 1) >= _MAX_BROKEN:
                    raise UnstuckError(f"after {broken:,} broken entries, the rest is not read") from None
    except UnstuckError as error:
        results.append((SkillRecord(error), error))
    except RecursionError:
        results.append((SkillRecord(None), UnstuckError("it is nested too deeply")))
    return results


def _read_file(file: CatalogFile) -> list[_FoundSkill | CatalogProblem]:
    shown = clean(str(file.path))
    try:
        if file.parts or file.path.suffix.lower() == ".zip":
            found = _checked(dialogflow.records(agent_files.contents(file)))
        else:
            found = read(file.path, text_of(file.path))
    except UnstuckError as error:
        return [CatalogProblem(shown, str(error))]
    results: list[_FoundSkill | CatalogProblem] = []
    for number, (record, skill) in enumerate(found, 1):
        where = f"{shown}:{record.line}" if record.line else f"{shown}, entry {number}" if len(found) > 1 else shown
        results.append(
            _FoundSkill(skill, file, where)
            if isinstance(skill, SkillEntry)
            else CatalogProblem(where, clean(str(skill)))
        )
    for cause in dict.fromkeys(cause for record, _ in found for cause in warnings_of(record)):
        results.append(CatalogProblem(shown, clean(cause), warning=True))
    return results


def _same(one: _FoundSkill, other: _FoundSkill) -> bool:
    """One entry reached twice, through a link or through two sources, is no duplicate."""
    place = [each.where.removeprefix(clean(str(each.file.path))) for each in (one, other)]
    return one.file.identity == other.file.identity and place[0] == place[1] and one.skill == other.skill
