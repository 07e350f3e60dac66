"""The two pages that a newcomer starts from can be followed to the letter."""

import shlex
import subprocess
import sys
from contextlib import contextmanager

from tests.docs.test_manual import ROOT, fences, play_session
from tests.harness.cluster import Cluster


@contextmanager
def up(cluster, page, *more_files):
    """Runs the page's `jobnet up`, on a free port."""
    _install, line = fences(page, "sh")
    process = cluster.said(cluster.start(*shlex.split(line)[1:], *more_files, "--port", "0"), "Console: ")
    yield
    cluster.stop(process)


def test_starting_with_python_and_then_submitting_work(tmp_path):
    """The README's flow shares the worker, from a folder that the worker would not search by itself."""
    (tmp_path / "my-flows").mkdir()
    (tmp_path / "my-flows" / "sync.py").write_text(*fences(ROOT / "README.md", "python"))
    page = ROOT / "docs" / "start-python.md"
    for name, code in zip(("etl.py", "submit.py"), fences(page, "python"), strict=True):
        (tmp_path / name).write_text(code)
    trial, submission = fences(page, "console")
    submitting, *_, without_a_server = fences(ROOT / "docs" / "python.md", "python")
    with Cluster(tmp_path) as cluster:
        play_session(cluster, trial)
        with up(cluster, page, "my-flows/sync.py"):
            play_session(cluster, submission)
            assert cluster.run("sync").state == "finished"
            subprocess.run([sys.executable, "-c", submitting + without_a_server], env=cluster.env, check=True)


def test_starting_with_operations(tmp_path):
    page = ROOT / "docs" / "start-operations.md"
    (tmp_path / "jobs.yaml").write_text(*fences(page, "yaml"))
    simulation, failure, repair = fences(page, "console")
    with Cluster(tmp_path) as cluster:
        play_session(cluster, simulation)
        with up(cluster, page):
            play_session(cluster, failure, code=1)
            [run] = cluster.client.runs("close-books", state="error")
            play_session(cluster, repair.replace("RUN", run.id))
            jobs = cluster.client.show(run.id).jobs
            assert (jobs["extract"].attempts, jobs["convert"].attempts) == (1, 2)
