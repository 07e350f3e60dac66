"""Evidence that each job which was due has run.

A page reads the history of the triggers once, and then one business date at a time, for all its jobnets at once. So
its memory depends on how many triggers there are, and not on the length of the period or on the number of runs.
"""

import json
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.client.context import Context
from jobnet.client.implementations.report_decisions import COLUMNS
from jobnet.client.implementations.report_firings import Firings
from jobnet.client.implementations.report_rows import JobnetRows, Made, OfDate, Place
from jobnet.client.implementations.tags import tagged
from jobnet.client.implementations.trigger_history import histories
from jobnet.client.limits import Rest
from jobnet.client.operations.reports import LONGEST_DAYS, Report, Row
from jobnet.engine.records import Entry
from jobnet.engine.timetable.due import earliest
from jobnet.errors import BadInput
from jobnet.store import reports
from jobnet.store.commands import StoredCommand
from jobnet.store.selections import Selection
from jobnet.timing.instants import UTC, Instant, format_time, parse_date, parse_duration, to_datetime
from jobnet.timing.periods import DAWN, BusinessDay
from jobnet.timing.phrases import counted

DATES_OF_COMMANDS = 31
"""Commands have no index by business date, so those of many dates are read at once."""
LOOKS_IN_A_PAGE = 100_000
"""A server ends a page once it has looked at so many dates of jobnets, however few rows they had."""
JOBNETS_NAMED = 5


class Position(NamedTuple):
    """Where a row stands in a report. With no jobnet, it is the beginning of a date."""

    day: date
    jobnet: Words = ""
    place: Place | None = None


_POSITION = TypeAdapter(Position)


def report(
    context: Context, jobnet: str | None, *, start: str | date, until: str | date, tag: str | None, after: str | None
) -> Report:
    first, last = parse_date(str(start)), parse_date(str(until))
    if last < first:
        raise BadInput(f"The period ends on {last}, before it begins on {first}.")
    if (last - first).days >= LONGEST_DAYS:
        raise BadInput(f"A report covers at most {LONGEST_DAYS:,} days.")
    position = _position(after, first, last)
    with context.database.snapshot() as connection:
        context.catalog.refresh(connection)
        zone = context.zone_of(connection, jobnet) if jobnet else context.usual_zone(connection)
        names = tagged(context, connection, tag, even_deleted=True) if tag else None
        if jobnet and names and jobnet not in names:
            raise BadInput(f"{jobnet} does not have the tag {tag}.")
        reader = _Reader(context, connection, Selection(context.tenant, jobnet, tag), position.day)
        made_at, notes = to_datetime(reader.now, zone), list(reader.notes(first))
        page = Report(context.tenant, first, last, jobnet, tag, made_at, notes, [])
        with closing(reader.rows(position, last)) as rows:
            page.rows = context.page.fill(rows, page)
    if rest := reader.before_last if context.page.is_full else reader.unread:
        asked = {"jobnet": jobnet, "start": str(first), "until": str(last), "tag": tag}
        context.page.rest = Rest("report", asked | {"after": json.dumps(rest, default=str)})
    return page


def _position(after: str | None, first: date, last: date) -> Position:
    try:
        position = Position(first) if after is None else _POSITION.validate_json(after)
    except ValidationError:
        position = None
    if position is None or not first <= position.day <= last:
        raise BadInput("after: it is not from the link to a further page of this report.")
    return position


class _Reader:
    def __init__(self, context: Context, connection: store.Connection, selection: Selection, first: date) -> None:
        self._context, self._connection, self._selection = context, connection, selection
        self.now = context.database.now(connection)
        self.before_last: Position | None = None
        """The position of the row before the one that `rows` has last yielded, which may not have fitted the page."""
        self.unread: Position | None = None
        """Where `rows` has stopped of its own accord."""
        self._audit_pruned = self._audit_pruned_until()
        found = histories(context, connection, selection, self.now, None, earliest(first))
        numbers, renamed = (
            reports.version_numbers(connection, selection),
            reports.renamed_triggers(connection, selection),
        )
        self._jobnets: dict[str, JobnetRows] = {}
        self._broken: list[str] = []
        for jobnet in reports.jobnets(connection, selection):
            definition, history = context.definition(connection, jobnet.version), found[jobnet.name]
            boundary = definition.own.day if definition else BusinessDay(UTC)
            firings = Firings(connection, history, first, boundary.zone, jobnet.pruned.until, self._audit_pruned)
            with_deadline = definition if jobnet.unjudged else None
            self._jobnets[jobnet.name] = JobnetRows(
                jobnet, history, firings, boundary, with_deadline, numbers, renamed, self._audit_pruned
            )
            self._broken += [jobnet.name] * history.has_broken_version

    def _audit_pruned_until(self) -> Instant:
        tenant = self._context.tenant
        prunings = store.commands.given_to(self._connection, tenant, [tenant], ["prune audit"])
        reached = (each.at - parse_duration(each.options["older_than"]) for each in prunings if each.options["records"])
        return max(reached, default=DAWN)

    def notes(self, first: date) -> Iterator[str]:
        jobnets, connection = self._jobnets.values(), self._connection
        if pruned := [each for each in jobnets if each.boundary.start_of(first) < each.jobnet.pruned.until]:
            latest = max(pruned, key=lambda each: each.jobnet.pruned.until)
            yield (
                f"Runs of {_named([each.jobnet.name for each in pruned])} are pruned, up to "
                f"{format_time(latest.jobnet.pruned.until - 1, latest.zone)}. "
                "Their rows say what the record of each business date still knows."
            )
        if cut := next((each for each in jobnets if each.boundary.start_of(first) < self._audit_pruned), None):
            yield (
                f"The audit is pruned up to {format_time(self._audit_pruned, cut.zone)}, "
                "so earlier approvals, reruns and pauses may be missing."
            )
        if self._broken:
            yield f"A stored definition of {_named(self._broken)} is broken, so its firings with no run are missing."
        if standstill := store.standstill.past(connection).standstill:
            yield standstill.problem
        elif not self._context.has_leader(connection):
            yield "No scheduler is leading, so the latest firings and commands may have yet to be carried out."

    def rows(self, after: Position, last: date) -> Generator[Row, None, None]:
        reached, looks = None, 0
        for number in range((last - after.day).days + 1):
            day = after.day + timedelta(number)
            if looks >= LOOKS_IN_A_PAGE and self._context.limits.answer_bytes:
                self.unread = Position(day)
                return
            if number % DATES_OF_COMMANDS == 0:
                commands = self._commands(day, min(last, day + timedelta(DATES_OF_COMMANDS - 1)))
            looks += len(self._jobnets)
            for position, row in self._rows_of_date(Position(day) if number else after, commands[day.isoformat()]):
                self.before_last, reached = reached, position
                yield row

    def _commands(self, first: date, last: date) -> dict[str | None, list[StoredCommand]]:
        by_date = defaultdict(list)
        for each in store.commands.to_dates(self._connection, self._selection, COLUMNS, str(first), str(last)):
            by_date[each.business_date].append(each)
        return by_date

    def _rows_of_date(self, after: Position, commands: list[StoredCommand]) -> Iterator[tuple[Position, Row]]:
        day, stored = after.day, self._stored(after.day, commands)
        with closing(self._runs(after)) as runs:
            groups = groupby(runs, lambda each: each[0])
            coming = next(groups, None)
            for name, jobnet in self._jobnets.items():
                if name >= after.jobnet:
                    own = (made for _, made in coming[1]) if coming and coming[0] == name else None
                    for place, row in jobnet.on(
                        day, stored[name], own or (), after.place if name == after.jobnet else None
                    ):
                        yield Position(day, name, place), row
                    coming = next(groups, None) if own else coming

    def _runs(self, after: Position) -> Generator[tuple[str, Made], None, None]:
        context, connection = self._context, self._connection
        for some in reports.runs_on(connection, self._selection, after.day.isoformat(), after.jobnet):
            commands, blockers = self._commands_to([run.id for run in some]), context.blockers(connection, some)
            yield from ((run.jobnet, Made(run, commands[run.id], blockers.get(run.id))) for run in some)

    def _commands_to(self, run_ids: list[str]) -> dict[str, list[StoredCommand]]:
        by_run = defaultdict(list)
        for each in store.commands.to_runs(self._connection, self._context.tenant, run_ids, COLUMNS) if run_ids else ():
            by_run[each.subject].append(each)
        return by_run

    def _stored(self, day: date, commands: list[StoredCommand]) -> dict[str, OfDate]:
        connection, selection, text = self._connection, self._selection, day.isoformat()
        stored: dict[str, OfDate] = defaultdict(OfDate)
        for command in commands:
            stored[command.subject].commands.append(command)
        only = [selection.jobnet] if selection.jobnet else None
        for override in store.overrides.between(connection, selection.tenant, only, text, text):
            stored[override.jobnet].overrides.append(override)
        for name, deadline in reports.deadlines_on(connection, selection, text).items():
            stored[name].deadline = deadline
        old: dict[str, tuple[str, Entry]] = {}
        for record in store.dates.on(connection, selection, text):
            jobnet = self._jobnets[record.jobnet].jobnet
            stored[jobnet.name].record = record
            if any(each.scheduled_at < jobnet.pruned.until for each in record.runs):
                # Under `once`, the records of lock values keep the entries that a busy date's own record drops.
                has_more = not record.complete and any(each.mode != "any" for each in record.runs)
                of_values = store.dates.of_values(connection, record) if has_more else ()
                entries = (each for one in (record, *of_values) for each in one.runs)
                old |= {each.source: (jobnet.name, each) for each in entries if each.scheduled_at < jobnet.pruned.until}
        gone = list(old.keys() - reports.stored_runs(connection, old))
        commands_to = self._commands_to(gone)
        for run_id in gone:
            name, entry = old[run_id]
            stored[name].pruned.append(Made(entry, commands_to[run_id]))
        return stored


def _named(jobnets: list[str]) -> str:
    others = len(jobnets) - JOBNETS_NAMED
    return ", ".join(jobnets[:JOBNETS_NAMED]) + (f" and {counted(others, 'other jobnet')}" if others > 0 else "")
