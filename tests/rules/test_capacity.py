"""Slots, placement, resources and fairness."""

import pytest

from tests.rules.cases import play


def many(names, keys="takes: 1h", trigger="09:00"):
    return "".join(f"{name}: {{trigger: '{trigger}', {keys}}}\n" for name in names)


@pytest.mark.parametrize(
    ("node", "runs", "jobs"),
    [
        ("", 5, 5),
        ("jobnets: 7", 7, 7),
        ("jobs: 3", 3, 3),
        ("jobnets: 6, jobs: 2", 6, 2),
        ("jobnets: 2, jobs: 0", 2, 0),
        ("jobs: '08:00-18:00=2,18:00-08:00=6', timezone: Europe/Berlin", 6, 2),
        ("jobs: '08:00-18:00=2,18:00-08:00=6'", 6, 6),
        ("jobs: '00:00-00:00=4,07:00-07:30=1'", 4, 1),
    ],
)
def test_the_two_caps(node, runs, jobs):
    started = [
        run for run in play(many("abcdefgh") + f"nodes: {{n: {{{node}}}}}", until="09:10").runs() if run.started_at
    ]
    assert len(started) == runs
    assert sorted(run.jobs["main"].state for run in started) == ["queued"] * (runs - jobs) + ["running"] * jobs


def test_a_waiting_run_names_the_full_nodes_and_takes_a_node_that_joins():
    text = many("abc") + "nodes: {m: {jobnets: 1}, n: {jobnets: 1}, o: {}}\nscript: [{at: '09:30', join: o}]"
    waiting = play(text, until="09:10").run("c")
    assert waiting.reason == "no_slot" and "m (1 of 1), n (1 of 1)" in waiting.detail
    assert play(text).starts() == ["09:00", "09:00", "09:30"]


def test_a_queued_job_has_no_deadline_and_a_lower_cap_stops_nothing():
    case = play("""
        a: {trigger: {datetime: {hours: 9}}, serial: true, jobs: {x: {takes: 2h}, y: {}}}
        nodes: {n: {jobs: "00:00-00:00=0,09:30-10:00=1,15:00-16:00=1", timezone: Europe/Berlin}}""")
    assert case.jobs() == {"x": "finished 09:30-11:30", "y": "finished 15:00-15:01"}


def test_jobs_queue_first_in_first_out_and_as_written():
    case = play("""
        a: {trigger: "09:00", jobs: {z: {}, next: {after: z}, y: {}}}
        b: {trigger: "09:00:30"}
        nodes: {n: {jobnets: 2, jobs: 1}}""")
    assert case.jobs("a") == {"z": "finished 09:00-09:01", "y": "finished 09:01-09:02", "next": "finished 09:03-09:04"}
    assert case.jobs("b") == {"main": "finished 09:02-09:03"}


@pytest.mark.parametrize(
    ("nodes", "hosts"),
    [
        ("m: {}, n: {}", "mnmn"),
        ("m: {priority: 1}, n: {jobnets: 3}", "nnnm"),
        ("m: {jobs: 2}, n: {jobs: 8}", "mnnn"),
        ("m: {jobnets: 9, jobs: 1}, n: {priority: 1}", "mnnn"),
        ("m: {jobnets: 9, jobs: 0}, n: {jobnets: 2}", "nnmm"),
        ("m: {tenants: other}, n: {}", "nnnn"),
    ],
)
def test_the_choice_of_a_host(nodes, hosts):
    assert "".join(play(many("abcd") + f"nodes: {{{nodes}}}", until="09:10").hosts().values()) == hosts


def test_idle_nodes_take_turns():
    case = play("a: {trigger: ['09:00', '10:00', '11:00']}\nnodes: {m: {}, n: {}}")
    assert [run.node for run in case.runs()] == ["m", "n", "m"]


def test_a_run_moves_to_a_free_node_only_until_its_first_job_starts():
    case = play("""
        a: {trigger: "09:00", jobs: {x: {takes: 1h}, y: {}}}
        b: {trigger: "09:01"}
        nodes: {m: {jobnets: 2, jobs: 1}, n: {}}
        script: [{at: "09:10", join: n}]""")
    assert case.hosts() == {"a": "m", "b": "n"}
    assert (case.jobs("a")["y"], case.told("b")) == ("finished 10:00-10:01", ["09:01 finished 09:01-09:11"])


def test_a_jobs_agent_takes_a_job_slot_only_and_a_jobnets_limits_its_hosts():
    case = play("""
        a: {trigger: "09:00", agent: n, jobs: {here: {}, x: {agent: db}, y: {agent: db}}}
        nodes: {m: {}, n: {priority: 1}, o: {jobnets: 0, jobs: 1, groups: db}}""")
    assert [job.node for job in case.run().jobs.values()] == ["n", "o", "o"]
    assert case.jobs()["y"] == "finished 09:01-09:02"


def test_a_blocked_run_or_job_delays_no_other():
    case = play("""
        a: {trigger: "09:00", agent: absent, priority: 9}
        b: {trigger: "09:01", jobs: {x: {agent: absent}, y: {}}}""")
    assert case.told("a") == ["09:00 waiting no_slot"] and "absent" in case.run("a").detail
    assert case.jobs("b") == {"x": "queued", "y": "finished 09:01-09:02"}


def test_a_queueless_job_takes_no_job_slot():
    case = play("""
        a: {trigger: "09:00", jobs: {q: {queueless: true}, x: {}, y: {}, r: {queueless: true}}}
        nodes: {n: {jobs: 1}}""")
    assert [case.time(job.started_at) for job in case.run().jobs.values()] == ["09:00", "09:00", "09:01", "09:00"]


def test_a_job_takes_all_its_resources_at_once_and_no_slot_meanwhile():
    case = play("""
        resources: {db: 1, tape: 1}
        a: {trigger: "09:00", jobs: {x: {uses: db, takes: 10m}, both: {uses: [db, tape]}, z: {uses: tape, takes: 20m}}}
        nodes: {n: {jobs: 2}}""")
    assert case.jobs() == {"x": "finished 09:00-09:10", "both": "finished 09:20-09:21", "z": "finished 09:00-09:20"}


def test_a_resource_spans_a_tenants_jobnets_and_nodes_and_no_other_tenant():
    text = many(["a", "b", "c", "other/d"], "jobs: {main: {uses: db}}")
    case = play(text + "resources: {db: 2}\nnodes: {m: {}, n: {}, o: {}}")
    assert [case.time(run.ended_at) for run in case.runs()] == ["09:01", "09:01", "09:02", "09:01"]


@pytest.mark.parametrize(
    ("keys", "step", "free_at"),
    [
        ("ends: error, retries: 1, retry_delay: 1h", "", "09:01"),
        ("ends: unknown", "", "09:01"),
        ("takes: 1h, timeout: 5m", "", "09:05"),
        ("takes: 1h", "{at: '09:07', cancel: a}", "09:07"),
    ],
)
def test_a_resource_is_free_however_an_attempt_ends(keys, step, free_at):
    case = play(f"""
        resources: {{db: 1}}
        a: {{trigger: "09:00", jobs: {{main: {{uses: db, {keys}}}}}}}
        b: {{trigger: "09:00", jobs: {{main: {{uses: db}}}}}}
        script: [{step}]""")
    assert case.time(case.run("b").jobs["main"].started_at) == free_at


@pytest.mark.parametrize(
    ("parks", "step"),
    [
        ("hold: true", "release: a/y"),
        ("offset: 30m", "signal: unheard"),
        ("ends: [error, finished], takes: [0s, 1m], retries: 1, retry_delay: 29m", "signal: unheard"),
        ("wait_for: {signal: go}", "signal: go"),
    ],
)
def test_a_parked_run_keeps_its_lock_lends_its_slot_and_goes_on_first(parks, step):
    case = play(f"""
        a: {{trigger: ["09:00", "09:02"], serial: true, jobs: {{x: {{}}, y: {{{parks}}}, z: {{}}}}}}
        b: {{trigger: "09:05", takes: 55m}}
        c: {{trigger: "09:10", priority: 9}}
        nodes: {{n: {{jobnets: 1}}}}
        script: [{{at: "09:30", {step}}}]""")
    first, second = case.runs("a")
    assert case.starts("b") == ["09:05"] and first.state == "finished"
    assert case.run("b").ended_at < first.ended_at == case.run("c").started_at < second.started_at


def test_a_parked_run_waits_for_its_own_node():
    case = play("""
        a: {trigger: "09:00", serial: true, jobs: {x: {}, y: {offset: 30m}}}
        b: {trigger: "09:05", agent: m, takes: 55m}
        nodes: {m: {jobnets: 1}, n: {}}""")
    assert (case.jobs("a")["y"], case.hosts()["a"]) == ("finished 10:00-10:01", "m")


@pytest.mark.parametrize("agent", ["", "agent: m"])
def test_a_draining_node_finishes_its_runs_and_takes_no_new_one(agent):
    case = play(f"""
        a: {{trigger: "09:00", serial: true, jobs: {{x: {{takes: 10m}}, y: {{{agent}}}}}}}
        b: {{trigger: "09:05"}}
        nodes: {{m: {{}}, n: {{priority: 1}}}}
        script: [{{at: "09:05", drain: m}}]""")
    assert case.hosts() == {"a": "m", "b": "n"}
    assert (case.jobs("a")["y"], case.run("a").jobs["y"].node) == ("finished 09:10-09:11", "m")


def test_within_a_tenant_priority_goes_before_time_and_time_before_name():
    case = play("""
        busy: {trigger: "08:00", takes: 2h}
        z: {trigger: "09:00"}
        b: {trigger: "09:10"}
        a: {trigger: "09:10", agent: n}
        urgent: {trigger: "09:20", priority: 1}
        nodes: {n: {jobnets: 1}}""")
    order = [run.jobnet for run in sorted(case.runs(), key=lambda run: run.started_at)]
    assert order == ["busy", "urgent", "z", "a", "b"]


@pytest.mark.parametrize(("shares", "hosted"), [("", [3, 3]), ("x: {weight: 2}", [4, 2]), ("x: {max_runs: 1}", [1, 5])])
def test_tenants_share_short_slots(shares, hosted):
    text = many([f"x/{name}" for name in "abcdef"], "priority: 9") + many([f"y/{name}" for name in "abcdef"])
    runs = play(text + f"nodes: {{n: {{jobnets: 6}}}}\ntenants: {{{shares}}}", until="09:00:30").runs()
    assert [sum(run.state == "running" for run in runs if run.tenant == tenant) for tenant in "xy"] == hosted


def test_at_equal_shares_the_tenant_served_longest_ago_goes_first():
    case = play(many(["x/a", "x/b", "y/c", "y/d"], "takes: 1m") + "nodes: {n: {jobnets: 1}}")
    assert case.starts() == ["09:00", "09:02", "09:01", "09:03"]


def test_parked_runs_come_back_by_their_tenants_share():
    case = play("""
        x/a: {overlap: allow, triggers: {t: "09:00", u: "09:00"}, jobs: {main: {offset: 10m, takes: 1h}}}
        y/b: {trigger: "09:00", jobs: {main: {offset: 11m, takes: 1h}}}
        z/busy: {overlap: allow, triggers: {t: "09:05", u: "09:05"}, takes: 55m}
        nodes: {n: {jobnets: 2}}""")
    assert case.jobs("b") == {"main": "finished 10:00-11:00"}


def test_a_tenants_max_runs_counts_hosted_runs_and_is_named():
    text = many("a", "jobs: {main: {hold: true}}") + many("bc") + "tenants: {default: {max_runs: 1}}"
    case = play(text, until="09:30")
    assert case.told() == ["09:00 held 09:00-", "09:00 running 09:00-", "09:00 waiting no_slot"]
    assert "max_runs" in case.run("c").detail
