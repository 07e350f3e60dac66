"""Tables, migrations and every query.

After `from jobnet import store`, a module is loaded on its first use, as in `store.runs.page(...)`. So `simulate`,
whose modules also serve `forecast`, runs without loading SQLAlchemy, and a command loads only its own queries.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Connection as Connection

    from jobnet.store import at_risk as at_risk
    from jobnet.store import borrowed as borrowed
    from jobnet.store import calendars as calendars
    from jobnet.store import channels as channels
    from jobnet.store import children as children
    from jobnet.store import cluster as cluster
    from jobnet.store import commands as commands
    from jobnet.store import cursors as cursors
    from jobnet.store import dates as dates
    from jobnet.store import deadlines as deadlines
    from jobnet.store import early_wakes as early_wakes
    from jobnet.store import edits as edits
    from jobnet.store import errors as errors
    from jobnet.store import filing as filing
    from jobnet.store import firings as firings
    from jobnet.store import grants as grants
    from jobnet.store import jobnets as jobnets
    from jobnet.store import jobs as jobs
    from jobnet.store import listing as listing
    from jobnet.store import nodes as nodes
    from jobnet.store import overrides as overrides
    from jobnet.store import param_search as param_search
    from jobnet.store import pausing as pausing
    from jobnet.store import pictures as pictures
    from jobnet.store import pruning as pruning
    from jobnet.store import runs as runs
    from jobnet.store import samples as samples
    from jobnet.store import schedule_requests as schedule_requests
    from jobnet.store import schedules as schedules
    from jobnet.store import set_aside as set_aside
    from jobnet.store import standstill as standstill
    from jobnet.store import submissions as submissions
    from jobnet.store import tagged as tagged
    from jobnet.store import tenants as tenants
    from jobnet.store import tokens as tokens
else:

    def __getattr__(name):
        if name == "Connection":
            return import_module("sqlalchemy").Connection
        if find_spec(f"{__name__}.{name}") is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
