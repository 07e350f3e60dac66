"""The types of operations' arguments. Each is checked on the way in, and described in the API's schema."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from jobnet import limits
from jobnet.definitions.names import check_name, check_text

T = TypeVar("T")

Role = Literal["viewer", "operator", "admin"]
Needs = Role | Literal["cluster"]
"""`cluster` is an admin of all tenants."""

Name = Annotated[str, AfterValidator(lambda text: check_name(text, "given"))]
Words = Annotated[str, Field(max_length=8192), AfterValidator(check_text)]
Key = Annotated[str, Field(min_length=1, max_length=256), AfterValidator(check_text)]
Element = Words | int
"""Of a `for_each` list. It is compared as text."""
When = Words | datetime | date
Span = Annotated[Words | timedelta, BeforeValidator(lambda given: str(given) if type(given) in (int, float) else given)]
"""A bare number is refused as a duration with no unit, where pydantic would take it for seconds."""
Limit = Annotated[int, Field(ge=1, le=limits.RUNS_AT_ONCE)]
Priority = Annotated[int, Field(ge=-limits.PRIORITY, le=limits.PRIORITY)]
VersionNumber = Annotated[int, Field(ge=1, le=2**31 - 1)]

IN_PROCESS = object()
InProcess = Annotated[T, IN_PROCESS]
"""An object that cannot travel, such as a callback. It is passed as it is, and is no part of the API."""
