"""One OpenTelemetry trace from a submission, through the wait, to each job.

Only the user's own code loads OpenTelemetry. A process in which it has no tracer passes a trace on untouched, as the
text of W3C's `traceparent`.
"""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from jobnet_worker.protocol.messages import Order, Result
    from jobnet_worker.runners.outcome import Outcome

Trace = dict[str, Any]
"""What one process hands to the next: any `parent`, and the attempt's description until its spans have been made."""
Ended = TypeVar("Ended", "Result", "Outcome")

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
    facts = {
        "tenant": order.tenant,
        "jobnet": order.jobnet,
        "job": order.job,
        "run": order.run,
        "attempt": order.number,
    }
    if order.traceparent:
        return {"parent": order.traceparent, "ready_at": order.ready_at, "attempt": facts}
    return {"attempt": facts}


def attempt(trace: Trace, job: Callable[..., Ended], *arguments: Any) -> Ended:
    """Returns `job(trace, *arguments)`, called within the attempt's span and with the trace that it is to hand on.

    The spans of the wait and of the attempt are made by the first process on its way that has a tracer. They hold the
    attempt's state but not its detail, which may hold a secret.
    """
    api, facts, traceparent = _api(), trace.get("attempt"), trace.get("parent")
    if api and facts:
        return _in_spans(api, trace, job, arguments)
    if traceparent:
        with under(traceparent):
            return job(trace, *arguments)
    token = _handed.set(None)  # This is all that `under` does with no trace, at a fraction of its cost.
    try:
        return job(trace, *arguments)
    finally:
        _handed.reset(token)


def _in_spans(api: Any, trace: Trace, job: Callable[..., Ended], arguments: tuple[Any, ...]) -> Ended:
    facts, state = trace["attempt"], "error"
    tracer, parent, name = api.get_tracer("jobnet"), _context(trace.get("parent")), f"{facts['jobnet']}/{facts['job']}"
    attributes = {f"jobnet.{key}": value for key, value in facts.items()}
    if trace.get("parent"):
        ready = min(trace["ready_at"] * 1000, time.time_ns())  # It is by the database's clock.
        tracer.start_span(f"wait {name}", parent, attributes=attributes, start_time=ready).end()
    with tracer.start_as_current_span(
        f"job {name}", parent, api.SpanKind.CONSUMER, attributes, record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            ended = job({"parent": current()}, *arguments)
            state = ended.state
            return ended
        finally:
            span.set_attribute("jobnet.state", state)
            if state in ("error", "unknown"):
                span.set_status(api.StatusCode.ERROR)


def flush() -> None:
    """For a process that ends without running `atexit`."""
    if (api := _api()) and (force := getattr(api.get_tracer_provider(), "force_flush", None)):
        force()
