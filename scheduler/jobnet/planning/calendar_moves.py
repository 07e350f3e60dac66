"""What a change of calendar does to a trigger's firings: an occurrence moves, and is neither dropped nor doubled."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import DAY, Instant, format_time, local_date
from jobnet.timing.moves import moved
from jobnet.timing.rules import Occurrence
from jobnet.timing.schedule import UNMADE, Fired, Schedule


@dataclass
class Followed:
    fired: Fired
    """What the new schedule is to leave out."""
    overdue: list[Occurrence] = field(default_factory=list)
    """The firings that are to be made at once."""
    unmade: list[Occurrence] = field(default_factory=list)
    """Those that would be, but for a pause."""
    formers: set[Instant] = field(default_factory=set)
    """The former times, still to come, of all that has moved."""
    made_now: set[Instant] = field(default_factory=set)
    """Those of them that are made at once."""
    soon: dict[Instant, Instant] = field(default_factory=dict)
    """Those of the next days that are to be made later, each with its new time."""
    notes: list[str] = field(default_factory=list)


def follow(
    name: str,
    old: Schedule,
    new: Schedule,
    now: Instant,
    has_run: Callable[[Schedule, Occurrence], bool],
    is_paused: Callable[[Instant], bool],
) -> Followed:
    """`has_run` also counts a run that is about to be made."""
    result, verdicts = Followed(old.fired), dict[Occurrence, Instant | None]()
    shared_with, new, remembered = new.shared_with, new.without({}).below({}), dict[str, Instant]()
    left_out: list[Occurrence] = []
    moves = moved(old, new, local_date(now, new.zone))
    # The run of a firing that is still there belongs to the occurrence that stays, or to one that was nowhere else.
    kept = {to for to, formers in moves if to and any(was in (None, to) for was in formers.values())}

    def ran_at(meant: str, was: Occurrence | None, to: Occurrence | None) -> Instant | None:
        if known := old.fired.get(meant) or (was and old.fired_at(*was)):
            return known
        if was is None or (was != to and was in kept):
            return None
        return was.at if has_run(old, was) or (was.at < now and old.shared_with(was.at)) else None

    def tell(was: Instant, to: Occurrence, fate: str) -> None:
        firing = f"the firing of {format_time(was, old.zone)} (trigger {name})"
        result.notes.append(f"The calendar moves {firing} to {format_time(to.at, new.zone)}{fate}")

    for to, formers in moves:
        made = {meant: ran_at(meant, was, to) for meant, was in formers.items()}
        ran = list(made.values())
        left_out += (was for was in formers.values() if was and old.fired_at(*was))
        if to is None or not (all(ran) or to.at in ran):
            # No firing will tell of these runs when the calendar next moves their occurrences.
            remembered |= {meant: at for meant, at in made.items() if at}
        if to is None:
            continue
        to_come = [was.at for meant, was in formers.items() if was and was.at >= now and not made[meant]]
        verdicts[to] = ran[0] if all(ran) and to.at not in ran else None
        result.formers.update(to_come)
        result.soon |= {at: to.at for at in to_come if at < now + 2 * DAY and to.at >= now}
        if (at := verdicts[to]) and to.at >= now and not old.fired_at(*to):
            tell(at, to, ". It has a run, so it does not fire again.")
        elif to.at < now and to_come and (has_run(new, to) or shared_with(to.at)):
            tell(to_come[0], to, ", which is past and has a run, so it makes no other.")
        elif to.at < now and to_come and (is_paused(to.at) or is_paused(now)):
            if all(was != to for was in formers.values()):
                result.unmade.append(to)
                remembered[f"{UNMADE}{to.at}"] = now
            tell(to_come[0], to, ", which is past. The trigger is or was paused, so it makes no run.")
        elif to.at < now and to_come:
            result.overdue.append(to)
            result.made_now.update(to_come)
            tell(to_come[0], to, f", which is past, so it fires at once for {to.business_date}.")
    if verdicts or remembered:
        result.fired = {**_with(old, new, verdicts, left_out), **remembered}
    return result


def _with(
    old: Schedule, new: Schedule, verdicts: dict[Occurrence, Instant | None], left_out: list[Occurrence]
) -> Fired:
    """Returns what the old schedule left out, with the dates of these firings decided anew.

    A date of `left_out` that has no firing any more is forgotten, since its occurrences have gone elsewhere.
    """
    fired = dict(old.fired)
    for at, day in left_out:
        with suppress(CalendarExhausted):
            for key in () if any(new.on(day)) else (day.isoformat(), str(at)):
                fired.pop(key, None)
    for day, judged in groupby(sorted(verdicts, key=lambda each: each[::-1]), key=lambda each: each.business_date):
        firings = list(judged)
        with suppress(CalendarExhausted):
            firings = list(new.on(day))
        made = {str(each.at): verdicts.get(each, old.fired_at(*each)) for each in firings}
        for key in (day.isoformat(), *made):
            fired.pop(key, None)
        kept = {key: at for key, at in made.items() if at}
        fired |= {day.isoformat(): min(kept.values())} if len(kept) == len(made) else kept
    return fired
