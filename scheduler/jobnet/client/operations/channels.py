"""Where a tenant's alerts go."""

from dataclasses import dataclass

from jobnet.client.arguments import Name, Words
from jobnet.client.operation import operation


@dataclass
class Channel:
    name: str
    service: str
    """The scheme of its URL. The rest holds credentials, and is never shown."""


@operation("PUT", "channels/{name}", "cluster")
def channel_set(name: Name, url: Words, *, comment: Words | None = None) -> None:
    """Bind a name that this tenant's jobnets `notify` to an Apprise URL, which the scheduler will call."""


@operation("GET", "channels", "viewer")
def channel_list() -> list[Channel]:
    """By name."""


@operation("DELETE", "channels/{name}", "cluster")
def channel_delete(name: Name, *, comment: Words | None = None) -> None:
    """Unbind a channel, and drop the alerts that are waiting for it."""
