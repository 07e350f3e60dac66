"""What an edit does to a jobnet's coming firings."""

import heapq
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import chain, groupby, islice, takewhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.carried_overrides import CarriedOverrides
from jobnet.client.implementations.moved_firings import MovedFirings
from jobnet.client.implementations.projections import project, project_under
from jobnet.client.operations.changes import Firing, Move
from jobnet.definitions.compiled import Definition
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.differences import differences
from jobnet.definitions.includes import Body
from jobnet.engine.records import Cursor, Origin, move_of, skip_of
from jobnet.engine.timetable.due import firings_on
from jobnet.engine.timetable.projection import Projection
from jobnet.store.applying import Applied, Edit
from jobnet.store.bulk import chunks
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import DAY, Instant, local_date, to_datetime, to_instant
from jobnet.timing.schedule import Schedule

WEEK = 7 * DAY
FIRINGS_LISTED = 50
"""The most firings that are listed as appearing or going, for each jobnet."""
FIRINGS_COMPARED = 25_000
YEARS_COMPARED = 2


class _Firing(NamedTuple):
    at: Instant
    business_date: date
    appears: bool
    trigger: str
    zone: ZoneInfo

    def view(self) -> Firing:
        return Firing(self.trigger, to_datetime(self.at, self.zone), self.business_date)


class Previews:
    """Compares what `next` says before and after one tenant's edits, from the same projections.

    Any `apply` tells of tonight. A dry run also tells of the changed keys and of the week.
    """

    def __init__(
        self,
        context: Context,
        connection: store.Connection,
        carried: CarriedOverrides,
        moved: MovedFirings,
        now: Instant,
        dry_run: bool,
    ) -> None:
        self._context, self._connection, self._carried = context, connection, carried
        self._moved, self._now, self._dry_run = moved, now, dry_run
        self._waiting: list[tuple[Edit, Definition | None]] = []
        self._retired: set[int] = set()
        self._fields: dict[str, dict[str, Any]] = {}
        self._compared: dict[tuple[Any, ...], tuple[list[_Firing], bool]] = {}

    def of(self, jobnet: str) -> dict[str, Any]:
        """The fields that the preview adds to a jobnet's `Change`."""
        return self._fields.get(jobnet, {})

    def add(self, edit: Edit) -> None:
        """Notes an edit for `work_out`. It reads nothing, since another thread may be writing on the connection."""
        self._retired.update(each.id for each in edit.retired)
        if self._dry_run or (edit.retired and edit.after):
            self._waiting.append((edit, edit.former))

    def work_out(self) -> None:
        """Previews the edits that were added since the last call."""
        edits, self._waiting = self._waiting, []
        before = self._project((cursor, old) for edit, old in edits for cursor in edit.retired)
        after = self._project((cursor, edit.definition) for edit, _ in edits for cursor in edit.added)
        self._carried.foresee(chain.from_iterable(after.values()))
        for edit, old in edits:
            self._fields[edit.name] = self._preview(edit, old, before[edit.name], after[edit.name])

    def correct_next_firings(self, results: Iterable[Applied]) -> None:
        """A result's `next_at` comes from its cursors, which know of no override or window."""
        unsure = {
            each.name: each for each in results if each.next_at and self._carried.may_change(each.name, each.next_at)
        }
        for names in chunks(unsure):
            stored = store.cursors.live(self._connection, self._context.tenant, names)
            cursors = [each for each in stored if each.id not in self._retired]
            projections, firsts = (
                project(self._context, self._connection, cursors, self._now),
                defaultdict[str, list[Instant]](list),
            )
            self._carried.foresee(projections)
            for each in projections:
                with suppress(CalendarExhausted):
                    firsts[each.cursor.jobnet] += [firing.at for firing in islice(each.coming(), 1)]
            for name in names:
                unsure[name].next_at = min(firsts[name], default=None)

    def _project(self, pairs: Iterable[tuple[Cursor, Definition | None]]) -> dict[str, list[Projection]]:
        by_jobnet = defaultdict(list)
        for each in project_under(self._context, self._connection, pairs, self._now):
            by_jobnet[each.cursor.jobnet].append(each)
        return by_jobnet

    def _preview(
        self, edit: Edit, old: Definition | None, before: list[Projection], after: list[Projection]
    ) -> dict[str, Any]:
        found, more = self._compare(before, after)
        fields: dict[str, Any] = {}
        if old and edit.after:
            made_now = self._moved.formers.get(edit.name, ())
            moves = self._tonight([each for each in found if each.appears or each.at not in made_now], old, edit)
            fields["tonight"] = [each for each in moves if not _is_overridden(each, before)]
        if self._dry_run:
            fields |= {
                "keys": list(differences(json.loads(edit.before), edit.after))
                if old and edit.before and edit.after
                else [],
                "appearing": [each.view() for each in found if each.appears],
                "going": [each.view() for each in found if not each.appears],
                "more_firings": more,
            }
        return fields

    def _compare(self, before: list[Projection], after: list[Projection]) -> tuple[list[_Firing], bool]:
        """The first firings that only one side has, and whether there may be more. A trigger's name does not count."""
        # Many jobnets of one input have the same triggers, in the same state.
        key = tuple(map(_state, before)), tuple(map(_state, after))
        if key not in self._compared:
            streams = [*(self._coming(each, False) for each in before), *(self._coming(each, True) for each in after)]
            merged = heapq.merge(*streams, key=lambda each: each[:2])
            found = list(islice(_unpaired(islice(merged, FIRINGS_COMPARED)), FIRINGS_LISTED + 1))
            self._compared[key] = found[:FIRINGS_LISTED], len(found) > FIRINGS_LISTED or next(merged, None) is not None
        return self._compared[key]

    def _coming(self, projection: Projection, appears: bool) -> Iterator[_Firing]:
        trigger = projection.trigger
        ends = self._now + (WEEK if self._dry_run else 3 * DAY)
        with suppress(CalendarExhausted):
            for each in takewhile(lambda each: each.at < ends, projection.coming()):
                yield _Firing(each.at, each.business_date, appears, trigger.name, trigger.schedule.zone)

    def _tonight(self, found: list[_Firing], old: Definition, edit: Edit) -> list[Move]:
        """Firings of the next 24 hours or of today's business date that go, each with its date's next that appears."""
        today = old.business_date(self._now)
        going = [
            each for each in found if not each.appears and (each.at < self._now + DAY or each.business_date <= today)
        ]
        appearing = [each for each in found if each.appears]
        moves = []
        for each in chain(going, self._made_and_gone(old, edit), self._made_before_the_last_edit(appearing, edit)):
            heir = next((other for other in appearing if other.business_date == each.business_date), None)
            if heir:
                appearing.remove(heir)
            if heir or each.at >= self._now:
                to = heir.at if heir else self._moved.soon.get((edit.name, each.trigger, each.at))
                moved_to = None if to is None else to_datetime(to, (heir or each).zone)
                moves.append(Move(**vars(each.view()), moved_to=moved_to, already_fired=each.at < self._now))
        return moves

    def _made_and_gone(self, old: Definition, edit: Edit) -> Iterator[_Firing]:
        """The last firing of each retimed trigger, if the edit has no such time: its date may now fire again."""
        new = [edit.definition.triggers[each.key].schedule for each in edit.added if edit.definition]
        for cursor in edit.retired:
            trigger, at = old.triggers.get(cursor.key), cursor.last_at
            if trigger and trigger.on_the_clock and cursor.next_at is not None and cursor.next_at < self._now:
                # In an outage, one that is overdue is as good as made.
                with suppress(CalendarExhausted):
                    recent = islice(Projection(trigger, cursor, self._now).ahead(self._now - DAY), FIRINGS_LISTED)
                    at = max((each.at for each in takewhile(lambda each: each.at < self._now, recent)), default=at)
            if trigger and trigger.on_the_clock and at is not None and self._now - 2 * DAY < at < self._now:
                with suppress(CalendarExhausted):
                    if not any(each for schedule in new for each in schedule.between(at, at + 1, cursor.since)):
                        for each in trigger.schedule.between(at, at + 1, cursor.since):
                            yield _Firing(at, each.business_date, False, trigger.name, trigger.schedule.zone)

    def _made_before_the_last_edit(self, appearing: list[_Firing], edit: Edit) -> Iterator[_Firing]:
        """After two edits in one night, only its run tells that a date has fired. `appearing` are still unpaired."""
        new = edit.definition
        if not new or all(cursor.since < self._now - 2 * DAY for cursor in edit.retired):
            return
        for each in {each.business_date: each for each in appearing if each.at < self._now + DAY}.values():
            runs = store.overrides.runs_on(self._connection, edit.tenant, edit.name, each.business_date.isoformat())
            fired = [run for run in runs if run.origin == Origin.FIRING and not run.schedule and run.trigger]
            if fired and (run := fired[-1]).nominal_at < self._now:
                with suppress(CalendarExhausted):
                    if run.nominal_at not in {at for at, _ in firings_on(new, each.business_date)}:
                        yield _Firing(run.nominal_at, each.business_date, False, run.trigger or "", each.zone)


def _is_overridden(move: Move, projections: list[Projection]) -> bool:
    """An edit changes nothing about tonight's firing if an override skips or moves it."""
    overrides = projections[0].overrides.get(move.business_date.isoformat(), ()) if projections else ()
    at = to_instant(move.at)
    return bool(skip_of(overrides, move.trigger, at) or move_of(overrides, move.trigger, at))


def _state(projection: Projection) -> tuple[Any, ...]:
    """All that a projection's coming firings depend on. The jobnet's name stands for its overrides."""
    cursor = projection.cursor
    progress = cursor.since, cursor.next_at, cursor.count, cursor.pauses, cursor.awaits_run, cursor.error
    others = (
        tuple(projection.gaps),
        tuple(projection.trigger.schedule.fired),
        projection.success,
        projection.live,
        cursor.jobnet if projection.overrides else None,
    )
    return cursor.key, cursor.timing, *progress, *others


def _unpaired(merged: Iterable[_Firing]) -> Iterator[_Firing]:
    for _, group in groupby(merged, key=lambda each: each[:2]):
        same = list(group)
        going, appearing = ([each for each in same if each.appears is side] for side in (False, True))
        yield from going[len(appearing) :] + appearing[len(going) :]


def moves_firings(before: Body, after: Body, now: Instant) -> bool:
    """Whether a change of calendars alone moves a firing or a job's day. A day that is past or closed moves nothing."""
    old, new = (compile_body(each).schedules() for each in (before, after))
    return any(one is not other and _days_differ(one, other, now) for one, other in zip(old, new, strict=True))


@lru_cache(maxsize=256)
def _days_differ(old: Schedule, new: Schedule, now: Instant) -> bool:
    """A calendar decides whole business dates, so one firing stands for its date."""
    listed = [each.calendar.last_listed.year + 1 for each in (old, new) if each.calendar]
    last_year, after = max(local_date(now, old.zone).year + YEARS_COMPARED, *listed), now
    while True:
        first, second = _next_or_none(old, after), _next_or_none(new, after)
        if all(each is None or each[1].year > last_year for each in (first, second)):
            return False
        if first is None or first != second:
            return True
        after = max(first[0], old.day.end_of(first[1]) - 1)


def _next_or_none(schedule: Schedule, after: Instant) -> tuple[Instant, date] | None:
    try:
        return schedule.next_after(after)
    except CalendarExhausted:
        return None
