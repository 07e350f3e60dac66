"""Deadlines and their alerts on real processes."""

import signal
from datetime import UTC, datetime

from tests.harness.waiting import until
from tests.web.webhook import Webhook

EVERY_DAY = {"weekend": []}


def deadline_in(seconds, now):
    """Of today's date, also if that is after midnight."""
    second = (now - now.replace(hour=0, minute=0, second=0)).seconds + seconds
    return {"at": f"{second // 3600}:{second // 60 % 60:02}:{second % 60:02}", "calendar": EVERY_DAY}


def test_one_at_risk_alert_for_a_failed_upstream_and_one_late_alert_across_a_failover(cluster):
    with Webhook() as hook:
        leader = cluster.scheduler()
        cluster.said(cluster.start("scheduler"), "Standing by")
        cluster.worker("a")
        cluster.client.channel_set("ops", hook.url)
        now = datetime.now(UTC)
        cluster.apply({"load": {"jobs": {"post": {"run": "test -e open"}}}})
        run = cluster.client.submit("load", business_date=now.date())
        opening = {"triggers": {"t": {"events": {"any": [{"jobnet": "load"}]}}}, "jobs": {"open": {"run": "true"}}}
        cluster.apply(
            {"load": {"jobs": {"post": {"run": "test -e open"}}}}
            | {"opening": opening | {"deadline": deadline_in(600, now), "notify": {"to": "ops"}}}
        )

        until(hook.titles)
        assert "load/post ended error" in hook.messages[0]["message"]
        assert cluster.json("deadlines")[0]["state"] == "at_risk"
        assert "Rerun it by" in cluster.cli("impact", run.id).stdout
        cluster.open()
        cluster.client.rerun(run.id)
        until(lambda: cluster.client.deadlines()[0].state == "met")

        never = {"notify": {"to": "ops", "when": "late"}, "jobs": {"x": {"run": "true"}}}
        cluster.apply({"never": never | {"deadline": deadline_in(4, datetime.now(UTC))}})
        leader.send_signal(signal.SIGKILL)
        until(lambda: len(hook.messages) > 1)
        assert cluster.json("deadlines", "never")[0]["state"] == "missed"

        until(lambda: not cluster.client.status().unsent_alerts)
        second = cluster.processes[1]
        third = cluster.said(cluster.start("scheduler"), "Standing by")
        second.send_signal(signal.SIGKILL)
        cluster.said(third, "Leading")
        assert cluster.run("load").state == "finished"
        until(lambda: not cluster.client.status().unsent_alerts)
        assert hook.titles() == ["default/opening is at risk of missing its deadline", "default/never is late"]
