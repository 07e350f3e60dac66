"""What will happen, from the live state."""

from collections.abc import Callable
from typing import Any

from jobnet import limits
from jobnet.client.arguments import InProcess, Limit, Name, When
from jobnet.client.operation import operation
from jobnet.views import Outlook, Run


@operation("GET", "forecast", "viewer")
def forecast(jobnet: Name | None = None, *, start: When | None = None, until: When = "24h") -> list[Run]:
    """The live runs and those to come, as they will end up. `until` is a time, or a duration from now."""


@operation("POST", "outlook", "viewer", changes="nothing")
def outlook(
    jobnet: Name | None = None,
    *,
    start: When | None = None,
    until: When = "24h",
    what_if: dict[str, Any] | None = None,
    limit: Limit = limits.RUNS_AT_ONCE,
    progress: InProcess[Callable[[float], None] | None] = None,
) -> Outlook:
    """As `forecast`, with its deadlines, its guesses and each node's peak use.

    It stops early once the tenant has `limit` runs.
    """
