"""The keys of the events that triggers and `wait_for` jobs await, and the values that each takes."""

import re
from typing import Any

from jobnet.definitions import dated_globs, validators
from jobnet.definitions.names import check_name
from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.validators import BOOLEAN, FILLED, Validator, checked, many, record
from jobnet.errors import BadInput
from jobnet.timing.hints import hint, quoted

MOST_ALTERNATIVES = 100


def _glob(text: str) -> str:
    for field in dated_globs.FIELD.finditer(text):
        if not re.fullmatch(r"([^%]|%-?[aAbBdejmuUVwWyY]|%[CFGg%])*", field[1] or ""):
            raise BadInput(f"{quoted(field[0])} is not a date format: use codes such as %Y, %m and %d")
    for rest in re.findall(r"\{(\w+)", dated_globs.FIELD.sub("", text)):
        if hint(rest, ["business_date"]):
            raise BadInput(f"{quoted(text)} has a broken field: write it like {{business_date:%Y%m%d}}")
    return text.replace("{business_date}", "{business_date:%Y-%m-%d}")


def _condition(condition: dict[str, Any]) -> dict[str, Any] | None:
    if None in condition.values():
        return None
    if len(condition.keys() - {"agent", "settle", "if_due", "within", "match", "job", "existing"}) != 1:
        raise BadInput("an event needs exactly one of signal, file and jobnet")
    if "agent" in condition and "file" not in condition:
        raise BadInput("only a file event takes an agent")
    for key in ("if_due", "within", "job"):
        if key in condition and "jobnet" not in condition:
            raise BadInput(f"only a wait for a jobnet takes {key}")
    for key in ("settle", "existing"):
        if key in condition and "file" not in condition:
            raise BadInput(f"only a file event takes {key}")
    if "job" in condition and "within" in condition:
        raise BadInput("a wait for one job is for the same business date, so it does not go with within")
    if "match" in condition and "signal" not in condition:
        raise BadInput("only a wait for a signal takes match")
    return condition


def _job(text: str) -> str:
    return "/".join(check_name(part, "job") for part in text.strip().split("/"))


def _without_default(condition: dict[str, Any], existing: bool) -> dict[str, Any]:
    return {key: value for key, value in condition.items() if (key, value) != ("existing", existing)}


def _each_once(conditions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    seen = set()
    for condition in conditions:
        if (same := repr([each for each in condition.items() if each[0] != "existing"])) in seen:
            kind, subject = next(iter(condition.items()))
            raise BadInput(f"the {kind} {quoted(subject)} is listed twice")
        seen.add(same)
    return conditions


def _conditions(conditions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for condition in conditions:
        if dated_globs.FIELD.search(glob := condition.get("file", "")) and not dated_globs.tells_the_date(glob):
            raise BadInput(
                f"a trigger takes its date from {quoted(glob)}, which must spell a whole one, as %Y%m%d does"
            )
        if condition.keys() & {"if_due", "within"}:
            raise BadInput("a trigger fires on each success, so only a wait_for job takes if_due and within")
        if "match" in condition:
            raise BadInput("a trigger makes a run for each signal, so only a wait_for job takes match")
        if "job" in condition:
            raise BadInput("a trigger fires on a whole run's success, so only a wait_for job takes job")
    return [_without_default(each, existing=False) for each in _each_once(conditions)]


def _alternatives(conditions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(conditions) > MOST_ALTERNATIVES:
        raise BadInput(f"it has {len(conditions):,} events, over the limit of {MOST_ALTERNATIVES}")
    return _each_once(conditions)


def _events(events: dict[str, Any]) -> dict[str, Any] | None:
    if None in events.values():
        return None
    if len(events) != 1:
        raise BadInput("it needs exactly one of all and any")
    return events


def event(duration: Validator) -> Validator:
    """Returns the validator of one event."""
    keys = {
        "signal": validators.name("signal"),
        "file": checked(FILLED, _glob),
        "jobnet": validators.name("jobnet"),
        "job": validators.scalar(_job, {**validators.ANY_SCALAR, "minLength": 1}),
        "agent": validators.name("agent"),
        "settle": duration,
        "existing": BOOLEAN,
        "if_due": BOOLEAN,
        "within": duration,
        "match": checked(many(validators.name("parameter")), sorted),
    }
    shape = checked(record(keys), _condition)
    shape.schema["oneOf"] = [{"required": [key]} for key in ("signal", "file", "jobnet")]
    return shape


def events(one: Validator) -> Validator:
    """Returns the validator of a trigger's `events`."""
    conditions = checked(many(one, empty=False, unique=False), _conditions)
    return checked(record({"all": conditions, "any": conditions}), _events)


def wait(one: Validator) -> Validator:
    """Returns the validator of a job's `wait_for`, which is one event, or several under `any`."""
    single = checked(one, lambda condition: _without_default(condition, existing=True))
    several = record({"any": checked(many(single, empty=False, unique=False), _alternatives)}, required=["any"])

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        if isinstance(node, list):
            return validators.report(document, path, "to wait for the first of several events, write any: [...]")
        if not isinstance(node, dict) or node.keys().isdisjoint(("any", "all")):
            return single.read(node, document, path)
        if "all" in node:
            return validators.report(document, path, "to wait for all of several events, give each a job of its own")
        if len(node) > 1:
            return validators.report(document, path, "any stands alone, so write the other keys in its events")
        found = several.read(node, document, path)
        return found if found and found["any"] else None

    return Validator(read, {"anyOf": [one.schema, several.schema]})
