"""Finding the jobnets that a tag selects."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.names import hint
from jobnet.errors import BadInput, NotFound


def tagged(context: Context, connection: store.Connection, tag: str, *, even_deleted: bool = False) -> list[str]:
    """Returns the names of the jobnets that have a tag, in order. A tag that no jobnet has is taken for a mistake."""
    if names := store.jobnets.with_tag(connection, context.tenant, tag, even_deleted=even_deleted):
        return names
    similar = hint(tag, store.jobnets.tags_in_use(connection, context.tenant))
    raise NotFound(f"No jobnet of tenant {context.tenant} has the tag {tag}{similar}.")


def selected(
    context: Context, connection: store.Connection, jobnet: str | None, tag: str | None, *, even_deleted: bool = False
) -> list[str] | None:
    """Returns the jobnets that a name or else a tag selects, or None if neither is given."""
    if jobnet and tag:
        raise BadInput("Name a jobnet or give a tag, not both.")
    return tagged(context, connection, tag, even_deleted=even_deleted) if tag else [jobnet] if jobnet else None
