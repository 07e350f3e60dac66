"""The rows that one jobnet has in a report: its runs, the pruned ones that the ledger knows, and its due firings."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from operator import itemgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.client.implementations.report_decisions import DateDecisions, Scope, add_to, of_command, subject_of
from jobnet.client.implementations.report_firings import Due, Firings
from jobnet.client.implementations.trigger_history import TriggerHistory
from jobnet.client.operations.reports import Row
from jobnet.definitions.compiled import Definition
from jobnet.engine.dates import deadlines
from jobnet.engine.records import DateOutcome, DateRecord, DeadlineRecord, Entry, Origin, Override, Run, RunState
from jobnet.store.commands import StoredCommand
from jobnet.store.reports import Reported
from jobnet.timing.instants import DAY, Instant, to_datetime
from jobnet.timing.periods import DUSK, BusinessDay
from jobnet.views import moment

Place = tuple[Instant, str, str]
"""Where a row stands among those of its jobnet and date: by nominal time, trigger and run."""
_LAST = "~"
"""It sorts after any run's id, so a firing comes after the runs that were made for it."""
_OUTCOMES = {
    DateOutcome.SUCCEEDED: "It succeeded.",
    DateOutcome.UNKNOWN: "One of its jobs may or may not have done its work.",
    DateOutcome.PARTLY_DONE: "It failed or was cancelled after a job had succeeded.",
    DateOutcome.SKIPPED: "An override left it out.",
}


class Made(NamedTuple):
    """A stored run, or the ledger's entry for one that is pruned."""

    run: Run | Entry
    commands: list[StoredCommand]
    blocker: tuple[str, str] | None = None


@dataclass
class OfDate:
    """What is stored about one business date of a jobnet, apart from its runs."""

    record: DateRecord | None = None
    pruned: list[Made] = field(default_factory=list)
    commands: list[StoredCommand] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    deadline: DeadlineRecord | None = None


@dataclass
class JobnetRows:
    jobnet: Reported
    history: TriggerHistory
    firings: Firings
    boundary: BusinessDay
    with_deadline: Definition | None
    """The present definition, if it has a deadline."""
    numbers: Mapping[int, int]
    """By the id of each version, its number."""
    renamed: Mapping[tuple[str, str], str]
    """By jobnet and former name, a trigger's present name."""
    audit_pruned: Instant

    @property
    def zone(self) -> ZoneInfo:
        return self.boundary.zone

    def on(self, day: date, stored: OfDate, runs: Iterable[Made], after: Place | None) -> Iterator[tuple[Place, Row]]:
        """Yields the date's rows in order. `runs` are all of its runs, also those up to the place `after`."""
        record = stored.record or DateRecord(self.history.tenant, self.jobnet.name, "", day.isoformat())
        decisions = DateDecisions(stored.commands, stored.overrides, record.entries, self.zone)
        deadline, deadline_at = self._deadline(day, stored.deadline)
        starts = self.boundary.start_of(day)
        limits = ("runs", self.jobnet.pruned.until), ("audit", self.audit_pruned)
        pruned = [what for what, until in limits if starts < until]
        is_empty = True

        def finished(row: Row) -> Row:
            row.deadline, row.deadline_at = deadline, moment(deadline_at, self.zone)
            row.pruned = [what for what, _ in limits if what in pruned or what in row.pruned]
            return row

        for place, source in self._in_order(day, stored, runs):
            lock = source.run.lock if isinstance(source, Made) else source.former.projection.lock
            scope = Scope(place[1] or None, lock or None, place[0])
            if after and place <= after:
                is_empty = False
                decisions.about(scope, [])
            elif row := self._row(day, source):
                is_empty = False
                own = [of_command(each, self.zone) for each in source.commands] if isinstance(source, Made) else []
                add_to(row, decisions.about(scope, own))
                yield place, finished(row)
        existed = bool(record.entries) or self.history.versions[0].begins < starts + DAY
        hides_runs = existed and self.jobnet.pruned.hides_runs(record, starts)
        for number, row in enumerate(self._of_the_date(day, decisions, hides_runs, is_empty and bool(stored.deadline))):
            if not after or (DUSK + number, "", "") > after:
                yield (DUSK + number, "", ""), finished(row)

    def _in_order(self, day: date, stored: OfDate, runs: Iterable[Made]) -> Iterator[tuple[Place, Made | Due]]:
        """Yields each run, and each firing that has no run of its trigger and time."""
        streams: list[Iterable[tuple[Place, Made | Due]]] = [
            ((self._place(each.run), each) for each in runs),
            sorted(((self._place(each.run), each) for each in stored.pruned), key=itemgetter(0)),
            (((each.at, each.trigger, _LAST), each) for each in self.firings.on(day, stored.overrides)),
        ]
        made = None
        for place, source in heapq.merge(*streams, key=itemgetter(0)):
            if isinstance(source, Made) or place[:2] != made:
                made = place[:2]
                yield place, source

    def _place(self, run: Run | Entry) -> Place:
        if isinstance(run, Run):
            return run.nominal_at, run.trigger or "", run.id
        return run.nominal_at, self._present_name(run.trigger) or "", run.source

    def _present_name(self, trigger: str | None) -> str | None:
        """The ledger keeps a trigger's name as it was."""
        if trigger is None or trigger in self.firings.by_name:
            return trigger
        return self.renamed.get((self.jobnet.name, trigger), trigger)

    def _blank(self, day: date, state: str, reason: str | None = None, detail: str | None = None) -> Row:
        return Row(day, self.jobnet.name, self.zone.key, state, reason, detail)

    def _row(self, day: date, source: Made | Due) -> Row | None:
        if isinstance(source, Due):
            return self._of_firing(day, source)
        if isinstance(source.run, Entry):
            return self._of_pruned_run(day, source.run)
        return self._of_run(day, source.run, source.blocker)

    def _of_run(self, day: date, run: Run, blocker: tuple[str, str] | None) -> Row:
        reason, detail = blocker if blocker and not run.reason else (run.reason, run.detail)
        state = RunState.WAITING if run.state == RunState.NEW else run.state
        row, zone = self._blank(day, str(state), reason and str(reason), detail), self.zone
        row.trigger, row.origin, row.lock = run.trigger, str(run.origin), run.lock
        row.run, row.parent, row.version, row.rerun = run.id, run.parent, self.numbers.get(run.version), run.rerun
        row.scheduled_at, row.moved_from = to_datetime(run.scheduled_at, zone), moment(run.moved_from, zone)
        row.started_at, row.ended_at = moment(run.started_at, zone), moment(run.ended_at, zone)
        row.submitted_by, row.submitter_subject = run.who, subject_of(run.who, run.involved)
        row.pruned = ["audit"] * (run.scheduled_at < self.audit_pruned)
        return row

    def _of_pruned_run(self, day: date, entry: Entry) -> Row:
        failed = "It ended with no work done." if entry.started else "It never started."
        detail = f"The run is pruned. {_OUTCOMES.get(entry.outcome, failed)}"
        row = self._blank(day, "pruned", str(entry.outcome), detail)
        row.trigger, row.origin, row.lock = self._present_name(entry.trigger), str(entry.origin), entry.lock or None
        row.run, row.ended_at = entry.source, to_datetime(entry.at, self.zone)
        row.pruned = ["runs", *["audit"] * (entry.scheduled_at < self.audit_pruned)]
        self._set_times(row, entry.nominal_at, entry.scheduled_at)
        return row

    def _of_firing(self, day: date, due: Due) -> Row | None:
        if (unmade := self.firings.without_run(due, day)) is None:
            return None
        row = self._blank(day, unmade.state, unmade.reason, unmade.detail)
        row.trigger, row.origin, row.lock = due.trigger, str(Origin.FIRING), due.former.projection.lock
        row.run, row.version = unmade.run, self.numbers.get(self.history.version_at(unmade.moved_to or due.at))
        if unmade.reason != "calendar_ended":
            self._set_times(row, due.at, unmade.moved_to or due.at)
        return row

    def _set_times(self, row: Row, nominal_at: Instant, scheduled_at: Instant) -> None:
        row.scheduled_at = to_datetime(scheduled_at, self.zone)
        row.moved_from = to_datetime(nominal_at, self.zone) if nominal_at != scheduled_at else None

    def _of_the_date(self, day: date, decisions: DateDecisions, hides_runs: bool, lacks_row: bool) -> Iterator[Row]:
        """Yields the rows that say what no run's or firing's row has said."""
        if hides_runs:
            lacks_row = False
            row = self._blank(day, "pruned", None, "This date may have had further runs, of which nothing is left.")
            add_to(row, decisions.about(Scope(), []))
            yield row
        for scope, left in decisions.left_over():
            lacks_row = False
            row = self._blank(day, "no_run", "not_due", "This was decided, though no firing or run comes under it.")
            row.trigger, row.lock = self._present_name(scope.trigger), scope.lock
            add_to(row, left)
            yield row
        if lacks_row:
            yield self._blank(day, "no_run", "not_due", "This date has a deadline, but no firing and no run.")

    def _deadline(self, day: date, record: DeadlineRecord | None) -> tuple[str | None, Instant | None]:
        if record and record.is_decided:
            return "missed" if record.missed else "met", record.due_at
        definition, unjudged = self.with_deadline, self.jobnet.unjudged
        if not (definition and unjudged) or str(day) < unjudged:
            return None, None
        applies = deadlines.is_open(deadlines.plan_on(definition, day), day)
        return ("open", deadlines.time_of(definition, day)) if applies else (None, None)
