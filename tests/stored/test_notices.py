"""`recovered`, and a failed job's last lines."""

import json

import pytest

from jobnet import BadInput
from jobnet.service.alerts import AlertSender
from tests.web.webhook import Webhook


def define(rig, ending, when="[error, recovered]", more=""):
    rig.apply(f"a: {{notify: {{to: ops, when: {when}}}, jobs: {{main: {{run: 1m {ending}}}}}, {more}}}")


def alerts(rig):
    return [what for (what,) in rig.sql("SELECT what FROM jobnet_alerts ORDER BY id")]


def test_the_first_success_after_a_failure_is_a_recovery_also_under_another_leader(rig):
    for minute, ending in enumerate(("finished", "error", "error", "warning", "finished", "error"), 1):
        define(rig, ending)
        run = rig.client.submit("a")
        rig.play(f"08:{minute}0" if minute < 6 else "09:00")
        rig.take_over()
    assert alerts(rig) == ["error", "error", "recovered", "error"]
    rig.client.mark(run.id, "main", "finished")
    rig.play("09:10")
    assert alerts(rig)[4:] == ["recovered"]


def test_each_lock_value_recovers_by_itself_and_is_named(rig):
    def run(customer, ending, until):
        define(rig, ending, more="lock: '{customer}', params: {customer: ''}")
        rig.client.submit("a", {"customer": customer})
        rig.play(until)
        rig.take_over()

    define(rig, "error")
    rig.client.submit("a")
    rig.play("08:05")
    for minute, (customer, ending) in enumerate([(7, ""), (7, "error"), (8, "error"), (9, ""), (7, "")], 1):
        run(customer, ending, f"08:{minute}0")
    run(8, "", "09:00")
    run(8, "", "09:10")
    sent = rig.sql("SELECT what, detail FROM jobnet_alerts ORDER BY id")[1:]
    assert [(what, detail.partition(".")[0]) for what, detail in sent] == [
        (what, f"Its lock value is customer={customer}")
        for what, customer in (("recovered", 7), ("error", 7), ("error", 8), ("recovered", 7), ("recovered", 8))
    ]


def test_the_rerun_of_the_failed_run_is_a_recovery_and_that_of_an_earlier_one_is_not(rig):
    define(rig, "finished")
    earlier = rig.client.submit("a")
    rig.play("08:10")
    define(rig, "error")
    failed = rig.client.submit("a")
    rig.play("08:20")
    define(rig, "finished")
    rig.client.rerun(earlier.id, all=True, latest=True)
    rig.play("08:30")
    assert alerts(rig) == ["error"]
    rig.client.rerun(failed.id, latest=True)
    rig.play("08:40")
    assert alerts(rig) == ["error", "recovered"]


@pytest.mark.parametrize(("when", "sent"), [("[missed, recovered]", ["missed", "recovered"]), ("[recovered]", [])])
def test_a_miss_counts_as_a_failure_for_those_who_hear_of_it(rig, when, sent):
    define(rig, "finished", when, "triggers: {t: {cron: '30 * * * *', start_within: 1m}}")
    rig.jump("09:00")
    rig.play("10:00")
    assert alerts(rig) == sent


def test_an_alert_ends_with_the_failed_jobs_last_lines_as_far_as_the_service_takes_them(rig):
    jobs = "jobs: {first: {run: 1m}, load: {run: 1m error, after: first}, then: {run: 1m, after: load}}"
    rig.apply(f"a: {{notify: {{to: ops, output: 2}}, {jobs}}}\nb: {{notify: {{to: ops}}, {jobs}}}")
    texts = ["one\ntwo ✓\n<b>three</b>\n", "x" * 60_000 + " end", "private"]
    runs = [rig.client.submit(name) for name in "aab"]
    rig.play("08:10")
    with Webhook() as hook:
        for run, text in zip(runs, texts, strict=True):
            [(record,)] = rig.sql(f"SELECT record FROM jobnet_jobs WHERE run_id = '{run.id}' AND name = 'load'")
            attempt = json.loads(record)["attempts"][0]["id"]
            rig.sql(f"INSERT INTO jobnet_outputs VALUES ('{run.id}', '{attempt}', '{text}', 1)")
        rig.client.channel_set("ops", hook.url)
        sender = AlertSender(rig.database, "https://jobs.example.com")
        sender.deliver(0)
        sender.wait()
    short, long, plain = (next(each["message"] for each in hook.messages if run.id in each["message"]) for run in runs)
    assert short.splitlines()[1:] == [
        f"https://jobs.example.com/t/default/runs/{runs[0].id}",
        "",
        "two ✓",
        "<b>three</b>",
    ]
    assert len(long) == 32768 and long.endswith("x end")
    assert plain.endswith(runs[2].id)
    with pytest.raises(BadInput, match="output"):
        rig.apply(f"a: {{notify: {{to: ops, output: -1}}, {jobs}}}")


@pytest.mark.parametrize("job", ["run: 1m error", "include: part"])
def test_an_alert_has_the_output_of_the_item_that_failed(rig, job):
    part = "part: {jobs: {inner: {run: 1m error, for_each: [1]}}}"
    rig.apply(f"a: {{notify: {{to: ops, output: 2}}, jobs: {{load: {{{job}, for_each: [1]}}}}}}\n{part}")
    attempts = []
    rig.outputs_of = lambda order: attempts.append(order.attempt) or {}
    rig.client.submit("a")
    rig.play("08:00:30")
    rig.take_over()
    rig.play("08:10")
    assert [attempt for (attempt,) in rig.sql("SELECT attempt FROM jobnet_alerts")] == attempts
