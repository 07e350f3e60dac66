"""Keeps a test's clients away from the real cluster."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.definitions.loading import Source


@contextmanager
def isolated(definitions: Source | Sequence[Source], *, tenant: str | None = None) -> Iterator[Client]:
    """Meanwhile every client in this process uses a temporary installation, which has only these definitions.

    Requests are checked and stored as ever, but nothing runs. A `connection` is ignored, so a rollback undoes nothing.
    """
    from unittest.mock import patch

    from jobnet.client import Client
    from jobnet.client.operation import Method

    real_steps = Method.steps

    def steps(method: Method[..., Any], caller: Client, /, *args: Any, **kwargs: Any) -> Any:
        if "connection" in method.signature.parameters:
            kwargs["connection"] = None
        return real_steps(method, own.acting(caller.tenant), *args, **kwargs)

    with tempfile.TemporaryDirectory(prefix="jobnet-") as home, Client(tenant, home=home) as own:
        own.apply(definitions)
        with patch.object(Method, "steps", steps):
            yield own
