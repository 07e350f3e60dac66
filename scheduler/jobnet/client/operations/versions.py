"""The history of a jobnet's definition."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.arguments import Limit, Name, VersionNumber, Words
from jobnet.client.operation import operation
from jobnet.client.operations.changes import Change
from jobnet.definitions.differences import Difference


@dataclass
class Version:
    version: int
    applied_at: datetime
    who: str
    comment: str | None
    current: bool
    """No version of a deleted jobnet is."""


@operation("GET", "jobnets/{jobnet}/history", "viewer", paged=("before", "version"))
def history(jobnet: Name, *, limit: Limit | None = None, before: VersionNumber | None = None) -> list[Version]:
    """Every version of a jobnet, or `limit` of those `before` one, newest first. A deleted jobnet keeps them."""


@operation("GET", "jobnets/{jobnet}/diff", "viewer")
def diff(
    jobnet: Name, *, from_version: VersionNumber | None = None, to: VersionNumber | None = None
) -> list[Difference]:
    """The keys that differ between two versions. By default `to` is the last, and the other is the one before it."""


@operation("POST", "jobnets/{jobnet}/rollback", "admin")
def rollback(
    jobnet: Name, to: VersionNumber, *, dry_run: bool = False, force: bool = False, comment: Words | None = None
) -> list[Change]:
    """Apply a former version again, as a new one unless nothing differs.

    It follows today's calendars and included jobnets.
    """
