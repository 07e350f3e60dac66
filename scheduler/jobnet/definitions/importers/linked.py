"""Imported jobnets that refer to one another, and how the trouble of one reaches those that need it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jobnet.definitions.reader import read


class Lost(NamedTuple):
    """Something of the other system's that has no equivalent."""

    origin: str
    cause: str
    changes_runs: bool
    """Whether its loss could change when or whether a job runs."""


@dataclass(slots=True)
class Entry:
    """One jobnet of an import."""

    origin: str
    """What the other system calls it."""
    name: str
    keys: dict[str, Any]
    losses: list[Lost] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def users_of(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """Returns, for each jobnet, those that include, submit, await or follow it."""
    users: dict[str, list[str]] = {}
    for entry in entries:
        for needed in dict.fromkeys(_named(entry.keys, ("include", "submit", "jobnet"))):
            users.setdefault(needed, []).append(entry.name)
    return users


def spread(causes: Mapping[str, str], users: Mapping[str, Sequence[str]], trouble: str) -> dict[str, str]:
    """Returns the causes by jobnet, with one more for each jobnet that needs one of those, directly or not."""
    found, pending = dict(causes), list(causes)
    for name in pending:
        for user in users.get(name, ()):
            if user not in found:
                found[user] = f"it needs {name}, which {trouble}"
                pending.append(user)
    return found


def disable(keys: dict[str, Any]) -> dict[str, Any]:
    """Returns the keys of a jobnet with `enabled: false` on each trigger."""
    triggers = {name: trigger | {"enabled": False} for name, trigger in keys.get("triggers", {}).items()}
    return keys | {"triggers": triggers} if triggers else keys


def check_alone(entry: Entry, timezone: str, calendars: Mapping[str, object]) -> None:
    """Raises BadInput if `check` would refuse the jobnet whatever the others hold. It takes no time for their size."""
    named = {name: {"name": name} for name in _named(entry.keys, ("calendar",)) if name in calendars}
    awaited = {name: {"run": "true"} for name in _named(entry.keys, ("job",))}
    other = {"timezone": timezone, "jobs": awaited or {"main": {"run": "true"}}}
    read(
        [{"timezone": timezone, "jobnets": {entry.name: entry.keys}}],
        stored=lambda tenant, name: other,
        stored_calendars=lambda tenant: named,
    )


def _named(tree: Any, keys: Sequence[str]) -> Iterator[str]:
    """Yields each name that a jobnet has under one of these keys."""
    if isinstance(tree, list):
        for each in tree:
            yield from _named(each, keys)
    elif isinstance(tree, dict):
        for key, value in tree.items():
            if key in ("jobs", "triggers"):
                yield from _named(list(value.values()), keys)
            elif key in keys and isinstance(value, str):
                yield value
            elif key not in ("env", "params", "headers", "json", "kwargs", "args"):
                yield from _named(value, keys)
