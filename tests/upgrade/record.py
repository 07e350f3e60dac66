"""Makes a release's dumps with that release's code: `python -m tests.upgrade.record second_release`, in a full clone.

It unpacks the commit and runs `in_release.py` on it, once for each database.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.harness.servers import PostgresServer, program

COMMITS = {"first_release": "95437bb", "second_release": "5639073"}
HERE = Path(__file__).parent


def write(code, folder, url, name):
    path = os.pathsep.join(str(code / each) for each in (".", "scheduler", "workers"))
    command = [sys.executable, HERE / "in_release.py", folder, url, name]
    subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": path}, check=True)


def record(release):
    with tempfile.TemporaryDirectory() as unpacked, PostgresServer() as postgres:
        code, folder = Path(unpacked), HERE / release
        archive = subprocess.check_output(["git", "archive", COMMITS[release]], cwd=HERE.parents[1])
        subprocess.run(["tar", "x"], input=archive, cwd=code, check=True)

        write(code, folder, f"sqlite:///{code / 'jobnet.db'}", "sqlite")
        with closing(sqlite3.connect(code / "jobnet.db")) as connection:
            (folder / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")

        write(code, folder, url := postgres.new_database(), "postgresql")
        dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url], text=True)
        statements = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
        (folder / "postgresql.sql").write_text("\n".join(statements) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", choices=COMMITS)
    record(parser.parse_args().release)
