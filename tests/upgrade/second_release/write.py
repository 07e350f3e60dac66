"""Uses the second release for four days, and lists what to ask its client. All imports are of that release."""

import asyncio
from pathlib import Path
from unittest.mock import patch

import httpx

from jobnet.client.operations import run_commands
from jobnet.web.app import create_app
from jobnet_worker.protocol.messages import Listing, encode

TENANTS = ("default",)
run_commands.ANSWER_SECONDS = 0

# By jobnet, business date and job. Every other job finishes, and so does every job of a customer other than `a`.
ENDINGS = {
    **{
        (jobnet, day, job): ending
        for jobnet in ("once", "once-locked")
        for days, job, ending in (
            (("07-11", "07-21"), "post", "error"),
            (("07-12", "07-22"), "report", "error"),
            (("07-13", "07-23"), "post", "unknown"),
        )
        for day in days
    },
    ("ordered-failed", "07-31", "post"): "error",
    ("ordered-half-done", "07-31", "report"): "error",
    ("ordered-unknown", "07-31", "post"): "unknown",
    ("ordered-pruned", "07-29", "post"): "error",
    ("ordered-waived", "07-29", "post"): "error",
    ("ordered-waived", "07-31", "post"): "error",
    ("ordered-locked", "07-30", "post"): "error",
    ("ordered-locked", "07-31", "post"): "error",
    ("source", "08-02", "post"): "error",
    ("opening", "08-01", "post"): "error",
    ("opening", "08-02", "post"): "error",
    ("closing", "08-02", "post"): "error",
}


def script_the_node(rig):
    claim = rig._node.claim

    def claim_with_ending(attempt):
        order = claim(attempt)
        ending = order and ENDINGS.get((order.jobnet, order.business_date[5:], order.job))
        if ending and order.params.get("customer", "a") == "a":
            order.work["run"] += f" {ending}"
        return order

    def outputs_of(order):
        if order.job == "list":
            return {"customers": list("abcdefgh")}
        return {"loaded": order.params["item"]} if order.job.startswith("load/") else {}

    rig._node.claim, rig.outputs_of, rig.flags = claim_with_ending, outputs_of, {"jobnets": 40, "jobs": "20"}


def submit_dates(client, days):
    for jobnet in ("once", "once-locked"):
        for day in days:
            client.submit(jobnet, business_date=f"2027-07-{day}")


def use(rig):
    client = rig.client
    client.who = "operator"
    script_the_node(rig)
    rig.jump("2027-07-29 08:00")
    client.apply(Path(__file__).with_name("jobs.yaml"), comment="First version")
    client.channel_set("ops", "json://localhost/hook")
    client.pause("paused", comment="Audit")
    client.pause("ordered-paused", start="2027-07-31 20:00", until="2027-07-31 23:00")
    submit_dates(client, (10, 11, 12, 13))
    rig.play("2027-07-30 12:00")
    client.waive(client.runs("ordered-waived")[0].id, comment="By run")
    rig.play("2027-07-31 12:00")

    submit_dates(client, (20, 21, 22, 23))
    client.waive("ordered-locked", date="2027-07-30", params={"customer": "a"}, comment="By lock value")
    client.override("overridden", "2027-07-31", skip=True, comment="Bank strike")
    client.override("overridden", "2027-08-01", move="25:00")
    rig._node.report(encode(Listing("a", "/in/*.csv", [("/in/old.csv", "10:1", rig.now)])))
    rig.play("2027-07-31 13:00")
    client.prune("1d", comment="All that ended before 13:00 on the 30th")
    rig.play("2027-08-01 12:00")

    client.waive("ordered-waived", date="2027-07-31", comment="By date")
    client.waive("ordered-locked", date="2027-08-01", comment="For every value")
    for name in "ab":
        client.schedule("scheduled", name, cron="0 7 * * *", timezone="Europe/London", params={"customer": name})
    client.schedule("scheduled", "twice", every="20h", count=2, params={"customer": "c"})
    client.pause("scheduled", trigger="b")
    rig.play("11:00")

    client.override("overridden", "2027-08-02", skip=True)
    client.override("overridden", "2027-08-03", move="25:00")
    client.override("overridden", "2027-08-04", hold=["report"])
    client.override("overridden", "2027-08-05", bypass=["post"])
    client.pause("maintained", start="2027-08-03 17:00", until="2027-08-03 19:00", comment="Database upgrade")
    client.pause("maintained", start="2027-08-04 17:00", until="2027-08-04 19:00", catch_up=True)
    client.submit("delayed", {"n": "plain"}, at="2027-08-02 15:00")
    client.submit("delayed", {"n": "debounced"}, at="2027-08-02 16:00", debounce="burst")
    client.submit("once", business_date="2027-07-25", at="2027-08-02 15:00")
    for name in ("any-locked", "follower", "follower-within", "follower-if-due", "held"):
        client.submit(name)
    rig.play("11:30")
    client.backfill("backfilled", "2027-07-25", "2027-07-28", max_parallel=1)
    rig.play("11:35")
    client.submit("fanned")
    rig.play("12:00")
    rig.leader.resign()

    with patch("secrets.token_hex", lambda size: f"admin-{size}"):
        client.token_create("admin", name="admin")
    with patch("secrets.token_hex", lambda size: f"session-{size}"):
        transport = httpx.ASGITransport(create_app(client.acting("default")))
        console = httpx.AsyncClient(transport=transport, base_url="http://localhost")
        signed_in = asyncio.run(console.post("/login", data={"token": "jobnet_admin-32"}))
        assert signed_in.cookies["jobnet_session"] == "session-32"
    return rig._ends


def questions(client):
    for method in ("export", "list", "channel_list", "token_list", "tenants", "nodes"):
        yield method, [], {}
    yield "audit", [], {"limit": 1000}
    yield "overrides", [], {"since": "2027-07-01"}
    yield "schedules", ["scheduled"], {}
    yield "deadlines", [], {"since": "2027-07-29 00:00", "until": "2027-08-02 12:00"}
    for jobnet in ("overridden", "ordered-paused", "ordered-waived", "paused"):
        yield "why", [jobnet, "2027-07-31"], {}
    for each in client.list():
        yield "next", [each.name], {"count": 4}
    for run in client.runs(limit=1000):
        yield "show", [run.id], {}
