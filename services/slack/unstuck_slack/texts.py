"""What each item of the outbox says, as Markdown."""

from collections.abc import Callable

from unstuck.contract.outbox import Outgoing
from unstuck.contract.state import State
from unstuck.contract.values.rounds import Round
from unstuck.contract.values.turns import Kind, Origin
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_slack.places import where

Permalink = Callable[[int, str], str]
"""From a message's turn and `ts` to its address."""


def text_of(state: State, item: Outgoing, say: Wording, link: Permalink) -> str | None:
    match item.kind:
        case "missed":
            return say("notice.missed", files=", ".join(f"`{code(name)}`" for name in item.names))
        case "thread_unread" | "thread_partly_read":
            return say(f"slack.{item.kind}")
        case "for_caller":
            return say("notice.for_caller", skill=code(state.deliveries[item.names[0]].dispatched.skill))
        case "passed":
            result = state.results[item.turn]
            unanswered = where(state, item.turn).get("called") and not (result.dispatch or result.text)
            return say("notice.passed") if unanswered else None
    turn = state.turns[item.turn]
    shown = (each.round for each in reversed(list(state.results.values())) if each.round)
    found = next((each for each in shown if each.turn == item.turn), None) if turn.kind is Kind.ROUND else None
    return _linked(turn.text, found, state, say, link) if found else say.shown(turn)


def _linked(text: str, shown: Round, state: State, say: Wording, link: Permalink) -> str:
    """Each quote leads to its message, which also says who wrote it better than a Slack id does."""
    done = ""
    for ground in (ground for line in shown.lines for ground in line.grounds):
        quote, turn = inline(ground.quote), state.turns[ground.turn]
        opening = say("line.ground", quote=quote, source="\0").partition("\0")[0]
        before, found, after = text.partition(opening)
        if found and quote in opening and (ts := where(state, ground.turn).get("ts")):
            named = say("source.peer", author=inline(turn.author or "", 80))
            if after.startswith(named):
                after = (
                    say("source.unnamed_peer" if turn.origin is Origin.PERSON else "source.external")
                    + after[len(named) :]
                )
            done, text = done + before + opening.replace(quote, f"[{quote}](<{link(ground.turn, str(ts))}>)", 1), after
    return done + text
