"""Backups as the manual makes and restores them, on both databases."""

import sqlite3
import subprocess
from contextlib import closing

from tests.harness.servers import program


def _copy_sqlite(source, target):
    """What the shell's `.backup` and `.restore` do."""
    with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target, timeout=60)) as new:
        old.backup(new)


def back_up(url, file):
    if url.startswith("sqlite"):
        _copy_sqlite(url.removeprefix("sqlite:///"), file)
    else:
        subprocess.run([program("pg_dump"), "--format=custom", f"--file={file}", url], check=True)
    return file


def restore(url, file, *flags):
    """The flags are those of `pg_restore`."""
    if url.startswith("sqlite"):
        _copy_sqlite(file, url.removeprefix("sqlite:///"))
    else:
        subprocess.run([program("pg_restore"), *flags, f"--dbname={url}", file], check=True)
    return url
