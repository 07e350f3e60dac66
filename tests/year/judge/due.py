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
    """Also its zone, `day_starts` and calendar, and the dates of a plan that it is `only` for or `replaced` by.

    A `distinct` one has the keys of those `above` it.
    """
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
                found.setdefault(at, set()).add((_occurrence(keys, each), offset))
        above = [Trigger(self.jobnet, "", each, 0) for each in keys.get("above", ())]
        taken = {at for each in above for n in range(-2, 3) for at in each.placed(str(day + timedelta(n)))}
        return {at: occurrences for at, occurrences in found.items() if not (is_excluded(keys, at) or at in taken)}

    def dropped(self, day):
        """The instants that it means on that business date, and that would move too far."""
        keys, on = self.keys, date.fromisoformat(day)
        free = {key: value for key, value in keys.items() if key not in ("if_closed_within", "shift_within")}
        if free == keys or not self.covers(day) or _lands(keys, on) or not _lands(free, on):
            return []
        times = (at_wall(datetime.combine(on, time()) + offset, keys) for offset in _offsets(keys, on))
        return [at for at in times if not is_excluded(keys, at)]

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
            for index, (name, keys) in enumerate(named):
                if keys.get("distinct"):
                    above = [shared | each for _, each in named[:index] if not each.keys().isdisjoint(FIXED)]
                    named[index] = name, keys | {"above": above}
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

    def within(key, moved):
        return moved if abs(moved - day).days <= int(keys.get(key, "99d")[:-1]) else None

    if "calendar" in keys and not is_open(keys["calendar"], day):
        if (policy := keys.get("if_closed", "skip")) == "skip":
            return None
        day = day if policy == "run" else within("if_closed_within", next_open(day, 1 if policy == "next" else -1))
    return within("shift_within", next_open(day, keys["shift"])) if day and "shift" in keys else day


def _month(keys, day):
    """The number of the month that holds a day, counted through the years, and its days."""
    calendar = keys["calendar"] if "nth_business_day" in keys else {}
    starts = calendar.get("month_starts", 1)

    def is_first(each):
        return (each.weekday() == 0 and each.day <= 7) if starts == "mon#1" else each.day == starts

    first = next(each for n in range(36) if is_first(each := day - timedelta(n)))
    length = next(n for n in range(28, 36) if is_first(first + timedelta(n)))
    number = first.year * 12 + first.month - 1 + (calendar.get("month_named_for") == "end")
    return number, [first + timedelta(n) for n in range(length)]


def _nth(keys, day):
    (number, month), counting = _month(keys, day), keys.get("counting", "open")
    days = [
        each
        for each in month
        if counting in ("all", WEEKDAYS[each.weekday()], "open" if is_open(keys["calendar"], each) else "closed")
    ]
    if day not in days or number % 12 + 1 not in keys.get("months", range(13)):
        return []
    return [n for n in keys["nth_business_day"] if n in (days.index(day) + 1, days.index(day) - len(days))]


def _round(keys, day):
    """Which round of the trigger's cycle a day is in, or None if it is in none."""
    length, unit, *_, first = keys["cycle"].split()
    first = date.fromisoformat(first)
    passed = (day - first).days
    if passed < 0 or (unit == "open" and not is_open(keys["calendar"], day)):
        return None
    if unit == "open":
        passed = sum(is_open(keys["calendar"], first + timedelta(n)) for n in range(passed))
    elif unit == "months":
        passed = _month(keys, day)[0] - _month(keys, first)[0]
    rounds, rest = divmod(passed // 7 if unit == "weeks" else passed, int(length))
    return None if rest else rounds


def _occurrence(keys, day):
    """What a trigger means by a day, whichever day a calendar makes of that."""
    if "open" in keys.get("cycle", ""):
        return _round(keys, day)
    return (_month(keys, day)[0], *_nth(keys, day)) if "nth_business_day" in keys else day


def _offsets(keys, day):
    """The times that a trigger means for a business date, counted from that date's midnight."""

    def is_in_cycle(wall):
        return "cycle" not in keys or _round(keys, day if "open" in keys["cycle"] else wall) is not None

    if "business_day" in keys:
        return [_offset(keys["business_day"])] * is_in_cycle(day)
    if "time" in keys:
        is_its_day = _nth(keys, day) if "nth_business_day" in keys else _on_the_wall(keys, day)
        return [_offset(keys["time"])] * bool(is_its_day and is_in_cycle(day))
    starts = _offset(keys.get("day_starts", "00:00"))
    walls = [(timedelta(n), day + timedelta(n)) for n in (0, 1)]
    offsets = (ahead + each for ahead, wall in walls for each in _on_the_wall(keys, wall) if is_in_cycle(wall))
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
