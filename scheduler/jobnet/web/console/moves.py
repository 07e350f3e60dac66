"""What moving a firing would come to, asked before it is done."""

from typing import Any

from jobnet.client import Client
from jobnet.web.console.question import Question


def question_before_move(client: Client, arguments: dict[str, Any]) -> Question | None:
    return None
