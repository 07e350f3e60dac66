"""What the console says once a button has been pressed."""

from typing import Any

from jobnet.client.operations.pauses import Pause
from jobnet.views import RunInFull

_PAUSING, RESUMING = ("pause", "pause_tagged", "tenant_pause"), ("resume", "resume_tagged", "tenant_resume")
DONE = {
    "submit": "Submitted.",
    "pause": "Paused. Waiting runs and submissions go on.",
    "resume": "Resumed. Nothing fires for the past.",
    "pause_tagged": "They are paused. Waiting runs and submissions go on.",
    "resume_tagged": "They are resumed. Nothing fires for the past.",
    "tenant_pause": "The tenant is paused. Waiting runs and submissions go on.",
    "tenant_resume": "The tenant is resumed. Nothing fires for the past.",
    "cancel": "Asked to cancel. The run ends once its processes are gone.",
    "cancel_many": "Asked to cancel. Each run ends once its processes are gone.",
    "suspend": "Asked to suspend. Running jobs end, and no more start.",
    "continue_": "Asked to continue.",
    "rerun": "Asked to rerun.",
    "rerun_many": "Asked to rerun them.",
    "release": "Your decision is recorded.",
    "mark": "The outcome is recorded.",
    "override": "The change is recorded.",
    "waive": "The date is waived.",
    "rollback": "Rolled back, as a new version.",
    "unschedule": "The schedule is deleted.",
    "node_set": "The node's caps are changed.",
    "node_drain": "The node takes no new work.",
    "node_resume": "The node takes work again.",
    "node_reload": "The node's next Python jobs get fresh processes.",
}
UNCHANGED = {
    **dict.fromkeys(_PAUSING, "that pause had been given already."),
    "resume": "it has no pause of its own in force.",
    "resume_tagged": "none of them has a pause of its own in force.",
    "tenant_resume": "the tenant is not paused.",
    "rollback": "the current version is the same as that one.",
    "node_set": "the node has those caps already.",
    "node_drain": "the node was drained already.",
    "node_resume": "the node was not drained.",
    "node_reload": "the node has been reloaded since that page was shown.",
}
"""By command, why it may have had nothing to do."""
MESSAGES = {
    **DONE,
    **{f"{command}.unchanged": f"Nothing is changed: {cause}" for command, cause in UNCHANGED.items()},
    "unchanged": "Nothing is changed: that had been done already.",
    "pending": "Not carried out yet: it waits for a scheduler.",
    "window": "The pause is set for later.",
    "called_off": "That pause is called off.",
    "still_paused": "That pause is ended, but another is in force, so nothing fires yet.",
    "catching_up": "Resumed. The firings that have waited may start.",
}


def outcome_of(command: str, result: Any, is_recorded: bool) -> str:
    """Returns the key in `MESSAGES` that tells what the command has done. One that changes nothing is not recorded."""
    if not is_recorded and command != "submit":
        return f"{command}.unchanged" if command in UNCHANGED else "unchanged"
    if _is_pending(result):
        return "pending"
    if command in _PAUSING and not result.in_force:
        return "window"
    return _resumption(command, result) if command in RESUMING else command


def _resumption(command: str, ended: list[Pause]) -> str:
    if not any(each.in_force for each in ended):
        return "called_off"
    if any(each.another_holds for each in ended):
        return "still_paused"
    return "catching_up" if any(each.catch_up for each in ended) else command


def _is_pending(result: object) -> bool:
    answers = result.commands if isinstance(result, RunInFull) else result if isinstance(result, list) else []
    return result is False or not all(
        getattr(each, "done", True) or getattr(each, "left_out", None) for each in answers
    )
