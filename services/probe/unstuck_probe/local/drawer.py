"""Draws a round's lines from a conversation and a catalog."""

from unstuck.contract.readings import Draft, Drawing
from unstuck.contract.rounds import MOST_LINES, Ground
from unstuck.contract.scene import Scene
from unstuck.contract.skills import Catalog, SkillEntry
from unstuck.wording import Wording
from unstuck_probe.local.encoder import Vectors, shared_encoder


class Drawer:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._vectors: dict[str, Vectors] = {}

    def prepare(self, catalog: Catalog) -> None:
        if catalog.version not in self._vectors:
            texts = [skill.description for skill in catalog.candidates.values()]
            self._vectors[catalog.version] = shared_encoder().encode(texts)

    def draw(self, scene: Scene) -> Drawing:
        return Drawing(
            lines=tuple(
                Draft(
                    situation=skill.situation or skill.description,
                    grounds=(ground,),
                    rules_out=skill.rules_out or "this is not what you see",
                    skill=skill.name,
                    end=skill.end,
                )
                for skill, ground in self._found(scene)[:MOST_LINES]
            )
        )

    def shortlist(self, scene: Scene, limit: int) -> list[SkillEntry]:
        return [skill for skill, _ in self._found(scene)[:limit]]

    def _found(self, scene: Scene) -> list[tuple[SkillEntry, Ground]]:
        self.prepare(scene.catalog)
        skills = list(scene.catalog.candidates.values())
        found: dict[SkillEntry, Ground] = {}
        for turn in scene.turns[-20:] if skills else ():
            if turn.origin.may_ground and turn.turn not in scene.about_lines:
                for quote in turn.text.removeprefix("/probe").replace("\n", ". ").split(". ")[:20]:
                    scores = self._vectors[scene.catalog.version] @ shared_encoder().encode([quote])[0]
                    if quote.strip() and scores.max() > 0.3:
                        found.setdefault(skills[scores.argmax()], Ground(turn=turn.turn, quote=quote.strip()))
        return list(found.items())
