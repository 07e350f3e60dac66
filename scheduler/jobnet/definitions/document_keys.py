"""The keys of jobnets, plans and whole documents."""

import re
from typing import Any

from jobnet.definitions import expects, locks, rates, validators
from jobnet.definitions.job_keys import JOB, PRIORITY
from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.syntax import Plain
from jobnet.definitions.trigger_keys import (
    BUSINESS_TIME,
    CALENDAR,
    DAY_STARTS,
    DURATION,
    PARAMS,
    POSITIVE_DURATION,
    TIME,
    TRIGGER,
    TRIGGER_KEYS,
    ZONE,
)
from jobnet.definitions.validators import BOOLEAN, TEXT, integer, many, named, record, word


def _choice(node: Any, document: Place, path: KeyPath) -> Any:
    """A whole number with no quotes is a number. Any other keeps its spelling, as text."""
    is_whole = isinstance(node, Plain | int) and re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(node))
    return int(node) if is_whole else TEXT.read(node, document, path)


def _resource(keys: dict[str, Any]) -> Any:
    if None in keys.values() or "limit" not in keys:
        return None
    return keys if "per" in keys else keys["limit"]


_NOTICES = word(
    "error", "missed", "late", "at_risk", "warning", "skipped", "held", "cancelled", "finished", "recovered"
)
_LOCK = validators.scalar(
    lambda text: "".join(f"{{{name}}}" for name in locks.names_in(text)), {"type": "string", "pattern": r"\{.+\}"}
)
_LIMIT = validators.scalar(
    rates.limit_of, {"type": ["integer", "string"], "minimum": 1, "pattern": r"^\s*\+?\d+\s*(/.*[A-Za-z].*)?$"}
)
_RESOURCE = validators.either(
    _LIMIT,
    dict,
    validators.checked(record({"limit": _LIMIT, "per": validators.name("parameter")}, required=["limit"]), _resource),
)
_CHOICE = validators.Validator(_choice, validators.ANY_SCALAR)
_VARIABLE_KEYS = {
    "description": TEXT,
    "timezone": ZONE,
    "overlap": word("wait", "skip", "hold_one", "allow", "replace"),
    "max_runs": integer(1, 10**9),
    "priority": PRIORITY,
    "agent": validators.name("agent"),
    "params": PARAMS,
    "late": record({"start": DURATION, "end": DURATION}),
    "deadline": validators.either(
        BUSINESS_TIME, dict, record({"at": BUSINESS_TIME, "calendar": TRIGGER_KEYS["calendar"]}, required=["at"])
    ),
    "notify": record(
        {"to": many(validators.name("channel")), "when": many(_NOTICES), "output": integer(0, 1000)}, required=["to"]
    ),
    "serial": BOOLEAN,
    "triggers": named("trigger", TRIGGER),
    "jobs": named("job", JOB),
}
PLAN = record({"begins": TIME, "ends": TIME, **_VARIABLE_KEYS})
JOBNET_KEYS = {
    "was": validators.name("jobnet"),
    "tags": validators.checked(many(validators.name("tag")), sorted),
    **_VARIABLE_KEYS,
    "day_starts": DAY_STARTS,
    "business_dates": word("any", "once", "in_order"),
    "lock": _LOCK,
    "expects": named("parameter", validators.either(word(*expects.TYPES), list, many(_CHOICE, empty=False))),
    "keep": POSITIVE_DURATION,
    "plans": named("plan", PLAN),
}
JOBNET = record(JOBNET_KEYS)

DOCUMENT_KEYS = {
    "jobnets": named("jobnet", JOBNET),
    "tenant": validators.name("tenant"),
    "timezone": ZONE,
    "day_starts": DAY_STARTS,
    "calendars": named("calendar", CALENDAR),
    "resources": named("resource", _RESOURCE),
    "defaults": record({"jobnet": JOBNET, "trigger": TRIGGER, "job": JOB}),
}
# x-... keys are a home for YAML anchors, as in Compose files.
DOCUMENT = record(DOCUMENT_KEYS, extras=r"^(x-|\$schema$)")
