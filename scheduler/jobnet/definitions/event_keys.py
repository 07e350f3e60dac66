"""The keys of the events that triggers and `wait_for` jobs await, and the values that each takes."""

import re
from typing import Any

from jobnet.definitions import dated_globs, validators
from jobnet.definitions.validators import BOOLEAN, FILLED, Validator, checked, many, record
from jobnet.errors import BadInput
from jobnet.timing.hints import hint, quoted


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
    if len(condition.keys() - {"agent", "settle", "if_due", "within", "match"}) != 1:
        raise BadInput("an event needs exactly one of signal, file and jobnet")
    if "agent" in condition and "file" not in condition:
        raise BadInput("only a file event takes an agent")
    for key in ("if_due", "within"):
        if key in condition and "jobnet" not in condition:
            raise BadInput(f"only a wait for a jobnet takes {key}")
    if "settle" in condition and "file" not in condition:
        raise BadInput("only a file event takes settle")
    if "match" in condition and "signal" not in condition:
        raise BadInput("only a wait for a signal takes match")
    return condition


def _conditions(conditions: list[dict[str, str]]) -> list[dict[str, str]]:
    seen = set()
    for condition in conditions:
        kind, subject = next(iter(condition.items()))
        if dated_globs.FIELD.search(glob := condition.get("file", "")) and not dated_globs.tells_the_date(glob):
            raise BadInput(
                f"a trigger takes its date from {quoted(glob)}, which must spell a whole one, as %Y%m%d does"
            )
        if condition.keys() & {"if_due", "within"}:
            raise BadInput("a trigger fires on each success, so only a wait_for job takes if_due and within")
        if "match" in condition:
            raise BadInput("a trigger makes a run for each signal, so only a wait_for job takes match")
        if (key := tuple(condition.items())) in seen:
            raise BadInput(f"the {kind} {quoted(subject)} is listed twice")
        seen.add(key)
    return conditions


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
        "agent": validators.name("agent"),
        "settle": duration,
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
