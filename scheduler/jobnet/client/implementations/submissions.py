"""Starting work. Each is committed before it returns, or with the caller's `connection`, even with no scheduler up."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace

from jobnet import store
from jobnet.client.arguments import Span, When, Words
from jobnet.client.context import Context
from jobnet.client.heads import Head
from jobnet.client.limits import ROWS_READ_AT_ONCE, Rest
from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params, text_of
from jobnet.engine import records
from jobnet.engine.dates import once
from jobnet.engine.graph.signal_checks import check_signal
from jobnet.engine.submissions import debounce, new_submission
from jobnet.errors import BadInput, Refused
from jobnet.store.bulk import chunks
from jobnet.store.submissions import Destination
from jobnet.timing.hints import listed
from jobnet.timing.instants import Instant, parse_date, parse_duration, parse_time
from jobnet.views import Run
from jobnet_worker import tracing


def submit(
    context: Context,
    jobnet: str,
    params: Params | None,
    *,
    key: str | None,
    business_date: str | date | None,
    delay: Span | None,
    at: When | None,
    debounce: str | None,
    again: bool,
    priority: int | None,
    comment: str | None,
    connection: object,
) -> Run:
    keys = [f"key:{key}"] if key else None
    return _submit(
        context,
        jobnet,
        [params or {}],
        keys,
        _Terms(_day(business_date), delay, at, again, priority, debounce),
        comment,
        connection,
    )[0]


def submit_many(
    context: Context,
    jobnet: str,
    params: list[Params],
    *,
    key: str | None,
    business_date: str | date | None,
    delay: Span | None,
    at: When | None,
    again: bool,
    priority: int | None,
    comment: str | None,
    connection: object,
) -> list[Run]:
    keys = _batch_keys(key, range(len(params))) if key else None
    # The rest of a batch is found by its key, so one that has none gets one if it takes more than a page.
    key = key or context.backend.ids.attempt()
    terms = _Terms(_day(business_date), delay, at, again, priority, spare_key=key)
    views = _submit(context, jobnet, params, keys, terms, comment, connection)
    if context.page.is_full:
        context.page.rest = Rest("batch", {"jobnet": jobnet, "key": key, "count": len(params), "start": len(views)})
    return views


def batch(context: Context, jobnet: str, key: str, count: int, *, start: int) -> list[Run]:
    with context.database.read() as connection:
        context.zone_of(connection, jobnet)  # It refuses a jobnet that never was.
        filed_as = store.filing.Filing(connection).of(context.tenant, jobnet)
        own = store.submissions.Own(context.database, connection)

        def numbered() -> Iterator[tuple[int, Run]]:
            for numbers in chunks(range(start, count), ROWS_READ_AT_ONCE):
                keys = _batch_keys(key, numbers)
                found = own.runs_by_key(context.tenant, jobnet, filed_as, keys)
                runs = {number: found[each] for number, each in zip(numbers, keys, strict=True) if each in found}
                yield from zip(runs, context.views(connection, list(runs.values())), strict=True)

        taken = context.page.fill(numbered())
    if context.page.is_full:
        context.page.rest = Rest("batch", {"jobnet": jobnet, "key": key, "count": count, "start": taken[-1][0] + 1})
    return [view for _, view in taken]


def _batch_keys(key: str, numbers: Iterable[int]) -> list[str]:
    return [f"batch:{number}:{key}" for number in numbers]


@dataclass
class _Terms:
    business_date: str | None
    delay: str | timedelta | None
    at: When | None
    again: bool
    priority: int | None
    debounce: str | None = None
    spare_key: str = ""
    """The key that a batch with none is stored under, if its answer takes more than a page."""

    @property
    def is_plain(self) -> bool:
        return not self.again and all(each is None for each in (self.business_date, self.delay, self.at, self.debounce))

    def due(self, now: Instant, definition: Definition) -> Instant | None:
        if self.delay is not None and self.at is not None:
            raise BadInput("Give a delay or a time, not both.")
        if self.at is not None:
            return parse_time(str(self.at), definition.plan_at(now).zone)
        return None if self.delay is None else now + parse_duration(str(self.delay))


def _submit(
    context: Context,
    jobnet: str,
    params: list[Params],
    keys: list[str] | None,
    terms: _Terms,
    comment: str | None,
    callers: object,
) -> list[Run]:
    with tracing.submitting(context.tenant, jobnet) as traceparent, context.database.read() as connection:
        is_plain = len(params) == 1 and not (keys or comment) and callers is None and context.database.postgresql
        if (
            is_plain
            and terms.is_plain
            and (views := _on_a_guess(context, connection, jobnet, params, terms, traceparent))
        ):
            return views
        destination, asked_at = context.destination(connection, callers), time.monotonic()
        if (head := context.head_if_any(connection, jobnet)) is None:
            head = context.head(connection, jobnet := store.jobnets.present_name(connection, context.tenant, jobnet)[0])
        context.backend.heads.note((context.tenant, jobnet), head, asked_at)
        runs = _new_runs(context, jobnet, head, params, terms, traceparent)
        for run, key in zip(runs, keys or (), strict=False):
            run.key = key
        first_runs = partial(_first_runs, context, connection, destination, jobnet, head, runs, terms.business_date)
        if head.definition.business_dates != "any":
            _refuse_repeats(connection, head, runs, first_runs)
        # A lone run always fits a page, so its view can wait until the leader is on its way.
        views = [] if keys or len(runs) == 1 else context.page.fill(context.new_views(head, runs))
        if context.page.is_full:
            for run, key in zip(runs, _batch_keys(terms.spare_key, range(len(runs))), strict=True):
                run.key = key
        with destination.together() if len(runs) > 1 or comment or terms.again else nullcontext():
            if keys and len(runs) > 1:
                first_runs()  # So that a refusal leaves no part of the batch in a caller's transaction.
            destination.add_runs(runs, head.filed_as)
            stored = first_runs() if keys else runs
            made = sum(first.id == run.id for first, run in zip(stored, runs, strict=True))
            if (comment or terms.again) and made:
                options = {"runs": made, "again": terms.again}
                destination.add_command(context.command("submit", jobnet, head.now, comment, options, done=True))
        what = "delayed" if runs and runs[0].not_before else "submissions"
        destination.after_commit(what, lambda: context.backend.wake(what))
        return views or context.page.fill(context.views(connection, stored) if keys else context.new_views(head, runs))


def _new_runs(
    context: Context, jobnet: str, head: Head, params: list[Params], terms: _Terms, traceparent: str | None
) -> list[records.Run]:
    context.limits.check_answer(len(params), len(params) * len(head.definition.plan_at(head.now).jobs))
    about = context.backend.ids, (context.tenant, jobnet), head.version, head.definition, head.now
    due = terms.due(head.now, head.definition)
    runs = [new_submission(*about, check_params(each), terms.business_date, due) for each in params]
    for run in runs:
        run.who, run.involved = context.who, context.involved
        run.again, run.priority, run.traceparent = terms.again, terms.priority, traceparent
        if terms.debounce is not None:
            debounce(run, terms.debounce)
    return runs


def _first_runs(
    context: Context,
    connection: store.Connection,
    destination: Destination,
    jobnet: str,
    head: Head,
    runs: list[records.Run],
    business_date: str | None,
) -> list[records.Run]:
    """For each run, the one that is stored under its key, or else itself."""
    found = destination.runs_by_key(context.tenant, jobnet, head.filed_as, [run.key for run in runs if run.key])
    for run in runs:
        if (first := found.get(run.key)) and first.id != run.id:
            _require_same(first, run, context.definition(connection, first.version) or head.definition, business_date)
    return [found.get(run.key, run) for run in runs]


def _refuse_repeats(
    connection: store.Connection, head: Head, runs: list[records.Run], first_runs: Callable[[], list[records.Run]]
) -> None:
    def check() -> None:
        fresh = [run for first, run in zip(first_runs(), runs, strict=True) if first is run]
        once.refuse_repeats(
            store.dates.ledger(connection), head.definition, fresh, store.dates.unread(connection, fresh)
        )

    try:
        check()
    except Refused:
        check()  # The run that is in the way may be this very one, which another caller has stored meanwhile.


def _on_a_guess(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    params: list[Params],
    terms: _Terms,
    traceparent: str | None,
) -> list[Run]:
    """Stores one run in one round trip, if the jobnet is still as this client last saw it."""
    if (
        head := context.backend.heads.guess((context.tenant, jobnet))
    ) is None or head.definition.business_dates != "any":
        return []
    try:
        [run] = _new_runs(context, jobnet, head, params, terms, traceparent)
    except BadInput:
        return []  # The present definition decides.
    wake = partial(context.backend.wake, store.early_wakes.wake_for(run.id))
    if not store.jobnets.add_run_if_unchanged(context.database, connection, run, head.filed_as, head.now, wake):
        return []
    wake()
    return list(context.new_views(head, [run]))


def _require_same(first: records.Run, again: records.Run, definition: Definition, business_date: str | None) -> None:
    """Refuses a key that is used again for another submission. To give a default is the same as to leave it out."""
    if other := _differing(first.params_in(definition), replace(first, params=again.params).params_in(definition)):
        raise Refused(f"That key made run {first.id}, which has another value for {listed(other)}. Use a new key.")
    if business_date not in (None, first.business_date):
        raise Refused(f"That key made run {first.id}, whose business date is {first.business_date}. Use a new key.")


def signal(
    context: Context,
    name: str,
    params: Params | None,
    *,
    business_date: str | date | None,
    run: str | None,
    key: str | None,
    comment: str | None,
    connection: object,
) -> None:
    day, checked = _day(business_date), check_params(params or {})
    if run and day:
        raise BadInput("Give a run or a business date, not both.")
    options = {"params": checked, "business_date": day} | ({"run": run} if run else {})
    with context.database.read() as own:
        destination = context.destination(own, connection)

        def sent() -> store.commands.StoredCommand | None:
            return destination.command_by_key(context.tenant, "signal", name, key) if key else None

        try:
            if run:
                [receiver] = store.jobs.with_jobs(own, [context.run_in(own, destination, run)], outputs=False)
                check_signal(receiver, context.catalog.get(own, receiver.version), name, checked)
        except BadInput:
            # This very signal may have let the run end.
            if not sent():
                raise
        else:
            now = context.database.now(own)
            destination.add_command(context.command("signal", name, now, comment, options, key=key, business_date=day))
        first = sent()
    if first and first.options.get("run") != run:
        receivers = f"run {first.options['run']}" if first.options.get("run") else "all that await it"
        raise Refused(f"That key has sent {name} to {receivers}. Use a new key.")
    if first and (_differing(first.options.get("params", {}), checked) or first.business_date != day):
        raise Refused(f"That key has sent {name} with other parameters or another business date. Use a new key.")
    destination.after_commit("commands", lambda: context.backend.wake("commands"))


def _differing(was: Params, now: Params) -> list[str]:
    """The names of the parameters that differ. A value equals its text, which is all that the command line can give."""
    shared = was.keys() & now.keys()
    return [name for name in {**was, **now} if name not in shared or not _is_same(was[name], now[name])]


def _is_same(one: object, other: object) -> bool:
    return (type(one) is type(other) and one == other) or text_of(one) == text_of(other)


def _day(given: Words | date | None) -> str | None:
    return None if given is None else parse_date(str(given)).isoformat()
