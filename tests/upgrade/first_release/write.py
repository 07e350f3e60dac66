"""Uses the first release for three days, and lists what to ask its client. All imports are of that release."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from jobnet.client import operating
from jobnet_worker.protocol.messages import Listing, Result, encode
from tests.stored import conftest

TENANTS = "default", "birch"
operating.ANSWER_SECONDS = 0
conftest.Result = lambda *given, **_: replace(
    Result(*given), output="14 rows ✓", output_bytes=11, outputs={"rows": "14"}
)


def use(rig):
    client, birch = rig.client, rig.client.acting("birch")
    client.who = birch.who = "operator"
    rig.flags = {"jobnets": 40, "jobs": "20"}
    rig.jump("2027-07-30 08:00")
    rig.apply("gone: {jobs: {main: {run: 1m}}}\nfailing: {jobs: {old: {run: 1m}}}")
    client.submit("gone")
    client.submit("failing")
    rig.play("2027-07-30 08:10")
    client.delete("gone")
    client.apply(Path(__file__).with_name("jobs.yaml"), comment="First version")
    client.channel_set("ops", "json://localhost/hook")
    client.node_set("a", jobnets=30, jobs="00:00-12:00=8,12:00-24:00=9", timezone="Asia/Tokyo", groups=["blue"])
    client.node_drain("a")
    client.node_resume("a")
    birch.tenant_set(weight=2.5, max_runs=7)
    rig.play("2027-07-31 12:00")

    client.pause("paused", comment="Audit")
    client.pause("half-paused", trigger="early")
    birch.tenant_pause()
    rig._node.report(encode(Listing("a", "/in/*.csv", [("/in/old.csv", "10:1", rig.now)])))
    failed = client.submit("failing", key="invoice-1", comment="By hand")
    rig.play("2027-07-31 13:00")
    client.rerun(failed.id, key="again")
    rig.play("2027-08-01 01:00")
    rig.jump("2027-08-02 07:00")  # An outage, so that some firings are missed.
    client.backfill("half-paused", "2027-08-01", "2027-08-02", trigger="late")  # That release runs this firing twice.
    rig.play("11:30")

    client.submit_many("held", [{"n": "1"}, {"n": "2"}, {"n": "3"}], key="batch")
    for name in ("listening", "retrying", "running", "running", "nested"):
        client.submit(name)
    suspended = client.submit("suspended")
    client.backfill("backfilled", "2027-07-27", "2027-07-29")
    client.signal("left", {"side": "first"}, key="left-1")
    client.signal("left", {"side": "second"}, business_date="2027-08-01")
    rig.play("11:30:30")
    client.suspend(suspended.id)
    rig.play("12:00")
    rig.leader.resign()

    # No scheduler has seen these.
    client.continue_(suspended.id, comment="Go on")
    client.submit("failing", key="invoice-2", business_date="2027-07-01")
    for role in ("admin", "viewer"):
        with patch("secrets.token_hex", lambda size, role=role: f"{role}-{size}"):
            client.token_create(role, name=role)
    client.token_revoke("viewer-6")


def questions(client):
    for method in ("export", "list", "channel_list", "token_list", "tenants", "nodes"):
        yield method, [], {}
    yield "audit", [], {"limit": 1000}
    yield "runs", [], {"limit": 1000}
    for each in client.list():
        yield "next", [each.name], {"count": 6}
    for run in client.runs(limit=1000):
        yield "show", [run.id], {}
        yield "logs", [run.id], {}
