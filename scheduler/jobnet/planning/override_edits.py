"""How overrides are given and cleared, and how they follow an edit of their jobnet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import hint
from jobnet.engine.records import (
    ENDED_JOB,
    IN_FLIGHT,
    DateOverrides,
    Effect,
    Identity,
    JobnetKey,
    Override,
    Phase,
    Run,
    RunState,
    move_of,
    skip_of,
)
from jobnet.engine.timetable import omissions
from jobnet.engine.timetable.due import firings_on
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.clock_changes import DAY_SECONDS
from jobnet.timing.daily import format_clock, parse_clock
from jobnet.timing.hints import listed
from jobnet.timing.instants import HOUR, Instant, bare_date, format_duration, format_time, parse_time
from jobnet.timing.periods import BusinessDay

FIRINGS_LOOKED_AT = 2000
"""Of one trigger on one date."""
DOUBTFULLY_EARLIER = 16 * HOUR
"""A time of day that moves a firing this far back may well mean the same time after midnight."""


def time_of(text: str, day: date, boundary: BusinessDay) -> Instant:
    """A time of that business day, up to 47:59, or an instant."""
    if "-" in text:
        if bare_date(text):
            raise BadInput(f"{text} has no time of day.")
        return parse_time(text, boundary.zone)
    second = parse_clock(text, hours=48)
    if second < boundary.starts:
        starts, overnight = format_clock(boundary.starts), format_clock(second + DAY_SECONDS)
        raise BadInput(f"The business day starts at {starts}, so write {text} as {overnight}.")
    return boundary.time_on(day, second)


@dataclass(frozen=True)
class Request:
    who: str
    comment: str | None = None
    trigger: str | None = None
    at: str | None = None
    skip: bool = False
    move: str | None = None
    hold: Sequence[str] = ()
    bypass: Sequence[str] = ()
    clear: bool = False
    involved: str | None = None
    change: Sequence[str] = ()
    """The ids of the only overrides to clear."""

    def check(self) -> None:
        effects = self.skip + (self.move is not None) + bool(self.hold or self.bypass)
        if not effects and not self.clear:
            raise BadInput("Say what to do.", advice="Give --skip, --move, --hold, --bypass or --clear.")
        if (self.clear and effects) or (self.skip and effects > 1):
            raise BadInput(f"A {'clear' if self.clear else 'skip'} goes with no other change.")
        if self.change and not self.clear:
            raise BadInput("--change goes only with --clear.")
        if both := {*self.hold} & {*self.bypass}:
            raise BadInput(f"Job {min(both)} cannot be both held and bypassed.")


class Shift(NamedTuple):
    """What a move does to the time of its firing."""

    override: Override
    former: Instant | None
    to: Instant


@dataclass
class DateEdit:
    """One business date of a jobnet as it stands. `carry_out` changes `overrides`, or refuses."""

    jobnet: JobnetKey
    day: date
    definition: Definition
    projections: Sequence[Projection]
    """Of its cursors, retired ones too, without their overrides."""
    runs: Sequence[Run]
    overrides: list[Override]
    now: Instant
    new_id: Callable[[], str]
    had_runs: bool = False
    """The date has had runs, or may have, even if they are pruned."""
    has_schedules: bool = False
    """It has run-time schedules that `projections` leaves out."""
    removed: list[Override] = field(default_factory=list)
    shift: Shift | None = None

    def carry_out(self, request: Request) -> None:
        request.check()
        trigger, boundary = request.trigger, self.definition.day_on(self.day)
        at = None if request.at is None else self._nominal(time_of(request.at, self.day, boundary), trigger)
        if request.clear:
            return self._clear(trigger, at, request.change)
        names = {each.trigger.name for each in self.projections}
        if trigger and trigger not in names:
            raise NotFound(f"{self.jobnet[1]} has no trigger {trigger}{hint(trigger, names)}.")
        for job in (*request.hold, *request.bypass):
            if job not in (jobs := _jobs_on(self.definition, self.day)):
                raise NotFound(f"{self.jobnet[1]} has no job {job}{hint(job, jobs)}.")

        def new(effect: Effect, job: str | None = None) -> Override:
            head = self.new_id(), *self.jobnet, self.day.isoformat()
            return Override(
                *head, effect, trigger, at, request.who, self.now, request.comment, job, involved=request.involved
            )

        firings = self._open_firings(trigger, at)
        if request.skip:
            self._skip(new(Effect.SKIP), firings)
        if request.move is not None:
            self._move(new(Effect.MOVE), firings, request.move)
        for effect, jobs_named in ((Effect.HOLD, request.hold), (Effect.BYPASS, request.bypass)):
            for job in jobs_named:
                self._mark(new(effect, job), firings)
        return None

    def is_concerned_by(self, request: Request) -> bool:
        """Whether the date has anything to clear, or any firing for a skip to reach or to come too late for."""
        if request.clear:
            return any(not each.cleared for each in self.overrides)
        is_too_late = any(run.is_firing and run.state != RunState.SKIPPED for run in self.runs)
        may_fire = self.has_schedules or any(not each.trigger.on_the_clock for each in self.projections)
        return may_fire or is_too_late or bool(self._open_firings(None, None))

    def _nominal(self, at: Instant, trigger: str | None) -> Instant:
        """A moved firing may also be named by its new time, unless that is another's own."""
        moved = (each for each in self.overrides if each.firings and each.to == at and not each.cleared)
        move = next((each for each in moved if trigger in (None, each.firings[-1].trigger)), None)
        return move.firings[-1].at if move and not self._open_firings(trigger, at) else at

    def _runs(self, trigger: str | None, at: Instant | None) -> list[Run]:
        return [run for run in self.runs if trigger in (None, run.trigger) and at in (None, run.nominal_at)]

    def _open_firings(self, trigger: str | None, at: Instant | None) -> list[Identity]:
        """Those on the clock that have yet to start. If the date has had no run, also those that have gone by."""
        coming, gone = set[Identity](), set[Identity]()
        overrides = DateOverrides(self.overrides)
        for firing, is_handled in self._firings(trigger, at):
            move = move_of(overrides.of(firing.trigger), firing.trigger, firing.at)
            if not move or not (move.made or firing != move.firings[-1]):
                (gone if is_handled and not (move and move.due_at) else coming).add(firing)
        made = {(run.trigger, run.nominal_at) for run in self.runs}
        coming = {each for each in coming if _named(each) not in made}
        for run in self._runs(trigger, at):
            made_by = run.trigger_in(self.definition)
            waits = run.is_firing and run.state in (RunState.NEW, RunState.WAITING)
            if waits and run.trigger and (made_by is None or made_by.on_the_clock):
                coming.add(Identity(run.nominal_at, run.trigger))
        return sorted(coming or (() if self.runs or self.had_runs else gone))

    def _firings(self, trigger: str | None, at: Instant | None) -> Iterator[tuple[Identity, bool]]:
        """Each with whether its cursor has passed it."""
        for projection in self.projections:
            cursor, schedule = projection.cursor, projection.trigger.schedule
            if not projection.trigger.on_the_clock or trigger not in (None, projection.trigger.name):
                continue
            times = schedule.on(self.day, cursor.since) if at is None else schedule.between(at, at + 1, cursor.since)
            if cursor.retired:
                times = takewhile(lambda each: each.at <= self.now, times)
            mine = (each for each in times if each.business_date == self.day)
            judged = (
                (Identity(firing.at, cursor.key), omission, projection.is_handled(firing.at))
                for firing, omission in projection.judge(mine)
                if not isinstance(omission, omissions.CountUsed | omissions.SetAside)
            )
            wanted = (each for each in judged if not cursor.retired or not (each[1] or each[2]))
            counts = {False: 0, True: 0}
            for firing, _, is_handled in wanted:
                counts[is_handled] += 1
                if counts[is_handled] <= FIRINGS_LOOKED_AT:
                    yield firing, is_handled
                elif not is_handled:
                    break

    def _may_fire_unannounced(self, override: Override, kinds: Iterable[str] = ("events", "since_success")) -> bool:
        """By a trigger whose times are not known here."""
        triggers = [each.trigger for each in self.projections if override.trigger in (None, each.trigger.name)]
        return override.at is None and any(each.kind in kinds for each in triggers)

    def _nothing_to_change(self, override: Override) -> Refused:
        name, zone = self.jobnet[1], self.definition.day_on(self.day).zone
        if runs := self._runs(override.trigger, override.at):
            run = runs[-1]
            if run.ended_at is None:
                advice = "cancel it" if run.started_at is None else "cancel it, or hold or bypass its jobs"
                return Refused(f"Run {run.id} of {name} for {self.day} is no waiting firing; {advice}.")
            return Refused(f"Run {run.id} of {name} for {self.day} has already ended {run.state}; rerun or waive it.")
        of = f" of trigger {override.trigger}" if override.trigger else ""
        at = "" if override.at is None else f" at {format_time(override.at, zone)}"
        return Refused(f"{name} has no firing{of}{at} to come on the business date {self.day}.")

    def _has_unlisted(self, override: Override) -> bool:
        return self._may_fire_unannounced(override) or (self.has_schedules and override.trigger is None)

    def _has(self, new: Override) -> bool:
        """Whether the same skip, hold or bypass is there already."""
        terms = attrgetter("effect", "job", "trigger", "at")
        return terms(new) in (terms(each) for each in self.overrides if each.until is None)

    def _skip(self, skip: Override, firings: list[Identity]) -> None:
        if not firings and not self._has_unlisted(skip):
            raise self._nothing_to_change(skip)
        if self._has(skip):
            return
        for each in list(self.overrides):
            if each.firings and skip.selects(*_named(each.firings[-1])):
                self._undo_move(each)
        boundary = self.definition.day_on(self.day)
        last = firings[-1].at if firings else boundary.start_of(self.day)
        skip.due_at = max(self.now, last if len(firings) < FIRINGS_LOOKED_AT else boundary.end_of(self.day))
        names = {each.trigger for each in firings} if skip.at else {skip.trigger}
        locks = {
            self.definition.lock_of_trigger(each.trigger) for each in self.projections if each.trigger.name in names
        }
        if len(locks) == 1:
            skip.lock = locks.pop() or ""
        self.overrides.append(skip)
        self._waive_only_whole_dates()

    def _waive_only_whole_dates(self) -> None:
        """A skip waives its date only if it leaves no firing with its lock value to run."""
        narrowed = [each for each in self.overrides if each.effect == Effect.SKIP and (each.trigger or each.at)]
        locks = {each.trigger.name: self.definition.lock_of_trigger(each.trigger) for each in self.projections}
        firings = self._open_firings(None, None) if narrowed else []
        overrides = DateOverrides(self.overrides)
        left = {locks.get(each.trigger) for each in firings if not skip_of(overrides.of(each.trigger), *_named(each))}
        for skip in narrowed:
            if left and (not skip.lock or skip.lock in left):
                skip.due_at = None

    def _move(self, move: Override, firings: list[Identity], written: str) -> None:
        boundary = self.definition.day_on(self.day)
        to, zone = time_of(written, self.day, boundary), boundary.zone
        if len(firings) > 1:
            some = [f"{each.trigger} at {format_time(each.at, zone)}" for each in firings[:3]]
            raise Refused(
                f"{self.jobnet[1]} has several firings on {self.day}, such as {listed(some)}.",
                advice="Choose one with --trigger or --at.",
            )
        if not firings and not self._may_fire_unannounced(move, ("events",)):
            if self._has_unlisted(move):
                raise Refused(
                    "A move needs a trigger that fires at set times or on events.", advice="Name one with --trigger."
                )
            raise self._nothing_to_change(move)
        trigger, at = _named(firings[0]) if firings else (move.trigger, 0)
        formers = [
            each
            for each in self.overrides
            if each.effect == Effect.MOVE
            and (each.takes(trigger, at) or (not each.firings and not firings and each.trigger == trigger))
        ]
        moved_to = next((each.to for each in formers if not each.cleared), None)
        stands_at = moved_to or at or None
        if stands_at and "-" not in written:
            self._require_one_meaning(written, stands_at, boundary)
        if to < self.now:
            raise Refused(f"{format_time(to, zone)} is past. Move it to a time that is still to come.")
        if to == moved_to:
            return
        while skip := skip_of(self.overrides, trigger, at):
            if len(self._open_firings(skip.trigger, skip.at)) > 1:
                raise Refused("That firing is skipped along with others. Clear that override first.")
            self._remove(skip)
        move.to, move.firings = to, tuple(firings)
        for former in formers:
            move.firings = former.firings
            self._remove(former)
        move.made = any((run.trigger, run.nominal_at) == (trigger, at) for run in self.runs)
        move.due_at = to if firings and not move.made else None
        self.overrides.append(move)
        self.shift = Shift(move, stands_at, to)

    def _require_one_meaning(self, written: str, stands_at: Instant, boundary: BusinessDay) -> None:
        second = parse_clock(written, hours=48)
        early, late = (boundary.time_on(self.day, each) for each in (second, second + DAY_SECONDS))
        if second < DAY_SECONDS and stands_at - early >= DOUBTFULLY_EARLIER:
            now_at, first, then = (format_time(each, boundary.zone) for each in (stands_at, early, late))
            raise BadInput(
                f"The firing is at {now_at}, so {written} could mean two times. "
                f"Write {format_clock(second + DAY_SECONDS)} for {then}, "
                f'or "{self.day} {format_clock(second)}" for {first}, '
                f"which is {format_duration(stands_at - early)} earlier."
            )

    def _mark(self, mark: Override, firings: list[Identity]) -> None:
        live = [run for run in self._runs(mark.trigger, mark.at) if run.ended_at is None]
        only_submitted = mark.at is None and not self.projections
        if not (firings or only_submitted or self._has_unlisted(mark)):
            if not live:
                raise self._nothing_to_change(mark)
            jobs = [run.jobs.get(mark.job or "") if run.jobs else None for run in live]
            if all(job and job.phase in (*IN_FLIGHT, Phase.NESTED, *ENDED_JOB) for job in jobs):
                raise Refused(f"Job {mark.job} of run {live[-1].id} has already started.")
        if self._has(mark):
            return
        for each in list(self.overrides):
            if (each.job, each.trigger, each.at) == (mark.job, mark.trigger, mark.at):
                self._remove(each)
        self.overrides.append(mark)

    def _clear(self, trigger: str | None, at: Instant | None, ids: Sequence[str]) -> None:
        def is_meant(each: Override) -> bool:
            own_trigger, own_at = _named(each.firings[-1]) if each.firings else (each.trigger, each.at)
            return not each.cleared and trigger in (None, own_trigger) and at in (None, own_at)

        meant = [each for each in self.overrides if is_meant(each) and (not ids or each.id in ids)]
        if ids and not meant:
            raise NotFound(f"{self.jobnet[1]} has no such change on {self.day}. It may have been cleared or replaced.")
        if not meant:
            narrowed = " for just that trigger or time" if trigger or at else ""
            raise NotFound(f"{self.jobnet[1]} has no override{narrowed} on {self.day}.")
        for each in meant:
            self._undo_move(each) if each.firings else self._remove(each)
        self._waive_only_whole_dates()
        if ids:
            # A job that is freed for some runs may be held in another by an override of that run alone.
            self.runs = [run for run in self.runs if any(each.selects(run.trigger, run.nominal_at) for each in meant)]

    def _undo_move(self, move: Override) -> None:
        """Its firing goes back to its own time. If the cursor has passed that, it is due at once."""
        firing = move.firings[-1]
        own = (each for each in self.projections if each.cursor.key == firing.key and not each.cursor.retired)
        if move.made:
            move.cleared = True
        elif move.due_at is not None and any(each.is_handled(firing.at) for each in own):
            move.cleared, move.due_at = True, self.now
        else:
            self._remove(move)

    def _remove(self, override: Override) -> None:
        self.overrides.remove(override)
        self.removed.append(override)

    @property
    def options(self) -> dict[str, object]:
        """Of the command that has the engine look at the date again."""
        lists = {
            "runs": [run.id for run in self.runs if run.ended_at is None],
            "unskipped": [[each.id, each.lock] for each in self.removed if each.effect == Effect.SKIP],
            "freed": [each.job for each in self.removed if each.job],
        }
        return {"date": self.day.isoformat()} | {name: each for name, each in lists.items() if each}


def _named(firing: Identity) -> tuple[str, Instant]:
    return firing.trigger, firing.at


def _jobs_on(definition: Definition, day: date) -> set[str]:
    """A plan that begins or ends at a time of day may share the date with another."""
    boundary = definition.day_on(day)
    times = boundary.start_of(day), boundary.end_of(day) - 1
    return {job for at in times for job in definition.plan_at(at, day.isoformat()).jobs}


class Version(NamedTuple):
    definition: Definition
    since: Mapping[str, Instant]
    """By key, when each trigger's cursor was made."""

    def firings(self, day: date) -> list[Identity]:
        with suppress(CalendarExhausted):
            return [Identity(*each) for each in firings_on(self.definition, day, self.since)]
        return []

    def has_trigger(self, name: str) -> bool:
        return any(each.name == name for each in self.definition.triggers.values())


def follow_edit(overrides: Sequence[Override], old: Version, new: Version, now: Instant) -> Iterator[Override]:
    """Tie one date's overrides to the firings of the new version. Yields the coming ones that match nothing there."""
    day = date.fromisoformat(overrides[0].business_date)
    before, after = old.firings(day), new.firings(day)
    awaits_a_move = any(each.firings and each.due_at is not None for each in overrides)
    for each in overrides:
        if each.firings:
            if not _follow_retiming(each, before, after, now) and each.due_at is not None:
                yield each
            continue
        was, now_has = ([one for one in side if each.selects(*_named(one))] for side in (before, after))
        if each.due_at is not None and now_has:
            each.due_at = max(now, now_has[-1].at)
        if not (awaits_a_move or (was[-1].at >= now if was else day >= old.definition.business_date(now))):
            continue
        lost_trigger = each.trigger and old.has_trigger(each.trigger) and not new.has_trigger(each.trigger)
        if (was and not now_has) or lost_trigger or (each.job and each.job not in _jobs_on(new.definition, day)):
            yield each


def _follow_retiming(move: Override, before: list[Identity], after: list[Identity], now: Instant) -> bool:
    firing = move.firings[-1]
    if firing in after or firing not in before:
        return True
    gone, fresh = sorted({*before} - {*after}), sorted({*after} - {*before})
    heirs = [each for each in fresh if each.at == firing.at] or (
        [fresh[gone.index(firing)]]
        if len(fresh) == len(gone)
        else [each for each in fresh if each.trigger == firing.trigger]
    )
    heir = min(heirs, key=lambda each: (abs(each.at - firing.at), each.trigger != firing.trigger), default=None)
    if heir is None or not (move.made or move.cleared or move.selects(*_named(heir))):
        return False
    # In an outage, the retired cursor has yet to come to its firing.
    move.firings = (*(each for each in move.firings if move.made or each.at <= now), heir)
    return True
