"""Where a tenant's alerts go."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.operation import operation
from jobnet.errors import BadInput, NotFound

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class Channel:
    name: str
    service: str
    """The scheme of its URL. The rest holds credentials, and is never shown."""


@operation("PUT", "channels/{name}", "cluster")
def channel_set(context: Context, name: Name, url: Words, *, comment: Words | None = None) -> None:
    """Bind a name that this tenant's jobnets `notify` to an Apprise URL, which the scheduler will call."""
    import apprise

    if not apprise.Apprise().add(url):
        raise BadInput("That is not a URL that Apprise knows; a webhook is json://HOST/PATH or jsons://HOST/PATH.")
    with context.database.write() as connection:
        store.channels.put(connection, context.tenant, name, url)
        context.record(connection, "channel set", name, comment, context.database.now(connection))


@operation("GET", "channels", "viewer")
def channel_list(context: Context) -> list[Channel]:
    """By name."""
    with context.database.read() as connection:
        urls = store.channels.urls(connection, context.tenant)
    return [Channel(name, url.partition(":")[0]) for name, url in urls.items()]


@operation("DELETE", "channels/{name}", "cluster")
def channel_delete(context: Context, name: Name, *, comment: Words | None = None) -> None:
    """Unbind a channel, and drop the alerts that are waiting for it."""
    with context.database.write() as connection:
        if not store.channels.delete(connection, context.tenant, name):
            raise NotFound(f"Tenant {context.tenant} has no channel {name}.")
        context.record(connection, "channel delete", name, comment, context.database.now(connection))
