"""Where a tenant's alerts go."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.operations.channels import Channel
from jobnet.errors import BadInput, NotFound


def channel_set(context: Context, name: str, url: str, *, comment: str | None) -> None:
    import apprise  # It is slow to load, and the other operations on channels do without it.

    if not apprise.Apprise().add(url):
        raise BadInput("That is not a URL that Apprise knows; a webhook is json://HOST/PATH or jsons://HOST/PATH.")
    with context.database.write() as connection:
        store.channels.put(connection, context.tenant, name, url)
        context.record(connection, "channel set", name, comment, context.database.now(connection))


def channel_list(context: Context) -> list[Channel]:
    with context.database.read() as connection:
        urls = store.channels.urls(connection, context.tenant)
    return [Channel(name, url.partition(":")[0]) for name, url in urls.items()]


def channel_delete(context: Context, name: str, *, comment: str | None) -> None:
    with context.database.write() as connection:
        if not store.channels.delete(connection, context.tenant, name):
            raise NotFound(f"Tenant {context.tenant} has no channel {name}.")
        context.record(connection, "channel delete", name, comment, context.database.now(connection))
