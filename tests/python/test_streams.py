import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("check jobs.yaml >&-", 0, ""),
        ("check jobs.yaml <&- 2>&-", 0, "No mistakes"),
        ("check - <&-", 2, "the input is empty"),
        ("import crontab - <&- >&-", 2, "holds no schedule"),
        ("check jobs.yaml --json >/dev/full", 1, "No space left"),
        ("check jobs.yaml --json | true", 0, ""),
    ],
)
def test_a_closed_standard_stream_gives_no_traceback(project, line, code, said):
    project("jobs.yaml", "jobnets: {a: {jobs: {j: {run: make}}}}")
    done = subprocess.run(f"{sys.executable} -m jobnet {line}", shell=True, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert (done.returncode, len(output.splitlines()), said in output) == (code, bool(said), True), output
