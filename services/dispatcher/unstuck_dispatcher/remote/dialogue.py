"""The conversation about one call of a tool: what to ask next, and what the answer does.

A tool that acts is called only once its values have been shown and have had a plain yes. That is its one confirmation,
whatever led to it, so the contract asks for none.
"""

from unstuck.text.markdown import inline
from unstuck_dispatcher.remote.call import Call, CallReply
from unstuck_dispatcher.remote.forms import Form
from unstuck_dispatcher.remote.hearing import Declined, Hearing, Stopped
from unstuck_dispatcher.remote.phrasing import Phrasing
from unstuck_dispatcher.remote.progress import ToolProgress
from unstuck_dispatcher.remote.values.problems import BadValue

MAX_MISSES = 5


class Ended(Exception):
    """The call goes no further. The message is for the person."""


class Dialogue:
    def __init__(self, call: Call, progress: ToolProgress, phrasing: Phrasing) -> None:
        self.progress = progress
        self._call = call
        self._phrasing = phrasing
        self._remark = ""
        """What to say before the next question."""

    def hear_request(self) -> None:
        form = self.progress.arguments
        for text in self._call.request:
            Hearing(form, self._phrasing).request(text)
        # A tool that only reads waits for a yes just to give the person a chance at its optional values.
        if self._call.acts or (form.next_field and _has_open_options(form)):
            form.needs_yes = True
        if form.next_field:
            self._remark = self._phrasing.about_tool("call.opening")

    def hear_answer(self) -> None:
        """Raises `Ended`."""
        progress = self.progress
        form = progress.arguments
        if progress.question:
            form = progress.question.form
        elif self._call.acts:
            form.needs_yes = True
        values_before = dict(form.values)
        hearing = Hearing(form, self._phrasing, evades=self._call.evades, declines=self._call.declines)
        try:
            hearing.answer(self._call.said)
        except BadValue as problem:
            form.misses += 1
            if form.misses >= MAX_MISSES:
                raise Ended(self._phrasing.about_tool("call.given_up")) from None
            self._remark = self._phrasing.problem(problem)
        except Declined as declined:
            if progress.question is None:
                raise Ended(self._phrasing.about_tool("call.not_run")) from None
            if isinstance(declined, Stopped):
                raise Ended(self._phrasing.about_tool("call.left")) from None
            progress.question.declined = True
        else:
            form.misses = 0
            if form.values != values_before and form.next_field:
                self._remark = self._phrasing.noted()

    def hear_rejection(self, reason: str) -> None:
        """The server would not take the arguments, so the person may change them."""
        self.progress = ToolProgress(arguments=self.progress.arguments)
        self.progress.arguments.needs_yes = True
        self.progress.arguments.agreed = False
        self._remark = self._phrasing.about_tool("call.rejected", error=inline(reason, 600))

    def next_question(self) -> CallReply | None:
        form = self.progress.open_form
        if form is None:
            return None
        field = form.next_field
        paragraphs = [self._remark]
        question = self.progress.question
        if question and not (form.values or form.skipped or form.options):
            paragraphs.append(inline(question.message, 2000))

        if field is None:
            paragraphs.append(self._review(form))
            form.shown = True
            yes_or_no = True
        else:
            paragraphs.append(self._phrasing.question(form, field))
            yes_or_no = len(form.options) == 1 or field.is_yes_or_no
        if form.misses:
            paragraphs.append(self._phrasing.way_on())
        text = "\n\n".join(filter(None, paragraphs))
        return CallReply(text, self.progress.model_dump_json(), asks=True, yes_or_no=yes_or_no)

    def framed(self, result: str) -> str:
        """Where the person has not seen the values, the result says how they were read, and what else it takes."""
        form = self.progress.arguments
        if form.agreed:
            return result
        paragraphs = [result]
        reworded = [field for field in form.given if field.name in form.reworded]
        if reworded:
            paragraphs[:0] = [self._phrasing.about_tool("call.used"), self._phrasing.values(form, reworded)]
        if _has_open_options(form):
            paragraphs.append(self._phrasing.optional("call.optional_next_time", form))
        return "\n\n".join(paragraphs)

    def _review(self, form: Form) -> str:
        say = self._phrasing.about_tool
        if form is not self.progress.arguments:
            return self._phrasing.review(form, say("call.check_answer") if form.given else "")
        opening = say("call.check" if form.given else "call.check_bare")
        warning = say("call.lasting") if self._call.server.confirm else ""
        return self._phrasing.review(form, opening, warning)


def _has_open_options(form: Form) -> bool:
    return any(not (field.required or field.has_default) for field in form.unset)
