"""Reads what a person's turn does."""

from unstuck.contract.readings import Reading, Shown
from unstuck.contract.scene import Scene


class Reader:
    def read(self, scene: Scene) -> Reading:
        if scene.round is None:
            return Reading()
        text = scene.latest[-1].text
        said = text.casefold().strip(" .!")
        for place, ordinal in enumerate(("first", "second", "third", "fourth")[: len(scene.round.lines)]):
            if said == f"the {ordinal} one":
                return Reading(reaches=True, answer=Shown(line=place, quote=text))
        return Reading(reaches=True, adds=True)
