"""What the console says once a button has been pressed."""

from jobnet.views import RunInFull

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
MESSAGES = DONE | {"pending": "Not carried out yet: it waits for a scheduler."}


def outcome_of(command: str, result: object) -> str:
    """Returns the key in `MESSAGES` that tells what the command has done."""
    return "pending" if _is_pending(result) else command


def _is_pending(result: object) -> bool:
    answers = result.commands if isinstance(result, RunInFull) else result if isinstance(result, list) else []
    return result is False or not all(
        getattr(each, "done", True) or getattr(each, "left_out", None) for each in answers
    )
