"""Finds the circles that pass through both a `submit` job and a trigger on another jobnet's success."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from jobnet.definitions import flow
from jobnet.definitions.children import submitted_by
from jobnet.definitions.includes import Body, variants, written_jobs
from jobnet.definitions.waits import awaited_by, followed_jobnets

Links = dict[str, dict[str, str]]
"""From each jobnet to others, with the words that join them in a sentence."""

SUBMITS, WAITS_FOR, TRIGGERS, IS_TRIGGERED = "submits", "waits for", "triggers", "is triggered only by"
LINKS_SHOWN = 10


def circles(parents: Iterable[str], lookup: Callable[[str], Body | None]) -> Iterator[tuple[list[str], str]]:
    """Yields the jobnets of each circle that these lead to, and what is wrong with it."""
    bodies: dict[str, Body] = {}
    pending = list(parents)
    while pending:
        if (name := pending.pop()) not in bodies:
            body = bodies[name] = lookup(name) or {}
            pending += (*submitted_by(body), *followed_jobnets(body))
    for cycle, told in _through(_starts(bodies), TRIGGERS):
        yield cycle, f"these jobnets would start each other for ever: {told}; take the trigger or the submit out"
    for cycle, told in _through(_needs(bodies), IS_TRIGGERED):
        advice = "take the submit out, or give the wait_for a within, so that an earlier run will do"
        yield cycle, f"these jobnets wait for each other, so none could end: {told}; {advice}"


def _through(links: Links, by_trigger: str) -> Iterator[tuple[list[str], str]]:
    for cycle in flow.cycles({name: sorted(links[name]) for name in sorted(links)}):
        steps = [(name, links[name][to], to) for name, to in zip(cycle, [*cycle[1:], cycle[0]], strict=True)]
        if {SUBMITS, by_trigger} <= {words for _, words, _ in steps}:
            yield cycle, ", ".join([*map(" ".join, steps[:LINKS_SHOWN]), *["..."] * (len(steps) > LINKS_SHOWN)])


def _starts(bodies: Mapping[str, Body]) -> Links:
    """The jobnets that each run is sure to start. A taken date, a `count` or a branch may end a circle."""
    links: Links = {name: {} for name in bodies}
    for name, body in bodies.items():
        if body.get("business_dates", "any") != "any" or body.get("plans"):
            continue
        jobs = list(written_jobs(body))
        if not any("when" in job or "recovers" in job or isinstance(job.get("for_each"), str) for job in jobs):
            links[name] |= {job["submit"]: SUBMITS for job in jobs if "submit" in job}
        for trigger in body.get("triggers", {}).values() if body.get("overlap") != "skip" else ():
            if "count" not in trigger and trigger.get("enabled", True):
                for way in _ways_to_fire(trigger):
                    if len(way) == 1 and (followed := way[0].get("jobnet")):
                        links[followed].setdefault(name, TRIGGERS)
    return links


def _needs(bodies: Mapping[str, Body]) -> Links:
    """The jobnets that must succeed before each can."""
    submitted = {child for body in bodies.values() for child in submitted_by(body)}
    links: Links = {}
    for name, body in bodies.items():
        triggers = (each for _, keys in variants(body) for each in keys.get("triggers", {}).values())
        ways = [{each.get("jobnet") for each in way} for trigger in triggers for way in _ways_to_fire(trigger)]
        before = set.intersection(*ways) if ways and name not in submitted else ()
        awaited = (
            each for owner in (body, *body.get("included", {}).values()) for each in awaited_by(owner, or_a_job=True)
        )
        links[name] = dict.fromkeys(filter(None, before), IS_TRIGGERED) | dict.fromkeys(awaited, WAITS_FOR)
        links[name] |= dict.fromkeys(submitted_by(body), SUBMITS)
    return links


def _ways_to_fire(trigger: Mapping[str, Any]) -> list[list[Mapping[str, Any]]]:
    """Each set of events that fires it. A trigger on the clock needs none."""
    events = trigger.get("events", {"all": []})
    return [events["all"]] if "all" in events else [[each] for each in events["any"]]
