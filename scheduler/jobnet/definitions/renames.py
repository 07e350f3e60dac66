"""`was`: the former names of jobnets and triggers, and bodies with the new names in their place.

A stored body only ever has present names, so nothing that reads one needs to know of a rename.
"""

from collections.abc import Callable, Mapping
from typing import Any

from jobnet.definitions.includes import Body, events_of, variants
from jobnet.definitions.problems import Place

Names = Mapping[str, str]
"""New ones, by the old."""


def of_jobnets(bodies: Mapping[str, Body]) -> dict[str, str]:
    return {body["was"]: name for name, body in bodies.items() if body.get("was")}


def of_triggers(body: Body) -> dict[str, str]:
    return {keys["was"]: name for name, keys in _triggers(body) if keys.get("was")}


def trigger_names(body: Body) -> set[str]:
    return {name for name, _ in _triggers(body)}


def _triggers(body: Body) -> list[tuple[str, Body]]:
    return [(name, each or {}) for _, keys in variants(body) for name, each in (keys.get("triggers") or {}).items()]


def check(bodies: Mapping[str, Body], places: Mapping[str, Place]) -> None:
    """Report each former name that is also a present one, or that two have."""
    jobnets = of_jobnets(bodies)
    for name, body in bodies.items():
        if cause := _clash("jobnet", name, body.get("was"), bodies.__contains__, jobnets):
            places[name].report(cause, "was")
        triggers = of_triggers(body)
        for path, keys in variants(body) if triggers else ():
            for each, trigger in (keys.get("triggers") or {}).items():
                if cause := _clash(
                    "trigger", each, (trigger or {}).get("was"), trigger_names(body).__contains__, triggers
                ):
                    places[name].report(cause, *path, "triggers", each, "was")


def _clash(kind: str, name: str, was: str | None, exists: Callable[[str], bool], renamed: Names) -> str | None:
    if was and exists(was):
        return f"the {kind} {name} was {was}, so the input cannot also have a {kind} {was}"
    return (
        f"the {kind}s {name} and {renamed[was]} cannot both have been {was}" if was and renamed[was] != name else None
    )


def _with_variants(body: Body, change: Callable[[Body], Body]) -> Body:
    body = change(body)
    if plans := body.get("plans"):
        return body | {"plans": {name: plan and change(plan) for name, plan in plans.items()}}
    return body


def following_jobnets(body: Body, names: Names) -> Body:
    """Returns the body with the new names of the jobnets that it includes, submits, waits for or is triggered by."""

    def job_of(job: Any) -> Any:
        for kind in ("include", "submit"):
            if job and job.get(kind) in names:
                return job | {kind: names[job[kind]]}
        if not (events := [_condition(each, names) for each in events_of(job)]):
            return job
        return job | {"wait_for": {"any": events} if "any" in job["wait_for"] else events[0]}

    def change(keys: Body) -> Body:
        groups = ("jobs", job_of), ("triggers", lambda trigger: trigger_following(trigger, names))
        return keys | {
            group: {name: follow(each) for name, each in keys[group].items()}
            for group, follow in groups
            if keys.get(group)
        }

    if not names:
        return body
    body = _with_variants(body, change)
    if included := body.get("included"):
        renamed = {names.get(name, name): following_jobnets(inner, names) for name, inner in included.items()}
        return body | {"included": dict(sorted(renamed.items()))}
    return body


def trigger_following(trigger: Any, names: Names) -> Any:
    if not (trigger and trigger.get("events")):
        return trigger
    events = {mode: [_condition(each, names) for each in some] for mode, some in trigger["events"].items()}
    return trigger | {"events": events}


def _condition(keys: Any, names: Names) -> Any:
    return keys | {"jobnet": names[keys["jobnet"]]} if keys and keys.get("jobnet") in names else keys


def with_trigger(body: Body, old: str, new: str) -> Body:
    """Returns the body with that trigger renamed, in its plans too."""

    def renamed(trigger: Body) -> Body:
        return {key: value for key, value in trigger.items() if (key, value) != ("was", new)}

    def change(keys: Body) -> Body:
        if old not in (triggers := keys.get("triggers", {})):
            return keys
        return keys | {"triggers": dict((new, renamed(v)) if k == old else (k, v) for k, v in triggers.items())}

    return _with_variants(body, change)


def with_former_names_of(present: Body, body: Body) -> Body:
    """Returns an earlier version of a jobnet with the `was` keys that it has now, in place of those that it had."""
    of_triggers = {name: keys.get("was") for name, keys in _triggers(present)}

    def with_was(keys: Body, was: str | None) -> Body:
        return {key: value for key, value in keys.items() if key != "was"} | ({"was": was} if was else {})

    def change(keys: Body) -> Body:
        triggers = {name: with_was(each, of_triggers.get(name)) for name, each in keys.get("triggers", {}).items()}
        return keys | {"triggers": triggers} if triggers else keys

    return with_was(_with_variants(body, change), present.get("was"))


def key_with(key: str, names: Names) -> str:
    """Returns a trigger's key, which may begin with its plan, with its new name."""
    plan, slash, name = key.rpartition("/")
    return f"{plan}{slash}{names.get(name, name)}"
