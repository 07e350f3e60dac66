"""Letting work go on without a run of a business date."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.heads import Head
from jobnet.client.implementations.approvals import Agreement
from jobnet.client.implementations.run_commands import answer_to, give
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params
from jobnet.engine.dates import once
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.records import DateOutcome, QueueKey
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.store.commands import StoredCommand
from jobnet.store.selections import Selection
from jobnet.timing.hints import listed
from jobnet.timing.instants import DAY, bare_date, format_time, parse_date, parse_time, to_datetime

DAYS_AHEAD = 31


def waive(
    context: Context,
    subject: str,
    *,
    date: str | date | None,
    params: Params | None,
    comment: str | None,
    key: str | None,
) -> bool:
    def check(head: Head, ledger: Ledger, key: QueueKey, day: str) -> None:
        record, definition = ledger.on(key, day), head.definition
        # Where a date may have several runs, or has one for each lock value, a success leaves others to give up.
        successes = record.having(DateOutcome.SUCCEEDED) if definition.business_dates != "any" else []
        if any(record.lock or not each.lock for each in successes):
            raise Refused(f"{day} of {subject} has succeeded, so nothing waits for it.")
        is_ahead = day > definition.business_date(head.now).isoformat()
        if is_ahead and not record.entries and any(each.on_the_clock for each in definition.triggers.values()):
            raise Refused(
                f"{day} of {subject} has not begun, and a waiver would not stop it from firing.",
                advice=f"To leave it out: `jobnet override {subject} --date {day} --skip`.",
            )

    if date is None:
        return _give_to_run(context, "waive", subject, {}, comment, key)
    return _give_to_date(context, "waive", subject, date, params, {}, comment, key, check)


def done(
    context: Context,
    subject: str,
    *,
    date: str | date | None,
    params: Params | None,
    at: str | datetime | date | None,
    cascade: bool,
    comment: str | None,
    key: str | None,
) -> bool:
    def check(head: Head, ledger: Ledger, key: QueueKey, day: str) -> None:
        if day > head.definition.business_date(head.now + DAYS_AHEAD * DAY).isoformat():
            raise BadInput(f"{day} is more than {DAYS_AHEAD} days ahead, and `done` cannot be taken back.")
        once.refuse_done(head.definition, ledger.runs(key[:2], day), key[2])

    options: dict[str, Any] = {"cascade": True} if cascade else {}
    if at is not None:
        if bare_date(str(at)):
            raise BadInput(f"{at} has no time of day.", advice="To name the business date, use --date.")
        with context.database.read() as connection:
            jobnet = subject if date else context.run(connection, subject, jobs=False).jobnet
            zone = context.zone_of(connection, jobnet)
            if (instant := parse_time(str(at), zone)) > context.database.now(connection):
                raise BadInput(f"{format_time(instant, zone)} is still to come, so nothing was done then.")
        options["at"] = to_datetime(instant, zone).isoformat()
    if date is None:
        return _give_to_run(context, "done", subject, options, comment, key)
    return _give_to_date(context, "done", subject, date, params, options, comment, key, check)


def _give_to_run(
    context: Context, action: str, run_id: str, options: dict[str, Any], comment: str | None, key: str | None
) -> bool:
    if action == "waive":
        with context.database.read() as connection:
            given = store.commands.to_runs(connection, context.tenant, [run_id], ("waive", "rerun"))
        if given and given[-1].action == "waive":
            return given[-1].done
    try:
        return all(each.done for each in give(context, run_id, action, comment, key, options).commands)
    except NotFound as error:
        raise NotFound(f"{error} For a date of a jobnet, give the date too.") from None


def _waiver_of(
    connection: store.Connection, tenant: str, jobnet: str, day: str, lock: str | None
) -> StoredCommand | None:
    """Returns the command that has waived the date for that lock value already, or is about to."""
    given = store.commands.to_dates(connection, Selection(tenant, jobnet), ["waive"], day, day)
    return next((each for each in given if each.options.get("lock") in (None, lock)), None)


def _give_to_date(
    context: Context,
    action: str,
    jobnet: str,
    business_date: str | date,
    params: Params | None,
    options: dict[str, Any],
    comment: str | None,
    key: str | None,
    check: Callable[[Head, Ledger, QueueKey, str], None],
) -> bool:
    day, given, tenant = parse_date(str(business_date)).isoformat(), check_params(params or {}), context.tenant
    key = f"key:{key}" if key else context.backend.ids.attempt()
    with context.database.read() as connection:
        head = context.head(connection, jobnet)
        names = head.definition.lock
        if given and set(given) != set(names):
            named = f"The lock of {jobnet} names {listed(names)}; give just that." if names else None
            raise BadInput(named or f"{jobnet} has no lock, so no parameter chooses among its runs.")
        lock = head.definition.lock_of(given) if given else None
        ledger, options = store.dates.ledger(connection), {"date": day, "lock": lock} | options
        check(head, ledger, (tenant, jobnet, lock or ""), day)
        if not store.commands.by_key(connection, tenant, action, jobnet, key):
            if action == "waive" and (first := _waiver_of(connection, tenant, jobnet, day, lock)):
                return first.done
            runs = (run for run in ledger.runs((tenant, jobnet), day) if not lock or run.lock in (None, lock))
            Agreement(context, connection, action, options, comment).require_for_date(jobnet, day, runs)
        command = context.command(action, jobnet, head.now, comment, options, key=key, business_date=day)
        store.commands.add(connection, command)
        context.backend.wake("commands")
        stored = answer_to(context, connection, action, jobnet, key)
    if stored and stored.options != options:
        raise Refused(f"That key has been used for another date of {jobnet}, or other terms. Use a new key.")
    if stored and stored.error:
        raise Refused(stored.error)
    return bool(stored and stored.done)
