"""When triggers are due, worked out afresh for the forms that stories draw."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import holidays

from tests.year.story import DAY, add_days

FIXED = ("cron", "quartz", "datetime", "business_day", "nth_business_day", "at")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_holidays = cache(holidays.country_holidays)


@dataclass
class Trigger:
    """A trigger or a schedule, for as long as nothing about it changes."""

    jobnet: str
    name: str
    keys: dict
    """Also its zone, `day_starts` and calendar, and the dates of a plan that it is `only` for or `replaced` by."""
    since: float = field(compare=False)
    until: float = field(default=math.inf, compare=False)
    left_out: dict = field(default_factory=dict, compare=False)
    """The firings whose occurrences ran before a calendar moved them, each with its date."""
    unsure: set = field(default_factory=set, compare=False)
    """The dates that may have such firings."""

    @property
    def is_fixed(self):
        return not self.keys.keys().isdisjoint(FIXED)

    @property
    def customer(self):
        return self.keys.get("params", {}).get("customer", "0")

    def covers(self, day):
        keys = self.keys
        first, last = keys.get("only", (day, day))
        replaced = "replaced" in keys and keys["replaced"][0] <= day <= keys["replaced"][1]
        in_period = keys.get("begins", day) <= day <= keys.get("ends", day)
        return keys.get("enabled", True) and in_period and first <= day <= last and not replaced

    def times_on(self, day):
        """The instants of a fixed trigger's firings for that business date, whether or not it was in force then."""
        return sorted(self.placed(day).keys() - self.left_out.keys())

    def placed(self, day):
        """By each of its instants for that business date, the occurrences that the calendar places there."""
        if not (self.is_fixed and self.covers(day)):
            return {}
        keys, day = self.keys, date.fromisoformat(day)
        moves = "if_closed" in keys or "shift" in keys
        meant = [
            each
            for each in (day + timedelta(n) for n in (range(-9, 10) if moves else [0]))
            if _lands(keys, each) == day
        ]
        found = {}
        for each in meant:
            for offset in _offsets(keys, each):
                at = at_wall(datetime.combine(day, time()) + offset, keys)
                which = (each.replace(day=1), *_nth(keys, each)) if "nth_business_day" in keys else each
                found.setdefault(at, set()).add((which, offset))
        return {at: occurrences for at, occurrences in found.items() if not is_excluded(keys, at)}

    def firings(self, ends):
        """Each firing while it was in force, as its instant and business date."""
        until = min(self.until, ends)
        first = business_date(self.keys, self.since)
        days = (add_days(first, n) for n in range(-2, int((until - self.since) / DAY) + 3))
        return [(at, day) for day in days for at in self.times_on(day) if self.since < at <= until]


def triggers_of(stored):
    found, current, zones = [], [], {}
    for at, jobnets, schedules, calendars in stored:
        now = []
        for jobnet, definition in jobnets.items():
            shared = {key: definition[key] for key in ("timezone", "day_starts") if key in definition}
            plan = definition.get("plans", {}).get("peak", {})
            period = (plan["begins"], plan["ends"]) if "triggers" in plan else None
            own = {"replaced": period} if period else {}
            named = [(name, keys | own) for name, keys in definition.get("triggers", {}).items()]
            named += [(name, keys | {"only": period}) for name, keys in plan.get("triggers", {}).items()]
            for (owner, name), keys in schedules.items():
                if owner == jobnet:
                    zone = zones.setdefault(id(keys), shared["timezone"])
                    named.append((name, {"timezone": zone} | keys))
            for name, keys in named:
                calendar = {"calendar": calendars[keys["calendar"]]} if "calendar" in keys else {}
                now.append(Trigger(jobnet, name, shared | keys | calendar, at))
        for trigger in current:
            trigger.until = math.inf if trigger in now else at
        new = [trigger for trigger in now if trigger not in current]
        current = [trigger for trigger in current if trigger in now] + new
        found += new
    return found


def _offset(text):
    return timedelta(hours=int(text[:2]), minutes=int(text[3:5]))


def business_date(keys, at):
    local = datetime.fromtimestamp(at, ZoneInfo(keys["timezone"]))
    return str((local - _offset(keys.get("day_starts", "00:00"))).date())


def at_wall(wall, keys):
    """A time that the clocks jump over is the end of the jump, and one that they show twice is the first."""
    zone = ZoneInfo(keys["timezone"])
    at = wall.replace(tzinfo=zone).timestamp()
    return at if datetime.fromtimestamp(at, zone).hour == wall.hour else at - wall.minute * 60


def is_excluded(keys, at):
    clock = f"{datetime.fromtimestamp(at, ZoneInfo(keys['timezone'])):%H:%M}"
    return any(each[:5] <= clock < each[6:] for each in keys.get("exclude", ()))


def is_open(calendar, day):
    is_holiday = "holidays" in calendar and day in _holidays(calendar["holidays"])
    closed = WEEKDAYS[day.weekday()] in calendar.get("weekend", WEEKDAYS[5:]) or str(day) in calendar.get("closed", ())
    return str(day) in calendar.get("open", ()) or not (closed or is_holiday)


def _lands(keys, day):
    """The business date to which the calendar moves a firing that is meant for `day`, or None."""

    def next_open(day, step):
        return next(each for n in range(1, 30) if is_open(keys["calendar"], each := day + timedelta(n * step)))

    if "calendar" in keys and not is_open(keys["calendar"], day):
        if (policy := keys.get("if_closed", "skip")) == "skip":
            return None
        day = day if policy == "run" else next_open(day, 1 if policy == "next" else -1)
    return next_open(day, keys["shift"]) if "shift" in keys else day


def _nth(keys, day):
    month = (day.replace(day=1) + timedelta(n) for n in range(31))
    days = [each for each in month if each.month == day.month and is_open(keys["calendar"], each)]
    return [n for n in keys["nth_business_day"] if days[n - (n > 0)] == day]


def _offsets(keys, day):
    """The times that a trigger means for a business date, counted from that date's midnight."""
    if "business_day" in keys:
        return [_offset(keys["business_day"])]
    if "nth_business_day" in keys:
        return [_offset(keys["time"])] * bool(_nth(keys, day))
    starts = _offset(keys.get("day_starts", "00:00"))
    offsets = (timedelta(n) + each for n in (0, 1) for each in _on_the_wall(keys, day + timedelta(n)))
    return [each for each in offsets if starts <= each < starts + timedelta(1)]


def _on_the_wall(keys, day):
    if "at" in keys:
        return [_offset(each[11:]) for each in keys["at"] if each[:10] == str(day)]
    if fields := keys.get("datetime"):
        actual = {"years": day.year, "months": day.month, "days": day.day, "weekdays": WEEKDAYS[day.weekday()]}
        fits = all(value in fields.get(name, [value]) for name, value in actual.items())
        return [timedelta(hours=fields["hours"][0], minutes=fields.get("minutes", [0])[0])] * fits
    minute, hours, days, _, weekdays = (keys.get("cron") or keys["quartz"]).split()[-5:]
    weekdays = weekdays.replace("1-5", "1,2,3,4,5").split(",")
    fits = days in ("*", str(day.day)) and not {"*", "?", str(day.isoweekday() % 7)}.isdisjoint(weekdays)
    return [timedelta(hours=int(hour), minutes=int(minute)) for hour in hours.split(",")] * fits
