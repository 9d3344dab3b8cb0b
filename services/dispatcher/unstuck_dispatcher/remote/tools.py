"""An MCP tool as a skill: its arguments are asked for, it is called once, and its own questions are passed on."""

import asyncio
import json
import secrets
from typing import Any

from mcp import types
from pydantic import BaseModel

from unstuck.llm.call import Model
from unstuck.remote.mcp import connected, tools
from unstuck.text.markdown import code, inline
from unstuck.text.wording import Wording
from unstuck_dispatcher.remote.call import Call, CallForgotten, CallRefused, CallReply, from_outside
from unstuck_dispatcher.remote.forms import BadValue, Form, yes_or_no
from unstuck_dispatcher.remote.proposing import proposed
from unstuck_dispatcher.webhook import Undelivered

ToolOutcome = types.CallToolResult | types.InputRequiredResult | types.ElicitRequestFormParams

_MAX_OPEN_CALLS = 1000


class ToolQuestion(BaseModel):
    message: str
    form: Form
    agreed: bool | None = None
    """Where the form has no fields, the question is a yes or a no."""

    @property
    def settled(self) -> bool:
        return self.agreed is False or (self.form.missing is None if self.form.fields else bool(self.agreed))

    def result(self) -> types.ElicitResult:
        if self.agreed is False:
            return types.ElicitResult(action="decline")
        return types.ElicitResult(action="accept", content=self.form.filled())


class ToolProgress(BaseModel):
    """The continuation. It is in the log, so the person's answer finds its way back after a restart."""

    arguments: Form
    unchecked: bool = False
    """A model proposed some of the arguments, and the person has yet to agree."""
    questions: dict[str, ToolQuestion] = {}
    request_state: str | None = None
    open_call: str | None = None
    """A server of the protocol's older versions asks while the call is open. This names that call."""

    @property
    def question(self) -> ToolQuestion | None:
        return next((it for it in self.questions.values() if not it.settled), None)


class OpenCall:
    """One `tools/call`, on a task of its own so that it can outlast the dispatch that began it."""

    def __init__(self, call: Call, progress: ToolProgress) -> None:
        self._outcomes, self._answers = asyncio.Queue[ToolOutcome | Exception](), asyncio.Queue[types.ElicitResult]()
        self.task = asyncio.create_task(self._run(call, progress))

    async def next(self, seconds: float) -> ToolOutcome:
        try:
            outcome = await asyncio.wait_for(self._outcomes.get(), seconds)
        except BaseException:
            self.task.cancel()
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def answer(self, result: types.ElicitResult) -> None:
        self._answers.put_nowait(result)

    async def _run(self, call: Call, progress: ToolProgress) -> None:
        async def on_question(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
            assert isinstance(params, types.ElicitRequestFormParams), "no other mode is declared"
            self._outcomes.put_nowait(params)
            return await self._answers.get()

        responses: Any = {key: it.result() for key, it in progress.questions.items()} or None
        try:
            async with asyncio.timeout(call.server.deadline), connected(call.server, on_question) as client:
                await tools(client)  # The SDK needs the listing for the headers that some arguments go in.
                await call.record(None)
                outcome = await client.session.call_tool(
                    call.dispatch.skill,
                    progress.arguments.filled(),
                    input_responses=responses,
                    request_state=progress.request_state,
                    allow_input_required=True,
                )
                self._outcomes.put_nowait(outcome)
        except Exception as error:
            self._outcomes.put_nowait(error)


class Tools:
    def __init__(self, wording: Wording, model: Model | None) -> None:
        self._say, self._model = wording, model
        self._open: dict[str, OpenCall] = {}

    async def deliver(self, call: Call) -> CallReply:
        if call.called:
            raise Undelivered("its worker stopped during the call")
        try:
            progress = _with_answer(call.continues, call.said) if call.continues else await self._begun(call)
        except BadValue as problem:
            asked = self._asking(call, ToolProgress.model_validate_json(call.continues or ""))
            assert asked
            return asked._replace(text=f"{self._say('call.retry', problem=inline(str(problem), 200))} {asked.text}")
        while not (reply := self._asking(call, progress)):
            outcome = await self._called(call, progress)
            if isinstance(outcome, types.CallToolResult):
                return self._result(call, outcome)
            progress.questions, progress.request_state = _questions(outcome), getattr(outcome, "request_state", None)
        return reply

    async def close(self) -> None:
        tasks = [each.task for each in self._open.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _begun(self, call: Call) -> ToolProgress:
        async with asyncio.timeout(call.server.timeout), connected(call.server) as client:
            tool = next((it for it in await tools(client) if it.name == call.dispatch.skill), None)
        if tool is None:
            raise Undelivered("its server has no such tool", final=True)
        form = Form(definition=tool.input_schema)
        if self._model and form.fields:
            form.values = await proposed(self._model, form, call.their_words)
        return ToolProgress(arguments=form, unchecked=bool(form.values))

    def _asking(self, call: Call, progress: ToolProgress) -> CallReply | None:
        say, arguments = self._say, progress.arguments
        if field := arguments.missing:
            text = field.question(say)
        elif progress.unchecked:
            values = [
                say("call.value", name=it.label, value=inline(str(arguments.values[it.name])))
                for it in arguments.fields
            ]
            text = "\n\n".join(
                [say("call.check", skill=code(call.dispatch.skill)), "\n".join(values), say("call.right")]
            )
        elif question := progress.question:
            field = question.form.missing
            opening = "" if question.form.values else inline(question.message, 2000)
            text = f"{opening}\n\n{field.question(say) if field else say('call.go_on')}".strip()
        else:
            return None
        return CallReply(text, progress.model_dump_json())

    async def _called(self, call: Call, progress: ToolProgress) -> ToolOutcome:
        if progress.open_call:
            if not (open_call := self._open.get(progress.open_call)):
                raise CallForgotten
            await call.record(None)
            open_call.answer(progress.questions[""].result())
        elif len(self._open) >= _MAX_OPEN_CALLS:
            raise Undelivered("too many calls are open", retry_after=2)
        else:
            name = progress.open_call = secrets.token_hex(8)
            open_call = self._open[name] = OpenCall(call, progress.model_copy(deep=True))
            open_call.task.add_done_callback(lambda _: self._open.pop(name))
        outcome = await open_call.next(min(call.server.timeout, call.server.deadline))
        if not isinstance(outcome, types.ElicitRequestFormParams):
            progress.open_call = None
        return outcome

    def _result(self, call: Call, result: types.CallToolResult) -> CallReply:
        text = "\n\n".join(it.text for it in result.content if isinstance(it, types.TextContent))
        if not text and result.structured_content:
            text = inline(json.dumps(result.structured_content, ensure_ascii=False), 4000)
        if result.is_error:
            raise CallRefused(text)
        return CallReply(from_outside(text) or self._say("call.done", skill=code(call.dispatch.skill)))


def _with_answer(continuation: str, said: str) -> ToolProgress:
    progress = ToolProgress.model_validate_json(continuation)
    form, question, agreed = progress.arguments, progress.question, yes_or_no(said)
    if field := form.missing:
        form.values[field.name] = field.value(said)
    elif progress.unchecked:
        # Anything but a plain yes may be a correction, so each value is then asked for.
        progress.unchecked, form.values = False, form.values if agreed else {}
    elif question and (field := question.form.missing):
        question.form.values[field.name] = field.value(said)
    elif question:
        question.agreed = agreed
    return progress


def _questions(outcome: types.InputRequiredResult | types.ElicitRequestFormParams) -> dict[str, ToolQuestion]:
    asked: dict[str, object] = {"": outcome}
    if isinstance(outcome, types.InputRequiredResult):
        asked = {key: request.params for key, request in (outcome.input_requests or {}).items()}
    forms = {key: it for key, it in asked.items() if isinstance(it, types.ElicitRequestFormParams)}
    if not forms or len(forms) < len(asked):
        raise Undelivered("it asked for something other than the person's answer", final=True)
    return {key: ToolQuestion(message=it.message, form=_form(it.requested_schema)) for key, it in forms.items()}


def _form(schema: dict[str, Any]) -> Form:
    """A question that requires nothing would never reach the person, so then all of its fields are asked for."""
    return Form(definition=schema | {"required": schema.get("required") or list(schema.get("properties") or ())})
