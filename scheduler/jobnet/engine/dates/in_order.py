"""Running business dates in order: which earlier date a run must wait for."""

import heapq
from collections.abc import Iterable
from datetime import date
from itertools import takewhile

from jobnet.definitions.compiled import Definition
from jobnet.engine.dates.ledger import Ledger, is_settled
from jobnet.engine.dates.once import UNFINISHED
from jobnet.engine.records import Blocker, DateOutcome, DateRecord, DateSearch, Origin, QueueKey, Reason, Run, RunState
from jobnet.engine.timetable.due import InForce, Stretch, Timetable, due_dates, earliest, may_be_due
from jobnet.timing.periods import DAWN


def mode_of(run: Run, definition: Definition) -> str:
    """A submission that was cancelled unstarted makes no date count, where the clock tells which ones do."""
    if definition.business_dates != "in_order" or run.state != RunState.CANCELLED:
        return definition.business_dates
    timed = (each for each in definition.triggers.values() if each.on_the_clock and each.count is None)
    is_withdrawn = run.origin == Origin.SUBMISSION and run.started_at is None
    return "once" if is_withdrawn and run.lock in map(definition.lock_of_trigger, timed) else "in_order"


def awaited_date(ledger: Ledger, timetable: Timetable, run: Run) -> Blocker | None:
    """Returns the first earlier date that a run of an `in_order` jobnet must wait for, as its blocker."""
    jobnet, lock, before = run.jobnet_key, run.lock or "", run.business_date

    def versions_after(day: date | None) -> list[InForce]:
        return list(
            takewhile(lambda each: each.definition.business_dates == "in_order", timetable.versions(jobnet, day))
        )

    # The dates before a success were settled when it started, and any that has been reopened has an unsettled record.
    keys, after = [run.queue_key], _last_success(ledger, run.queue_key, before)
    if not (versions := versions_after(after)):
        return None
    if lock and after is None and not all(each.definition.lock for each in versions):
        # A new value goes on from where the jobnet was before it had a lock.
        keys.append((*jobnet, ""))
        after = _last_success(ledger, keys[-1], before, of_no_value=True)
    since = max(versions[-1].begins, earliest(after) if after else DAWN)
    stretches = [*timetable.declared(jobnet, versions, lock), *timetable.scheduled(jobnet, lock, since)]
    unsettled = (ledger.search(key, DateSearch(before=before, unsettled=True)) for key in keys)
    with_runs = ((each.business_date for each in records) for records in unsettled)
    for day in heapq.merge(*with_runs, map(str, due_dates(stretches, after, date.fromisoformat(before)))):
        record = ledger.on(run.queue_key, day)
        if not is_settled(record.entries) or ((after is None or day > str(after)) and _lacks_a_run(record, stretches)):
            return Blocker(Reason.PREVIOUS, _describe(record))
    return None


def _last_success(ledger: Ledger, key: QueueKey, before: str, of_no_value: bool = False) -> date | None:
    for record in ledger.search(key, DateSearch(before=before, success_since=DAWN, newest_first=True)):
        successes = record.having(DateOutcome.SUCCEEDED)
        if any(each.mode == "in_order" and not (of_no_value and each.lock) for each in successes):
            return date.fromisoformat(record.business_date)
    return None


def _lacks_a_run(record: DateRecord, stretches: Iterable[Stretch]) -> bool:
    """Whether it has a firing that neither a success, a waiver nor a skip has dealt with."""
    if record.success_at is not None or record.having(DateOutcome.WAIVED):
        return False
    skipped = max((each.nominal_at for each in record.having(DateOutcome.SKIPPED)), default=DAWN)
    return may_be_due(stretches, date.fromisoformat(record.business_date), skipped + 1)


def _describe(record: DateRecord) -> str:
    waits = f"{record.jobnet} runs its business dates in order, and {record.business_date}"
    if record.having(DateOutcome.LIVE):
        return f"{waits} has yet to succeed."
    has_failed = any(each.outcome != DateOutcome.SKIPPED for each in record.entries)
    mend = "has had no success. Rerun it" if has_failed else "has had no run. Backfill it once it is past"
    return f"{waits} {mend}, or waive it to go on without it."


def awaits_rerun(record: DateRecord, run_id: str) -> bool:
    """Whether the way on from this date is to rerun that run, which pruning must therefore spare."""
    if record.success_at is not None or record.having(DateOutcome.WAIVED):
        return False
    return any(
        (each.mode == "in_order" and record.unsettled) or (each.mode != "any" and each.outcome in UNFINISHED)
        for each in record.entries
        if each.source == run_id
    )
