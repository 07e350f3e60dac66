"""Each client command is written once. `route` gives it an HTTP address, where a remote client sends it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, wraps
from typing import Annotated, Any, Literal, TypeVar, cast, get_type_hints

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from jobnet.definitions.names import check_name, check_text, hint
from jobnet.errors import BadInput

F = TypeVar("F", bound=Callable[..., Any])

Role = Literal["viewer", "operator", "admin"]
Needs = Role | Literal["cluster"]
"""`cluster` is an admin of all tenants."""

Name = Annotated[str, AfterValidator(lambda text: check_name(text, "given"))]
Words = Annotated[str, Field(max_length=8192), AfterValidator(check_text)]
Key = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(check_text)]
When = Words | datetime | date
Params = dict[str, Any]


@dataclass
class Route:
    name: str
    method: str
    path: str
    """Under `/api/v1/tenants/{tenant}/`. The other arguments are a JSON body if it `has_body`, or else the query."""
    needs: Needs
    function: Callable[..., Any]

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            name: (hints[name], ... if each.default is each.empty else each.default)
            for name, each in list(self.signature.parameters.items())[1:]
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def result(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self.function)["return"])

    def check(self, given: dict[str, Any]) -> dict[str, Any]:
        try:
            return vars(self.arguments.model_validate({name: _plain(value) for name, value in given.items()}))
        except ValidationError as error:
            first = error.errors()[0]
            subject = str(first["loc"][0])[:128] if first["loc"] else "An argument's name"
            if first["type"] == "extra_forbidden":
                raise BadInput(
                    f"{subject}: there is no such argument{hint(subject, self.arguments.model_fields)}."
                ) from None
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it must")
            raise BadInput(f"{subject}: {cause}.") from None


def _plain(value: Any) -> Any:
    return f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value


ROUTES: dict[str, Route] = {}


def route(method: str, path: str, needs: Needs) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        entry = ROUTES[function.__name__] = Route(function.__name__, method, path, needs, function)

        @wraps(function)
        def command(self: Any, *args: Any, **kwargs: Any) -> Any:
            _, *given = entry.signature.bind(self, *args, **kwargs).arguments.items()
            arguments = entry.check(dict(given))
            return self.remote.call(entry, self.tenant, arguments) if self.remote else function(self, **arguments)

        return cast(F, command)

    return decorate
