"""Makes the files in `first_release/` with the released code: `python -m tests.upgrade.record`, in a full clone.

It unpacks that commit and runs `first_release/write.py` on it, once for each database.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness.servers import PostgresServer, program

RELEASE = "95437bb"
FOLDER = Path(__file__).with_name("first_release")


def write(code, url, name):
    path = os.pathsep.join(str(code / each) for each in (".", "scheduler", "workers"))
    command = [sys.executable, FOLDER / "write.py", url, FOLDER / f"{name}.jsonl"]
    subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": path}, check=True)


def main():
    with tempfile.TemporaryDirectory() as folder, PostgresServer() as postgres:
        code = Path(folder)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=FOLDER.parents[2])
        subprocess.run(["tar", "x"], input=archive, cwd=code, check=True)

        write(code, f"sqlite:///{code / 'jobnet.db'}", "sqlite")
        (FOLDER / "sqlite.sql").write_text("\n".join(sqlite3.connect(code / "jobnet.db").iterdump()) + "\n")

        write(code, url := postgres.new_database(), "postgresql")
        dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", url], text=True)
        statements = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
        (FOLDER / "postgresql.sql").write_text("\n".join(statements) + "\n")


if __name__ == "__main__":
    main()
