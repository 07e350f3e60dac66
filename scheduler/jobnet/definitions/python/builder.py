"""`Jobnet`. It only records what it is told, and where: the reader checks it, when it is checked or applied."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, Unpack, overload

from jobnet.definitions.python.keys import AnyJob, Calendar, Defaults, FunctionJob, JobnetKeys, Resource

F = TypeVar("F", bound=Callable[..., Any])


class Written(NamedTuple):
    file: str
    line: int


class DeclaredJob(NamedTuple):
    name: str | None
    """None for that of its function."""
    function: Callable[..., Any] | None
    keys: Mapping[str, Any]
    written: Written


class Jobnet:
    """One jobnet, with the keys of a definition file as keywords.

    `tenant`, `calendars`, `resources` and `defaults` are those of the document around it.
    """

    def __init__(
        self,
        name: str,
        *,
        tenant: str | None = None,
        calendars: Mapping[str, Calendar] | None = None,
        resources: Mapping[str, int | str | Resource] | None = None,
        defaults: Defaults | None = None,
        **keys: Unpack[JobnetKeys],
    ) -> None:
        self.name = name
        self.keys = keys
        self.document_keys = {"tenant": tenant, "calendars": calendars, "resources": resources, "defaults": defaults}
        self.jobs: list[DeclaredJob] = []
        self.written = _caller()

    def __repr__(self) -> str:
        return f"Jobnet({self.name!r})"

    @overload
    def job(self, function: F, /, *, name: str | None = None, **keys: Unpack[FunctionJob]) -> F: ...

    @overload
    def job(self, /, *, name: str | None = None, **keys: Unpack[FunctionJob]) -> Callable[[F], F]: ...

    def job(
        self, function: F | None = None, /, *, name: str | None = None, **keys: Unpack[FunctionJob]
    ) -> F | Callable[[F], F]:
        """Make a function or a Celery task a job, named after it. It is returned as it is."""
        if issubclass(type(function), str):
            raise TypeError(f"job() takes a function; for another name, write job(name={function!r})")
        written = _caller()

        def declare(function: F) -> F:
            self.jobs.append(DeclaredJob(name, function, keys, written))
            return function

        return declare if function is None else declare(function)

    def add(self, name: str, /, **keys: Unpack[AnyJob]) -> str:
        """Add a job of any kind, as in `add("report", run="make report")`. Returns its name, for `after`."""
        self.jobs.append(DeclaredJob(name, None, keys, _caller()))
        return name


def _caller() -> Written:
    frame = sys._getframe(2)
    return Written(frame.f_code.co_filename, frame.f_lineno)
