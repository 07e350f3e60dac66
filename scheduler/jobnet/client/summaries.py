"""What an operator did, in words."""

from collections.abc import Mapping
from typing import Any

_VERBS = {
    "apply": "applied",
    "backfill": "backfilled",
    "calendar": "changed the calendar",
    "cancel": "cancelled",
    "continue": "continued",
    "delete": "deleted",
    "done": "recorded as done elsewhere",
    "override": "overrode",
    "pause": "paused",
    "prune": "pruned",
    "recover": "recovered the database",
    "rename": "renamed",
    "resume": "resumed",
    "rollback": "rolled back",
    "signal": "signalled",
    "submit": "submitted",
    "suspend": "suspended",
    "waive": "waived",
}
_DECISIONS = {"activate": "approved", "error": "declined", "pass": "passed", "bypass": "bypassed", "hold": "held"}
_NAMES = {"number": "version"}
_FOR_THE_ENGINE = ("runs", "unskipped", "freed")
_RERUN_TERMS = {
    "latest": "with the latest version",
    "again": "though its date was done",
    "cascade": "with its followers",
}


def summary_of(action: str, options: Mapping[str, Any]) -> str:
    """An action in words that follow the name of who did it, as in "declined pay"."""
    job = options.get("job")
    if action in ("release", "override_job"):
        return f"{_DECISIONS.get(options.get('action', ''), 'cleared the override of')} {job}"
    if action == "vote":
        deed = "waive it" if options.get("for") == "waive" else f"record {options.get('date', 'it')} as done"
        return f"agreed to {deed}"
    if action == "mark":
        return f"marked {job} {options.get('state')}"
    if action == "rerun":
        chosen = next((f"{how} {options[how]}" for how in ("from", "only") if options.get(how)), None)
        terms = (words for name, words in _RERUN_TERMS.items() if options.get(name))
        return ", ".join((f"reran {chosen or ('every job' if options.get('all') else 'what had failed')}", *terms))
    details = ", ".join(
        _detail(_NAMES.get(name, name), value)
        for name, value in options.items()
        if value is not None and (action != "override" or name not in _FOR_THE_ENGINE)
    )
    return _VERBS.get(action, action) + (f" ({details})" if details else "")


def _detail(name: str, value: Any) -> str:
    words = name.replace("_", " ")
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={each}" for key, each in value.items())
    return words if value is True else f"{words} {' '.join(map(str, value)) if isinstance(value, list) else value}"
