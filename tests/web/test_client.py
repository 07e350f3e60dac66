"""Every client command, on the database and over HTTP."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from jobnet import BadInput, Denied, NotFound, Refused, StillRunning
from jobnet.client.table import OPERATIONS
from jobnet.views import to_json
from tests.harness.cluster import gate
from tests.harness.waiting import until
from tests.web.site import document

GREET = """
挨拶:
  overlap: allow
  params: {who: world}
  triggers: {yearly: {cron: "0 9 1 1 *"}}
  jobs: {say: {run: 'echo "hello $PARAM_WHO"'}}
"""


@pytest.fixture(params=["direct", "http"])
def client(request, site):
    direct = site.tenant(GREET, timezone="Asia/Tokyo")
    if request.param == "direct":
        yield direct
    else:
        with site.remote(direct.tenant) as remote:
            yield remote


def test_these_files_give_every_command():
    text = "".join(path.read_text() for path in Path(__file__).parent.glob("test_client*.py"))
    assert set(OPERATIONS) <= set(re.findall(r"client\.(\w+)\(", text))


def test_definitions(client, tmp_path):
    (tmp_path / "closed.csv").write_text("2090-01-02,Stocktaking\n")
    trigger = {"business_day": "09:00", "begins": "2090-01-01", "calendar": {"file": "closed.csv"}}
    path = tmp_path / "jobs.json"
    path.write_text(json.dumps({"jobnets": {"books": {"triggers": {"t": trigger}, "jobs": {"a": {"run": "true"}}}}}))
    assert [each.change for each in client.apply(path, dry_run=True)] == ["created"]
    assert [each.name for each in client.list()] == ["挨拶"]
    assert client.apply(path)[0].next_at == datetime(2090, 1, 3, 9, tzinfo=UTC)
    assert [each.name for each in client.list(after="books")] == ["挨拶"]
    assert [each.name for each in client.list(containing="OO")] == ["books"]
    assert client.jobnet("挨拶").params == {"who": "world"}
    assert list(client.definition("books")["jobs"]) == ["a"]
    assert client.calendars() == []
    client.apply({"jobnets": {"books": {"jobs": {"edited": {"run": "true"}}}}}, comment="A mistake")
    assert [(each.version, each.comment) for each in client.history("books")] == [(2, "A mistake"), (1, None)]
    assert ("jobs.edited", "added") in [(each.key, each.change) for each in client.diff("books")]
    assert [(each.change, each.version) for each in client.rollback("books", 1)] == [("updated", 3)]
    assert client.export("books") == client.export("books", version=1) != client.export("books", version=2)
    assert {each.change for each in client.apply_documents([client.export()])} == {"unchanged"}
    client.delete("books", comment="Done & dusted? 済")
    assert client.audit("books")[0].comment == "Done & dusted? 済"
    with pytest.raises(NotFound, match="has no jobnet books"):
        client.jobnet("books")
    with pytest.raises(BadInput, match="retries"):
        client.apply_documents("jobnets: {a: {jobs: {b: {run: x, retrys: 1}}}}")


def test_many_runs_by_their_reason(client):
    runs = client.submit_many("挨拶", [{}, {}], delay="1h")
    assert len(client.runs(reason="not_due")) == 2 and client.runs(reason="in_doubt") == []
    client.suspend(runs[0].id)
    assert [(each.id, each.done) for each in client.continue_many(reason="not_due")] == [(runs[0].id, True)]
    assert len(client.done_many("挨拶")) == 2 and {run.reason for run in client.runs()} == {"done"}
    assert not client.recover().standing_still


def test_a_former_name_and_a_forced_deletion(client):
    client.schedule("挨拶", "own", cron="0 9 2 1 *")
    [change] = client.apply({"jobnets": {"greet": {"was": "挨拶", "jobs": {"say": {"run": "true"}}}}}, prune=True)
    assert change.change == "renamed"
    client.apply({"jobnets": {"after": {"jobs": {"wait": {"wait_for": {"jobnet": "挨拶"}}}}}})
    waiter, run = client.submit("after", business_date="2027-01-04"), client.submit("挨拶", business_date="2027-01-04")
    assert run.jobnet == "greet" and client.wait(waiter.id, 60).state == "finished"
    with pytest.raises(BadInput, match="1 run-time schedule"):
        client.delete("greet")
    assert client.delete("挨拶", force=True).notes == ["Deleting greet deletes 1 run-time schedule."]


def test_submissions_and_history(client):
    run = client.submit("挨拶", {"who": Decimal("1.10")}, key="k", business_date=date(2027, 1, 4))
    assert client.submit("挨拶", {"who": "1.10"}, key="k").id == run.id
    ended = client.wait(run.id, 60)
    assert (ended.state, ended.business_date, ended.jobs["say"].exit_code) == ("finished", date(2027, 1, 4), 0)
    assert ended.scheduled_at.utcoffset() == timedelta(hours=9)
    assert [each.text for each in client.logs(run.id, "say")] == ["hello 1.10\n"]
    batch = client.submit_many("挨拶", [{"who": 1}, {"who": True}], key="b")
    assert [each.params["who"] for each in batch] == ["1", "true"]
    assert [each.id for each in client.batch("挨拶", "b", 2, start=1)] == [batch[1].id]
    first = client.runs("挨拶", limit=2)
    assert [each.id for each in first + client.runs(before=first[-1].id)] == [batch[1].id, batch[0].id, run.id]
    assert [each.id for each in client.runs(until=batch[0].scheduled_at)] == [run.id]
    filled = client.backfill("挨拶", "2020-01-01", date(2022, 1, 1))
    assert [each.business_date.year for each in filled.runs] == [2020, 2021]
    assert client.backfill("挨拶", "2020-01-01", "2022-01-01", dry_run=True).covered == 2
    for each in batch + filled.runs:
        client.wait(each.id, 60)
    assert client.prune_audit("90d") == 0 and client.cancel_many(state="held", dry_run=True) == []
    assert client.prune("0s") == 4
    with pytest.raises(NotFound):
        client.show(run.id)


@pytest.mark.parametrize(
    "params", [{"whom": "x"}, {"who": object()}, {"who": [10**5000]}, {"who": "\0"}, {"who": "\ud800"}]
)
def test_bad_parameters_are_refused(client, params):
    with pytest.raises(BadInput):
        client.submit("挨拶", params)
    assert client.runs() == []


def test_operating_a_run(client, site):
    jobs = {"ask": {"run": "true", "hold": True}, "fail": {"run": "exit 3"}, "last": {"run": "true"}}
    client.apply(document({"flow": {"serial": True, "jobs": jobs}}))
    run = site.cluster.reaches(client.submit("flow"), "held")
    with pytest.raises(StillRunning):
        client.wait(run.id, 0)
    assert client.suspend(run.id).suspended
    assert not client.continue_(run.id).suspended
    client.release(run.id, "ask", key="once")
    client.release(run.id, "ask", key="once")
    assert client.wait(run.id, 60).state == "error"
    with pytest.raises(Refused, match="already ended"):
        client.cancel(run.id)
    assert client.rerun_plan(run.id) == ["fail", "last"]
    assert client.rerun_plan(run.id, all=True) == ["ask", "fail", "last"]
    client.mark(run.id, "fail", "finished")
    client.rerun(run.id, only="last", comment="by hand")
    ended = client.wait(run.id, 60)
    assert ended.state == "finished"
    assert [each.action for each in ended.commands] == ["suspend", "continue", "release", "mark", "rerun"]


def test_a_signal_starts_a_run_that_is_then_cancelled(client):
    trigger = {"events": {"any": [{"signal": "go"}]}}
    client.apply(document({"heard": {"triggers": {"t": trigger}, "jobs": {"a": {"run": gate("never")}}}}))
    client.signal("go", {"x": "1"})
    run = until(lambda: client.runs("heard", state="running"))[0]
    assert run.params == {"x": "1"}
    client.cancel(run.id)
    assert client.wait(run.id, 60).state == "cancelled"


def test_the_future_and_pausing(client):
    coming = client.next("挨拶", count=2)
    assert [(each.at.month, each.at.hour) for each in coming] == [(1, 9)] * 2
    horizon = coming[0].at + timedelta(hours=1)
    assert [run.scheduled_at for run in client.forecast("挨拶", until=horizon)] == [coming[0].at]
    assert [run.state for run in client.outlook(until=horizon, what_if={"jobs": {"*": {"ends": "error"}}}).runs] == [
        "error"
    ]
    client.pause("挨拶", comment="audit")
    assert "paused" in client.why("挨拶").sentences[0]
    client.resume("挨拶")
    client.tenant_pause()
    assert client.next() == []
    client.tenant_resume()
    assert client.next(count=2) == coming
    client.tenant_set(weight=2.5, max_runs=3)
    assert [(each.weight, each.max_runs) for each in client.tenants() if each.name == client.tenant] == [(2.5, 3)]


def test_nodes(client):
    def node():
        return next(each for each in client.nodes() if each.name == "main")

    client.node_set("main", jobs="00:00-00:00=3", groups=["east"])
    client.node_drain("main")
    changed = node()
    client.node_resume("main")
    client.node_reload("main")
    client.node_set("main", reset=True)
    assert (changed.state, changed.job_cap, changed.groups) == ("draining", 3, ["east"])
    assert (node().state, node().job_cap) == ("up", 4)
    assert until(lambda: client.status().healthy)
    with pytest.raises(BadInput, match="gap"):
        client.node_set("main", jobs="08:00-09:00=1")


def test_tokens_and_channels(client, site):
    made = client.token_create("viewer", name="reader")
    with site.remote(client.tenant, made.token) as reader:
        assert len(reader.list()) == 1
        with pytest.raises(Denied, match="operator"):
            reader.submit("挨拶")
        client.token_revoke(made.id)
        with pytest.raises(Denied, match="revoked"):
            reader.list()
    assert [each.name for each in client.token_list() if each.id == made.id and each.revoked_at] == ["reader"]
    client.channel_set("ops", f"json://{site.url.removeprefix('http://')}/unused")
    assert [(each.name, each.service) for each in client.channel_list()] == [("ops", "json")]
    client.channel_delete("ops")
    assert client.channel_list() == []


def test_both_ways_give_the_same_answers(site):
    direct = site.tenant(GREET, timezone="Europe/London")
    run = direct.wait(direct.submit("挨拶").id, 60)
    asked = {"show": [run.id], "logs": [run.id], "why": ["挨拶"], "runs": [], "list": [], "export": [], "audit": []}
    with site.remote(direct.tenant) as remote:
        for command, arguments in asked.items():
            assert to_json(getattr(remote, command)(*arguments)) == to_json(getattr(direct, command)(*arguments))


def test_commands_go_over_http_with_jobnet_url(site):
    direct = site.tenant(GREET)
    env = {"JOBNET_URL": site.url, "JOBNET_TOKEN": direct.token_create("operator", name="ci").token}
    env |= {"JOBNET_TENANT": direct.tenant, "JOBNET_DATABASE_URL": "", "JOBNET_REDIS_URL": ""}
    run = site.cluster.json("submit", "挨拶", "--wait", env=env)
    assert (run["state"], run["submitted_by"]) == ("finished", "ci")
