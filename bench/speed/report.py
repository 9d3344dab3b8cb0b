"""A ratio over repeats, each of which measured both sides."""

from dataclasses import dataclass, field
from statistics import median


@dataclass
class Ratio:
    name: str
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    pairs: list[tuple[float, float]] = field(default_factory=list)

    def add(self, measured: float, against: float) -> None:
        self.pairs.append((measured, against))

    @property
    def holds(self) -> bool:
        return (self.at_least or 0) <= median(one / other for one, other in self.pairs) <= (self.at_most or 1e9)

    def __str__(self) -> str:
        ratios = [one / other for one, other in self.pairs]
        one, other = (median(side) for side in zip(*self.pairs, strict=True))
        target = f"≥ {self.at_least}" if self.at_least else f"≤ {self.at_most}" if self.at_most else ""
        verdict = target and f"  {target}: {'met' if self.holds else 'MISSED'}"
        spread = f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
        return f"{self.name}: {spread}, {one:,.1f} against {other:,.1f} {self.unit}{verdict}"
