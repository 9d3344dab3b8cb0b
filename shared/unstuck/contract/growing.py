"""Adding to a state's tuples and mappings. Each is copied, except during a fold of many events, which owns them.

A copy for every event would make folding a long log quadratic.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from unstuck.contract.state import State

K = TypeVar("K")
V = TypeVar("V")

_MAPPINGS = ("received", "ids", "results", "deliveries")


class _Owned(dict[K, V]):
    pass


def owned(state: State) -> State:
    """A copy that `appended` and `updated` change in place. Nobody else may see it before it is `shared` again."""
    return state._replace(turns=list(state.turns), **{name: _Owned(getattr(state, name)) for name in _MAPPINGS})  # type: ignore[arg-type]


def shared(state: State) -> State:
    return state._replace(turns=tuple(state.turns), **{name: dict(getattr(state, name)) for name in _MAPPINGS})  # type: ignore[arg-type]


def appended(items: Sequence[V], item: V) -> Sequence[V]:
    if isinstance(items, list):
        items.append(item)
        return items
    return (*items, item)


def updated(mapping: Mapping[K, V], changes: Mapping[K, V]) -> Mapping[K, V]:
    if isinstance(mapping, _Owned):
        mapping.update(changes)
        return mapping
    return {**mapping, **changes}
