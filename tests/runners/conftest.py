"""A `JobRunner` in the test's own process, with no cluster around it."""

import os
import secrets
from pathlib import Path
from types import SimpleNamespace

import pytest

from jobnet_worker.node import NodeConfig
from jobnet_worker.protocol.address import Address
from jobnet_worker.protocol.messages import Order
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.job import JobRunner

FUNCTIONS = """
import json, os, subprocess

def nothing():
    pass

def die():
    os._exit(1)

def echo(value):
    print(ascii(value))
    return {"value": value}

def spawn(**params):
    variables = subprocess.run(["cat", "/proc/self/environ"], capture_output=True, check=True).stdout
    return {"params": len(params), "bytes": len(variables) + 8 * variables.count(0)}
"""
AN_HOUR = 3600 * 10**6


class Node:
    def __init__(self, folder: Path, temporary: Path):
        self.folder, self.temporary = folder, temporary
        (folder / "functions.py").write_text(FUNCTIONS)
        (folder / "secrets" / "acme").mkdir(parents=True, exist_ok=True)
        # Nothing connects to the address.
        self.config = NodeConfig(
            "a",
            Address("redis://localhost", "unused"),
            folder,
            {},
            1,
            secrets=folder / "secrets",
            workdir=str(folder),
            environment={"PATH": os.environ["PATH"], "TMPDIR": str(temporary)},
        )
        quiet = dict.fromkeys(("cut_off", "is_stopped", "report_start"), lambda *_: False)
        self.shown, self.loads = [], []
        quiet["report_load"] = lambda attempt, at, to_redis: self.loads.append(at)
        quiet["show_output"] = lambda *shown: self.shown.append(shown)
        self.runner = JobRunner(self.config, SimpleNamespace(guard_holds=(), silence=0, **quiet))

    def run(self, params=None, order=None, **work):
        facts = secrets.token_hex(16), "acme", "net", "main", "run", "2026-01-01T00:00:00+00:00", "2026-01-01"
        return self.runner.run(Order(*facts, work, params or {}, AN_HOUR, **(order or {})), 1)


@pytest.fixture
def node(tmp_path, monkeypatch):
    # The session is pytest's, whose other processes are not a job's to end.
    monkeypatch.setattr(Group, "lead_session", lambda: None)
    (tmp_path / "temporary").mkdir()
    node = Node(tmp_path, tmp_path / "temporary")
    yield node
    node.runner.close()
