"""Which failures are retried, and how soon."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ("retry_on: [75, 10-19], ends: [12, 75, 1]", "error 09:22-09:23 x3"),
        ("retry_on: 75, ends: [75, finished]", "finished 09:11-09:12 x2"),
        ("retry_on: 75, timeout: 30s", "error 09:00-09:00:30"),
        ("backoff: 10, max_retry_delay: 20m, ends: error", "error 09:53-09:54 x4"),
    ],
)
def test_retries(keys, told):
    case = play(f"a: {{trigger: '09:00', jobs: {{main: {{takes: 1m, retries: 3, retry_delay: 10m, {keys}}}}}}}")
    assert case.jobs() == {"main": told}


def test_retry_on_alone_is_refused():
    with pytest.raises(BadInput, match="retry_on needs retries"):
        play("a: {jobs: {main: {retry_on: 75}}}")
