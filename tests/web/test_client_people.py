"""Grants, tags and the report, on the database and over HTTP alike."""

from tests.web.test_client import client  # noqa: F401

NIGHT = {"tags": ["night"], "triggers": {"t": {"cron": "0 22 * * *"}}, "jobs": {"a": {"run": "true"}}}


def test_grants(client):  # noqa: F811
    granted = client.grant_set("ops/night shift", "operator", tag="night")
    assert client.grant_list() == [granted] and granted.tags == ["night"]
    client.grant_delete("ops/night shift")
    assert client.grant_list() == []


def test_a_tag_is_paused_and_its_report_says_so(client):  # noqa: F811
    client.apply({"jobnets": {"post": NIGHT}})

    def states():
        return [row.state for row in client.report(start="2090-01-01", until="2090-01-02", tag="night").rows]

    assert client.pause_tagged("night").jobnets == ["post"]
    assert states() == ["no_run"] * 2
    client.resume_tagged("night")
    assert states() == ["to_come"] * 2
