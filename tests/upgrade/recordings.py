"""Reads what `record.py` noted beside each dump."""

import json
from datetime import datetime
from pathlib import Path

from jobnet.views import to_json

FIRST_RELEASE = Path(__file__).with_name("first_release")
SECOND_RELEASE = Path(__file__).with_name("second_release")


def lines_of(release, database, suffix):
    path = release / f"{'postgresql' if database.postgresql else 'sqlite'}.{suffix}"
    return path.read_text().splitlines() if path.exists() else []


def answers(release, rig):
    """Yields each question that the release was asked, its answer, and the answer of today's client."""
    asked = lines_of(release, rig.database, "jsonl")
    assert len(asked) > 100
    for tenant, method, arguments, options, old in map(json.loads, asked):
        new = json.loads(to_json(getattr(rig.client.acting(tenant), method)(*arguments, **options)))
        for record in (*old, *new) if method == "audit" else ():
            # The releases gave these instants in UTC, and today's client gives them in each jobnet's zone.
            record["at"] = datetime.fromisoformat(record["at"])
        yield (tenant, method, arguments), old, new


def as_far_as(old, new):
    """The new answer, without the keys that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list):
        return [*map(as_far_as, old, new), *new[len(old) :]]
    return new
