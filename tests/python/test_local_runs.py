import json
import os
import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest
from celery import Celery

from jobnet import BadInput, Jobnet, testing
from jobnet_worker import JobWarning

seen = []
etl = Jobnet("etl", timezone="Asia/Tokyo", params={"limit": 1}, triggers={"often": {"every": "1s"}}, agent="eu")


@etl.job(retries=2, retry_delay="1h")
def extract(limit: int):
    seen.append(limit)
    if len(seen) < 3:
        raise ConnectionError("not yet")
    return {"ids": list(range(limit)), "share": 0.5}


@etl.job(after=extract, offset="6h", env={"MODE": "fast"}, agent="big")
async def load(ids: list[int], share: float, business_date: date, scheduled_at: datetime):
    seen.append((ids, share, business_date, str(scheduled_at.utcoffset()), os.environ["MODE"]))


etl.add("report", run='echo "text=$PARAM_SHARE $(cat)" >> $JOBNET_OUTPUT; exit 3', stdin="in", warn_codes=3, after=load)

celery = Celery(set_as_current=False)


@celery.task(bind=True, name="bill")
def bill(self, amount: int):
    if not self.request.retries:
        raise self.retry(countdown=3600)
    return {"doubled": amount * 2}


def warns():
    raise JobWarning("thin data")


def interrupted():
    raise KeyboardInterrupt


def one(**keys):
    jobnet = Jobnet("one")
    jobnet.add("j", **keys)
    return jobnet


def test_jobs_are_executed_as_on_a_worker_and_delays_are_skipped(capfd):
    seen.clear()
    before = dict(os.environ)
    run = testing.run(etl, params={"limit": "2"}, business_date=date(2027, 1, 4))
    assert seen == [2, 2, 2, ([0, 1], 0.5, date(2027, 1, 4), "9:00:00", "fast")]
    assert (run.state, run.jobs["extract"].attempts, run.jobs["report"].outputs) == ("warning", 3, {"text": "0.5 in"})
    assert timedelta(hours=6) <= run.ended_at - run.started_at < timedelta(hours=9)
    said = capfd.readouterr().err
    assert ("ConnectionError: not yet" in said, "execution.py" in said) == (True, False)
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("keys", "state", "detail"),
    [
        ({"call": warns}, "warning", "thin data"),
        ({"call": extract, "params": {"limit": "many"}}, "error", "limit is 'many'"),
        ({"call": "nowhere:f"}, "error", "ModuleNotFoundError"),
        ({"run": "sleep 60", "timeout": "50ms"}, "error", "timeout"),
        ({"run": ["./absent"]}, "error", "absent"),
        ({"task": "absent.task"}, "error", "no task absent.task"),
        ({"wait_for": {"signal": "go"}, "timeout": "9h"}, "error", "within 9h"),
    ],
)
def test_a_job_that_goes_wrong_says_why(keys, state, detail):
    job = testing.run(one(**keys)).jobs["j"]
    assert job.state == state
    assert detail in job.detail


def test_a_task_runs_here_with_its_retries():
    run = testing.run(one(task=bill, params={"amount": "4"}), app=celery)
    assert run.jobs["j"].outputs == {"doubled": "8"}


def test_ctrl_c_ends_the_call():
    with pytest.raises(KeyboardInterrupt):
        testing.run(one(call=interrupted, retries=5))


def test_a_run_that_waits_is_returned_as_it_stands_unless_waits_are_skipped(tmp_path):
    flow = Jobnet("flow", serial=True)
    flow.add("write", run=["touch", tmp_path / "in.csv"])
    flow.add("file", wait_for={"file": tmp_path / "*.csv", "agent": "sftp"})
    flow.add("signal", wait_for={"signal": "go"})
    flow.add("pay", run="true", hold=True)
    stopped = testing.run(flow)
    assert (stopped.ended_at, stopped.jobs["file"].state, stopped.jobs["pay"].state) == (None, "finished", "pending")
    assert testing.run(flow, skip_waits=True).state == "finished"


def test_the_jobnet_and_its_parameters_must_exist():
    outer = Jobnet("outer", jobs={"inner": {"include": "one"}})
    assert list(testing.run([one(run="true"), outer]).jobs) == ["inner", "inner/j"]
    with pytest.raises(BadInput, match="Name the jobnet to run: etl or one"):
        testing.run([etl, one(run="true")])
    with pytest.raises(BadInput, match=r"no jobnet elt \(did you mean etl"):
        testing.run(etl, "elt")
    with pytest.raises(BadInput, match="declares no parameter limt"):
        testing.run(etl, params={"limt": 1})


FLOW = """
from jobnet import Jobnet
etl = Jobnet("etl", params={"code": 0})

@etl.job
def greet(): print("hello from", __name__)

etl.add("leave", run="echo bye; exit $PARAM_CODE", after=greet)

if __name__ == "__main__":
    from jobnet import testing
    print(testing.run(etl).state)
"""


def python(*arguments):
    return subprocess.run([sys.executable, "-P", *arguments], capture_output=True, text=True)


def test_the_command_runs_a_file_that_is_elsewhere(project):
    failed = python("-m", "jobnet", "run", project("my-flows/flow.py", FLOW), "etl", "-p", "code=4", "--json")
    assert (failed.returncode, failed.stderr) == (1, "hello from flow\nbye\n")
    assert json.loads(failed.stdout)["jobs"]["leave"]["exit_code"] == 4


def test_a_script_may_run_its_own_jobnet(project):
    assert python(project("flow.py", FLOW)).stdout == "hello from __main__\nbye\nfinished\n"


fanned = Jobnet("fanned", params={"customers": [1]})


@fanned.job(for_each="customers", item="customer", max_parallel=2, agent="*")
def double(customer: int):
    return {"rows": customer * 2}


@fanned.job(after=double)
def total(double: list[dict[str, int]]):
    return {"rows": sum(each["rows"] for each in double)}


def test_a_fan_out_runs_each_item():
    assert testing.run(fanned, params={"customers": [7, 8, 9]}).jobs["total"].outputs == {"rows": "48"}


def test_a_parameter_that_is_too_large_for_a_variable_is_refused_as_on_a_worker():
    wide = Jobnet("wide")
    first = wide.add("first", run='echo "wide=[$(seq -s, 50000)]" > $JOBNET_OUTPUT')
    wide.add("file", run='grep -q 50000 "$JOBNET_PARAMS"', after=first)
    wide.add("variable", run="echo $PARAM_WIDE", after=first)
    jobs = testing.run(wide).jobs
    assert (jobs["file"].state, jobs["variable"].state) == ("finished", "error")
    assert "wide is not in $PARAM_WIDE, since it is over 64 KiB" in jobs["variable"].detail
