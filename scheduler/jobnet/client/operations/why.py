"""Why a jobnet did or did not run."""

from dataclasses import dataclass

from jobnet.client.arguments import Name, When
from jobnet.client.operation import operation
from jobnet.views import Run


@dataclass
class Why:
    sentences: list[str]
    runs: list[Run]


@operation("GET", "jobnets/{jobnet}/why", "viewer")
def why(jobnet: Name, at: When | None = None, *, trigger: Name | None = None) -> Why:
    """What a jobnet did or did not do in that minute, or on that day if `at` is a date. By default, now."""
