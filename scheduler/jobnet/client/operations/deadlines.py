"""Whether business dates will succeed in time, what hangs on a run, and how many nodes that takes."""

from collections.abc import Callable
from typing import Any

from jobnet.client.arguments import InProcess, Name, When, Words
from jobnet.client.operation import operation
from jobnet.views import Deadline, Impact, Size


@operation("GET", "deadlines", "viewer")
def deadlines(
    jobnet: Name | None = None,
    *,
    tag: Name | None = None,
    since: When | None = None,
    until: When | None = None,
    progress: InProcess[Callable[[float], None] | None] = None,
) -> list[Deadline]:
    """Those that are due in the period, by due time. Each end is a time, or a duration before or after now.

    By default it reaches 24 hours each way, and takes in every business date that has begun.
    """


@operation("GET", "runs/{run_id}/impact", "viewer")
def impact(run_id: Name, *, progress: InProcess[Callable[[str], None] | None] = None) -> Impact:
    """The runs and deadlines that wait on it or will, and the latest time for a rerun that still meets them."""


@operation("POST", "size", "viewer", changes="nothing")
def size(
    *,
    start: When,
    until: When,
    jobnets: int | None = None,
    jobs: Words | int | None = None,
    timezone: Words | None = None,
    what_if: dict[str, Any] | None = None,
    progress: InProcess[Callable[[int | None, float], None] | None] = None,
) -> Size:
    """The fewest nodes of these caps with which this tenant's jobnets miss no firing and no deadline in the period.

    Jobs and events go as they usually did. Other tenants take no part.
    """
