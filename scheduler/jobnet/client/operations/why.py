"""Why a jobnet did or did not run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from jobnet.client.arguments import Name, When
from jobnet.client.operation import operation
from jobnet.views import Run

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class Why:
    sentences: list[str]
    runs: list[Run]


@operation("GET", "jobnets/{jobnet}/why", "viewer")
def why(context: Context, jobnet: Name, at: When | None = None, *, trigger: Name | None = None) -> Why:
    """What a jobnet did or did not do in that minute, or on that day if `at` is a date. By default, now."""
    from jobnet.client.explanations import explain

    return Why(*explain(context, jobnet, None if at is None else str(at), trigger))
