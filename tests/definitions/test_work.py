"""A job's work is the same record in the scheduler and on a worker, and keeps the JSON that releases exchange."""

import json
from typing import Any

import pytest

from jobnet_worker.work import Call, Http, Shell, Task, Work, work_of
from tests.definitions.inputs import compiled, jobnet


def compiled_work(keys: dict[str, Any]) -> Work | None:
    return compiled(jobnet(jobs={"main": keys | {"timeout": "1h"}})).own.jobs["main"].work


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        (Shell, {"run": "true"}),
        (Shell, {"run": "cat", "stdin": "text", "shell": "/bin/bash", "warn_codes": [3], "env_file": ".env"}),
        (Call, {"call": "books:load", "env": {"KEY": {"secret": "key"}}, "expand_env": True, "cwd": "/srv"}),
        (Task, {"task": "shop.price", "args": [1], "kwargs": {"batch": 5}, "send": {"queue": "slow"}}),
        (Http, {"http": {"url": "http://localhost/", "method": "GET", "headers": {"Accept": "text/csv"}}}),
    ],
)
def test_an_order_carries_the_written_options_and_no_defaults(kind: type[Work], keys: dict[str, Any]) -> None:
    work = compiled_work(keys)
    assert isinstance(work, kind) and work.as_json == keys
    assert work_of(json.loads(json.dumps(work.as_json))) == work


def test_a_wait_has_no_work() -> None:
    assert compiled_work({"wait_for": {"signal": "go"}}) is None


def test_a_changed_request_has_changed_json_and_leaves_the_original_alone() -> None:
    request = compiled_work({"http": "http://localhost/a"})
    assert isinstance(request, Http)
    changed = request.changed(url="http://localhost/b")
    assert changed.url == "http://localhost/b"
    assert changed.as_json == {"http": {"url": "http://localhost/b", "method": "GET"}}
    assert request.as_json == {"http": {"url": "http://localhost/a", "method": "GET"}}


@pytest.mark.parametrize("keys", [{"run": "true", "user": "root"}, {"sql": "SELECT 1"}, {"http": {"proxy": "x"}}])
def test_a_worker_refuses_work_with_a_key_that_it_does_not_know(keys: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match="this worker is too old"):
        work_of(keys)
