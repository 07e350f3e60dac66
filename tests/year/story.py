"""A story is plain data, which is printed and read as YAML.

`top` has the keys that each applied document shares, `nodes` the workers' flags, and `twin` the second way to play it.
Each of the `steps` is `[time, verb, arguments]`. A verb is a method of the player, or else of the client. A job's `run`
line says how its attempts go: `10m` always succeeds, and `10m 30% error` fails three times in ten.
"""

import math
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import yaml

ZONE = ZoneInfo("Europe/Paris")
TENANT, NEIGHBOUR = "acme", "other"
MINUTE, HOUR, DAY = 60, 3600, 86400


def instant(text):
    """An instant is a number of seconds, and a time with no offset is in the stories' zone."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or ZONE).timestamp()


def written(at):
    moment = datetime.fromtimestamp(at, ZONE)
    return (moment if moment.fold else moment.replace(tzinfo=None)).isoformat(" ", "seconds")


def exactly(at):
    """The client reads a time with no offset in the zone of the jobnet, which may have its own."""
    return datetime.fromtimestamp(at, ZONE).isoformat(" ", "seconds")


def seconds(duration):
    return int(duration[:-1] or 1) * {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY}[duration[-1]]


def add_days(day, count):
    return str(date.fromisoformat(day) + timedelta(count))


def dump(story):
    def line(value):
        return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]

    head = [f"{key}: {line(value)}" for key, value in story.items() if key != "steps"]
    return "\n".join([*head, "steps:", *(f"- {line(step)}" for step in story["steps"])])


def load(text):
    return yaml.safe_load(text)
