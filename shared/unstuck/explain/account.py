"""A first-person account of a turn, from the log alone. It is plain text, a sentence a line."""

from collections.abc import Iterator

from unstuck.contract import events as e
from unstuck.contract.values.desk import Intent
from unstuck.contract.values.readings import Judgment, NoneShown, Reworded, Shown, TurnReading
from unstuck.contract.values.rounds import Line, SkillRun
from unstuck.contract.values.steps import Keep, Note, Open, Pass, Redraw, Step, Why
from unstuck.contract.values.turns import Kind, Origin
from unstuck.explain.episodes import ConversationRecord, Episode

_DROPPED = {
    "blank_situation": "its situation was blank",
    "blank_rules_out": "it said nothing that would rule it out",
    "no_ground": "it rested on no words",
    "no_such_turn": "it cited a turn that does not exist",
    "cannot_ground": "it cited a turn that cannot ground a line",
    "misquoted": "its quote is not in the turn that it cited",
    "our_words": "its quote only repeats what I had said",
    "unknown_skill": "its skill is not in the pinned catalog",
    "set_aside": "the person had set it aside, and it had no newer ground",
    "tried": "its skill had been tried, and had not helped",
    "other_matter": "it rested only on words about an earlier matter",
    "duplicate": "it repeated another line",
    "too_many": "the round already had four lines",
}
_KEPT = {
    Why.OWED: "the person was owed one more question",
    Why.UNSETTLED: "the words did not settle an answer that could close the run",
    Why.UNSEEN: "the message was written before the latest round was seen",
    Why.UNMOVED: "nothing had been added to the situation",
}
_FLAGS = {
    "invoked": "a request for a probe",
    "unease": "unease that does not name what is stuck",
    "reopens": "a return to the earlier round",
    "stops": "a request to stop",
    "unsettled": "an answer that does not say which line it means",
    "adds": "more of the situation",
    "admits": "consent to the read that I had offered",
    "changed": "word that something I had read has changed",
    "declines": "a refusal to have anything run",
    "lifts_decline": "a request to run it",
    "wants_several": "a claim to several lines",
    "changes_subject": "a change of subject",
    "self_harm": "words about harming themselves",
}
_INTENTS = {
    Intent.REQUEST: "a plain request",
    Intent.GREETING: "a greeting",
    Intent.ABILITIES: "a question about what I can do",
    Intent.THANKS: "thanks",
    Intent.SMALL_TALK: "small talk",
    Intent.PERSON: "a request for a person",
    Intent.HELPED: "word that the trouble is over",
    Intent.NOT_HELPED: "word that the help did not work",
    Intent.YES: "a yes",
    Intent.NO: "a no",
    Intent.MAYBE: "neither a yes nor a no",
}


def account(record: ConversationRecord, turn: int | None = None) -> str:
    """Of one turn, or of the whole conversation."""
    if turn is not None:
        return "\n".join(_turn(record, turn))
    episodes = record.episodes
    told = (at for at in range(len(record.state.turns)) if at not in episodes or at == episodes[at].answers[-1])
    return "\n\n".join(account(record, at) for at in told)


def _turn(record: ConversationRecord, turn: int) -> Iterator[str]:
    said = record.state.turns[turn]
    if episode := record.episodes.get(turn):
        yield from _episode(record, episode)
    elif found := record.evidence.get(turn):
        how = "pointed at or admitted" if found.locator else "attached"
        yield f"I read {found.source}, which turn {found.brought_by} {how}, and kept it as turn {turn}."
    elif isinstance(answer := record.answers.get(turn), e.SkillReplied):
        more = " It asked for more, so the person's next turn goes to it." if answer.more else ""
        yield f"I recorded the reply of {said.author} as turn {turn}: {_quoted(answer.text)}. It grounds nothing.{more}"
    elif isinstance(answer, e.PersonReminded):
        yield f"In turn {turn} I reminded the person of the lines that they had put off."
    elif answer:
        skill = record.state.deliveries[answer.dispatch].dispatched.skill
        yield f"In turn {turn} I told the person that {skill} had not answered. The cause: {answer.cause}."
    elif said.kind is Kind.MESSAGE and said.origin is Origin.PERSON:
        yield f"I stored turn {turn}, {_quoted(said.text)}, and have not read it yet."
    else:
        can = (
            "can ground a line, but never take one" if said.origin.may_ground else "can neither ground nor take a line"
        )
        yield f"I noted turn {turn}, {_quoted(said.text)}, unanswered: its origin is {said.origin}, so it {can}."


def _episode(record: ConversationRecord, episode: Episode) -> Iterator[str]:
    for turn in (record.state.turns[at] for at in episode.answers):
        yield f"In turn {turn.turn}, {turn.author or 'the person'} said {_quoted(turn.text)}."
    if read := episode.read:
        meant = " and as ".join(_meanings(read.reading, episode.before))
        meant = f"a call of {read.rules.named}" if read.rules.named and not read.judgment else meant
        yield f"I read that as {meant}, {_by(read.judgment)}."
        if not (read.desk and isinstance(read.step, Pass) and read.step.skill is None):
            yield from _decision(read.step)
        if read.desk:
            yield "The desk answered" + (f", and offered {read.desk.offers}." if read.desk.offers else ".")
    if episode.pinned:
        yield f"I pinned version {episode.pinned} of the catalog for the run."
    yield from (
        f"I read {it.source} as turn {at}." for at, it in record.evidence.items() if it.brought_by in episode.answers
    )
    for unread in episode.gathered.unread if episode.gathered else ():
        yield f"I could not read {unread.source}: {unread.why.replace('_', ' ')}."
    yield from _outcome(episode)
    if episode.dispatched:
        delivery = record.state.deliveries[episode.dispatched.id]
        fate = "It replied." if delivery.replies else "It failed." if delivery.failed else "It has not replied."
        yield f"I dispatched {episode.dispatched.skill}. " + (
            "It is the caller's to run." if delivery.via == "caller" and not delivery.replies else fate
        )
    elif episode.outcome:
        yield "I ran nothing."


def _meanings(reading: TurnReading, lines: tuple[Line, ...]) -> list[str]:
    names = {at: _quoted(line.situation) for at, line in enumerate(lines)}
    found = [meaning for flag, meaning in _FLAGS.items() if getattr(reading, flag)]
    found += [_INTENTS[reading.intent]] if reading.intent and not reading.answer else []
    match reading.answer:
        case Shown(line=line, quote=quote, declined=declined, tentative=tentative):
            how = "leaning to" if tentative else "taking"
            without = " without running its skill" if declined else ""
            found.append(
                f"{how} {names.get(line, 'a line that was not shown')}{without}, on the words {_quoted(quote)}"
            )
        case Reworded(quote=quote):
            found.append(f"the situation in their own words, {_quoted(quote)}")
        case NoneShown(quote=quote):
            found.append(f"refusing every line, on the words {_quoted(quote)}")
    found += [f"setting aside {names[at]}" for at in reading.sets_aside if at in names]
    found += [f"a question about {names[at]}" for at in reading.asks_about if at in names]
    found += [f"pointing at {each}" for each in reading.points_at]
    found += [f"an objection, {_quoted(reading.objection.quote)}"] if reading.objection else []
    return found or ["a remark on the lines" if reading.reaches and lines else "not meant for the probe"]


def _decision(step: Step) -> Iterator[str]:
    match step:
        case Open(skill=str(skill)):
            yield f"It would go to {skill}, whose work cannot be undone, so I asked first."
        case Open():
            yield "So I started a run."
        case Redraw():
            yield "So I drew the lines again."
        case Keep():
            yield f"I kept the lines and closed nothing, because {_KEPT[step.why]}."
        case Pass():
            yield f"So I passed it to {step.skill or 'the calling platform'}."
        case Note():
            yield "Someone else's run holds, and to it this author is a peer, so I only noted it."


def _outcome(episode: Episode) -> Iterator[str]:
    match outcome := episode.outcome:
        case e.RoundShown():
            yield from _round(outcome)
        case e.SituationRecognized(recognition=found):
            what = _quoted(found.situation) if found.situation else "no situation"
            skill = f", whose skill is {found.skill}" if found.skill else ""
            yield f"That answers the latest round, so I closed the run in turn {outcome.turn} on {what}{skill}."
            grounds = [each for line in episode.before if line.situation == found.situation for each in line.grounds]
            yield from (f"That reading rests on {_quoted(each.quote)} in turn {each.turn}." for each in grounds)
            yield from (f"It was taken despite this: {each}" for each in found.dissent)
            if found.skill and found.run is None:
                yield f"{found.skill} had been withdrawn since it was shown."
            elif found.run is SkillRun.DECLINED:
                yield "The person had declined its run."
        case e.TurnFailed():
            yield f"I could not finish, and said so in turn {outcome.turn}. The cause: {outcome.cause}."
        case e.TurnNoted() if not episode.read:
            yield "It came as history, so I noted it without reading it."
        case None:
            yield "I have not answered it yet."


def _round(shown: e.RoundShown) -> Iterator[str]:
    count = len(shown.round.lines)
    drawn = f", drawn {_by(shown.judgment)}" if shown.drawing else ""
    yield f"In turn {shown.turn} I showed {count or 'no'} line{'' if count == 1 else 's'}{drawn}."
    for line in shown.round.lines:
        grounds = " and ".join(f"{_quoted(each.quote)} in turn {each.turn}" for each in line.grounds)
        yield f"- {_quoted(line.situation)} rests on {grounds}, and would run {line.skill or 'nothing'}."
    for each in shown.dropped:
        yield f"I dropped {_quoted(each.line.situation)}, because {_DROPPED.get(each.reason, each.reason)}."
    if shown.round.owed:
        yield f"I told the person: {shown.round.owed}"
    if shown.behaviour:
        yield f"I framed the round to {shown.behaviour.replace('_', ' ')}."


def _by(judgment: Judgment | None) -> str:
    if judgment is None:
        return "from the words alone, with no judge"
    judge = "the local judge" if judgment.judge == "local" else f"the judge {judgment.judge}"
    standing_in = f", standing in for {judgment.stands_in_for} ({judgment.cause})" if judgment.stands_in_for else ""
    return f"using {judge}{standing_in}"


def _quoted(text: str) -> str:
    flat = " ".join(text[:2000].split())
    return f"“{flat if len(flat) <= 500 else flat[:500] + '…'}”"
