"""A database that the first release wrote opens whole, and its work goes on.

`first_release/write.py` tells what is in it. It was left at noon on Monday 2 August 2027, in Paris.
"""

import json
import threading

import pytest

from jobnet import Denied, JobnetError, Unreachable
from jobnet.client.implementations.tokens import authenticate
from jobnet.run_views import SUSPENDED
from jobnet.store import schema
from jobnet_worker.protocol.messages import Listing, encode
from tests.harness.waiting import until
from tests.upgrade.recordings import FIRST_RELEASE, answers, as_far_as


def without_the_known_fault(method, arguments, answer):
    """The release gave a `since_success` trigger's next look, not its next firing."""
    if method == "list":
        # It also told a bare date in a period as an instant, and judged a 25:00 firing by that.
        text = json.dumps([each for each in answer if each["name"] not in ("fresh", "planned")])
        text = text.replace("until 2027-07-31 00:00", "through 2027-07-30")
        return json.loads(text.replace("2027-07-29 00:00 until 2027-09-01 00:00", "2027-07-29 through 2027-08-31"))
    if method == "export":
        # A calendar that is not the tenant's has a private name.
        return json.loads(json.dumps(answer).replace('"calendar-', '"_copy-'))
    if method in ("runs", "show", "why"):
        # It said that a job of a suspended run waits for a slot.
        return json.loads(json.dumps(answer).replace(SUSPENDED, "Waits for a job slot on its host."))
    return None if method == "next" and arguments in (["fresh"], ["planned"]) else answer


def test_the_client_answers_what_the_release_answered(upgraded):
    for (tenant, method, arguments), old, new in answers(FIRST_RELEASE, upgraded):
        old, new = (without_the_known_fault(method, arguments, each) for each in (old, new))
        assert as_far_as(old, new) == old, (tenant, method, arguments)


def test_the_same_file_is_unchanged_and_moves_no_trigger(upgraded, tmp_path):
    triggers = "SELECT id, tenant, jobnet, key, since, next_at, due_at, count FROM jobnet_triggers ORDER BY id"
    before, upcoming = upgraded.sql(triggers), upgraded.client.next(count=100)
    changes = upgraded.client.apply(FIRST_RELEASE / "jobs.yaml", prune=True)
    # These two now follow the tenant's calendar, where they had a copy.
    assert {each.jobnet for each in changes if each.change != "unchanged"} == {"kinds", "late-night"}
    assert (len(changes), upgraded.sql(triggers), upgraded.client.next(count=100)) == (19, before, upcoming)

    # An edit that leaves the timing alone makes new versions, and still keeps each trigger's place.
    edited = (FIRST_RELEASE / "jobs.yaml").read_text().replace("main: {run: 1m}", "main: {run: 2m}")
    path = tmp_path / "edited.yaml"
    path.write_text(edited)
    assert "updated" in {each.change for each in upgraded.client.apply(path)}
    assert (upgraded.sql(triggers), upgraded.client.next(count=100)) == (before, upcoming)


def test_keys_tokens_channels_and_alerts_still_hold(upgraded):
    client, before = upgraded.client, len(upgraded.client.runs(limit=1000))
    assert client.submit("failing", key="invoice-1").state == "error"
    assert [run.params["n"] for run in client.submit_many("held", [{"n": n} for n in "123"], key="batch")] == [
        "1",
        "2",
        "3",
    ]
    assert client.backfill("backfilled", "2027-07-27", "2027-07-29").runs == []
    assert len(client.runs(limit=1000)) == before

    assert authenticate(client.context, "jobnet_admin-32").role == "admin"
    with pytest.raises(Denied):
        authenticate(client.context, "jobnet_viewer-32")
    assert upgraded.sql("SELECT url FROM jobnet_channels") == [("json://localhost/hook",)]
    alerts = upgraded.sql("SELECT channel, what, count(*) FROM jobnet_alerts GROUP BY 1, 2 ORDER BY 1, 2")
    assert alerts == [("ops", "error", 2), ("ops", "warning", 2), ("unbound", "warning", 2)]


def states(upgraded, jobnet):
    return [run.state for run in reversed(upgraded.client.runs(jobnet))]


def test_live_runs_go_on(upgraded):
    client = upgraded.client
    upgraded.play("12:05")
    # What no scheduler had seen yet.
    assert states(upgraded, "suspended") == ["finished"]
    assert client.submit("failing", key="invoice-2").jobs["second"].state == "error"

    client.signal("go")
    for turn in range(3):
        [run] = [each for each in client.runs("held") if each.started_at and not each.ended_at]
        assert (run.params["n"], run.jobs["approve"].state) == (str(turn + 1), "held")
        client.release(run.id, "approve")
        upgraded.play(f"12:{turn + 1}0")
    client.release(client.runs("nested")[0].id, "inner/approve")
    for minute in (40, 50):
        [run] = [each for each in client.runs("backfilled") if each.started_at and not each.ended_at]
        client.release(run.id, "main")
        upgraded.play(f"12:{minute}")
    upgraded.play("18:00")

    assert states(upgraded, "held") == ["finished"] * 3
    assert states(upgraded, "backfilled") == ["finished"] * 2
    assert states(upgraded, "listening") == states(upgraded, "nested") == ["finished"]
    assert client.runs("nested")[0].jobs["later"].started_at.strftime("%H:%M") == "13:30"
    retried = client.show(client.runs("retrying")[0].id)
    assert [each.started_at.strftime("%H:%M") for each in retried.jobs["main"].history] == ["11:30", "12:31", "13:32"]
    # This node has no result of the job that was running. It is not started again, and the next gets the resource.
    assert sorted((run.jobs["main"].state, run.jobs["main"].attempts) for run in client.runs("running")) == [
        ("finished", 1),
        ("unknown", 1),
    ]


def test_triggers_go_on_from_where_they_were(upgraded):
    client, birch = upgraded.client, upgraded.client.acting("birch")
    upgraded.play("12:01")
    client.signal("left", {"side": "first"}, key="left-1")
    for _ in range(3):
        client.signal("right")
    files = [("/in/old.csv", "10:1", upgraded.instant("2027-07-31 12:00")), ("/in/new.csv", "10:2", upgraded.now)]
    upgraded._node.report(encode(Listing("a", "/in/*.csv", files)))
    upgraded.play("2027-08-07 03:00")

    assert sorted(run.params["side"] for run in client.runs("paired")) == ["first", "second"]
    assert [run.params["file"] for run in client.runs("files")] == ["/in/new.csv", "/in/old.csv"]
    assert upgraded.times("counted", state="finished") == upgraded.times("counted")
    assert upgraded.times("counted") == ["30 08:10", "01 08:10", "03 08:10"]
    # The run of 21:00 started at 07:00, after the outage.
    assert upgraded.times("fresh")[2:] == ["01 21:00", "03 13:00", "04 19:00", "06 01:00"]
    assert upgraded.times("late-night") == ["31 01:00", "03 01:00", "04 01:00", "06 01:00", "07 01:00"]
    planned = ["31 01:00", "03 01:00", "04 01:00", "04 12:00", "05 12:00", "07 01:00"]
    assert upgraded.times("planned") == planned
    assert upgraded.times("paused") == ["30 15:00"]
    assert [each for each in upgraded.times("half-paused") if each.endswith("14:00")] == ["30 14:00"]
    assert upgraded.times("half-paused")[-7:] == [f"0{day} 16:00" for day in (1, 1, 2, 3, 4, 5, 6)]
    assert len(birch.runs("nightly")) == 1
    assert [run.jobs["once"].attempts for run in client.runs("nightly")] == [0] * 7 + [1]

    client.resume("paused")
    client.resume("half-paused", trigger="early")
    birch.tenant_resume()
    upgraded.play("2027-08-07 17:00")
    assert upgraded.times("paused") == ["30 15:00", "07 15:00"]
    assert upgraded.times("half-paused")[-2:] == ["07 14:00", "07 16:00"]
    assert len(birch.runs("nightly")) == 2


def test_only_a_scheduler_migrates(released):
    with pytest.raises(JobnetError, match="start a scheduler to upgrade it"):
        schema.prepare(released)


PASS = "UPDATE jobnet_cluster SET seen_at = 1 WHERE epoch = {} RETURNING revision, seen_at"
TAKEOVER = "UPDATE jobnet_cluster SET epoch = epoch + 1, leader = 'old' RETURNING epoch, revision, figures"


def test_a_released_scheduler_that_still_leads_ends_its_pass_and_can_write_no_more(released):
    """The statements are those with which that release begins a pass, and takes over."""
    migration = threading.Thread(target=schema.prepare, args=(released, True))
    with released.read() as old, released.read() as watcher:
        epoch = old.exec_driver_sql(TAKEOVER).one().epoch
        released.begin(old)
        assert old.exec_driver_sql(PASS.format(epoch)).all()
        migration.start()
        if released.postgresql:
            until(lambda: watcher.exec_driver_sql("SELECT 1 FROM pg_locks WHERE NOT granted").all())
        old.exec_driver_sql("UPDATE jobnet_runs SET detail = 'Its last pass' WHERE jobnet = 'gone'")
        old.commit()
        migration.join()
        assert old.exec_driver_sql(PASS.format(epoch)).all() == []
    with pytest.raises(Unreachable, match="figures"), released.read() as old:
        old.exec_driver_sql(TAKEOVER)
    with released.read() as new:
        assert new.exec_driver_sql("SELECT epoch, leader FROM jobnet_cluster").one() == (epoch + 1, None)
        assert new.exec_driver_sql("SELECT detail FROM jobnet_runs WHERE jobnet = 'gone'").scalar() == "Its last pass"
