"""How a function becomes a method of both clients and, if it has an address, a route of the API."""

from __future__ import annotations

import inspect
import operator
import re
from collections.abc import Callable, Coroutine, Generator
from datetime import timedelta
from functools import cached_property, update_wrapper
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Protocol, Self, TypeVar, get_type_hints, overload
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from jobnet.client.arguments import IN_PROCESS, Needs
from jobnet.client.limits import Page, Rest
from jobnet.definitions.names import check_params, hint
from jobnet.definitions.params import texts_of
from jobnet.errors import BadInput

P = ParamSpec("P")
R = TypeVar("R")

Steps = Generator[float, None, R]
"""Work that yields the seconds to sleep before its next step. So an async client holds no thread while it waits."""

Changes = Literal["nothing", "named", "picked", "signalled"]
"""How the jobnets that an operation changes are found, for a caller who is limited to some tags.

- `named`: they are those of the jobnets, runs and tag that its arguments name.
- `picked`: as `named`, but filters may pick further runs, and its implementation refuses each that is out of bounds.
- `signalled`: they are those that await its signal.
"""


class Caller(Protocol):
    """What a method needs of the client that it is called on."""

    tenant: str

    @property
    def remote(self) -> object:
        """The way to the API, or None if the client has the database."""

    def acting(self, tenant: str) -> Self: ...

    def carry_out(self, method: Method[..., R], arguments: dict[str, Any]) -> R: ...


class _Blocking(Protocol):
    def bind(self, method: Method[..., R]) -> Callable[..., R]: ...


class _Awaiting(Protocol):
    def bind(self, method: Method[..., R]) -> Callable[..., Coroutine[Any, Any, R]]: ...


class Method(Generic[P, R]):
    """A method of both clients: a `Client` calls it and an `AsyncClient` awaits it, with the same signature."""

    changes: Changes | None = None
    """None stands for a change to definitions or to the whole tenant."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, function.__name__
        self.topic = function.__module__.rpartition(".")[2]
        self.__doc__ = function.__doc__

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    @cached_property
    def signature(self) -> inspect.Signature:
        """The signature that callers see, which lacks the function's first parameter, the client."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    def steps(self, client: Caller, /, *args: Any, **kwargs: Any) -> Steps[R]:
        result: R = self.perform(client, *args, **kwargs)
        if isinstance(result, Generator):
            result = yield from result
        return result

    def perform(self, client: Caller, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(client, *args, **kwargs)

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: _Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: _Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: _Blocking | _Awaiting | None, owner: type) -> Any:
        if client is None:
            return self
        bound: Any = update_wrapper(client.bind(self), self.function, updated=())
        bound.__signature__ = self.signature
        return bound


class Operation(Method[P, R]):
    """A signature with a route. A client with the database calls its implementation, and any other asks the API to."""

    def __init__(
        self,
        function: Callable[P, R],
        method: str,
        path: str,
        needs: Needs,
        paged: tuple[str, str] | None,
        linked: bool,
        large: bool,
        by_jobs: bool,
        join: Callable[[Any, Any], Any],
        finds_by_key: bool,
        changes: Changes | None,
        for_tag: Operation[..., R] | None,
    ) -> None:
        super().__init__(function)
        self.method, self.path, self.needs, self.paged, self.large = method, path, needs, paged, large
        self.has_pages, self.join = bool(paged) or linked, join
        self.by_jobs = by_jobs or needs == "viewer"
        self._finds_by_key, self._for_tag = finds_by_key, for_tag
        self.changes = "nothing" if method == "GET" else changes
        self.in_path: list[str] = re.findall(r"{(\w+)}", path)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def perform(self, client: Caller, /, *args: Any, **kwargs: Any) -> Any:
        given = self.signature.bind(*args, **kwargs).arguments
        if self._for_tag and given.get("jobnet") is None:
            if given.get("tag") is None:
                raise BadInput("Name a jobnet or give a tag.")
            rest = {name: value for name, value in given.items() if value is not None}
            return client.carry_out(self._for_tag, self._for_tag.check(rest))
        objects = {name: value for name in self._in_process if (value := given.pop(name, None)) is not None}
        arguments = self.check(given)
        if objects and client.remote:
            raise BadInput(f"{min(objects)}: this needs a client with the database, and this one goes over HTTP.")
        return client.carry_out(self, arguments | objects)

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def only_reads(self) -> bool:
        return self.method == "GET" or self.needs == "viewer"

    @property
    def has_idempotency_key(self) -> bool:
        return "key" in self.arguments.model_fields and not self._finds_by_key

    def address(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Returns its path with these arguments, and those of them that are left for the query or the body."""
        path = self.path.format(**{name: quote(arguments[name], safe="") for name in self.in_path})
        rest = {name: value for name, value in arguments.items() if name not in self.in_path and value is not None}
        if not self.has_body and "params" in rest:
            rest |= {f"params[{name}]": text for name, text in texts_of(check_params(rest.pop("params"))).items()}
        return path, rest

    def rest_of(self, arguments: dict[str, Any], result: Any, page: Page) -> Rest | None:
        """How to ask for what follows a result, if anything may."""
        if self.paged and (page.is_full or len(result) == arguments["limit"]):
            argument, field = self.paged
            return Rest(self.name, arguments | {argument: getattr(result[-1], field)})
        return page.rest

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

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
        """Returns every argument of the signature, with its default if it is not given."""
        if isinstance(given.get("debounce"), timedelta):
            raise BadInput("debounce: it says which runs replace each other, as an id does. Give the time as `delay`.")
        try:
            checked = self.arguments.model_validate({name: _plain(value) for name, value in given.items()})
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
        return vars(checked) | {name: self.signature.parameters[name].default for name in self._in_process}


def _plain(value: Any) -> Any:
    return f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value


def operation(
    method: str,
    path: str,
    needs: Needs,
    *,
    paged: tuple[str, str] | None = None,
    linked: bool = False,
    large: bool = False,
    by_jobs: bool = False,
    join: Callable[[Any, Any], Any] = operator.iadd,
    finds_by_key: bool = False,
    changes: Changes | None = None,
    for_tag: Operation[..., Any] | None = None,
) -> Callable[[Callable[P, R]], Operation[P, R]]:
    """Declares an operation, whose `path` is under `/api/v1/tenants/{tenant}/`.

    Arguments that are not in the path are the query of a GET or DELETE, or else JSON.
    `paged` names the argument that asks for the next page, and the field of the last entry that it takes.
    The implementation of a `linked` one also fills `context.page`, but says there itself where the rest is.
    `join` returns the result so far with one more page.
    `by_jobs` lets a job's token do it, though it is a change.
    A `large` body may be the size of a definition file.
    With `finds_by_key`, its `key` is that of an earlier submission, and not its own.
    Unless it is a GET or says what it `changes`, it is refused to a caller who is limited to some tags.
    A call with a `tag` in place of the `jobnet` in its path goes to the operation `for_tag`.
    """
    terms = method, path, needs, paged, linked, large, by_jobs, join, finds_by_key, changes, for_tag
    return lambda function: Operation(function, *terms)


@overload
def on_client(function: Callable[Concatenate[Caller, P], Steps[R]]) -> Method[P, R]: ...
@overload
def on_client(function: Callable[Concatenate[Caller, P], R]) -> Method[P, R]: ...
def on_client(function: Callable[..., Any]) -> Method[..., Any]:
    """Declares a method with no route. It runs on the caller's side, such as to read files, and calls other methods."""
    return Method(function)
