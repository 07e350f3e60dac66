"""Holds the jobs of a local run to what they could ask of jobnet on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from jobnet.client import Client
from jobnet.client.operation import Method, Operation
from jobnet.errors import Denied, OtherTenant
from jobnet.job_tokens import NO_ACCESS, ONLY_SOME

_ON_THE_CALLERS_SIDE = ("wait", "schedule")
"""The methods with no route that call only what a job may."""


@contextmanager
def as_on_a_cluster(tenant: str, api: bool) -> Iterator[None]:
    """Meanwhile each client that was given no access of its own has only that of the job."""
    unchecked = Method.steps

    def steps(method: Method[..., Any], caller: Client, /, *args: Any, **kwargs: Any) -> Any:
        if not caller.has_own_access:
            if not api:
                raise Denied(NO_ACCESS)
            if caller.tenant != tenant:
                raise OtherTenant.than(tenant)
            if not (method.by_jobs if isinstance(method, Operation) else method.name in _ON_THE_CALLERS_SIDE):
                raise Denied(ONLY_SOME)
        return unchecked(method, caller, *args, **kwargs)

    with patch.object(Method, "steps", steps):
        yield
