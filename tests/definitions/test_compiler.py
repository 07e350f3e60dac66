from typing import Any

import pytest

from jobnet.definitions.compiled import Condition
from jobnet.definitions.reader import Text
from jobnet.timing.instants import HOUR, MINUTE, SECOND, UTC, format_time, parse_time
from tests.definitions.inputs import EVERYTHING, compiled, jobnet

DEFINITION = compiled(Text(EVERYTHING), "月次", "acme")
JOBS = DEFINITION.own.jobs


def test_jobs() -> None:
    extract, ping = JOBS["extract"], JOBS["ping"]
    assert (extract.work.run, extract.work.warn_codes, extract.work.stdin) == ("./extract.sh", [3], "")
    assert extract.work.as_json == {
        "run": "./extract.sh",
        "env": {"STAGE": "live"},
        "shell": "/bin/bash",
        "warn_codes": [3],
    }
    assert (extract.timeout, extract.retries, extract.retry_delay, extract.backoff) == (HOUR, 2, 30 * SECOND, 1.5)
    assert (extract.followers, ping.after, ping.offset) == (("load",), ("load", "sum"), 2 * HOUR)
    assert ping.when == {
        "finished": "activate",
        "warning": "activate",
        "error": "wait",
        "unknown": "wait",
        "passed": "pass",
    }
    assert JOBS["feed"].awaits == (Condition("file", "/in/{business_date:%Y%m%d}.csv"),)


def test_included_jobs_are_nested() -> None:
    first, second = JOBS["wrap-up/first"], JOBS["wrap-up/second"]
    assert JOBS["wrap-up"].children == (first.name, second.name)
    assert [job.rank for job in JOBS.values()] == list(range(10))
    assert (first.parent, first.after, second.after) == ("wrap-up", (), (first.name,))
    assert (first.agent, second.agent) == ("b", "c")
    assert first.params == {"own": "kept", "mode": "tail", "depth": "deep"}


def test_order_follows_the_flow() -> None:
    source = jobnet(jobs={"c": {"run": "x", "after": "b"}, "b": {"include": "inner"}, "a": {"run": "x"}})
    source["jobnets"]["inner"] = {"jobs": {"y": {"run": "x", "after": "z"}, "z": {"run": "x"}}}
    assert compiled(source).own.order == ("b", "b/z", "b/y", "c", "a")


def test_the_longest_chain() -> None:
    jobs = {f"j{n}": {"run": "x", "after": [f"j{n + 1}"] if n < 9999 else []} for n in range(10_000)}
    assert compiled(jobnet(jobs=jobs)).own.order == tuple(reversed(jobs))


def test_triggers_and_the_jobnet() -> None:
    daily, fed = DEFINITION.triggers["daily"], DEFINITION.triggers["fed"]
    assert (daily.kind, daily.jitter, daily.coalesce, daily.start_within) == (
        "business_day",
        5 * MINUTE,
        True,
        2 * HOUR,
    )
    assert fed.needs_all
    assert fed.conditions == (
        Condition("signal", "rates"),
        Condition("file", "/in/*.csv", "a", existing=False),
        Condition("jobnet", "tail"),
    )
    assert (DEFINITION.own.overlap, DEFINITION.own.notify_when) == ("skip", {"error", "held"})
    summer = DEFINITION.plan_at(parse_time("2027-08-31 23:59+09:00", UTC))
    assert (summer.name, summer.overlap, summer.priority, summer.jobs) == ("summer", "allow", 3, JOBS)


def test_a_plan_takes_over_the_triggers_in_its_period() -> None:
    plans = {
        "late": {"begins": "2027-08-02", "ends": "2027-08-02", "triggers": {"t": {"cron": "0 18 * * *"}}},
        "abroad": {"begins": "2027-08-04", "ends": "2027-08-04", "timezone": "Europe/Paris"},
        "urgent": {"begins": "2027-08-05", "priority": 9},
    }
    definition = compiled(jobnet(triggers={"t": {"cron": "0 9 * * *"}}, plans=plans))
    found = []
    for key, trigger in definition.triggers.items():
        after = parse_time("2027-08-01", UTC)
        while (firing := trigger.schedule.next_after(after)) and (after := firing.at) < parse_time("2027-08-06", UTC):
            assert trigger.schedule.covers(*firing)
            found.append((format_time(after, UTC)[8:16], key))
    assert sorted(found) == [
        ("01 09:00", "t"),
        ("02 18:00", "late/t"),
        ("03 09:00", "t"),
        ("04 07:00", "abroad/t"),
        ("05 09:00", "t"),
    ]
    assert definition.triggers["t"].schedule.why_not(parse_time("2027-08-02 9:00", UTC)).plan.plan == "late"


@pytest.mark.parametrize(
    ("change", "retimed"),
    [
        ({"params": {"a": "b"}, "start_within": "next", "coalesce": True, "description": "new"}, False),
        ({"every": "60m", "begins": "2027-08-02T00:00Z", "enabled": True, "exclude": [], "timezone": "UTC"}, False),
        ({"every": "2h"}, True),
        ({"begins": "2027-08-03"}, True),
        ({"ends": "2027-08-03"}, True),
        ({"timezone": "Europe/London"}, True),
        ({"exclude": "01:00-02:00"}, True),
        ({"enabled": False}, True),
        ({"count": 1}, True),
        ({"jitter": "1m"}, True),
    ],
)
def test_what_retimes_a_trigger(change: dict[str, Any], retimed: bool) -> None:
    before = {"every": "1h", "begins": "2027-08-02"}
    triggers = compiled(jobnet(triggers={"before": before, "after": before | change})).triggers
    assert (triggers["before"].timing != triggers["after"].timing) == retimed
