"""`only_on`: the keys of a day-based trigger, by which a job runs on some business dates only."""

from collections.abc import Callable
from dataclasses import replace

from jobnet.definitions.problems import Place
from jobnet.definitions.scope import Keys, Scope
from jobnet.definitions.trigger_keys import TRIGGER, TRIGGER_KEY_FITS, TRIGGER_KEYS, TRIGGER_KINDS
from jobnet.definitions.validators import Validator, many, record
from jobnet.timing.hints import listed

_KINDS = [kind for kind in TRIGGER_KINDS if kind in TRIGGER_KEY_FITS["calendar"]]
"""A kind that takes a calendar is one that picks days."""
_WITH_A_TIME = ("cron", "quartz", "datetime", "at", "business_day")
_NOT_OF_DAYS = (
    *("count", "timezone", "enabled", "exclude", "jitter", "start_within", "coalesce", "catch_up"),
    *("distinct", "params", "description", "was"),
)
_KEYS = {
    key: shape
    for key, shape in TRIGGER_KEYS.items()
    if (key in _KINDS if key in TRIGGER_KINDS else key not in _NOT_OF_DAYS)
}
_RULE = Validator(record(_KEYS).read, {"allOf": [TRIGGER.schema, {"propertyNames": {"enum": list(_KEYS)}}]})
ONLY_ON = many(_RULE, empty=False, unique=False)


def normalize_rules(
    rules: list[Keys],
    day_starts: str | None,
    scope: Scope,
    place: Place,
    as_trigger: Callable[[Keys, Scope, Place], Keys],
) -> list[Keys]:
    """Returns each rule as a trigger would have it, with those of the triggers' defaults that choose days."""
    defaults = scope.defaults.get("trigger") or {}
    of_days = {key: value for key, value in defaults.items() if key in _KEYS and key not in _KINDS}
    scope, found = replace(scope, defaults={"trigger": of_days}), []
    for index, rule in enumerate(rules):
        inside, kinds = place.at(index) if len(rules) > 1 else place, [key for key in rule if key in _KINDS]
        if None in rule.values():
            continue
        if not kinds and "calendar" in rule:
            rule, kinds = {"business_day": [day_starts or "00:00"], **rule}, ["business_day"]
        if len(kinds) == 1:
            timed = _timed(rule, kinds[0], day_starts)
            found.append(as_trigger({key: timed[key] for key in _KEYS if key in timed}, scope, inside))
        else:
            inside.report(f"only_on needs exactly one of {listed(_KINDS, 'or')}, or a calendar alone")
    return found


def _timed(rule: Keys, kind: str, day_starts: str | None) -> Keys:
    """A rule with no time gets that at which the business day starts, so that its days are business dates."""
    if "time" in rule:
        return rule
    if kind not in _WITH_A_TIME and kind in TRIGGER_KEY_FITS["time"]:
        return rule | {"time": [day_starts or "00:00"]}
    if day_starts and kind == "datetime" and rule[kind].keys().isdisjoint(("hours", "minutes")):
        hour, minute = map(int, day_starts.split(":"))
        return rule | {kind: rule[kind] | {"hours": [hour], "minutes": [minute]}}
    if day_starts and kind == "at":
        return rule | {
            kind: list(dict.fromkeys(each if ":" in each else f"{each} {day_starts}" for each in rule[kind]))
        }
    return rule
