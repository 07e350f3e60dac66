"""A real worker whose time of day is wrong."""

import sys
from datetime import UTC, datetime, timedelta

from tests.faults.scenes import single

A_DAY_BEHIND = """
import time
real = time.time_ns
time.time_ns = lambda: real() - 86400 * 10**9
from jobnet.cli import main
main()
"""


def test_a_retry_waits_out_its_delay_after_a_job_on_a_node_that_is_a_day_behind(cluster):
    cluster.apply({"flaky": single(run="sleep 2; exit 1", retries=1, retry_delay="1s")})
    cluster.scheduler()
    cluster.worker("a", command=(sys.executable, "-c", A_DAY_BEHIND))
    began = datetime.now(UTC)
    first, second = cluster.run("flaky").jobs["main"].history
    assert began <= first.started_at <= first.ended_at - timedelta(seconds=1.9)
    assert second.started_at >= first.ended_at + timedelta(seconds=1)
