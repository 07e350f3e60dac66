"""Runs the image and docker-compose.yml under Podman, and stops, kills and scales workers under load.

It exits with 1 if a check fails, and with 2 if this machine lacks something that it needs.
"""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.containers import base_images, isolation, prerequisites
from tests.containers.commands import ROOT, Failed, say

CACHE = ROOT / ".containers"
ROUND_SECONDS = 1200


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.containers", description=__doc__)
    parser.add_argument("--keep", action="store_true", help="keep the logs even if nothing is broken")
    given = parser.parse_args()
    if lacking := prerequisites.lacking():
        print("This check installs nothing, and it lacks:", *lacking, sep="\n  - ", file=sys.stderr)
        return 2
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.default_int_handler)
    logs, began, status = Path(tempfile.mkdtemp(prefix="jobnet-containers-")), time.monotonic(), 1
    try:
        CACHE.mkdir(exist_ok=True)
        # Not in /tmp, which may be a small file system in memory.
        with tempfile.TemporaryDirectory(prefix="storage-", dir=CACHE) as storage:
            base_images.prepare(CACHE, Path(storage))
            command = [sys.executable, "-m", "tests.containers.round", CACHE, storage, logs]
            status = isolation.run_apart(command, ROUND_SECONDS)
    except (Failed, subprocess.TimeoutExpired) as failure:
        say(f"FAILED: {failure}")
    except KeyboardInterrupt:
        say("Interrupted.")
    if (status or given.keep) and any(logs.iterdir()):
        say(f"Logs are in {logs}.")
    else:
        shutil.rmtree(logs)
    say(f"{'Failed' if status else 'Passed'} after {time.monotonic() - began:.0f} s.")
    return 1 if status else 0


if __name__ == "__main__":
    sys.exit(main())
