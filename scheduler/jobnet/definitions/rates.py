"""A resource's limit: how many jobs at once, or a rate such as `100/m`, in all or for each value of a parameter."""

import re
from functools import lru_cache
from typing import NamedTuple

from jobnet.errors import BadInput
from jobnet.timing.hints import quoted
from jobnet.timing.instants import Duration, format_duration, parse_duration

HIGHEST = 10**9
HIGHEST_RATE = 10**6
Limit = int | str | dict[str, int | str]
"""As it is written and stored: a number, a rate, or either as `limit` beside `per`."""


class Rate(NamedTuple):
    count: int  # type: ignore[assignment]
    period: Duration


class Resource(NamedTuple):
    most: int = 1
    period: Duration | None = None
    """With one it is a rate, and `most` counts the starts within that time."""
    per: str | None = None

    @classmethod
    def of(cls, written: Limit) -> "Resource":
        limit, per = (written["limit"], str(written["per"])) if isinstance(written, dict) else (written, None)
        return cls(*rate_of(limit), per) if isinstance(limit, str) else cls(limit, None, per)


def describe(written: Limit) -> str:
    return f"{written['limit']} per {written['per']}" if isinstance(written, dict) else str(written)


@lru_cache(maxsize=1024)
def rate_of(text: str) -> Rate:
    refusal = BadInput(f"expected a rate such as 100/m or 5/10s, found {quoted(text)}")
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9.]*)\s*([A-Za-z].*)", text)):
        raise refusal
    try:
        rate = Rate(int(found[1]), parse_duration(f"{found[2] or 1}{found[3]}"))
    except BadInput:
        raise refusal from None
    if not rate.period or not 0 < rate.count <= HIGHEST_RATE:
        raise BadInput(
            f"a rate lets from 1 to {HIGHEST_RATE:,} jobs start in a time that is not zero, unlike {quoted(text)}"
        )
    return rate


def limit_of(text: str) -> int | str:
    """In the form that is stored."""
    if "/" in text:
        count, period = rate_of(text)
        return f"{count}/{re.sub(r'^1(?=[a-z]+$)', '', format_duration(period))}"
    if not re.fullmatch(r"\s*\+?[0-9]{1,10}\s*", text) or not 1 <= int(text) <= HIGHEST:
        raise BadInput(f"expected a whole number from 1 to {HIGHEST}, or a rate such as 100/m, found {quoted(text)}")
    return int(text)
