"""Running each business date once: which run or decision has taken a date from the next run."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from jobnet.definitions.compiled import Definition
from jobnet.engine.dates.ledger import Ledger, entry_of
from jobnet.engine.records import SUCCEEDED, DateOutcome, DateRecord, Entry, Origin, Reason, Run, RunState
from jobnet.errors import Refused
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DUSK

_TAKING = {
    DateOutcome.SUCCEEDED: "has succeeded",
    DateOutcome.LIVE: "is waiting or active",
    DateOutcome.UNKNOWN: "has an unknown job that nobody has settled",
    DateOutcome.PARTLY_DONE: "has done part of its work",
}
"""The outcomes that take a date. The first that it has is given as the reason."""
UNFINISHED = (DateOutcome.UNKNOWN, DateOutcome.PARTLY_DONE)


def is_guarded(run: Run, definition: Definition) -> bool:
    """Whether another run of its date stops it."""
    return definition.business_dates != "any" and not run.again


def taker(record: DateRecord, run_id: str = "", has_turn: bool = False) -> Entry | None:
    """What keeps that run from the date, if anything does.

    A run is asked again when it `has_turn`, and those that wait behind it are then not in its way. A run that is partly
    done may be finished beside others that are, and beside a firing that has yet to be asked again.
    """
    is_partly_done = any(each.source == run_id for each in record.having(DateOutcome.PARTLY_DONE))

    def gives_way(other: Entry) -> bool:
        if other.outcome == DateOutcome.LIVE and not other.started:
            return has_turn or (is_partly_done and other.origin == Origin.FIRING)
        return is_partly_done and other.outcome == DateOutcome.PARTLY_DONE

    others = [each for each in record.entries if each.source != run_id and not gives_way(each)]
    return next((each for outcome in _TAKING for each in others if each.outcome == outcome), None)


def was_taken_at(record: DateRecord, at: Instant) -> bool:
    """Whether a firing of that time found the date taken. The run that is then skipped leaves no entry."""
    return any(
        each.mode != "any" and each.scheduled_at <= at and (each.outcome in _TAKING or (each.started and each.at > at))
        for each in record.entries
    )


def why_taken(run: Run, entry: Entry) -> str:
    day, lock = run.business_date, f" ({run.lock})" if run.lock else ""
    cause = f"run {entry.source} for {day} {_TAKING[entry.outcome]}" if entry.origin else f"{day} was done elsewhere"
    return f"{run.jobnet}{lock} runs each business date once, and {cause}."


def refuse_repeats(ledger: Ledger, definition: Definition, runs: Sequence[Run], unread: Iterable[Run] = ()) -> None:
    """Refuse submissions, or a rerun, of dates that are taken. The leader skips any that a race lets through.

    `unread` are the jobnet's runs that no scheduler has taken in, and that therefore have no entry yet.
    """
    if definition.business_dates == "any":
        return
    runs = [run for run in runs if run.reason != Reason.NOT_DUE]
    ledger.read((*run.queue_key, run.business_date) for run in runs)
    first = {(run.lock_in(definition), run.business_date): run for run in unread if run.reason != Reason.NOT_DUE}
    for run in runs:
        record, earlier = (
            ledger.on(run.queue_key, run.business_date),
            first.setdefault((run.lock, run.business_date), run),
        )
        if earlier is not run:
            record = record._replace(entries=(*record.entries, entry_of(earlier, "once", earlier.scheduled_at)))
        if is_guarded(run, definition) and (entry := taker(record, run.id)):
            left = ledger.runs(run.jobnet_key, run.business_date) if entry.outcome == DateOutcome.PARTLY_DONE else []
            finish = f"To finish it: `jobnet rerun {entry.source}`. " * any(each.id == entry.source for each in left)
            raise Refused(why_taken(run, entry), advice=f"{finish}To run that date again, say --again.")


def as_rerun(run: Run, version: int, definition: Definition, again: bool) -> Run:
    """Returns the run as it is asked whether its date is taken. A run that had succeeded is the one that took it."""
    return replace(
        run, version=version, lock=run.lock_in(definition), again=again or run.state in SUCCEEDED, reason=None
    )


def has_fired(record: DateRecord, definition: Definition, firing: Instant, by_done: bool = False) -> bool:
    """Whether a success, or only one `by_done`, has fired the jobnet's followers for that firing. `DUSK` is for any."""
    fired = (each for each in record.having(DateOutcome.SUCCEEDED) if each.started and not (by_done and each.origin))
    return any(
        definition.business_dates != "any" or DUSK in (firing, each.nominal_at) or firing == each.nominal_at
        for each in fired
    )


def refuse_done(definition: Definition, runs: Iterable[Run], lock: str) -> None:
    """A run that is active would go on to do the work that `done` says is done."""
    for run in runs if definition.business_dates != "any" else ():
        is_active = run.state in (RunState.RUNNING, RunState.HELD) and not run.in_doubt
        if is_active and (not lock or run.lock in (None, lock)):
            raise Refused(f"Run {run.id} for {run.business_date} is still {run.state}. Cancel it first, or let it end.")
