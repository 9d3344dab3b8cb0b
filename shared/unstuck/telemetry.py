"""Carrying a trace from the caller through every service."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_propagator = TraceContextTextMapPropagator()
_tracer = trace.get_tracer("unstuck")


def traceparent() -> str:
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier.get("traceparent", "")


@contextmanager
def span(name: str, parent: str | None = None) -> Iterator[trace.Span]:
    """A span under `parent`, or else under the current one. Errors may quote people, so their text stays out."""
    context = _propagator.extract({"traceparent": parent}) if parent else None
    with _tracer.start_as_current_span(name, context, record_exception=False, set_status_on_exception=False) as current:
        yield current
