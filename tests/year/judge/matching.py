"""A wait with `match` ends by a signal with its values, and each signal ends one wait in a jobnet: the oldest.

Nearly each such signal has a parameter `serial`, so a wait's outputs tell which has ended it.
"""

from collections import defaultdict
from typing import NamedTuple

from tests.year.judge.history import named
from tests.year.record import LIVE
from tests.year.story import seconds, written


class Wait(NamedTuple):
    """`signal` and `values` are None if the definitions that its run may have had differ."""

    run: object
    job: str
    signal: str | None
    values: dict | None
    began: float
    until: float
    serial: str | None
    has_succeeded: bool

    def __str__(self):
        period = f"from {written(self.began)} until {written(self.until)}"
        return f"{self.job} of {named(self.run)} waits for {self.values} {period}"


def _waits(history):
    found = {}
    for run in (view for views in history.record.views.values() for view in views):
        for name, job in run.every_job.items():
            is_wait = name.startswith("gate") and job.started_at and not job.items and hasattr(job, "outputs")
            if not is_wait or job.superseded or not (job.ended_at or run.state in LIVE):
                continue
            event = history.key_of(run, name, "wait_for", job.started_at) or {}
            names = [event["match"]] if isinstance(event.get("match"), str) else event.get("match")
            params = run.params | ({"customer": job.item} if job.item else {})
            values = {each: params[each] for each in names} if names else None
            is_met = job.state == "finished" and not history.acts("mark", run=run)
            # A wait that takes any signal uses none up.
            serial = job.outputs.get("serial") if names != [] else None
            times = job.started_at, job.ended_at or run.seen_at
            found[run.id, name, job.attempts] = Wait(run, name, event.get("signal"), values, *times, serial, is_met)
    return list(found.values())


def _fits(history, act, wait, is_sure):
    """At the instant in which a run is made, a signal may have come before it or after."""
    keys, params = act.arguments, act.arguments.get("params", {})
    if keys["name"] != wait.signal or keys.get("business_date", wait.run.business_date) != wait.run.business_date:
        return False
    if act.run:
        return act.run.id == wait.run.id and all(params.get(name, each) == each for name, each in wait.values.items())
    made_at = max(history.made_at(wait.run), wait.run.scheduled_at * (wait.run.origin == "firing" and is_sure))
    is_in_time = "business_date" in keys or act.at > made_at or (act.at == made_at and not is_sure)
    return is_in_time and wait.values.items() <= params.items()


def _serial(act):
    return act.arguments.get("params", {}).get("serial")


def waits_end_by_their_signals(history):
    signals, ended = defaultdict(list), defaultdict(list)
    for act in history.acts("signal"):
        signals[_serial(act)].append(act)
    for wait in (each for each in _waits(history) if each.values and each.has_succeeded):
        acts = signals[wait.serial]
        if not any(act.at <= wait.until and _fits(history, act, wait, is_sure=False) for act in acts):
            yield "match: ended by another signal", f"{wait}, and takes {[act.arguments for act in acts[:1]]}."
        ended[wait.serial, wait.run.jobnet].append(wait)
    for (serial, _), (first, *others) in ended.items():
        if others and len(others) >= sum(bool(act.arguments.get("params")) for act in signals[serial]):
            yield "match: a signal ends two waits", f"{first}, and so {others[0]}."


def named_signals_fire_nothing(history):
    serials = {_serial(act) for act in history.acts("signal") if act.run}
    for run in history.runs.values():
        if run.params.get("serial") in serials:
            yield "match: a signal to one run fires a trigger", f"It has made {named(run)}."


def signals_end_the_oldest_wait(history):
    """A wait outlasts a signal that fits it only if another wait, which is no younger, has taken that."""
    waits = _waits(history)
    takers = {(each.serial, each.run.jobnet): each for each in waits if each.serial}
    for wait in (each for each in waits if each.values):
        timeout = history.agreed(wait.run, wait.began, lambda each: each["jobs"]["gate"].get("timeout", "9999d"))
        for act in filter(_serial, history.acts("signal")):
            due_at = history.seen_by(max(act.at, wait.began))
            if due_at < wait.until and timeout and act.at <= wait.began + seconds(timeout):
                taker = takers.get((_serial(act), wait.run.jobnet))
                is_taken = taker and taker.began <= wait.began and taker.until <= due_at
                if not is_taken and _fits(history, act, wait, is_sure=True):
                    kind = "a younger wait goes first" if taker else "left waiting"
                    yield f"match: {kind}", f"{wait}, though {act.arguments} came at {written(act.at)}."
