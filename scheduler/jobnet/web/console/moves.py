"""What moving a firing would come to, asked before it is done."""

from typing import Any

from jobnet.client import Client
from jobnet.web.console.question import Question


def question_before_move(client: Client, arguments: dict[str, Any]) -> Question | None:
    """Returns None for any other override, and for a move that would change nothing."""
    if arguments["move"] is None:
        return None
    dry: dict[str, Any] = arguments | {"dry_run": True}
    answer = client.override(**dry)
    if not (outcome := next((each.outcome for each in answer if each.outcome), None)):
        return None
    # When a broken deadline's success is expected may change by the second.
    broken = [(each.jobnet, each.business_date) for each in outcome.deadlines.broken]
    about = str(outcome.former), str(outcome.to), outcome.lifts_skip, broken
    return Question(outcome.detail, "Move it anyway" if broken else "Move it", about=about)
