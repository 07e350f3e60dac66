"""The two clients. They hold who is acting and the way to the database or the API; their methods are the table's.

Each loads only the way that it takes: `local`, with SQLAlchemy and the engine, or `remote`, with httpx.
"""

from __future__ import annotations

import asyncio
import copy
import os
import pwd
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from jobnet.client.credentials import Credentials
from jobnet.client.limits import PAGE_BYTES, Limits, Page, Rest
from jobnet.client.operation import Method, Operation, Steps
from jobnet.client.table import OPERATIONS, Methods
from jobnet.definitions.names import check_name
from jobnet.settings import load_settings

if TYPE_CHECKING:
    from jobnet.client.local import Backend, Context
    from jobnet.client.remote import Remote

R = TypeVar("R")


def _user() -> str:
    """The user's name comes from the process's user id, since anyone can set LOGNAME."""
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return f"uid {os.getuid()}"


class _Connected(Methods):
    backend: Backend
    """Only a client without a `remote` has one."""

    def __init__(
        self,
        tenant: str | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        database_url: str | None = None,
        redis_url: str | None = None,
        home: str | os.PathLike[str] | None = None,
        namespace: str | None = None,
    ) -> None:
        """What is not given comes from the `JOBNET_*` variables. With a `url`, every command goes over HTTP.

        A `home` with no `database_url` means the installation in that folder, whatever URLs the variables hold.
        """
        settings = load_settings(
            tenant=tenant,
            url=url,
            token=token,
            database_url=database_url,
            redis_url=redis_url,
            home=home,
            namespace=namespace,
        )
        self.tenant = check_name(settings.tenant, "tenant")
        self.who = _user()
        self.confined = False
        """Whether the caller may touch no tenant but its own."""
        self.credentials: Credentials | None = None
        """The web server gives these to the client that acts for a request."""
        self.has_own_access = bool(token or database_url or home)
        """Whether it was given a way in, and so needs none from its surroundings."""
        self.limits = Limits()
        self.remote: Remote | None = None
        if url or (settings.url and not database_url and not home):
            from jobnet.client import remote

            self.remote = remote.Remote(settings.url or "", settings.token, is_given=bool(token))
        else:
            from jobnet.client import local

            if home and not database_url:
                settings.database_url, settings.redis_url, settings.on_cluster = None, redis_url, False
            self.backend = local.Backend(settings)

    def acting(
        self, tenant: str, who: str | None = None, confined: bool = False, credentials: Credentials | None = None
    ) -> Self:
        """A client for another tenant or person, on the same connections."""
        other = copy.copy(self)
        other.tenant, other.who, other.confined = check_name(tenant, "tenant"), who or self.who, confined
        other.credentials = credentials or (None if who else self.credentials)
        return other


class Client(_Connected):
    """`Client(tenant="acme")` reads its settings from the environment; `Client(url=..., token=...)` goes over HTTP."""

    _loop: asyncio.AbstractEventLoop | None = None

    @property
    def context(self) -> Context:
        from jobnet.client import local

        return local.Context(
            self.backend, self.tenant, self.who, self.confined, self.limits, self._loop, self.credentials
        )

    def carry_out(self, method: Method[..., R], arguments: dict[str, Any]) -> R:
        """Sends an operation to the API, or calls its implementation. `arguments` are whole and already checked."""
        result: R
        if self.remote:
            assert isinstance(method, Operation)
            result = self.remote.call(method, self.tenant, arguments)
        else:
            from jobnet.client import local

            result = local.carry_out(method, self.context, arguments)
        return result

    def first_page(self, operation: Operation[..., R], arguments: dict[str, Any]) -> tuple[R, Rest | None]:
        """Calls an implementation with the room of one page. Returns its result, and how to ask for the rest."""
        from jobnet.client import local

        page = Page(PAGE_BYTES)
        result = local.carry_out(operation, replace(self.context, page=page), arguments)
        return result, operation.rest_of(arguments, result, page)

    def pages(self, operation: Operation[..., R], **given: Any) -> Iterator[R]:
        """Yields an operation's result page by page, for a caller that should not hold all of it."""
        if self.remote:
            yield from self.remote.pages(operation, self.tenant, operation.check(given))
            return
        rest: Rest | None = Rest(operation.name, given)
        while rest:
            following = OPERATIONS[rest.operation]
            result, rest = self.first_page(following, following.check(rest.arguments))
            yield result

    def bind(self, method: Method[..., R]) -> Callable[..., R]:
        def call(*args: Any, **kwargs: Any) -> R:
            steps = method.steps(self, *args, **kwargs)
            while isinstance(outcome := _advance(steps), float):
                time.sleep(outcome)
            return outcome[0]

        return call

    def close(self) -> None:
        (self.remote or self.backend).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Connected):
    """The methods of `Client`, to be awaited. Each request runs in a thread, so that none blocks the event loop."""

    def _blocking(self) -> Client:
        client = Client.__new__(Client)
        vars(client).update(vars(self), _loop=asyncio.get_running_loop())
        return client

    def bind(self, method: Method[..., R]) -> Callable[..., Coroutine[Any, Any, R]]:
        async def call(*args: Any, **kwargs: Any) -> R:
            steps = method.steps(self._blocking(), *args, **kwargs)
            while isinstance(outcome := await asyncio.to_thread(_advance, steps), float):
                await asyncio.sleep(outcome)
            return outcome[0]

        return call

    async def close(self) -> None:
        await asyncio.to_thread(self._blocking().close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _advance(steps: Steps[R]) -> float | tuple[R]:
    """Takes one step, and returns the seconds to sleep or else the result."""
    try:
        return float(next(steps))
    except StopIteration as ended:
        return (ended.value,)
