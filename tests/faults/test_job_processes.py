"""Jobs that misbehave. They share one worker, which must be none the worse for it."""

import re
from pathlib import Path

import pytest

from tests.chaos.processes import children, is_alive
from tests.faults.scenes import IMPORTABLE, calling, noted_pids, single, sleepers
from tests.harness.cluster import Cluster, node_of


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, redis_server):
    with Cluster(tmp_path_factory.mktemp("jobs"), postgres.new_database(), redis_server.url) as made:
        made.scheduler()
        made.node = made.worker("a", "--jobnets=2", env=IMPORTABLE)
        yield made


def test_a_timeout_kills_what_ignores_term_and_only_then_frees_the_lock(cluster):
    line = """
        if [ -e both ]; then for pid in $(cat both); do ! kill -0 $pid || exit 9; done; exit 0; fi
        sleep 600 & echo $! >> both
        (trap '' TERM; exec sleep 600) & echo $! >> both
        wait
    """
    cluster.apply({"stubborn": single(run=line, timeout="2s")})
    first, second = (cluster.client.wait(run.id, 60) for run in cluster.client.submit_many("stubborn", [{}, {}]))
    assert (first.state, first.jobs["main"].detail) == ("error", "It ran past its timeout of 2s.")
    assert not any(map(is_alive, noted_pids(cluster, "both", 2)))
    assert (second.state, second.waited_for) == ("finished", "overlap")


def test_200_mb_of_output_keep_their_head_and_tail_in_bounded_memory(cluster):
    def peak_mb():
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in children(node_of(cluster.node)))
        return max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses) / 1024

    cluster.apply({"flood": single(run="echo the head; yes | head -c 200000000; echo the tail; exit 3")})
    before = peak_mb()
    run = cluster.run("flood")
    assert (run.state, run.jobs["main"].exit_code) == ("error", 3)
    assert peak_mb() < before + 50
    [output] = cluster.client.logs(run.id)
    assert output.size == 200_000_018 and len(output.text) <= 2**20
    assert output.text.startswith("the head\n") and output.text.endswith("the tail\n")
    assert "bytes of output were cut here" in output.text


def test_bytes_that_are_no_text_are_stored_readably(cluster):
    cluster.apply({"binary": single(run=r"printf 'a\000b\377'")})
    run = cluster.run("binary")
    assert (run.state, cluster.client.logs(run.id)[0].text) == ("finished", "a\ufffdb\ufffd")


def test_a_call_times_out(cluster):
    cluster.apply({"slow": calling("block", {"pids": "slow"}, timeout="4s")})
    run = cluster.run("slow")
    assert (run.state, run.jobs["main"].detail) == ("error", "It ran past its timeout of 4s.")
    assert not any(map(is_alive, noted_pids(cluster, "slow", 2)))


@pytest.mark.parametrize(
    ("name", "jobnet", "count"),
    [("call", calling("block", {"pids": "call"}), 2), ("shell", single(run=sleepers("shell")), 3)],
    ids=["call", "shell"],
)
def test_a_cancelled_job_leaves_no_process(cluster, name, jobnet, count):
    cluster.apply({name: jobnet})
    run = cluster.client.submit(name)
    pids = noted_pids(cluster, name, count)
    assert all(map(is_alive, pids))
    cluster.client.cancel(run.id)
    assert cluster.client.wait(run.id, 60).state == "cancelled"
    assert not any(map(is_alive, pids))


@pytest.mark.parametrize("code", [0, 7])
def test_a_function_that_calls_os_exit_fails_and_harms_no_other(cluster, code):
    cluster.apply({"vanish": calling("vanish", {"code": code}), "greet": calling("greet")})
    run = cluster.run("vanish")
    job = run.jobs["main"]
    assert (job.state, job.exit_code) == ("error", code) and "never returned" in job.detail
    assert cluster.client.logs(run.id)[0].text == "about to go\n"
    assert [cluster.run("greet").state for _ in range(3)] == ["finished"] * 3


@pytest.mark.parametrize(
    ("name", "jobnet"),
    [
        ("quiet", single(run="sleep 600 & echo $! > quiet")),
        ("noisy", single(run="yes & echo $! > noisy")),
        ("called", calling("leave_a_child", {"pids": "called"})),
    ],
    ids=["quiet", "noisy", "called"],
)
def test_a_background_child_that_keeps_the_output_open_ends_with_its_job(cluster, name, jobnet):
    cluster.apply({name: jobnet, "greet": calling("greet")})
    assert cluster.run(name).state == "finished"
    assert not any(map(is_alive, noted_pids(cluster, name, 1)))
    assert [cluster.client.logs(cluster.run("greet").id)[0].text for _ in range(3)] == ["hello\n"] * 3
