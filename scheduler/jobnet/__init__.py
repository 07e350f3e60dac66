"""A job scheduler that loses no firing, runs no job twice and forecasts what will happen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jobnet.errors import BadInput, Denied, JobnetError, NotFound, Refused, StillRunning, Unreachable

if TYPE_CHECKING:
    from jobnet.client import AsyncClient, Client
    from jobnet.definitions.preview import next_fire_times
    from jobnet.definitions.python.builder import Jobnet
    from jobnet.simulation import simulate

__all__ = [
    "AsyncClient",
    "BadInput",
    "Client",
    "Denied",
    "Jobnet",
    "JobnetError",
    "NotFound",
    "Refused",
    "StillRunning",
    "Unreachable",
    "next_fire_times",
    "simulate",
]

# Imported on first use, so that a worker never loads SQLAlchemy.
_HOMES = {
    "AsyncClient": "client",
    "Client": "client",
    "Jobnet": "definitions.python.builder",
    "next_fire_times": "definitions.preview",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jobnet' has no attribute {name!r}")
    return getattr(import_module(f"jobnet.{_HOMES[name]}"), name)
