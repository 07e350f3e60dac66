"""Why a schedule has no firing at some time: as data, and as the words that a user reads."""

from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

from jobnet.timing.daily import format_clock
from jobnet.timing.instants import Instant, format_time
from jobnet.timing.periods import Period


@dataclass(frozen=True, slots=True)
class Disabled:
    pass


@dataclass(frozen=True, slots=True)
class NotBegun:
    period: Period


@dataclass(frozen=True, slots=True)
class Ended:
    period: Period


@dataclass(frozen=True, slots=True)
class Replaced:
    plan: Period


@dataclass(frozen=True, slots=True)
class Closed:
    day: date
    name: str
    moved_to: date | None = None


@dataclass(frozen=True, slots=True)
class Shifted:
    day: date
    moved_to: date


@dataclass(frozen=True, slots=True)
class TooFar:
    """A firing is dropped, since it would move by more days than the key `limit` allows."""

    day: date
    moved_to: date
    limit: str
    days: int


@dataclass(frozen=True, slots=True)
class OffCycle:
    day: date
    cycle: str


@dataclass(frozen=True, slots=True)
class Shared:
    """For a `distinct` trigger, whose time is also one of this trigger's."""

    trigger: str


@dataclass(frozen=True, slots=True)
class TooEarly:
    """For the `time` of a `since_success` trigger, in seconds since midnight."""

    time: int


@dataclass(frozen=True, slots=True)
class Excluded:
    until: Instant


@dataclass(frozen=True, slots=True)
class CalendarRanOut:
    day: date
    error: str


@dataclass(frozen=True, slots=True)
class FiredBefore:
    at: Instant


_OfTheDay = Closed | Shifted | TooFar | OffCycle | CalendarRanOut
NotDue = _OfTheDay | FiredBefore | Disabled | NotBegun | Ended | Replaced | Shared | TooEarly | Excluded


def clause_of(reason: NotDue, zone: ZoneInfo) -> str:
    match reason:
        case Disabled():
            return "it is disabled"
        case NotBegun(period):
            return _outside(period, f"begins {_edge(period.first, period.begins, zone)}")
        case Ended(period):
            return _outside(period, f"ends {_edge(period.last, period.ends, zone)}")
        case Replaced(period):
            return f"the plan {period.plan} replaces it then"
        case Closed(day, name, moved_to):
            return f"{day} is a closed day ({name})" + (f", so the firing moves to {moved_to}" if moved_to else "")
        case Shifted(day, moved_to):
            return f"the firing of {day} moves to {moved_to}"
        case TooFar(day, moved_to, limit, days):
            return f"the firing of {day} is dropped, since a move to {moved_to} is beyond {limit}: {days}d"
        case OffCycle(day, cycle):
            return f"{day} is not in its cycle of {cycle}"
        case Shared(trigger):
            return f"it is distinct, and that time is one of trigger {trigger}'s"
        case FiredBefore(at):
            return f"that occurrence fired at {format_time(at, zone)}, before a change of the calendar moved it"
        case TooEarly(time):
            return f"it never fires before {format_clock(time)}"
        case Excluded(until):
            return f"it is inside an exclusion (exclude) until {format_time(until, zone)}"
        case CalendarRanOut(_, error):
            return error


def _outside(period: Period, edge: str) -> str:
    return f"that is outside its period: {f'its plan {period.plan}' if period.plan else 'it'} {edge}"


def _edge(day: date | None, instant: Instant | None, zone: ZoneInfo) -> str:
    return f"with the business date {day}" if day or instant is None else f"at {format_time(instant, zone)}"
