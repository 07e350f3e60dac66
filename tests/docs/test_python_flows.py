"""The flows that the manual writes in Python run as it says."""

import subprocess
import sys

from tests.docs.test_manual import ROOT, fences, play_session
from tests.harness.cluster import Cluster


def test_the_page_on_python_flows(tmp_path):
    page = ROOT / "docs" / "python-flows.md"
    flow, *tests = fences(page, "python")
    (tmp_path / "etl.py").write_text(flow)
    with Cluster(tmp_path) as cluster:
        for session in fences(page, "console"):
            play_session(cluster, session)
    for test, name in zip(tests, ("test_every_order_is_loaded", "test_it_is_submitted"), strict=True):
        subprocess.run([sys.executable, "-c", f"{test}\n{name}()"], cwd=tmp_path, check=True)


def test_the_readmes_flow_runs_on_a_worker(tmp_path):
    """From a folder that the worker would not search by itself."""
    (tmp_path / "my-flows").mkdir()
    (tmp_path / "my-flows" / "etl.py").write_text(fences(ROOT / "README.md", "python")[0])
    with Cluster(tmp_path) as cluster:
        up = cluster.said(cluster.start("up", "my-flows/etl.py", "--port", "0"), "Console: ")
        try:
            assert "default/etl: finished" in cluster.cli("submit", "etl", "--wait").stdout
        finally:
            up.terminate()
            up.wait(60)
