"""JP1's schedule rules and calendars, through the firings of the triggers that they become."""

from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest

from jobnet.definitions.compiler import compile_body
from jobnet.definitions.importers.jp1.rules import KEYS, RuleReader
from jobnet.definitions.importers.jp1.units import Unit
from jobnet.definitions.reader import read
from jobnet.timing.instants import DAY, to_datetime, to_instant

WEEKEND = "cl=sa; cl=su;"
WEEKDAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
REGISTERED = date(2026, 10, 1)


def unit(name, kind, text, parent=None):
    made = Unit(name, parent, {"ty": [kind]})
    for each in filter(str.strip, text.split(";")):
        key, _, value = each.strip().partition("=")
        made.params.setdefault(key, []).append(value)
    if parent:
        parent.children.append(made)
    return made


def rules_of(text, *groups, registered=REGISTERED):
    """The groups go from the outside in."""
    units = []
    for number, each in enumerate(groups or [WEEKEND]):
        units.append(unit(f"g{number}", "g", each, units[-1] if units else None))
    return RuleReader(units[:1], registered, lambda group: group.name).of(unit("net", "n", text, units[-1]))


def firings(rules, until=date(2028, 6, 1)):
    """Each as its time and business date, in order. Two triggers at one instant give two."""
    triggers = {f"rule-{number}": trigger for number, each in rules.triggers.items() for trigger in each}
    jobnet = {"triggers": triggers, "day_starts": rules.day_starts, "jobs": {"main": {"run": "true"}}}
    body = read([{"timezone": "UTC", "calendars": rules.calendars, "jobnets": {"net": jobnet}}]).jobnets[
        "default", "net"
    ]
    ends = to_instant(datetime(until.year, until.month, until.day, tzinfo=UTC))
    schedules = [each.schedule for each in compile_body(body).triggers.values()]
    found = sorted(each for schedule in schedules for each in schedule.between(ends - 900 * DAY, ends))
    return [(f"{to_datetime(at):%Y-%m-%d %H:%M}", str(day)) for at, day in found]


def days(rules):
    return [day for _, day in firings(rules)]


@pytest.mark.parametrize(
    ("text", "group", "expected"),
    [
        ("sd=2027/1/2; sh=af; shd=2;", "", ["2027-01-04"]),
        ("sd=2027/1/2; sh=af; shd=1;", "", []),
        ("sd=2026/10/25; sh=no; cftd=af,2,3;", "", ["2026-10-27"]),
        ("sd=2026/10/25; sh=no; cftd=af,2,1;", "", []),
        ("sd=2026/11/+3; sh=no;", "sdd=20; md=th;", ["2026-11-22"]),
        ("sd=2026/11/+3; sh=no;", "sdd=20; md=ne;", ["2026-10-22"]),
        ("sd=2026/11/*b;", "sdd=20; md=th;", ["2026-12-18"]),
        ("sd=1,en; st=1,+00:00; sh=1,ca; shd=1,2;", "", []),
        ("sd=1,en; cy=1,(1,d); sd=0,ud;", "", []),
        ("cy=(1,d); ed=2026/10/05;", "", ["2026-10-01", "2026-10-02", "2026-10-05"]),
        ("cy=(1,d); ed=2026/09/30;", "", []),
    ],
)
def test_rules_with_few_runs(text, group, expected):
    rules = rules_of(text, WEEKEND + group)
    assert (days(rules), rules.losses) == (expected, [])


def test_a_monthly_rule_moves_off_a_closed_day_and_then_shifts():
    assert days(rules_of("sd=1,2027/02/21; cy=1,(1,m); sh=1,af; cftd=1,af,1;"))[:2] == ["2027-02-23", "2027-03-23"]


def test_at_25_00_the_earlier_days_calendar_decides():
    assert firings(rules_of("sd=1,2027/08/06; st=1,25:00; sh=1,ca;")) == [("2027-08-07 01:00", "2027-08-06")]


def test_a_time_before_the_base_time_is_on_the_next_calendar_day():
    assert firings(rules_of("sd=2026/11/5; st=05:59;", WEEKEND + "stt=06:00")) == [("2026-11-06 05:59", "2026-11-05")]


def test_a_cycle_counts_from_its_start_day_and_runs_from_registration():
    rules = rules_of("sd=2026/11/fr:1; cy=(2,w);", registered=date(2026, 11, 30))
    assert days(rules)[:2] == ["2026-12-04", "2026-12-18"]


def test_a_nested_jobnet_has_its_own_fridays_and_its_roots_borrowed_calendar():
    other, group = unit("other", "g", "cl=2026/10/09; stt=06:00"), unit("group", "g", WEEKEND)
    root = unit("root", "n", "cy=(1,d); jc=/other", group)
    nested, bare = unit("nested", "n", "de=n; ln=1,1; sd=1,fr; cy=1,(1,w);", root), unit("bare", "n", "", root)
    reader = RuleReader([group, other], REGISTERED, lambda each: each.name)
    assert firings(reader.of(nested))[:2] == [("2026-10-02 06:00", "2026-10-02"), ("2026-10-16 06:00", "2026-10-16")]
    assert {date.fromisoformat(day).weekday() for day in days(reader.of(nested))} == {4}
    assert reader.of(bare).triggers == {}
    assert reader.of(nested).calendars["other"] is reader.of(root).calendars["other"]


def test_rules_that_meet_make_one_run_and_those_at_other_times_their_own():
    text = "sd=1,en; cy=1,(1,d); st=1,25:00; sd=2,fr; cy=2,(1,w); st=2,01:00; sd=3,fr; cy=3,(1,w); st=3,09:00"
    assert firings(rules_of(text), date(2026, 10, 4)) == [
        ("2026-10-02 01:00", "2026-10-01"),
        ("2026-10-02 09:00", "2026-10-02"),
        ("2026-10-03 01:00", "2026-10-02"),
    ]


@pytest.mark.parametrize(
    ("text", "group", "key"),
    [
        *((f"sd={day}; cy=(1,y)", "", "sd") for day in ("x", "", "2027/13/01", "0", "2/30", "*mo", "0000/1/1", "٣")),
        *((f"cy={cycle}", "", "cy") for cycle in ("1,9,y", "(0,d)", "(6,w)", "145,(1,d)", "2,(1,d)")),
        *((f"cy=(1,d); cftd={shift}", "", "cftd") for shift in ("db,2", "da", "af,0", "af,1,2,3", "up")),
        *((f"cy=(1,d); {key}=?", "", key) for key in sorted(KEYS - {"cy"})),
        *(("sd=*1; cy=(1,m)", f"{key}=?", key) for key in ("op", "cl", "sdd", "md", "stt", "ed")),
        ("sd=2027/02/30", "", "sd"),
        ("sd=2027/02/30; cy=(2,y)", "", "sd"),
        ("sd=*1; cy=(1,w)", "", "cy"),
        ("sd=mo; cy=(1,m)", "", "cy"),
        ("sd=@1; cy=(1,m)", "", "sh"),
        ("sd=5; st=09:00; st=10:00", "", "st"),
        ("sd=5; st=+47:00", "stt=01:00", "st"),
        ("sd=+1; cy=(1,m)", "sdd=31", "sdd"),
        ("sd=+1; cy=(1,m)", "sdd=mo:5", "sdd"),
        ("sd=+1; cy=(1,m)", "md=ne", "sd"),
        ("cy=(1,d)", "op=sa", "cl"),
        ("cy=(1,d)", "cl=mo; cl=tu; cl=we; cl=th; cl=fr", "cl"),
    ],
)
def test_what_cannot_be_carried_is_named_and_the_rest_can_be_applied(text, group, key):
    rules = rules_of(text, WEEKEND + group)
    assert [(each.key, each.changes_runs) for each in rules.losses] == [(key, True)]
    firings(rules, date(2026, 11, 1))


def test_a_doubtful_base_day_costs_nothing_to_a_rule_that_does_not_use_it():
    assert rules_of("sd=15; cy=(1,m)", "sdd=31").losses == []


class Model:
    """The format's description, day by day."""

    def __init__(self, groups, base_day, mode, registered):
        self.groups, self.base_day, self.mode, self.registered = groups, base_day, mode, registered

    def is_open(self, day):
        names = (str(day).replace("-", "/"), WEEKDAYS[day.weekday()])
        return next((group[name] == "op" for group in self.groups[::-1] for name in names if name in group), True)

    def month(self, index, is_business):
        def base(index):
            first = date(index // 12, index % 12 + 1, 1)
            weekday, _, nth = (self.base_day if is_business else "1").rpartition(":")
            days = [first + timedelta(n) for n in range(28)]
            return [day for day in days if weekday in ("", WEEKDAYS[day.weekday()])][int(nth) - 1]

        index -= is_business and self.mode == "ne"
        first = base(index)
        return [first + timedelta(n) for n in range((base(index + 1) - first).days)]

    def counts(self, rule, day):
        fits = {"*": self.is_open(day), "@": not self.is_open(day)}.get(rule["mark"], True)
        return fits and rule["weekday"] in (None, WEEKDAYS[day.weekday()])

    def day_in(self, rule, index):
        among = [day for day in self.month(index, bool(rule["mark"])) if self.counts(rule, day)]
        return among[rule["nth"] - (rule["nth"] > 0)] if abs(rule["nth"]) <= len(among) else None

    def meant(self, rule):
        start, (length, unit) = self.day_in(rule, rule["month"]), rule["cy"] or (1, None)
        if unit in ("m", "y"):
            steps = range(0, 30, length * (12 if unit == "y" else 1))
            return list(filter(None, (self.day_in(rule, rule["month"] + step) for step in steps)))
        following = [start + timedelta(n) for n in range(900)] if unit else [start]
        among = [day for day in following if rule["mark"] in "+" or self.counts(rule, day)]
        return among[:: length * (7 if unit == "w" else 1)]

    def search(self, day, way, count, limit):
        near = [day + timedelta(n if way == "af" else -n) for n in range(1, limit + 1)]
        return next(iter([each for each in near if self.is_open(each)][count - 1 :]), None)

    def days(self, rule):
        for day in self.meant(rule):
            if not self.is_open(day) and rule["sh"] != "no":
                day = None if rule["sh"] == "ca" else self.search(day, rule["sh"], 1, rule["shd"])
            if day and rule["cftd"]:
                day = self.search(day, *rule["cftd"])
            if day and day >= self.registered:
                yield day


def draw_rule(random):
    mark = random.choice(["", "", "+", "*", "@"])
    weekday = random.choice([None, None, random.choice(WEEKDAYS)]) if mark in "+" else None
    nth = random.choice([1, 2, 4, 5, -1] if weekday else [1, 3, 7, -1, -2, -4, *[15, 29, 31] * (mark in "+")])
    day = f"{weekday}:{nth if nth > 0 else 'b'}" if weekday else f"{nth:02}" if nth > 0 else f"b-{-nth - 1}"
    units = {"d": [1, 2, 3, 31], "m": [1, 1, 2, 5, 6, 7], "y": [1, 2], **({"w": [1, 2, 5]} if mark in "+" else {})}
    unit, month = random.choice([*units, "m", None]), 2026 * 12 + random.randrange(3, 14)
    rule = {"mark": mark, "weekday": weekday, "nth": nth, "month": month, "shd": random.choice([1, 2, 5])}
    rule["cy"] = unit and (random.choice(units[unit]), unit)
    rule["sh"] = random.choice(["be", "af", "no", *["ca"] * (mark != "@")])
    rule["cftd"] = random.choice([None, (random.choice(["be", "af"]), random.randint(1, 3), random.choice([2, 4, 10]))])
    rule["st"] = random.choice(["01:00", "09:00", "25:00", "33:00", "+03:00", "+19:00", "47:59"])
    values = {key: rule[key] for key in ("st", "sh", "shd")}
    values["sd"] = f"{month // 12}/{month % 12 + 1}/{mark}{day.removesuffix('-0')}"
    values |= {"cy": "({},{})".format(*rule["cy"])} if unit else {}
    return rule, values | ({"cftd": "{},{},{}".format(*rule["cftd"])} if rule["cftd"] else {})


def test_random_rules_run_as_the_format_describes():
    compared, until = 0, date(2028, 3, 1)
    for seed in range(80):
        random = Random(seed)
        dates = [f"{date(2026, 9, 1) + timedelta(n):%Y/%m/%d}" for n in random.sample(range(400), 60)]
        groups = [
            {name: random.choice(["op", "cl", "cl"]) for name in [*random.sample(dates, 30), *weekdays]} | always
            for weekdays, always in ((["su"], {"sa": "cl", "tu": "cl"}), (random.sample(["mo", "sa", "su"], 1), {}))
        ]
        base_day, base_hour = random.choice(["1", "1", "16", "28", "we:2", "mo:1"]), random.choice([0, 6])
        mode = "th" if base_day == "1" else random.choice(["th", "ne"])
        model = Model(groups, base_day, mode, date(2026, 9, 1) + timedelta(random.randrange(120)))
        drawn = [draw_rule(random) for _ in range(random.randint(1, 3))]
        text = ";".join(f"{key}={n},{value}" for n, (_, values) in enumerate(drawn, 1) for key, value in values.items())
        outer, inner = (";".join(f"{key}={name}" for name, key in group.items()) for group in groups)
        outer += f"; sdd={base_day}; md={mode}; stt={base_hour}:00"
        rules = rules_of(text, outer, "", inner, registered=model.registered)
        if rules.losses:
            assert not all(model.day_in(rule, rule["month"]) for rule, _ in drawn), (seed, rules.losses)
            continue
        expected = {}
        for rule, _ in drawn:
            hour, minute = map(int, rule["st"].split(":"))
            hour += base_hour if rule["st"][0] == "+" else 24 * (hour < base_hour)
            for day in model.days(rule):
                at = datetime(day.year, day.month, day.day) + timedelta(hours=hour, minutes=minute)
                if at.date() < until:
                    expected.setdefault(f"{at:%Y-%m-%d %H:%M}", str(day))
        assert firings(rules, until) == sorted(expected.items()), (seed, text, outer[-30:], rules.triggers)
        compared += bool(expected)
    assert compared > 50
