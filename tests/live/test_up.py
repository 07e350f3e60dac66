"""`jobnet up` as a newcomer gets it: installed outside the checkout, with and without Redis."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.conftest import needs_installing
from tests.harness.cluster import JOBNET, Cluster, gate
from tests.harness.servers import program
from tests.harness.waiting import until

ROOT = Path(__file__).parents[2]
UV = str(Path(sys.executable).with_name("uv"))


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def install(folder, source):
    """From a copy of the tracked files as they are now, so that uncommitted work is tested too."""
    copy = folder / "source"
    for name in ("scheduler", "workers"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run(UV, "build", "--quiet", "--wheel", "--out-dir", folder, copy)
        [target] = folder.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", copy]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            run(*git, *words)
        target = f"git+file://{copy}"
    run(UV, "venv", "--quiet", "--python", sys.executable, folder / "venv")
    run(UV, "pip", "install", "--quiet", "--python", folder / "venv", "-c", ROOT / "constraints.txt", target)
    shutil.rmtree(copy)
    return str(folder / "venv" / "bin" / "jobnet")


def children(process):
    listed = subprocess.run(
        ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], capture_output=True, text=True, check=True
    ).stdout
    return {
        int(pid): command
        for pid, parent, command in (line.split(None, 2) for line in listed.splitlines())
        if int(parent) == process.pid
    }


def finished(cluster):
    return cluster.client.runs("sales-report", state="finished")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_up_runs_the_example_and_carries_on_after_ctrl_c(tmp_path, source):
    with needs_installing():
        redis_server, _, _ = map(program, ("redis-server", "git", "ps"))
    jobnet = install(tmp_path, source)
    # A folder whose path is too long for a socket, and has a space in it.
    work = shutil.copytree(ROOT / "examples" / "demo", tmp_path / ("my jobs " + "x" * 80))
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "tee").symlink_to(shutil.which("tee"))
    with Cluster(work) as cluster:
        for expected in ("fakeredis", "redis-server"):
            up = cluster.start("up", "jobs.yaml", "--port", "0", command=[jobnet], env={"PATH": str(tools)})
            cluster.said(up, "Console: ")
            assert re.search(f"^Redis: .*{expected}", up.log.read_text(), re.MULTILINE)
            before = len(finished(cluster))
            until(lambda before=before: len(finished(cluster)) > before)
            cluster.said(up, "sales-report ended finished")
            assert re.fullmatch(
                r"Sales on .*\neast +[\d.]+\nwest +[\d.]+\n",
                cluster.client.logs(finished(cluster)[0].id, "report")[0].text,
            )
            with httpx.Client(follow_redirects=True) as browser:
                signed_in = browser.get(re.search(r"Console: (\S+)", up.log.read_text())[1])
                assert "sales-report" in browser.get(signed_in.url.join("/t/default/jobnets")).text
            parts = children(up)
            up.send_signal(signal.SIGINT)
            assert up.wait(60) == 0
            assert "Traceback" not in up.log.read_text()
            assert not [pid for pid in parts if Path(f"/proc/{pid}").exists()]
            (tools / "redis-server").unlink(missing_ok=True)
            (tools / "redis-server").symlink_to(redis_server)
        runs = cluster.client.runs()
        assert {run.state for run in runs} <= {"finished", "running", "waiting"}
        assert len({run.scheduled_at for run in runs}) == len(runs)
        assert cluster.client.jobnet("sales-report").version == 1


def test_up_restarts_each_part_that_dies_and_leaves_none_behind(tmp_path):
    with needs_installing():
        program("ps")
    with Cluster(tmp_path) as cluster:
        cluster.apply({"work": {"jobs": {"main": {"run": "true"}}}})
        up = cluster.said(cluster.start("up", "--port", "0"), "Console: ")
        assert "already running" in cluster.cli("up", code=1).stderr
        first = children(up)
        assert len(first) == 4
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        second = until(lambda: len(now := children(up)) == 4 and now.keys().isdisjoint(first) and now)
        assert cluster.run("work").state == "finished"
        second = children(up)
        up.kill()
        until(lambda: not [pid for pid in second if _is_alive(pid)])


def test_up_holds_its_port_from_the_start_and_says_each_thing_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with Cluster(tmp_path) as cluster:
        up = cluster.said(cluster.start("up", "--port", str(port)), "Redis: ")
        with pytest.raises(OSError, match="in use"):
            socket.create_server(("127.0.0.1", port)).close()
        cluster.said(up, f"Console: http://127.0.0.1:{port}/")
        up.terminate()
        assert up.wait(60) == 0
        assert up.log.read_text().count("Node local is up.") == 1
        assert "is down" not in up.log.read_text()


def _is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_up_outlasts_a_hang_up_under_nohup_and_outwaits_a_killed_predecessors_job(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.apply({"slow": {"jobs": {"main": {"run": gate()}}}})
        first = cluster.said(cluster.start("up", "--port", "0", command=["nohup", JOBNET]), "Console: ")
        first.send_signal(signal.SIGHUP)
        run = cluster.reaches(cluster.client.submit("slow"), "running", "main")
        assert "Stopping" not in first.log.read_text()
        first.kill()
        first.wait()
        second = cluster.said(cluster.start("up", "--port", "0"), "still finishing its jobs")
        cluster.open()
        cluster.said(second, "Console: ")
        assert cluster.reaches(run, "finished").jobs["main"].attempts == 1
        second.terminate()
        assert second.wait(60) == 0
