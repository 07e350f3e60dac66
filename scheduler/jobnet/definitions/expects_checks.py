"""Holds a jobnet's own defaults and triggers to its `expects`."""

from collections.abc import Collection

from jobnet.definitions.expects import Expects, expects_of, misfit
from jobnet.definitions.includes import variants
from jobnet.definitions.names import check_distinct
from jobnet.definitions.problems import Place
from jobnet.definitions.scope import Keys
from jobnet.errors import BadInput


def check_expects(body: Keys, place: Place) -> None:
    expects = expects_of(body)
    for path, keys in variants(body):
        in_force = {**body, **keys}
        defaults = in_force.get("params") or {}
        try:
            check_distinct({**defaults, **expects})
        except BadInput as error:
            place.report(error, "expects")
        if wrong := misfit(expects, defaults, may_lack=expects):
            advice = "; a parameter that must be given needs no default, and one that may be left out takes null"
            place.report(f"the jobnet expects {wrong}{advice * wrong.endswith(repr(''))}", *path, "params")
            continue
        for name, trigger in (in_force.get("triggers") or {}).items():
            if trigger and (wrong := misfit_of_trigger(expects, defaults, trigger)):
                place.report(f"the jobnet expects {wrong}", *(path if "triggers" in keys else ()), "triggers", name)


def misfit_of_trigger(expects: Expects, defaults: Keys, trigger: Keys) -> str | None:
    """As `misfit`, for a trigger or a run-time schedule."""
    return misfit(expects, defaults | (trigger.get("params") or {}), _brought(trigger.get("events") or {}, expects))


def _brought(events: Keys, expects: Expects) -> Collection[str]:
    """The parameters that the events of each firing may bring. A signal may bring any."""
    brought = [
        set(expects) if "signal" in each else {"file"} if "file" in each else set()
        for each in filter(None, events.get("all") or events.get("any") or ())
    ]
    return (set.union if events.get("all") else set.intersection)(*brought) if brought else ()
