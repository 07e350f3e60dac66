"""A database that is restored while everything is up, and the operator who has to deal with that."""

import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

import psycopg

from jobnet.errors import Refused
from jobnet.store import rows
from jobnet.store.database import Database
from tests.chaos.load import BURST_TENANT
from tests.harness.servers import program
from tests.harness.stored_runs import whole_runs
from tests.harness.waiting import until

NOTICED_WITHIN = 15
_TENANTS = ("default", BURST_TENANT)


@dataclass
class Moment:
    at: float = inf
    line: float = inf
    """How many the witness log had."""
    acknowledged: float = inf
    """How many submissions were."""


@dataclass
class Answer:
    word: str
    line: int
    jobnet: str
    scheduled_at: datetime


@dataclass
class Loss:
    backed_up: Moment
    restored: Moment = field(default_factory=Moment)
    recovered: Moment | None = None
    """None if it never stood still."""
    out: set[str] = field(default_factory=set)
    """The attempts that had no end in the backup."""
    answers: dict[str, Answer] = field(default_factory=dict)
    """The operator's, by run."""


def stored_runs(cluster):
    database = Database(cluster.settings["database_url"])
    try:
        with database.snapshot() as connection:
            return whole_runs(connection, rows.RUNS)
    finally:
        database.close()


def _now(stage):
    log = stage.cluster.folder / "witness.log"
    return Moment(time.time(), log.read_bytes().count(b"\n") if log.exists() else 0, len(stage.acknowledged))


def _run(stage, name, *arguments):
    server = stage.postgres
    subprocess.run([program(name), *arguments], cwd=server.folder, check=True, capture_output=True, **server.user)


@contextmanager
def _data_folder(stage):
    """It is the same server afterwards, so only Redis and the workers can tell."""
    server = stage.postgres
    _run(stage, "pg_basebackup", "-d", server.url(), "-D", "backup", "--checkpoint=fast", "--no-sync")
    yield
    server.stop()
    shutil.rmtree(server.folder / "data")
    (server.folder / "backup").rename(server.folder / "data")
    server.start()


@contextmanager
def _dump(stage):
    server, url, other = stage.postgres, stage.cluster.settings["database_url"], f"db_{secrets.token_hex(6)}"
    [(name,)] = stage.ask("SELECT current_database()")
    _run(stage, "pg_dump", "-d", url, "-Fc", "-f", "dump")
    yield
    with psycopg.connect(server.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {other}")
        _run(stage, "pg_restore", "-d", server.url(other), "dump")
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        connection.execute(f"ALTER DATABASE {other} RENAME TO {name}")


def restore(stage, random):
    """By turns from a data folder and from a dump."""
    backup, loss = (_data_folder, _dump)[len(stage.losses) % 2], Loss(_now(stage))
    stage.losses.append(loss)
    with backup(stage):
        time.sleep(random.uniform(2, 4))
    loss.restored = _now(stage)
    while not stage.ask("SELECT 1 FROM jobnet_cluster WHERE standstill IS NOT NULL"):
        if time.time() > loss.restored.at + NOTICED_WITHIN:
            return
        time.sleep(0.1)
    assert stage.cluster.json("status", code=1)["standing_still"]
    time.sleep(random.choice([0, random.uniform(1, 7)]))
    jobs = (job for run in stored_runs(stage.cluster) for job in (run.jobs or {}).values())
    loss.out = {each.id for job in jobs for each in job.attempts if each.node and not each.state}
    until(lambda: _recovers(stage), what="`recover` is accepted", every=0.3)
    loss.recovered = _now(stage)
    _answer(stage, loss, random)


def _recovers(stage):
    with suppress(Refused):  # A scheduler still has the lease.
        return stage.cluster.client.recover(resume=True)


def _answer(stage, loss, random):
    """Until a leader has taken in all that was due at the recovery, and none of it is in doubt."""
    due = f"{loss.recovered.at} * 1e6"
    behind = (
        f"SELECT 1 FROM jobnet_triggers WHERE due_at <= {due} "
        f"UNION ALL SELECT 1 FROM jobnet_runs WHERE state = 'new' AND scheduled_at <= {due}"
    )
    stage.leader()
    until(lambda: stage.ask(behind) == [], what="the leader has caught up", every=0.1)
    for tenant in _TENANTS:
        client = stage.cluster.client.acting(tenant)
        picked = client.cancel_many(reason="in_doubt", dry_run=True)
        words = {run.id: random.choice(["done", "cancel", "continue"]) for run in picked}
        for word in ("done", "cancel", "continue"):
            if chosen := [run for run in picked if words[run.id] == word]:
                line = _now(stage).line
                loss.answers |= {run.id: Answer(word, line, run.jobnet, run.scheduled_at) for run in chosen}
                getattr(client, f"{word}_many")(reason="in_doubt", among=[run.id for run in chosen])
