"""One Django app's tasks on a real Celery worker and on jobnet, and what each did.

The Celery worker gets its tasks from `send` jobs, which publish them as beat does.
"""

import gzip
import json
import os
import signal
import sys
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.harness.cluster import Cluster
from tests.harness.servers import RedisServer
from tests.harness.waiting import until

SIDES = ("celery", "jobnet")
ONCE_FOR_A_PROCESS = {"celeryd_init", "worker_init", "after_setup_logger", "after_setup_task_logger"}
ONCE_FOR_A_PROCESS |= {"celeryd_after_setup", "worker_process_init", "worker_process_shutdown"}
ONCE_FOR_A_WORKER = ["worker_ready", "worker_shutting_down", "worker_shutdown"]


class Sentry(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        lines = (gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body).splitlines()
        self.server.events += [each for each in map(json.loads, filter(None, lines)) if "exception" in each]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@dataclass
class Did:
    state: str
    outputs: dict
    stored: tuple
    """The result backend's state, and the result or the exception's type."""
    notes: list


class Depot:
    def __init__(self, cluster, backend, events):
        self.cluster, self.backend, self.events = cluster, backend, events
        self.workers = {}

    def notes(self, side, since=0):
        lines = (self.cluster.folder / "notes").read_text().split("\n")[:-1]
        return [each for each in map(json.loads, lines) if each["on"] == side][since:]

    def signals(self, side):
        return [each["name"] for each in self.notes(side) if each["what"] == "signal"]

    def jobs(self, side, jobs, params=None):
        jobs = {
            name: {**job, "send": job.get("send", side == "celery")} if "task" in job else job
            for name, job in jobs.items()
        }
        self.cluster.apply({"one": {"jobs": jobs, "params": params or {}}})
        return self.cluster.run("one")

    def stored(self, task_id):
        meta = json.loads(self.backend.get(f"celery-task-meta-{task_id}") or '{"status": "PENDING", "result": null}')
        return meta["status"], meta["result"]["exc_type"] if meta["status"] in ("FAILURE", "REVOKED") else meta[
            "result"
        ]

    def story(self, side, since):
        """Its notes, without what differs between any two runs."""
        told = [each for each in self.notes(side, since) if each.get("name") not in ONCE_FOR_A_PROCESS]
        return [{key: value for key, value in each.items() if key not in ("on", "pid", "id")} for each in told]

    def both(self, task, *args):
        """What the task did, which must be the same on both."""
        since, did = {side: len(self.notes(side)) for side in SIDES}, {}
        jobs = {side: self.jobs(side, {"main": job_of(task, *args)}).jobs["main"] for side in SIDES}
        # A Celery worker stores the result before it calls the last hooks.
        until(lambda: len(self.story("celery", since["celery"])) >= len(self.story("jobnet", since["jobnet"])))
        for side, job in jobs.items():
            [task_id] = {each["id"] for each in self.notes(side, since[side]) if each["what"] == "start"}
            did[side] = Did(job.state, job.outputs, self.stored(task_id), self.story(side, since[side]))
        assert did["jobnet"] == did["celery"]
        self.job = jobs["jobnet"]
        return did["jobnet"]


def job_of(task, *args, **keys):
    return {"task": f"depot.tasks.{task}", "args": list(args), **keys}


@pytest.fixture(scope="module")
def depot(tmp_path_factory, postgres, redis_server):
    folder = tmp_path_factory.mktemp("depot")
    with (
        RedisServer() as broker,
        ThreadingHTTPServer(("127.0.0.1", 0), Sentry) as sentry,
        Cluster(folder, postgres.new_database(), redis_server.url) as cluster,
        broker.client() as backend,
    ):
        sentry.events = []
        threading.Thread(target=sentry.serve_forever, daemon=True).start()
        cluster.env |= {
            "PYTHONPATH": str(Path(__file__).with_name("apps")),
            "DEPOT_NOTES": str(folder / "notes"),
            "DEPOT_DATABASE": postgres.new_database(),
            "DEPOT_REDIS": f"redis+socket://{broker.socket}",
            "DEPOT_SENTRY": f"http://key@127.0.0.1:{sentry.server_port}/1",
        }
        made = Depot(cluster, backend, sentry.events)
        made.workers["celery"] = cluster.start(
            *("worker", "--concurrency=1", "--loglevel=INFO", "--queues=celery,reports", "--without-mingle"),
            command=(sys.executable, "-m", "celery", "--app=depot"),
            env={"DEPOT_RUNS_ON": "celery"},
        )
        cluster.scheduler()
        made.workers["jobnet"] = cluster.worker("a", "--app=depot", "--jobs=1", env={"DEPOT_RUNS_ON": "jobnet"})
        until(lambda: all("worker_ready" in made.signals(side) for side in SIDES))
        yield made
        sentry.shutdown()


def test_the_request_the_time_zone_and_logging(depot):
    did = depot.both("describe")
    state, result = did.stored
    assert (state, result["is_root"], result["is_eager"], result["zone"]) == ("SUCCESS", True, False, "JST")
    assert result["delivery_info"]["routing_key"] == "reports"
    logged = [each["message"] for each in did.notes if each["what"] == "log"]
    assert logged == ["from a plain logger", "from the task logger"]


def test_djangos_connection_does_not_outlive_a_task(depot):
    depot.both("run_query", "SET statement_timeout = 1234")
    assert depot.both("run_query", "SHOW statement_timeout").outputs == {"answer": "0"}
    dropped = depot.both("run_query", "SELECT pg_terminate_backend(pg_backend_pid())")
    assert (dropped.state, dropped.stored) == ("error", ("FAILURE", "OperationalError"))
    assert depot.both("run_query", "SELECT 1").outputs == {"answer": "1"}


def test_a_call_job_has_django_set_up_its_logs_and_a_connection_of_its_own(depot):
    run = depot.jobs("jobnet", {"main": {"call": "depot.tasks:count_models", "env": {"FRESH": "process"}}})
    assert run.jobs["main"].outputs == {"models": "4"}
    assert "counting" in depot.cluster.client.logs(run.id)[0].text
    for sql in ("SET statement_timeout = 1234", "SHOW statement_timeout"):
        run = depot.jobs("jobnet", {"main": {"call": "depot.tasks:query"}}, {"sql": sql})
    assert run.jobs["main"].outputs == {"answer": "0"}


def test_a_failure_reaches_sentry_once_and_does_not_cost_the_process(depot):
    def reported(side):
        events = [each for each in depot.events if each["environment"] == side]
        errors = [(each["exception"]["values"][-1], each.get("transaction")) for each in events]
        return [(error["value"], name) for error, name in errors if error["type"] == "LookupError"]

    stops = depot.signals("jobnet").count("worker_process_shutdown")
    assert depot.both("fails").stored == ("FAILURE", "LookupError")
    assert depot.job.detail == "LookupError: no such order"
    until(lambda: all(map(reported, SIDES)))
    assert reported("jobnet") == reported("celery") == [("no such order", "depot.tasks.fails")]
    assert depot.signals("jobnet").count("worker_process_shutdown") == stops
    [run] = depot.cluster.client.runs("one", limit=1)
    assert depot.cluster.client.logs(run.id)[0].text.count("LookupError: no such order\n") == 1


def test_a_large_result_is_stored_and_is_a_fault_only_where_a_job_would_read_it(depot):
    did = depot.both("large")
    assert (did.state, did.outputs, did.stored[0], len(did.stored[1])) == ("finished", {}, "SUCCESS", 1000)
    run = depot.jobs("jobnet", {"main": job_of("large"), "next": {"run": "true", "after": "main"}})
    assert run.jobs["main"].state == "error" and "over the limit" in run.jobs["main"].detail


@pytest.mark.parametrize(
    ("task", "state", "stored", "starts"),
    [
        ("retries", "finished", ("SUCCESS", {"word": "again"}), 3),
        ("retries_in_vain", "error", ("FAILURE", "KeyError"), 2),
        ("requeues", "finished", ("SUCCESS", {"redelivered": True}), 2),
        ("rejects", "error", ("FAILURE", "Reject"), 1),
        ("ignores", "finished", ("SUCCESS", "its own"), 1),
        ("soft", "finished", ("SUCCESS", {"interrupted": True}), 1),
        ("dies", "error", ("FAILURE", "WorkerLostError"), 1),
    ],
)
def test_how_a_task_ends(depot, task, state, stored, starts):
    did = depot.both(task)
    assert (did.state, did.stored) == (state, stored)
    assert depot.job.attempts == [each["what"] for each in did.notes].count("start") == starts


@pytest.mark.parametrize("side", SIDES)
def test_a_hard_time_limit(depot, side):
    """Celery's main process and the dying one both call hooks, so their order is open."""
    since = len(depot.notes(side))
    job = depot.jobs(side, {"main": job_of("hard")}).jobs["main"]
    hooks = [
        {"what": "on_failure", "error": "TimeLimitExceeded"},
        {"what": "after_return", "state": "FAILURE"},
        {"what": "signal", "name": "task_failure"},
    ]
    until(lambda: all(each in depot.story(side, since) for each in hooks))
    [start] = [each for each in depot.notes(side, since) if each["what"] == "start"]
    assert (job.state, depot.stored(start["id"])) == ("error", ("FAILURE", "TimeLimitExceeded"))
    assert side == "celery" or job.detail == "The task ran past its hard time limit of 0.5s."


@pytest.mark.parametrize("side", SIDES)
def test_a_replacement_runs_on_the_apps_own_workers_before_the_next_job(depot, side):
    run = depot.jobs(side, {"main": job_of("replaces"), "next": {"run": "echo $PARAM_ON", "after": "main"}})
    assert depot.cluster.client.logs(run.id, "next")[0].text == "celery\n"


@pytest.mark.parametrize("side", SIDES)
def test_a_rate_limit_spaces_starts(depot, side):
    since = len(depot.notes(side))
    depot.jobs(side, {f"job-{number}": job_of("limited") for number in range(5)})
    starts = [each["time"] for each in depot.notes(side, since) if each["what"] == "at"]
    # The first start may be late, which brings it closer to the others.
    assert len(starts) == 5 and starts[-1] - starts[0] > 0.6


@pytest.mark.parametrize("side", SIDES)
def test_a_stopped_task_is_revoked(depot, side):
    since = len(depot.notes(side))
    depot.cluster.apply({"long": {"jobs": {"main": job_of("sleeps", send=side == "celery")}}})
    run = depot.cluster.client.submit("long")
    [start] = until(lambda: [each for each in depot.notes(side, since) if each["what"] == "start"])
    depot.cluster.client.cancel(run.id)
    depot.cluster.reaches(run, "cancelled")
    until(lambda: depot.stored(start["id"]) == ("REVOKED", "TaskRevokedError"))


def test_send_takes_a_queue_and_does_not_wait_for_a_result_that_is_never_stored(depot):
    run = depot.jobs("celery", {"main": job_of("where", send={"queue": "nobodys", "wait": False})})
    assert (run.state, depot.backend.llen("nobodys")) == ("finished", 1)
    assert depot.jobs("celery", {"main": job_of("unheard")}).state == "finished"
    run = depot.jobs("celery", {"main": job_of("unheard", send={"wait": True})}, {"force": "true"})
    assert run.jobs["main"].outputs == {"was": "True"}
    run = depot.jobs("celery", {"main": {"task": "not.known.anywhere"}})
    assert run.state == "error" and "NotRegistered" in run.jobs["main"].detail


@pytest.mark.parametrize("side", SIDES)
def test_a_tasks_own_request_hears_of_both_time_limits(depot, side):
    since = len(depot.notes(side))
    assert depot.jobs(side, {"main": job_of("ignores_its_limits")}).state == "error"
    heard = [(each["soft"], each["timeout"]) for each in depot.notes(side, since) if each["what"] == "on_timeout"]
    assert heard == [(True, 0.3), (False, 1)]
    until(lambda: {"what": "signal", "name": "task_failure"} in depot.story(side, since))


def test_a_task_has_a_canonical_id_and_its_process_an_index(depot):
    assert depot.both("describes_its_process").outputs == {"has_index": "true", "is_canonical": "true"}


@pytest.mark.parametrize("side", SIDES)
def test_an_argument_that_no_message_can_carry_is_sent_and_retried(depot, side):
    run = depot.jobs(side, {"main": job_of("takes_a_model")}, {"order": {"id": 7}})
    assert run.jobs["main"].outputs == {"got": "Order(id=7)"}
    run = depot.jobs(side, {"main": job_of("takes_a_path")}, {"path": "a/b"})
    assert run.jobs["main"].outputs == {"got": "str" if side == "celery" else "PosixPath"}


@pytest.mark.parametrize("side", SIDES)
def test_numbers_and_results_pass_from_task_to_task(depot, side):
    jobs = {"n": job_of("doubles", 5), "each": job_of("doubles", after="n", for_each=[1, 2])}
    jobs["own"] = job_of("doubles", 1, after="n", for_each=[1])
    jobs["last"] = {"run": "echo $PARAM_EACH $PARAM_OWN", "after": ["each", "own"]}
    assert depot.cluster.client.logs(depot.jobs(side, jobs).id, "last")[0].text == "[20, 20] [2]\n"


@pytest.mark.parametrize("side", SIDES)
def test_a_task_fails_for_good(depot, side):
    job = depot.jobs(side, {"main": job_of("gives_up", retries=2, retry_delay="0s")}).jobs["main"]
    assert (job.state, job.attempts, job.detail) == ("error", 1, "JobError: for good")


def test_autoretry_does_not_overrule_that(depot):
    job = depot.jobs("jobnet", {"main": job_of("retries_anything", retries=2, retry_delay="0s")}).jobs["main"]
    assert (job.state, job.attempts, job.detail) == ("error", 1, "JobError: for good")


@pytest.mark.parametrize("side", SIDES)
def test_a_task_whose_result_cannot_be_stored_is_not_run_again(depot, side):
    job = depot.jobs(side, {"main": job_of("loses_its_backend", retries=1, retry_delay="0s")}).jobs["main"]
    assert (job.state, job.outputs) == (("unknown", {}) if side == "celery" else ("warning", {"rows": "3"}))
    assert job.attempts == 1 and "The backend is away" in job.detail


def test_a_generator_is_no_task(depot):
    job = depot.jobs("jobnet", {"main": job_of("streams")}).jobs["main"]
    assert job.state == "error" and "has a `yield`" in job.detail


def test_a_task_that_awaits_its_rate_limit_leaves_the_only_slot_to_others(depot):
    client = depot.cluster.client
    depot.cluster.apply({"slow": {"jobs": {"main": job_of("hourly", for_each=[1, 2, 3])}}})
    run = client.submit("slow")

    def waiting():
        return [job for job in client.show(run.id).jobs.values() if "rate_limit" in (job.detail or "")]

    until(lambda: len(waiting()) == 2)
    assert depot.jobs("jobnet", {"main": job_of("nothing")}).state == "finished"
    assert [(job.state, job.attempts) for job in waiting()] == [("pending", 0)] * 2
    client.cancel(run.id)
    depot.cluster.reaches(run, "cancelled")


def holders(depot, gate):
    return [side for side in SIDES for each in depot.notes(side) if each.get("gate") == gate]


def locks(depot):
    return depot.backend.keys("SINGLETONLOCK_*") + depot.backend.keys("qo_*")


@pytest.mark.parametrize("task", ["singleton", "once", "strictly_once"])
def test_a_job_neither_runs_beside_the_holder_of_a_tasks_lock_nor_frees_or_revokes_it(depot, task):
    gate = f"theirs-{task}"
    assert depot.jobs("celery", {"main": job_of(task, gate, send={"wait": False})}).state == "finished"
    until(lambda: holders(depot, gate))
    [lock] = locks(depot)
    here = depot.jobs("jobnet", {"main": job_of(task, gate)}).jobs["main"]
    assert here.state == "error" and "has its lock" in here.detail
    assert depot.jobs("jobnet", {"main": job_of(task, gate, env={"DEPOT_DIES_ONCE": gate + ".died"})}).state == "error"
    assert depot.jobs("celery", {"main": job_of(task, gate, timeout="1s")}).state == "error"
    assert depot.jobs("celery", {"main": job_of(task, gate, send={"wait": False})}).state == "warning"
    assert (holders(depot, gate), locks(depot)) == (["celery"], [lock])
    depot.cluster.open(gate)
    until(lambda: not locks(depot), what="the holder, which nobody revoked, frees its lock")
    assert depot.jobs("jobnet", {"main": job_of(task, gate)}).jobs["main"].outputs == {"on": "jobnet"}
    assert not locks(depot)


@pytest.mark.parametrize("task", ["singleton", "once"])
@pytest.mark.parametrize(("side", "end"), [("jobnet", "cancelled"), ("jobnet", "killed"), ("celery", "cancelled")])
def test_a_job_holds_a_tasks_lock_while_it_runs_and_no_longer(depot, task, side, end):
    gate = f"ours-{task}-{side}-{end}"
    depot.cluster.apply(
        {"long": {"params": {"day": "2027-01-02"}, "jobs": {"main": job_of(task, gate, send=side == "celery")}}}
    )
    run = depot.cluster.client.submit("long")
    [pid] = until(lambda: [each["pid"] for each in depot.notes(side) if each.get("gate") == gate])
    assert len(locks(depot)) == 1
    depot.cluster.client.cancel(run.id) if end == "cancelled" else os.kill(pid, signal.SIGKILL)
    depot.cluster.reaches(run, "cancelled" if end == "cancelled" else "error")
    assert not locks(depot)


def test_a_job_that_awaits_a_retry_has_no_lock_to_leave_behind(depot):
    depot.cluster.apply({"long": {"jobs": {"main": job_of("retries_later")}}})
    run = depot.cluster.client.submit("long")
    until(lambda: "tried again" in (depot.cluster.client.show(run.id).jobs["main"].detail or ""))
    assert not locks(depot)
    depot.cluster.client.cancel(run.id)
    depot.cluster.reaches(run, "cancelled")


@pytest.mark.parametrize("side", SIDES)
def test_a_process_is_replaced_after_the_apps_number_of_tasks(depot, side):
    depot.jobs(side, {f"job-{number}": job_of("nothing", env={"FRESH": side}) for number in range(26)})
    started = Counter(each["pid"] for each in depot.notes(side) if each.get("name") == "task_prerun")
    assert max(started.values()) == 25


def test_the_workers_signals(depot):
    """Last, since it stops both workers."""
    for side in SIDES:
        depot.jobs(side, {"main": job_of("nothing")})
    for side in SIDES:
        depot.workers[side].terminate()
    for side in SIDES:
        assert depot.workers[side].wait(60) == 0
        assert [name for name in depot.signals(side) if name in ONCE_FOR_A_WORKER] == ONCE_FOR_A_WORKER
        assert set(depot.signals(side)) >= ONCE_FOR_A_PROCESS
        pid = [each["pid"] for each in depot.notes(side) if each["what"] == "nothing"][-1]
        own = [each["name"] for each in depot.notes(side) if each["pid"] == pid and each["what"] == "signal"]
        assert "worker_process_init" in own and own[-1] == "worker_process_shutdown"
