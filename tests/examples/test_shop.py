"""The Django shop of `examples/`, behind a web server, on PostgreSQL. One Celery worker runs its tasks and flows."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.deploy.watching import metric
from tests.docs.test_manual import fences
from tests.harness.servers import RedisServer
from tests.harness.waiting import until

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "examples" / "shop"


@pytest.fixture
def broker():
    with RedisServer() as server:
        yield server


def shell(cluster, *lines):
    """Returns all that they print. `curl` reaches the test's own web server."""
    script = 'curl() { command curl -sf --noproxy "*" --unix-socket web "$@"; }', *lines
    env = cluster.env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", "\n".join(script)], cwd=cluster.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def set_up(cluster, broker):
    """By the README's own commands, with the test's servers. Those that start a process are left out."""
    lines = fences(SHOP / "README.md", "sh")[0].splitlines()
    exported = dict(each.split("=", 1) for line in lines if line.startswith("export") for each in line.split()[1:])
    database, redis = cluster.settings["database_url"], cluster.settings["redis_url"]
    servers = {"SHOP_DATABASE_URL": database, "JOBNET_DATABASE_URL": database, "JOBNET_REDIS_URL": redis}
    servers["CELERY_BROKER_URL"] = f"redis+socket://{broker.socket}"
    cluster.env |= {name: servers.get(name, value) for name, value in exported.items()}
    return shell(cluster, *(line for line in lines if not line.startswith("export") and not line.endswith("&")))


def serve(cluster):
    socket = str(cluster.folder / "web")
    flags = ("--factory", "django.core.asgi:get_asgi_application", "--uds", socket)
    cluster.said(cluster.start("uvicorn", *flags, command=(sys.executable, "-m")), "Uvicorn running")
    return httpx.Client(transport=httpx.HTTPTransport(uds=socket), base_url="http://localhost", timeout=60)


def notes(cluster, start):
    with psycopg.connect(cluster.settings["database_url"]) as connection:
        found = connection.execute("SELECT text FROM shop_note WHERE starts_with(text, %s) ORDER BY id", [start])
        return [text for (text,) in found]


def test_the_shop(cluster, broker):
    shutil.copytree(SHOP, cluster.folder, dirs_exist_ok=True)
    cluster.env["SHOP_SPANS"] = "spans"
    provider = cluster.said(cluster.start("shop.provider", "0", command=(sys.executable, "-m")), "is at")
    cluster.env["SHOP_PROVIDER_URL"] = until(lambda: re.search(r"(http\S+)\n", provider.log.read_text()))[1]
    flows = cluster.folder / "shop" / "flows.py"
    flows.write_text(flows.read_text().replace('delay="10s"', 'delay="1s"'))
    client = cluster.client
    assert "Ran 4 tests" in set_up(cluster, broker) and client.runs() == []

    with serve(cluster) as web:
        # With no scheduler yet, these are a burst however slow the machine is.
        edits = [web.post("/products/1/rename", data={"name": name}).json()["run"] for name in ("K", "Ket", "Kettle")]
        cluster.scheduler()
        celery = sys.executable, "-m", "celery", "-A", "shop"
        cluster.worker("a", "--jobnets", "1", "--concurrency", "1", command=celery)
        assert [client.wait(each, 120).state for each in edits] == ["skipped", "skipped", "finished"]
        assert notes(cluster, "Indexed") == ["Indexed Kettle"]

        buys_and_pays(cluster, web)
        cluster.worker("b", "--app", "shop", "--jobs", "1")
        makes_statements(cluster)
        bills_each_customer(cluster, provider)
        syncs_each_customer_in_turn(cluster, web)
        keeps_a_schedule_through_a_deployment(cluster, web)
    is_watched(cluster)
    first, *_, eleventh = sorted(client.runs("sync"), key=lambda run: run.ended_at or datetime.now(UTC))
    assert eleventh.ended_at is None or eleventh.ended_at - first.scheduled_at >= timedelta(minutes=1)


def buys_and_pays(cluster, web):
    assert [web.post("/customers/1/buy", data={"product": 1}).status_code for _ in range(2)] == [200, 409]
    [invoice], [reminder] = cluster.client.runs("invoice"), cluster.client.runs("remind")
    cluster.reaches(invoice, "finished")
    assert notes(cluster, "Invoice") == ["Invoice for order 1: 12.50"]
    assert (reminder.state, reminder.reason) == ("waiting", "not_due")
    web.post("/orders/1/pay").raise_for_status()
    cluster.reaches(reminder, "cancelled")
    until(lambda: notes(cluster, "Receipt") == ["Receipt for order 1"], what="the worker runs a task of its queue")


def makes_statements(cluster):
    os.mkfifo(cluster.folder / "rate.txt")  # Reading it never ends.
    run = cluster.run("statements")
    assert run.state == "warning" and "timeout" in run.jobs["todays_rate"].detail
    assert notes(cluster, "Looked") == ["Looked for today's rate"]
    assert notes(cluster, "Statements") == [f"Statements of {run.business_date}: 25.00"]
    assert {run.jobs["statement/0"].node, run.jobs["statement/1"].node} == {"a", "b"}
    assert notes(cluster, "Draft") == []


def bills_each_customer(cluster, provider):
    """By the README's own commands."""
    client = cluster.client
    (*submit, one_pays, list_runs), [all_pay] = map(str.splitlines, fences(SHOP / "README.md", "sh")[2:])

    def bills(job, state):
        found = {int(run.params["customer"]): run for run in client.runs("bill-one")}
        return {customer: run for customer, run in found.items() if run.jobs[job].state == state}

    shell(cluster, *submit)
    until(lambda: len(bills("charge", "finished")) == 7, what="all are charged")
    charged = re.findall(r"Charged customer (.*)", provider.log.read_text())
    assert sorted(charged) == ["1: 12.50", *(f"{customer}: 0" for customer in range(2, 8))]
    charges = [run.jobs["charge"] for run in bills("charge", "finished").values()]
    assert max(job.ended_at for job in charges) - min(job.started_at for job in charges) > timedelta(seconds=1)

    shell(cluster, one_pays)
    jobs = until(lambda: bills("thank", "finished"), what="one is thanked")[1].jobs
    assert jobs["thank"].started_at - jobs["paid"].ended_at >= timedelta(seconds=1)
    assert notes(cluster, "Thank") == ["Thank you, Acme"] and list(bills("paid", "finished")) == [1]
    assert shell(cluster, list_runs, all_pay).count("bill-one") == 7
    cluster.reaches(client.runs("bill-all")[0], "finished")
    assert notes(cluster, "Took") == ["Took 12.50 from 7 customers"]
    with httpx.Client(base_url=cluster.env["SHOP_PROVIDER_URL"], trust_env=False) as direct:
        *_, eleventh = (direct.post("/", json={"customer": 99, "amount": "1"}) for _ in range(11))
    assert eleventh.status_code == 429 and int(eleventh.headers["Retry-After"]) > 0


def syncs_each_customer_in_turn(cluster, web):
    for number in range(11):
        web.post(f"/customers/{1 + number // 6}/sync").raise_for_status()

    def ten_are_done_and_one_waits():
        runs = cluster.client.runs("sync")
        return sorted(run.jobs["push_to_crm"].state for run in runs) == [*["finished"] * 10, "queued"] and runs

    done = [run for run in until(ten_are_done_and_one_waits, what="the rate is used up") if run.ended_at]
    for customer in "12":
        times = sorted((run.started_at, run.ended_at) for run in done if run.params["customer"] == customer)
        assert len(times) > 3 and all(earlier[1] <= later[0] for earlier, later in pairwise(times))


def keeps_a_schedule_through_a_deployment(cluster, web):
    assert web.post("/customers/1/report", data={"cron": "weekly"}).status_code == 400
    assert web.post("/customers/1/report", data={"cron": "* * * * * *", "timezone": "Europe/Oslo"}).json()["next"]
    until(lambda: notes(cluster, "Customer 1 has 1 orders"), what="the schedule fires")
    flows = cluster.folder / "shop" / "flows.py"
    flows.write_text(flows.read_text().replace("Customer {customer} has", "Account {customer} has").replace("1d", "1s"))
    cluster.cli("apply", "shop/flows.py", "--prune")
    assert cluster.cli("node", "reload", "--all").stdout.count("fresh processes") == 2
    until(lambda: notes(cluster, "Account 1 has 1 orders"), what="the schedule runs the new code")
    web.post("/customers/1/report").raise_for_status()
    assert cluster.client.schedules("report") == []
    until(lambda: [run.state for run in cluster.client.runs("reindex")] == ["finished"], what="`keep` prunes")


def is_watched(cluster):
    spans = {span["name"]: span for span in map(json.loads, (cluster.folder / "spans").read_text().splitlines())}
    job = spans["job reindex/index"]
    assert job["parent_id"] == spans["submit reindex"]["context"]["span_id"]
    labels = {"tenant": "default", "jobnet": "statements", "state": "warning"}
    until(lambda: metric(cluster, "jobnet_outcomes_total", **labels) == 1, what="the metrics count the statements")


def test_the_provider_refuses_calls_above_its_rates():
    take = runpy.run_path(str(SHOP / "shop" / "provider.py"))["Provider"]().take
    assert [take(customer, 0.5) for customer in range(6)] == [0, 0, 0, 0, 0, 1]
    assert [take(9, now) for now in range(2, 13)] == [*[0] * 10, 50]
    assert take(8, 12) == 0


def test_mypy_catches_a_misspelt_keyword_in_the_shop(tmp_path):
    """`make lint` checks the shop as it is."""
    shutil.copytree(SHOP / "shop", tmp_path / "shop")
    mistakes = [("flows", "keep=", "kep="), ("flows", "for_each=", "foreach="), ("views", "debounce=", "debunce=")]
    for module, right, wrong in mistakes:
        file = tmp_path / "shop" / f"{module}.py"
        file.write_text(file.read_text().replace(right, wrong, 1))
    done = subprocess.run([sys.executable, "-m", "mypy", tmp_path / "shop"], cwd=ROOT, capture_output=True, text=True)
    caught = re.findall(r'(\w+)\.py:\d+: error: Unexpected keyword argument "(\w+)"', done.stdout)
    assert sorted(caught) == sorted((module, wrong[:-1]) for module, _, wrong in mistakes), done.stdout + done.stderr
