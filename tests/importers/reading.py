"""Reads an import's output back as `apply` would."""

from datetime import UTC, datetime
from typing import Any

import yaml

from jobnet import next_fire_times
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.reader import Text, read

START = datetime(2027, 1, 1, tzinfo=UTC)


def work(output: str) -> dict[str, dict[str, Any]]:
    """What a worker would be given for each jobnet's one job."""
    bodies = read([Text(output)]).jobnets
    return {name: compile_body(body).own.jobs["main"].work.as_json for (_, name), body in bodies.items()}


def trigger(output: str, name: str) -> dict[str, Any]:
    document = yaml.safe_load(output)
    return {"timezone": document["timezone"], **document["jobnets"][name]["triggers"]["schedule"]}


def fires(output: str, name: str, count: int) -> list[str]:
    """Its first times after START, in UTC."""
    times = next_fire_times(trigger(output, name), after=START, count=count)
    return [f"{time.astimezone(UTC):%m-%d %H:%M}" for time in times]
