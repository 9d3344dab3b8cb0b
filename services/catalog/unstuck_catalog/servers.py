"""Skills that MCP servers and A2A agents list. A server that is down keeps those that it last gave."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from unstuck.contract.values.skills import SkillEntry
from unstuck.remote import cause_of, protocol
from unstuck.settings import Settings, remote_of
from unstuck_catalog.fields import clean
from unstuck_catalog.files import CatalogProblem
from unstuck_catalog.sources import LoadedSkills

REFRESH_SECONDS = 10.0


class Servers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._protocols = {source: protocol(remote_of(source).protocol) for source in settings.servers}
        self._skills: dict[str, list[SkillEntry]] = {}
        self._down: dict[str, str] = {}

    def remember(self, skills: Iterable[SkillEntry]) -> None:
        """Takes the catalog from before a restart, for the servers that do not answer now."""
        for skill in skills:
            for source in self._down:
                if skill.remote == remote_of(source):
                    self._skills.setdefault(source, []).append(skill)

    async def refresh(self) -> None:
        await asyncio.gather(*map(self._refresh, self._protocols))

    def beside(self, loaded: LoadedSkills) -> LoadedSkills:
        """A server cannot take the name of a skill that is in a file."""
        skills, problems = dict(loaded.skills), list(loaded.problems)
        for source in self._protocols:
            where = remote_of(source).address
            if source in self._down:
                problems.append(CatalogProblem(where, f"its skills cannot be listed: {self._down[source]}"))
            for skill in self._skills.get(source, ()):
                if skills.setdefault(skill.name, skill) is not skill:
                    problems.append(CatalogProblem(where, f"the name {skill.name} is taken"))
        return replace(loaded, skills=skills, problems=problems)

    async def _refresh(self, source: str) -> None:
        server = self._settings.server(source)
        try:
            async with asyncio.timeout(server.timeout):
                listed = await self._protocols[source].skills(server)
        except Exception as error:  # The SDKs raise groups of their own errors and their transports'.
            self._down[source] = cause_of(error)
            return
        self._down.pop(source, None)
        self._skills[source] = [_tidied(skill, source) for skill in listed if clean(skill.name)]


def _tidied(skill: SkillEntry, source: str) -> SkillEntry:
    description = clean(skill.description)[:4096] or skill.name.replace("_", " ").replace("-", " ")
    examples = tuple(filter(None, map(clean, skill.examples[:100])))
    return skill.model_copy(update={"description": description, "examples": examples, "remote": remote_of(source)})
