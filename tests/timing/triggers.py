"""Schedules from trigger keys, with times written as text."""

from datetime import datetime
from typing import Any

from jobnet.definitions.compiler import compile_body
from jobnet.definitions.preview import next_fire_times
from jobnet.definitions.reader import read
from jobnet.timing.instants import Instant, parse_time, parse_zone
from jobnet.timing.schedule import Schedule

ZONE = "America/New_York"


def schedule(**keys: Any) -> Schedule:
    jobnet = {"triggers": {"t": keys}, "jobs": {"main": {"run": "work"}}}
    bundle = read([{"timezone": ZONE, "jobnets": {"net": jobnet}}])
    return compile_body(bundle.jobnets["default", "net"]).triggers["t"].schedule


def at(text: str) -> Instant:
    return parse_time(text, parse_zone(ZONE))


def fires(after: str, how_many: int, **keys: Any) -> list[str]:
    keys.setdefault("timezone", ZONE)
    start = datetime.fromisoformat(after)
    start = start if start.tzinfo else start.replace(tzinfo=parse_zone(keys["timezone"]))
    return [time.isoformat(" ", "minutes") for time in next_fire_times(keys, start, how_many)]


def days(after: str, how_many: int, **keys: Any) -> list[str]:
    return [time[:10] for time in fires(after, how_many, **keys)]
