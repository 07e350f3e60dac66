"""The runs that `submit` made with a key or a debounce value."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.engine.records import Run
from jobnet.errors import BadInput, NotFound
from jobnet.timing.hints import quoted


def submitted_with(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    key: str | None,
    debounce: str | None,
    callers: object = None,
    or_latest: bool = False,
) -> list[Run]:
    """Newest first. A debounce value has several runs that have not started until a scheduler has seen the last."""
    if (key is None) == (debounce is None):
        raise BadInput("Give one of --key and --debounce.")
    context.zone_of(connection, jobnet)  # It refuses a jobnet that never was.
    about = context.tenant, jobnet, store.filing.Filing(connection).of(context.tenant, jobnet)
    source = context.destination(connection, callers)
    if debounce is None:
        found = list(source.runs_by_key(*about, [f"key:{key}"]).values())
        absent = f"{jobnet} has no run with the key {quoted(str(key))}."
    else:
        found = source.debounced(*about, debounce) or (
            source.debounced(*about, debounce, latest=True) if or_latest else []
        )
        absent = (
            f"{jobnet} has no run with the debounce {quoted(debounce)}{'' if or_latest else ' that has yet to start'}."
        )
    if not found:
        raise NotFound(absent)
    return found
