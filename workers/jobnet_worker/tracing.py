"""One OpenTelemetry trace from a submission, through the wait, to each job.

Only the user's own code loads OpenTelemetry. A process in which it has no tracer passes a trace on untouched, as the
text of W3C's `traceparent`.
"""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jobnet_worker.protocol.messages import Order

Trace = dict[str, Any]
"""What one process hands to the next: `parent`, and the attempt's description until some process has made its spans."""

_TRACEPARENT = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")
_handed: ContextVar[str | None] = ContextVar("traceparent")


def _api() -> Any:
    """`opentelemetry.trace`, if this process has been given a tracer provider."""
    api = sys.modules.get("opentelemetry.trace")
    provider = api and api.get_tracer_provider()
    return None if api is None or isinstance(provider, (api.ProxyTracerProvider, api.NoOpTracerProvider)) else api


def _context(traceparent: str | None) -> Any:
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""})


def current() -> str | None:
    """The `traceparent` for work that is started now."""
    if (api := _api()) and (span := api.get_current_span().get_span_context()).is_valid:
        return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"
    return _handed.get(_valid(os.environ.get("TRACEPARENT")))


def _valid(traceparent: str | None) -> str | None:
    return traceparent if traceparent and _TRACEPARENT.fullmatch(traceparent) else None


@contextmanager
def under(traceparent: str | None) -> Iterator[None]:
    """Go on with another process's trace, unless this one is in a span already. Malformed text counts as none."""
    token = _handed.set(_valid(traceparent))
    try:
        if _handed.get() and (api := _api()) and not api.get_current_span().get_span_context().is_valid:
            with api.use_span(api.get_current_span(_context(traceparent))):
                yield
        else:
            yield
    finally:
        _handed.reset(token)


@contextmanager
def submitting(tenant: str, jobnet: str) -> Iterator[str | None]:
    """Yields the `traceparent` to store with the runs."""
    if not (api := _api()):
        yield current()
        return
    attributes = {"jobnet.tenant": tenant, "jobnet.jobnet": jobnet}
    tracer, parent = api.get_tracer("jobnet"), _context(current())
    with tracer.start_as_current_span(f"submit {jobnet}", parent, api.SpanKind.PRODUCER, attributes):
        yield current()


def trace_of(order: Order) -> Trace:
    facts = {"tenant": order.tenant, "jobnet": order.jobnet, "job": order.job, "run": order.run}
    return {"parent": order.traceparent, "ready_at": order.ready_at, "attempt": facts | {"attempt": order.number}}


@dataclass
class Span:
    trace: Trace
    state: str = "error"
    """How the attempt ended, for the caller to set. Its detail stays out, since that may hold a secret."""


@contextmanager
def attempt(trace: Trace) -> Iterator[Span]:
    """The spans of the wait and of the attempt are made by the first process on its way that has a tracer."""
    api, facts = _api(), trace.get("attempt")
    if not api or not facts:
        with under(trace.get("parent")):
            yield Span(trace)
        return
    tracer, parent, name = api.get_tracer("jobnet"), _context(trace["parent"]), f"{facts['jobnet']}/{facts['job']}"
    attributes = {f"jobnet.{key}": value for key, value in facts.items()}
    if trace["parent"]:
        ready = min(trace["ready_at"] * 1000, time.time_ns())  # It is by the database's clock.
        tracer.start_span(f"wait {name}", parent, attributes=attributes, start_time=ready).end()
    with tracer.start_as_current_span(
        f"job {name}", parent, api.SpanKind.CONSUMER, attributes, record_exception=False, set_status_on_exception=False
    ) as made:
        span = Span({"parent": current()})
        try:
            yield span
        finally:
            made.set_attribute("jobnet.state", span.state)
            if span.state in ("error", "unknown"):
                made.set_status(api.StatusCode.ERROR)


def flush() -> None:
    """For a process that ends without running `atexit`."""
    if (api := _api()) and (force := getattr(api.get_tracer_provider(), "force_flush", None)):
        force()
