"""`deadlines`, `impact` and `size` give the same answers with the database and over HTTP."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest

from jobnet.errors import BadInput

NIGHT = """
load: {jobs: {post: {run: "false"}}}
opening:
  deadline: {at: "47:00", calendar: {weekend: []}}
  triggers: {loaded: {events: {any: [{jobnet: load}]}}}
  jobs: {open: {run: "true"}}
"""


@pytest.fixture
def client(site):
    with site.remote(site.tenant(NIGHT).tenant) as remote:
        yield remote


def test_the_answers_travel_whole(site, client):
    today, direct = datetime.now(UTC).date(), site.cluster.client.acting(client.tenant)
    run = client.wait(client.submit("load", business_date=today).id, 60)
    (deadline,) = (each for each in client.deadlines() if each.business_date == today)
    assert (deadline.state, deadline.steps[0].job, deadline.steps[0].run_id) == ("at_risk", "post", run.id)
    assert deadline in direct.deadlines("opening")
    impact = client.impact(run.id)
    assert ([each.jobnet for each in impact.runs], impact.deadlines) == (["opening"], [deadline])
    assert impact.latest_rerun_at < deadline.due_at
    period = {"start": "2090-01-01", "until": "2090-01-03"}
    assert client.size(**period).unavoidable
    assert client.size(**period) == direct.size(**period)


@pytest.mark.parametrize("value", ["", "0001-01-01", "2999-12-31 24:00", "36525d"])
def test_an_extreme_period_is_answered_or_refused(client, value):
    for period in ({"since": value}, {"until": value}):
        with suppress(BadInput):
            assert isinstance(client.deadlines(**period), list)
    with pytest.raises(BadInput):
        client.size(start=value, until=value, jobnets=10**30)
