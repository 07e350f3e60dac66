"""Business dates, delays and debouncing, through the commands and the API of a real cluster."""

from datetime import timedelta

import pytest

from jobnet import Client, Refused


@pytest.mark.parametrize("over_http", [False, True])
def test_a_date_runs_once_and_a_waiver_lets_the_next_go_on(site, over_http):
    settings = {"url": site.url, "token": site.root_token} if over_http else site.cluster.settings
    with Client(f"dates-{over_http}", **settings) as client:
        post = {"business_dates": "in_order", "params": {"code": "0"}, "jobs": {"main": {"run": "exit $PARAM_CODE"}}}
        client.apply({"jobnets": {"post": post, "remind": {"jobs": {"main": {"run": "true"}}}}})
        monday = client.wait(client.submit("post", {"code": 1}, business_date="2027-08-02").id, 60)
        tuesday = client.submit("post", business_date="2027-08-03")
        assert site.cluster.reaches(tuesday, "waiting") and monday.state == "error"
        assert client.waive(monday.id, comment="posted by hand")
        assert client.wait(tuesday.id, 60).state == "finished"
        with pytest.raises(Refused, match=f"run {tuesday.id} for 2027-08-03 has succeeded"):
            client.submit("post", business_date="2027-08-03")
        with pytest.raises(Refused, match="has succeeded"):
            client.waive("post", date="2027-08-03")
        assert client.wait(client.submit("post", business_date="2027-08-03", again=True).id, 60).state == "finished"

        first = client.submit("remind", delay=timedelta(hours=3), debounce="user 7")
        assert (first.state, first.reason) == ("waiting", "not_due")
        second = client.wait(client.submit("remind", delay="300ms", debounce="user 7").id, 60)
        assert second.state == "finished" and second.started_at >= second.scheduled_at
        assert client.show(first.id).reason == "coalesced"


@pytest.mark.parametrize("over_http", [False, True])
def test_a_date_that_was_done_elsewhere_ends_a_wait_and_does_not_run(site, over_http):
    settings = {"url": site.url, "token": site.root_token} if over_http else site.cluster.settings
    with Client(f"done-{over_http}", **settings) as client:
        post = {"business_dates": "once", "jobs": {"main": {"run": "true"}}}
        client.apply({"jobnets": {"post": post, "report": {"jobs": {"input": {"wait_for": {"jobnet": "post"}}}}}})
        report = client.submit("report", business_date="2026-08-03")
        assert site.cluster.reaches(report, "running")
        assert client.done("post", date="2026-08-03", comment="posted by hand")
        assert client.wait(report.id, 60).state == "finished"
        with pytest.raises(Refused, match="2026-08-03 was done elsewhere"):
            client.submit("post", business_date="2026-08-03")


def test_overrides_schedules_and_many_reruns_over_http(site):
    direct = site.tenant("{net: {triggers: {t: {at: '2090-01-02 09:00'}}, jobs: {a: {run: 'false'}}}}", timezone="UTC")
    with site.remote(direct.tenant) as client:
        [moved] = client.override("net", "2090-01-02", move="25:00")
        assert (moved.move.day, moved.move.hour) == (3, 1) and client.overrides("net") == [moved]
        schedule = client.schedule_set("net", "customer-42", {"cron": "0 0 29 2 *"})
        assert client.schedules("net") == [schedule]
        client.unschedule("net", "customer-42")
        assert client.schedules("net") == []
        run = client.wait(client.submit("net").id, 60)
        assert [bool(each.refusal) for each in client.rerun_many([run.id, "0" * 20])] == [False, True]
        assert client.wait(run.id, 60).jobs["a"].attempts == 2
