"""How a function becomes a method of both clients and, if it has an address, a route of the API."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine, Generator
from datetime import timedelta
from functools import cached_property, update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from jobnet.client.arguments import IN_PROCESS, Needs
from jobnet.definitions.names import hint
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.client.clients import AsyncClient, Client
    from jobnet.client.context import Context

P = ParamSpec("P")
R = TypeVar("R")

Steps = Generator[float, None, R]
"""Work that yields the seconds to sleep before its next step. So an async client holds no thread while it waits."""


class Method(Generic[P, R]):
    """On a `Client` it is called, and on an `AsyncClient` it is awaited, with the same signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, function.__name__
        self.__doc__ = function.__doc__

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    @cached_property
    def signature(self) -> inspect.Signature:
        """As its callers see it."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    def steps(self, client: Client, /, *args: Any, **kwargs: Any) -> Steps[R]:
        result: R = self.perform(client, *args, **kwargs)
        if isinstance(result, Generator):
            result = yield from result
        return result

    def perform(self, client: Client, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(client, *args, **kwargs)

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Client, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: AsyncClient, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: Client | AsyncClient | None, owner: type) -> Any:
        if client is None:
            return self
        bound: Any = update_wrapper(client.bind(self), self.function, updated=())
        bound.__signature__ = self.signature
        return bound


class Operation(Method[P, R]):
    """A function over a `Context`. A client with a URL sends it to the API, which calls it there."""

    def __init__(
        self,
        function: Callable[Concatenate[Context, P], R],
        method: str,
        path: str,
        needs: Needs,
        paged: tuple[str, str] | None,
        large: bool,
    ) -> None:
        super().__init__(function)
        self.method, self.path, self.needs, self.paged, self.large = method, path, needs, paged, large

    def __call__(self, context: Context, /, *args: P.args, **kwargs: P.kwargs) -> R:
        """For one operation that builds on another. The arguments are not checked."""
        result: R = self.function(context, *args, **kwargs)
        return result

    def perform(self, client: Client, /, *args: Any, **kwargs: Any) -> Any:
        given = self.signature.bind(*args, **kwargs).arguments
        objects = {name: value for name in self._in_process if (value := given.pop(name, None)) is not None}
        arguments = self.check(given)
        if not client.remote:
            return self.function(client.context, **arguments, **objects)
        if objects:
            raise BadInput(f"{min(objects)}: this needs a client with the database, and this one goes over HTTP.")
        return client.remote.call(self, client.tenant, arguments)

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, localns={"Context": Any}, include_extras=True)

    @cached_property
    def _in_process(self) -> list[str]:
        return [name for name, kind in self._hints.items() if IN_PROCESS in getattr(kind, "__metadata__", ())]

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            name: (self._hints[name], ... if each.default is each.empty else each.default)
            for name, each in self.signature.parameters.items()
            if name not in self._in_process
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def result(self) -> TypeAdapter[R]:
        return TypeAdapter(self._hints["return"])

    def check(self, given: dict[str, Any]) -> dict[str, Any]:
        if isinstance(given.get("debounce"), timedelta):
            raise BadInput("debounce: it says which runs replace each other, as an id does. Give the time as `delay`.")
        try:
            return vars(self.arguments.model_validate({name: _plain(value) for name, value in given.items()}))
        except ValidationError as error:
            first = error.errors()[0]
            subject = str(first["loc"][0])[:128] if first["loc"] else "An argument's name"
            if first["type"] == "extra_forbidden":
                advice = hint(subject, self.arguments.model_fields)
                raise BadInput(f"{subject}: there is no such argument{advice}.") from None
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it must")
            if first["type"] == "string_type":
                cause = f"it must be text, not {type(first['input']).__name__}"
            raise BadInput(f"{subject}: {cause}.") from None


def _plain(value: Any) -> Any:
    return f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value


def operation(
    method: str, path: str, needs: Needs, *, paged: tuple[str, str] | None = None, large: bool = False
) -> Callable[[Callable[Concatenate[Context, P], R]], Operation[P, R]]:
    """`path` is under `/api/v1/tenants/{tenant}/`. The other arguments are the query of a GET or DELETE, or else JSON.

    `paged` names the argument that asks for the next page, and the field of the last entry that it takes.
    A `large` body may be the size of a definition file.
    """
    return lambda function: Operation(function, method, path, needs, paged, large)


@overload
def on_client(function: Callable[Concatenate[Client, P], Steps[R]]) -> Method[P, R]: ...
@overload
def on_client(function: Callable[Concatenate[Client, P], R]) -> Method[P, R]: ...
def on_client(function: Callable[..., Any]) -> Method[..., Any]:
    """A method with no route. It runs on the caller's side, such as to read files, and calls other methods."""
    return Method(function)
