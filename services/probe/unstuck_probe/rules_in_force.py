"""What the settings and the current catalog allow a turn, as the `Rules` that its decision records."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from unstuck.contract.rules.table import holder_of
from unstuck.contract.rules.utterance import Utterance
from unstuck.contract.state import State
from unstuck.contract.values.skills import Catalog
from unstuck.contract.values.steps import Rules
from unstuck.contract.values.turns import Author
from unstuck.settings import Settings
from unstuck.store.catalogs import CatalogStore, is_on


@dataclass(frozen=True)
class CurrentCatalog:
    whole: Catalog
    """The one that a passed turn is delivered by."""
    within_reach: Catalog
    """Its skills that are on, and in this conversation's audience."""
    handoff: str | None


async def current_catalog(catalogs: CatalogStore, settings: Settings, state: State, person: Author) -> CurrentCatalog:
    while (whole := await catalogs.current()) is None:  # noqa: ASYNC110 - another process publishes it
        await asyncio.sleep(0.2)
    within_reach = await catalogs.within(whole, settings.audience(state.started))
    handoff = settings.handoff_after(_last_skill(state, person), whole)
    # A person can be fetched from every audience, unless that skill is switched off.
    is_out_of_reach = handoff in whole.by_name and handoff not in within_reach.by_name
    if handoff and is_out_of_reach and not is_on(whole.by_name[handoff], await catalogs.switches()):
        handoff = None
    return CurrentCatalog(whole, within_reach, handoff)


def rules_for(
    settings: Settings,
    state: State,
    person: Author,
    current: CurrentCatalog,
    pinned: Catalog,
    *,
    desk: bool,
    named: str | None,
) -> Rules:
    fallback = settings.fallback if settings.fallback in current.within_reach.by_name else None
    in_play = _skills_in_play(state, person)
    runnable = [name for name in dict.fromkeys((*in_play, named, fallback, current.handoff)) if name]
    gone = [name for name in in_play if name not in current.within_reach.by_name]
    if pinned.version != current.within_reach.version:
        gone += [skill.name for skill in pinned.candidates.values() if current.within_reach.has_withdrawn(skill)]
    still_reachable = (current.handoff, holder_of(state, person))
    return Rules(
        desk=desk,
        offers=desk or (current.handoff is not None and not current.whole.demo) or settings.handoff is not None,
        named=named,
        fallback=fallback,
        handoff=current.handoff,
        telling=telling(settings, runnable, current.whole),
        confirm=tuple(name for name in runnable if _is_confirmed_here(settings, name, current.whole)),
        withdrawn=tuple(name for name in dict.fromkeys(gone) if name not in still_reachable),
    )


def telling(settings: Settings, names: Iterable[str | None], catalog: Catalog) -> tuple[str, ...]:
    """Those of these skills that change nothing."""
    return tuple(name for name in dict.fromkeys(names) if name and not settings.acts(name, catalog))


def with_telling(utterance: Utterance, telling: tuple[str, ...]) -> Utterance:
    """The utterance, knowing also which of the skills just drawn change nothing."""
    known = tuple(dict.fromkeys((*utterance.rules.telling, *telling)))
    return replace(utterance, rules=utterance.rules.model_copy(update={"telling": known}))


def _is_confirmed_here(settings: Settings, name: str, catalog: Catalog) -> bool:
    """A tool is confirmed by the dispatcher instead, which can show the values that it would be called with."""
    return settings.delivery(name, catalog.by_name.get(name)).confirm and settings.via(name, catalog) != "mcp"


def _skills_in_play(state: State, person: Author) -> list[str]:
    """Those that were shown or offered, that have asked something, or that have just helped."""
    participant = state.participant(person)
    lines = (*(participant.run.round.lines if participant.run else ()), *participant.put_off)
    names = [line.skill for line in lines]
    names += [question.skill for question in (participant.question, participant.passed_over) if question]
    names += [skill for turn in participant.waiting for skill in state.received[turn].already_ran]
    if participant.served:
        names.append(state.deliveries[participant.served].dispatched.skill)
    return [name for name in names if name]


def _last_skill(state: State, person: Author) -> str | None:
    """The skill that last served the person, which may name who gets them next."""
    for delivery in reversed(list(state.deliveries.values())):
        dispatched = delivery.dispatched
        if dispatched.person == person and not (dispatched.handoff or dispatched.fallback):
            return dispatched.skill
    return None
