"""The file of results. Each workload or case is replaced whole, so that a ratio never spans two runs."""

import json
import os
import platform
import re
import subprocess
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.comparison import PINS
from benchmarks.processes import ROOT
from tests.harness.servers import program

FOLDER = ROOT / "benchmarks" / "results"

Results = dict[str, Any]
"""By workload: each entrant's rounds. By scale case: its figures at `full` size and a `tenth`. And `setting`."""


def load(path: Path) -> Results:
    return json.loads(path.read_text()) if path.exists() else {}


def update(path: Path, found: Results) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(load(path) | found | {"setting": setting()}, indent=1) + "\n")


def _version_of(name: str) -> str:
    said = subprocess.run([program(name), "--version"], capture_output=True, text=True, check=True).stdout
    return re.findall(r"\d+(?:\.\d+)*", said)[0]


def setting() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    pins = dict(line.split("==") for line in PINS.read_text().split())
    return (
        f"Measured on {date.today()}, on {len(os.sched_getaffinity(0))} cores "
        f"({model[1] if model else platform.machine()}) and {memory:.0f} GiB, with Python {platform.python_version()}, "
        f"PostgreSQL {_version_of('postgres')}, Redis {_version_of('redis-server')}, jobnet {version('jobnet')}, "
        f"Celery {pins['celery']}, RedBeat {pins['celery-redbeat']}, Procrastinate {pins['procrastinate']} "
        f"and DBOS {pins['dbos']}."
    )
