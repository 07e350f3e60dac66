"""Carries a tenant's firings over a change of calendar. It tells `calendar_moves` what is stored, and acts on it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice, takewhile

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.projections import project
from jobnet.definitions.compiled import Definition, Trigger
from jobnet.engine.dates import once
from jobnet.engine.records import Cursor, DateOutcome, Effect, Identity, Override, pausing
from jobnet.engine.timetable.cursors import gap_over
from jobnet.engine.timetable.projection import Projection
from jobnet.planning import calendar_moves
from jobnet.planning.backfill import FIRINGS_COMPARED
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DUSK
from jobnet.timing.rules import Occurrence
from jobnet.timing.schedule import Fired, Schedule

NOTES_OF_A_JOBNET = 20


class FiredMeanwhile(Exception):
    """A firing that was to move has been made while the edit was being stored, which must be worked out again."""


class MovedFirings:
    def __init__(self, context: Context, connection: store.Connection, now: Instant) -> None:
        """The tenant's lock is held."""
        self._context, self._connection, self._now, tenant = context, connection, now, context.tenant
        self._ledger = store.dates.ledger(connection)
        self._made_on = cache(partial(store.firings.made_on, connection, tenant))
        self._windows = cache(lambda jobnet: store.overrides.windows(connection, tenant, [jobnet]))
        self._pruned = cache(partial(store.firings.pruned_history, connection, tenant))
        self._moves = cache(self._pending_moves)
        self._overdue: list[tuple[Cursor, str, Occurrence, bool]] = []
        """Each firing that has moved into the past, and whether it is to be made."""
        self._first_to_come = DUSK
        self.formers: dict[str, set[Instant]] = defaultdict(set)
        """By jobnet, the former times of the firings that are made at once."""
        self.soon: dict[tuple[str, str, Instant], Instant] = {}
        """By jobnet, trigger and former time, the new times of the next days' firings."""
        self.notes: dict[str, list[str]] = defaultdict(list)

    def of_jobnet(self, old: Definition, new: Definition, cursors: Mapping[str, Cursor]) -> dict[str, Fired]:
        """Returns, by trigger key, what the new definition is to leave out."""
        shared, found = [key for key in new.triggers if key in old.triggers and key in cursors], dict[str, Fired]()
        distinct = [key for key in shared if new.triggers[key].schedule.is_distinct]
        for key in shared:
            plan, _, name = key.rpartition("/")
            below = [
                (cursors[each], old.triggers[each])
                for each in distinct
                if each.rpartition("/")[0] == plan and new.triggers[each].schedule.is_below(name)
            ]
            found[key] = self.of_trigger(cursors[key], old.triggers[key], new.triggers[key], below)
        return {key: fired for key, fired in found.items() if fired}

    def of_trigger(
        self, cursor: Cursor, old: Trigger, new: Trigger, below: Sequence[tuple[Cursor, Trigger]] = ()
    ) -> Fired:
        """A run of one of the `distinct` triggers `below` it stands for its own firing of that instant."""
        if old.timing == new.timing:
            return old.schedule.fired
        own = self._runs_of(cursor, old)
        others = [(trigger.schedule.below({}), self._runs_of(other, trigger)) for other, trigger in below]

        def has_run(schedule: Schedule, firing: Occurrence) -> bool:
            return own(schedule, firing) or any(
                ran(theirs, same) for theirs, ran in others if (same := theirs.firing_at(firing.at))
            )

        is_paused = partial(self._is_paused, cursor, old.name)
        followed = calendar_moves.follow(old.name, old.schedule, new.schedule, self._now, has_run, is_paused)
        self._overdue += [(cursor, old.name, each, True) for each in followed.overdue]
        self._overdue += [(cursor, old.name, each, False) for each in followed.unmade]
        if not cursor.schedule:
            self.soon |= {(cursor.jobnet, old.name, was): to for was, to in followed.soon.items()}
        self._first_to_come = min([self._first_to_come, *followed.formers])
        self.formers[cursor.jobnet] |= followed.made_now
        if followed.notes:
            notes = self.notes[cursor.jobnet]
            notes += followed.notes[: NOTES_OF_A_JOBNET - len(notes)]
        return followed.fired

    def _runs_of(self, cursor: Cursor, trigger: Trigger) -> Callable[[Schedule, Occurrence], bool]:
        """Returns what tells whether a firing has a run, or is about to get one."""
        to_be_made = cache(partial(self._about_to_be_made, cursor, trigger))
        return lambda schedule, one: one.at in to_be_made() or self._has_run(cursor, trigger.name, schedule, one)

    def _is_paused(self, cursor: Cursor, name: str, at: Instant) -> bool:
        return gap_over((*cursor.gaps, *pausing(self._windows(cursor.jobnet), name)), at, at) is not None

    def _about_to_be_made(self, cursor: Cursor, trigger: Trigger) -> set[Instant]:
        """In an outage: by this cursor, or by one that it has taken over from."""
        connection, tenant, found = self._connection, self._context.tenant, set[Instant]()
        retired = store.cursors.retired(connection, tenant, cursor.jobnet, cursor.key)
        for each in (Projection(trigger, cursor, self._now), *project(self._context, connection, retired, self._now)):
            with suppress(CalendarExhausted):
                found.update(takewhile(self._now.__gt__, (one.at for one in islice(each.ahead(), FIRINGS_COMPARED))))
        return found

    def _pending_moves(self, jobnet: str, day: str) -> set[tuple[str, Instant]]:
        overrides = store.overrides.between(self._connection, self._context.tenant, [jobnet], day, day)
        return {(one.trigger, one.at) for each in overrides if each.due_at is not None for one in each.firings}

    def _has_run(self, cursor: Cursor, name: str, schedule: Schedule, firing: Occurrence) -> bool:
        day = firing.business_date.isoformat()
        stored, ids = self._made_on(cursor.jobnet, day)
        record = self._ledger.on((cursor.tenant, cursor.jobnet, cursor.lock or ""), day, reads_runs=False)
        pruned = (each for each in record.runs if each.trigger and each.source not in ids)
        times = {*stored.get(name, ()), *(e.nominal_at for e in pruned if e.trigger == name or not cursor.schedule)}
        done = (each.nominal_at for each in record.having(DateOutcome.SUCCEEDED) if not each.origin)
        if firing.at in times or (name, firing.at) in self._moves(cursor.jobnet, day) or DUSK in done:
            return True
        if firing.at >= self._now:
            return False
        # A run from before a retiming stands in, and so does history of which nothing is left.
        with suppress(CalendarExhausted):
            if times and len(times) >= sum(1 for _ in schedule.on(firing.business_date)):
                return True
        history = self._pruned(cursor.jobnet)
        may_be_pruned = firing.at < history.until and not self._is_paused(cursor, name, firing.at)
        if may_be_pruned and once.was_taken_at(record, firing.at):
            return True
        return history.hides_runs(record, schedule.day.start_of(firing.business_date))

    def store(self, now: Instant) -> None:
        """Have the overdue firings made, or note that a pause prevents it. The caller holds the leader."""
        context = self._context
        overrides = [
            Override(
                context.backend.ids.run(now),
                context.tenant,
                cursor.jobnet,
                firing.business_date.isoformat(),
                Effect.MOVE,
                name,
                firing.at,
                context.who,
                now,
                "a change of the calendar had moved it into the past",
                to=now,
                firings=(Identity(firing.at, cursor.key),),
                due_at=now if is_made else None,
            )
            for cursor, name, firing, is_made in self._overdue
        ]
        store.overrides.put(self._connection, overrides)

    def require_unfired(self, now: Instant) -> None:
        """The caller holds the leader, which may have made any firing up to `now`."""
        if self._now < now and self._first_to_come <= now:
            raise FiredMeanwhile
