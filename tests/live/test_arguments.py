"""From parameters to a function's arguments, with pydantic and in a Python that has none."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any, Literal

import pytest

from jobnet_worker.runners.outcome import CannotRun
from jobnet_worker.runners.process import arguments, conversion
from jobnet_worker.runners.process.messages import Request

FACTS = {"JOBNET_BUSINESS_DATE": "2027-01-29", "JOBNET_SCHEDULED_AT": "2027-01-30T01:00:00+00:00"}
UNSET = object()


class Size(Enum):
    SMALL = 1


@pytest.fixture(params=["with pydantic", "without"])
def either_python(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(conversion, "_adapter", lambda _: None)


def arguments_for(function, params, variables, given=None):
    return arguments.arguments_for(function, Request({}, "", params, variables), given)


def annotated(annotation, value):
    def function(x: annotation): ...

    return arguments_for(function, {"x": value}, FACTS)["x"]


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (int, "08", 8),
        (float, 2, 2.0),
        (bool, "No", False),
        (str, False, "false"),
        (str, ["é"], '["é"]'),
        (Any, "null", "null"),
        (str | None, "null", "null"),
        (str | None, True, "true"),
        (int | None, "3", 3),
        (int | None, "null", None),
        (int | None, None, None),
        (list[date], ["2027-01-29"], [date(2027, 1, 29)]),
        (list[dict], '[{"a": 1}]', [{"a": 1}]),
        (dict[int, float], {"1": 2}, {1: 2.0}),
        (tuple[int, ...], [1, "2"], (1, 2)),
        (Literal["a", "b"], "b", "b"),
        (Decimal, "1.10", Decimal("1.10")),
        (Path, "a/b", Path("a/b")),
        (Size, "1", Size.SMALL),
        (datetime, "2027-01-30T01:00:00+00:00", datetime(2027, 1, 30, 1, tzinfo=UTC)),
    ],
)
def test_an_annotation_converts(either_python, annotation, value, expected):
    assert repr(annotated(annotation, value)) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(int, "2.5"), (bool, "maybe"), (list[int], "3"), (list[int], ["x"]), (Decimal, "x"), (Literal["a"], "b")],
)
def test_a_value_that_does_not_fit_is_named(either_python, annotation, value):
    with pytest.raises(CannotRun, match="Parameter x is"):
        annotated(annotation, value)


def test_pydantic_does_the_rarer_types():
    assert annotated(timedelta, "PT1H") == timedelta(hours=1)


@pytest.mark.parametrize(
    ("default", "value", "expected"),
    [
        (False, "false", False),
        (False, "", False),
        (1, "7", 7),
        (1, [7], [7]),
        ((), ["a"], ("a",)),
        ("a", "123", "123"),
        (None, "123", "123"),
        (UNSET, "123", "123"),
        (True, None, None),
        (Path("x"), "y", Path("y")),
    ],
)
def test_an_argument_with_no_annotation_takes_the_type_of_its_default(either_python, default, value, expected):
    assert repr(arguments_for(lambda x=default: None, {"x": value}, FACTS)["x"]) == repr(expected)


def test_the_runs_facts_go_only_to_an_argument_of_their_name_that_has_no_other_value():
    def function(business_date: str, scheduled_at=None): ...

    facts = {"business_date": "2027-01-29", "scheduled_at": datetime(2027, 1, 30, 1, tzinfo=UTC)}
    assert arguments_for(function, {}, FACTS) == facts
    assert arguments_for(function, {"business_date": "mine"}, FACTS, {"scheduled_at": 1}) == {"business_date": "mine"}
    assert arguments_for(lambda **rest: None, {}, FACTS) == {}
