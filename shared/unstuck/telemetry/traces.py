"""Carrying a trace from the caller through every service.

With no tracer provider there are no spans, and only the `traceparent` is carried: logs, events and skills still get it.
"""

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opentelemetry import trace
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_propagator = TraceContextTextMapPropagator()
_tracer = trace.get_tracer("unstuck")
_carried: ContextVar[str] = ContextVar("traceparent", default="")
_VALID = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")


def traceparent() -> str:
    if not (context := trace.get_current_span().get_span_context()).is_valid:
        return _carried.get()
    return f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}"


def trace_id(parent: str) -> str:
    return parent[3:35]


@contextmanager
def span(name: str, parent: str | None = None, kind: SpanKind = SpanKind.INTERNAL) -> Iterator[trace.Span]:
    """A span under `parent`, or else under the current one. Errors may quote people, so their text stays out."""
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        token = _carried.set(parent if parent and _VALID.fullmatch(parent) else _carried.get() or _new_trace())
        try:
            yield trace.INVALID_SPAN
        finally:
            _carried.reset(token)
        return
    context = _propagator.extract({"traceparent": parent}) if parent else None
    with _tracer.start_as_current_span(
        name, context, kind, record_exception=False, set_status_on_exception=False
    ) as it:
        try:
            yield it
        except Exception as error:
            it.set_attribute("error.type", type(error).__name__)
            it.set_status(StatusCode.ERROR)
            raise


def _new_trace() -> str:
    return f"00-{random.getrandbits(128) or 1:032x}-{random.getrandbits(64) or 1:016x}-01"
