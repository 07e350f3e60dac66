"""The record of who did what."""

from typing import Annotated

from pydantic import Field

from jobnet.client.arguments import Limit, Name, When
from jobnet.client.operation import operation
from jobnet.views import Record


@operation("GET", "audit", "viewer", paged=("before", "id"))
def audit(
    subject: Name | None = None,
    *,
    limit: Limit = 50,
    before: Annotated[int, Field(ge=1, lt=2**63)] | None = None,
    since: When | None = None,
    until: When | None = None,
) -> list[Record]:
    """Who did what, newest first; with `subject`, only to that run, node, signal, calendar, or jobnet and its runs.

    For the next page, pass the last record's id as `before`. A record is in the time zone of its jobnet, or with
    none in UTC. A time with no offset is in the zone of the jobnet or run that `subject` names, or else in UTC.
    """
