"""Values reach a function as they were given, through the engine and the worker's own conversions."""

import enum
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import wraps
from pathlib import Path
from typing import Optional

import pydantic
import pytest

from jobnet import BadInput, testing
from jobnet_worker import JobError
from jobnet_worker.runners.process import annotations

given, got = {}, []


class Colour(enum.Enum):
    RED = "r"
    PAIR = (1, 2)


class Rights(enum.Flag):
    READ, WRITE = 1, 2


@dataclass(frozen=True)
class Line:
    amount: Decimal
    colour: "Colour"
    raw: bytes = b"\xff"


@dataclass
class Invoice:
    lines: list[Line]
    due: date | None
    by_day: dict[date, tuple[int, str]]
    checked: bool = field(default=False, init=False)


class Order(pydantic.BaseModel):
    order_id: int = pydantic.Field(validation_alias="in", serialization_alias="out")
    took: timedelta
    at: datetime
    scan: bytes


class Login(pydantic.BaseModel):
    password: pydantic.SecretStr


INVOICE = Invoice([Line(Decimal("1.10"), Colour.PAIR)], None, {date(2027, 1, 2): (1, "a")})
INVOICE.checked = True
WHOLE = [
    *(5, 2.5, 10**30, b"hello", b"\0\xff", b"bytes+base64:", bytearray(b"a"), Colour.RED, Rights.READ | Rights.WRITE),
    *(INVOICE, timedelta(hours=-1.5), Path("a/b"), date(2027, 1, 2), Decimal("1.10")),
    *(
        Order(**{"in": 1}, took=timedelta(hours=-1), at=datetime(2027, 1, 2, tzinfo=UTC), scan=scan)
        for scan in (b"a", b"\xff")
    ),
]


def give():
    return given["value"]


def give_one(item):
    return given["value"][item]


def play(jobs, params=None, **jobnet):
    got.clear()
    for job in jobs.values():
        if "call" in job:
            job["call"] = f"{__name__}:{job['call']}"
    return testing.run({"jobnets": {"a": {"jobs": jobs, **jobnet}}}, params=params)


def follow(monkeypatch, returned, follower, first=None, **jobnet):
    given["value"] = returned
    monkeypatch.setitem(globals(), "take", follower)
    return play({"load": first or {"call": "give"}, "next": {"call": "take", "after": "load"}}, **jobnet)


@pytest.mark.parametrize("value", WHOLE, ids=repr)
@pytest.mark.parametrize("how", ["output", "result", "item", "submitted"])
def test_a_value_comes_back_whole_into_an_argument_of_its_type(monkeypatch, value, how):
    wanted = list[type(value)] if how == "item" else type(value)

    def take(load: wanted):
        got.append(load[0] if how == "item" else load)

    if how == "submitted":
        monkeypatch.setitem(globals(), "take", take)
        run = play({"next": {"call": "take", "params": {"load": ""}}}, {"load": value})
    elif how == "item":
        run = follow(monkeypatch, [value], take, {"call": "give_one", "for_each": [0]})
    else:
        run = follow(monkeypatch, {"load": value} if how == "output" else value, take)
    assert run.state == "finished", run.jobs["next"].detail
    assert got == [value] and type(got[0]) is type(value)


def test_a_number_from_a_program_or_a_function_is_one_and_any_other_is_text(monkeypatch, capfd):
    given["value"] = {"n": 5}
    monkeypatch.setitem(
        globals(), "take", lambda n, submitted, written, typed: got.extend([n * 2, submitted, written, typed])
    )
    jobs = {"load": {"call": "give"}, "next": {"call": "take", "after": "load"}}
    jobs["shell"] = {"run": 'echo $PARAM_N $PARAM_SUBMITTED; cat "$JOBNET_PARAMS"', "after": "load"}
    got.clear()
    for job in ("load", "next"):
        jobs[job]["call"] = f"{__name__}:{jobs[job]['call']}"
    jobnet = {"params": {"submitted": 0, "written": 7, "typed": 8}, "expects": {"typed": "int"}, "jobs": jobs}
    run = testing.run({"jobnets": {"a": jobnet}}, params={"submitted": 1.5})
    assert got == [10, 1.5, "7", 8]
    assert (run.params, run.jobs["load"].outputs) == ({"submitted": "1.5", "typed": "8", "written": "7"}, {"n": "5"})
    assert capfd.readouterr().out == '5 1.5\n{"submitted": "1.5", "typed": "8", "written": "7", "n": "5"}'


def test_a_result_goes_only_to_an_argument_of_the_jobs_name_that_no_parameter_has(monkeypatch, capfd):
    run = follow(monkeypatch, 5, lambda **rest: got.append(rest))
    assert got == [{}] and run.jobs["load"].outputs == {}
    given["value"] = 5
    monkeypatch.setitem(globals(), "take", lambda load: got.append(load))
    play({"load": {"call": "give"}, "next": {"call": "take", "after": "load", "params": {"load": "mine"}}})
    assert got == ["mine"]
    play(
        {
            "load": {"call": "give"},
            "between": {"run": 'echo "[$PARAM_LOAD]"; cat "$JOBNET_PARAMS"'},
            "next": {"call": "take"},
        },
        serial=True,
    )
    assert got == [5] and capfd.readouterr().out == "[]\n{}"


@pytest.mark.parametrize(
    ("returned", "expected"),
    [([1, None, "a", [2]], [1, None, "a", [2]]), ([None, {"a": 1}], [{}, {"a": 1}]), ([0, False, ""], [0, False, ""])],
)
def test_items_results_make_a_list(monkeypatch, returned, expected):
    follow(
        monkeypatch,
        returned,
        lambda load: got.append(load),
        {"call": "give_one", "for_each": list(range(len(returned)))},
    )
    assert repr(got) == repr([expected])


def test_items_that_all_return_nothing_fit_a_list_of_optional_values(monkeypatch):
    def take(load: Sequence[int | None]):
        got.append(load)

    follow(monkeypatch, [None, None], take, {"call": "give_one", "for_each": [0, 1]})
    assert got == [[None, None]]


def test_a_union_is_understood_where_python_cannot_evaluate_it(monkeypatch):
    monkeypatch.setattr(annotations, "types", object())
    assert repr(annotations.resolved("list[int | None] | None", None)) == repr(Optional[list[Optional[int]]])  # noqa: UP045


def test_a_job_fans_out_over_a_result(monkeypatch):
    given["value"] = range(3)
    monkeypatch.setitem(globals(), "take", lambda item: got.append(item * 2))
    play({"ids": {"call": "give"}, "next": {"call": "take", "after": "ids", "for_each": "ids"}})
    assert got == [0, 2, 4]


def nested(levels):
    value = []
    for _ in range(levels):
        value = [value]
    return value


UNFIT = [
    ("x" * 70_000, "over the limit of 64 KiB"),
    (10**5000, "more than 4,000 digits"),
    (nested(1000), "nested deeper"),
]


@pytest.mark.parametrize(("value", "said"), UNFIT, ids=["large", "long", "deep"])
@pytest.mark.parametrize("first", [None, {"call": "give_one", "for_each": [0]}], ids=["job", "item"])
def test_a_result_that_cannot_be_kept_fails_only_a_follower_that_asks_for_it(monkeypatch, value, said, first):
    returned = [value] if first else value
    assert follow(monkeypatch, returned, lambda: None, first and dict(first)).state == "finished"
    run = follow(monkeypatch, returned, lambda load=None: got.append(load), first and dict(first))
    assert (run.jobs["load"].state, run.jobs["next"].state, got) == ("finished", "error", [])
    assert "the result of job load" in run.jobs["next"].detail and said in run.jobs["next"].detail


def test_a_shell_line_does_not_get_an_empty_list_for_results_that_were_not_kept():
    given["value"] = ["x" * 70_000]
    run = play({"load": {"call": "give_one", "for_each": [0]}, "next": {"run": "echo $PARAM_LOAD", "after": "load"}})
    assert run.jobs["next"].state == "error" and "$PARAM_LOAD is not set" in run.jobs["next"].detail


@pytest.mark.parametrize(("value", "said"), UNFIT[1:], ids=["long", "deep"])
def test_an_output_or_a_parameter_that_json_cannot_hold_is_named(monkeypatch, value, said):
    detail = follow(monkeypatch, {"n": value}, lambda: None).jobs["load"].detail
    assert detail.startswith("Its output n ") and said in detail
    with pytest.raises(BadInput, match=f"the parameter n .*{said}"):
        play({"load": {"call": "give", "params": {"n": ""}}}, {"n": value})


def test_a_secret_in_a_model_is_neither_stored_nor_passed_off_as_stars(monkeypatch):
    def take(login: Login): ...

    run = follow(monkeypatch, {"login": Login(password="hush")}, take)
    assert "hush" not in repr(run) and "it had a secret" in run.jobs["next"].detail


def test_a_result_that_no_job_gets_is_not_read():
    given["value"] = (got.append(each) for each in (1, 2))
    assert play({"load": {"call": "give"}}).state == "finished" and got == []


def yields():
    yield got.append("ran")


async def yields_later():
    yield got.append("ran")


@wraps(yields)
def decorated():
    return yields()


@pytest.mark.parametrize("function", ["yields", "yields_later", "decorated"])
def test_a_generator_function_is_an_error(function):
    job = play({"load": {"call": function}}).jobs["load"]
    assert job.state == "error" and "has a `yield`" in job.detail and got == []


def test_a_type_that_is_imported_only_for_checkers_is_found_when_it_is_needed(project):
    code = """
    from __future__ import annotations
    from typing import TYPE_CHECKING
    if TYPE_CHECKING:
        from decimal import Decimal
        from _typeshed import StrPath

    def bill(amount: Decimal | None, where: StrPath, other: Missing = None):
        return {"got": repr((amount, where))}
    """
    project("billing.py", code)
    job = {"call": "billing:bill", "params": {"amount": "1.10", "where": "a"}}
    assert testing.run({"jobnets": {"a": {"jobs": {"main": job}}}}).jobs["main"].outputs == {
        "got": "(Decimal('1.10'), 'a')"
    }


def test_an_expected_date_reaches_an_argument_with_no_annotation_as_one(monkeypatch):
    monkeypatch.setitem(globals(), "take", lambda day, as_text="": got.extend([day, as_text]))
    play(
        {"next": {"call": "take"}},
        {"day": "2027-01-02", "as_text": date(2027, 1, 3)},
        expects={"day": "date", "as_text": "date"},
    )
    assert got == [date(2027, 1, 2), "2027-01-03"]


def fail():
    raise given["value"]


@pytest.mark.parametrize(
    ("error", "keys", "gaps"),
    [
        (JobError("no", retry=False), {}, []),
        (JobError("no"), {}, [60, 120]),
        (JobError("no", retry_in="30m"), {}, [1800, 1800]),
        (JobError("no", retry_in=timedelta(hours=2)), {"max_retry_delay": "1h"}, [3600, 3600]),
        (JobError("no", retry_in=5), {"retries": 0}, []),
        (JobError("no", retry_in="soon"), {}, [60, 120]),
    ],
)
def test_a_function_says_whether_and_when_to_retry(error, keys, gaps):
    given["value"] = error
    job = play({"load": {"call": "fail", "retries": 2, "retry_delay": "1m", "backoff": 2, **keys}}).jobs["load"]
    found = [
        (later.started_at - earlier.ended_at).total_seconds()
        for earlier, later in zip(job.history, job.history[1:], strict=False)
    ]
    assert job.state == "error" and job.detail.startswith("JobError: no") and found == pytest.approx(gaps, abs=20)
    assert ("is ignored" in job.detail) == (error.retry_in == "soon")


@pytest.mark.skipif(sys.version_info < (3, 14), reason="`make versions` runs it on the newest Python")
def test_an_annotation_that_python_itself_defers_may_name_such_a_type(project):
    code = """
    from typing import TYPE_CHECKING
    if TYPE_CHECKING:
        from decimal import Decimal

    def bill(amount: Decimal, count: int, other: Missing = None) -> Missing:
        return {"got": repr((amount, count))}
    """
    project("billing.py", code)
    job = {"call": "billing:bill", "params": {"amount": "1.10", "count": "2"}}
    assert testing.run({"jobnets": {"a": {"jobs": {"main": job}}}}).jobs["main"].outputs == {
        "got": "(Decimal('1.10'), 2)"
    }
