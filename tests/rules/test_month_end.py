"""The example in examples/month-end."""

import json
import shutil
from pathlib import Path

from jobnet import simulate
from tests.harness.cluster import Cluster
from tests.harness.waiting import until

EXAMPLE = Path(__file__).parents[2] / "examples" / "month-end"


def test_its_what_if():
    july, august = simulate(EXAMPLE / "jobs.yaml", "2027-07-02", "2027-09-02", EXAMPLE / "what-if.yaml")
    assert (july.scheduled_at.isoformat(), str(july.business_date)) == ("2027-07-31T01:00:00+09:00", "2027-07-30")
    assert {name: f"{job.started_at:%a %H:%M}" for name, job in july.jobs.items()} == {
        "sales": "Sat 01:30",
        "purchases": "Sat 01:00",
        "payroll": "Sat 01:10",
        "balance": "Sat 02:10",
        "post": "Mon 09:30",
        "report": "Mon 09:35",
    }
    assert [(run.state, run.late) for run in (july, august)] == [("finished", "end"), ("finished", None)]


def test_the_year_closes_before_the_banks_do():
    (december,) = simulate(EXAMPLE / "jobs.yaml", "2027-12-02", "2028-01-15")
    assert (str(december.business_date), december.state) == ("2027-12-30", "held")


def test_it_runs_and_posts_only_once_approved(tmp_path, redis_server):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
    out = tmp_path / "out" / "2027-07"
    with Cluster(tmp_path, f"sqlite:///{tmp_path / 'jobnet.db'}", redis_server.url) as cluster:
        cluster.cli("apply", "jobs.yaml")
        cluster.scheduler()
        cluster.worker("batch")
        run = cluster.json("submit", "close-books", "--business-date", "2027-07-30")["id"]
        until(lambda: cluster.client.show(run).state not in ("waiting", "running"))
        assert cluster.json("show", run)["jobs"]["post"]["state"] == "held"
        assert "-7,450,000" in cluster.cli("logs", run, "balance").stdout
        assert not (out / "closed.json").exists()

        cluster.cli("release", run, "post", "--comment", "Agrees with the bank")
        assert cluster.client.wait(run, timeout=120).state == "finished"
        assert [each["comment"] for each in cluster.json("show", run)["commands"]][-1] == "Agrees with the bank"
    assert json.loads((out / "closed.json").read_text())["payables"] == -1_900_000
    assert (out / "report.txt").read_text() == "Closed 2027-07 with a profit of 2450000 yen.\n"
