"""The calendars that a body names.

A body holds a copy of each, so that it can be compiled alone. The copy of one that belongs to the tenant has its
`name`, and is replaced when that calendar changes.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jobnet.definitions.includes import Body, variants

Keys = dict[str, Any]

PRIVATE = "_"
"""A calendar whose name starts with this is not stored, so jobnets keep their own copies of it."""


def without_name(calendar: Mapping[str, Any]) -> Keys:
    return {key: value for key, value in calendar.items() if key != "name"}


def named_in(body: Body) -> Iterator[Keys]:
    for _, keys in variants(body):
        rules = (rule for job in keys.get("jobs", {}).values() for rule in job.get("only_on", ()))
        for holder in (*keys.get("triggers", {}).values(), keys.get("deadline"), *rules):
            if isinstance(holder, dict) and "name" in holder.get("calendar", ()):
                yield holder["calendar"]


def map_calendars(keys: Body, change: Callable[[Keys], Any]) -> Body:
    """A body or plan with `change` applied to each of its calendars, and to those of what it includes."""

    def changed(holder: Any) -> Any:
        has_one = isinstance(holder, dict) and "calendar" in holder
        return {**holder, "calendar": change(holder["calendar"])} if has_one else holder

    keys = dict(keys)
    if "triggers" in keys:
        keys["triggers"] = {name: changed(trigger) for name, trigger in keys["triggers"].items()}
    if "deadline" in keys:
        keys["deadline"] = changed(keys["deadline"])
    if "jobs" in keys:
        keys["jobs"] = {
            name: job | {"only_on": list(map(changed, job["only_on"]))} if "only_on" in job else job
            for name, job in keys["jobs"].items()
        }
    for group in keys.keys() & {"plans", "included"}:
        keys[group] = {name: map_calendars(inner, change) for name, inner in keys[group].items()}
    return keys


def following(body: Body, calendars: Mapping[str, Keys]) -> Body:
    """The body with these in place of its copies of them."""
    return map_calendars(body, lambda copy: calendars.get(copy.get("name", ""), copy)) if calendars else body
