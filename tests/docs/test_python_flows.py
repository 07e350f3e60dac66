"""The flows that the manual writes in Python run as it says."""

import subprocess
import sys

from tests.docs.test_manual import ROOT, fences, play_session
from tests.harness.cluster import Cluster


def test_checking_and_testing_a_flow(tmp_path):
    page = ROOT / "docs" / "python-jobs.md"
    (tmp_path / "etl.py").write_text(fences(ROOT / "docs" / "start-python.md", "python")[0])
    with Cluster(tmp_path) as cluster:
        play_session(cluster, *fences(page, "console"))
    _, tests = fences(page, "python")
    code = f"{tests}\ntest_every_order_is_loaded()\ntest_it_is_submitted()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
