"""Client commands on the database, as `remote` has them over HTTP. This joins operations to their implementations."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from jobnet.client import implementations
from jobnet.client.backend import Backend
from jobnet.client.context import Context
from jobnet.client.operation import Method

__all__ = ["Backend", "Context", "carry_out", "implementation_of"]

_LOOK_UP_THEIR_OWN = ("submit", "submit_many", "apply", "apply_documents", "recover")
"""A submission spares the round trip, a dry run of `apply` must create no tables, and `recover` may migrate them."""


@cache
def implementation_of(method: Method[..., Any]) -> Callable[..., Any]:
    """A topic's module is loaded on its first use, so that a `submit` does not wait for the simulation to load."""
    module = import_module(f"{implementations.__name__}.{method.topic}")
    function: Callable[..., Any] = getattr(module, method.function.__name__)
    return function


def carry_out(method: Method[..., Any], context: Context, arguments: dict[str, Any]) -> Any:
    """Calls the implementation, with the present name of any jobnet or trigger that is given by its former one."""
    if method.name not in _LOOK_UP_THEIR_OWN:
        naming = "jobnet" if "jobnet" in arguments else "subject"
        if jobnet := context.present_name(arguments.get(naming) or ""):
            arguments = arguments | {naming: jobnet}
        if jobnet and arguments.get("trigger"):
            arguments["trigger"] = context.present_trigger(jobnet, arguments["trigger"])
    return implementation_of(method)(context, **arguments)
