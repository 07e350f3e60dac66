"""Client commands on the database, as `remote` has them over HTTP. This joins operations to their implementations."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from jobnet import store
from jobnet.client import implementations
from jobnet.client.backend import Backend
from jobnet.client.context import Context
from jobnet.client.operation import Method
from jobnet.errors import NotFound

__all__ = ["Backend", "Context", "carry_out", "implementation_of"]

_LOOK_UP_THEIR_OWN = ("submit", "submit_many", "apply", "apply_documents", "recover")
"""A submission spares the round trip, a dry run of `apply` must create no tables, and `recover` may migrate them."""
_MEET_SCHEDULES = (
    "schedules",
    "jobnets",
    "definitions",
    "versions",
    "pauses",
    "overrides",
    "backfills",
    "why",
    "reports",
    "forecasts",
)
"""The topics whose operations must see each schedule that a caller has committed, whether or not a scheduler is up."""


@cache
def implementation_of(method: Method[..., Any]) -> Callable[..., Any]:
    """A topic's module is loaded on its first use, so that a `submit` does not wait for the simulation to load."""
    module = import_module(f"{implementations.__name__}.{method.topic}")
    function: Callable[..., Any] = getattr(module, method.function.__name__)
    return function


def carry_out(method: Method[..., Any], context: Context, arguments: dict[str, Any]) -> Any:
    """Calls the implementation, with the present name of any jobnet or trigger that is given by its former one.

    Every operation passes through here, so this is where a caller is held to the tags of its token or grant.
    """

    def call(given: dict[str, Any]) -> Any:
        if context.credentials and context.credentials.tags is not None:
            from jobnet.client.implementations.tag_limits import require_within_tags

            require_within_tags(context, method, given)
        return implementation_of(method)(context, **given)

    if method.topic in _MEET_SCHEDULES and arguments.get("connection") is None and not arguments.get("dry_run"):
        _catch_up_with_schedules(context)
    if method.name in _LOOK_UP_THEIR_OWN:
        return call(arguments)
    present = _with_present_names(context, arguments)
    try:
        return call(present)
    except NotFound:
        if (renamed_meanwhile := _with_present_names(context, arguments)) == present:
            raise
        return call(renamed_meanwhile)


def _catch_up_with_schedules(context: Context) -> None:
    with context.database.read() as connection:
        if store.schedule_requests.first(connection, context.tenant) is None:
            return
    from jobnet.client.implementations.schedules import carry_out_requests

    carry_out_requests(context)


def _with_present_names(context: Context, arguments: dict[str, Any]) -> dict[str, Any]:
    naming = "jobnet" if "jobnet" in arguments else "subject"
    if not (jobnet := context.present_name(arguments.get(naming) or "")):
        return arguments
    trigger = {"trigger": context.present_trigger(jobnet, arguments["trigger"])} if arguments.get("trigger") else {}
    return arguments | {naming: jobnet} | trigger
