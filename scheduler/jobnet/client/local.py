"""Client commands on the database, as `remote` has them over HTTP. This joins operations to their implementations."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from jobnet.client import implementations
from jobnet.client.backend import Backend
from jobnet.client.context import Context
from jobnet.client.operation import Method

__all__ = ["Backend", "Context", "implementation_of"]


@cache
def implementation_of(method: Method[..., Any]) -> Callable[..., Any]:
    """A topic's module is loaded on its first use, so that a `submit` does not wait for the simulation to load."""
    module = import_module(f"{implementations.__name__}.{method.topic}")
    function: Callable[..., Any] = getattr(module, method.function.__name__)
    return function
