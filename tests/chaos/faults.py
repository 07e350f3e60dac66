"""The faults. Each does its harm, waits, and repairs only what a service manager or a network would."""

import signal
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

from tests.chaos import losses, processes
from tests.chaos.load import BURST_NODE, JOB_CAP
from tests.chaos.stage import LEASE_SECONDS, SCHEDULERS
from tests.harness.cluster import node_of
from tests.harness.waiting import until


@dataclass(frozen=True)
class Kind:
    inject: Callable
    occupies: tuple[str, ...]
    """Faults overlap unless they share one of these. `node` stands for the node that it is given."""
    excuses: tuple[str, ...]
    """The states in which it may end that node's jobs."""


KINDS = {}


def fault(*occupies, excuses=()):
    def register(inject):
        KINDS[inject.__name__.replace("_", "-")] = Kind(inject, occupies, excuses)
        return inject

    return register


@contextmanager
def frozen(*pids):
    processes.send(signal.SIGSTOP, *pids)
    try:
        yield
    finally:
        processes.send(signal.SIGCONT, *pids)


def _outage(random):
    """Either a blip, or long enough for the node's lease to end."""
    time.sleep(random.choice([random.uniform(0.2, 3), LEASE_SECONDS + random.uniform(1, 3)]))


def _pool_process(stage, node, random):
    """Mostly one that runs a shell job, if there is any."""
    pool = until(lambda: processes.children(node_of(stage.parts[node])), what=f"{node} has a pool")
    busy = [pid for pid in pool if any(b"witness.log" in processes.command(job) for job in processes.children(pid))]
    return random.choice(busy if random.random() < 0.7 and busy else pool)


@fault("schedulers")
def kill_leader(stage, node, random):
    name = stage.leader()
    stage.parts[name].kill()
    stage.restart(name)


@fault("schedulers")
def freeze_leader(stage, node, random):
    with frozen(stage.parts[stage.leader()].pid):
        time.sleep(random.uniform(0.5, 5))


@fault("schedulers", "redis", "postgres")
def thaw_deposed_leader(stage, node, random):
    """It is frozen between two transactions, and thawed when it is the first to see new submissions and reports."""
    old = stage.leader()
    pid = stage.parts[old].pid
    waiting = "SELECT 1 FROM jobnet_cluster FOR UPDATE SKIP LOCKED"
    while True:
        with frozen(pid):
            until(lambda: processes.is_frozen(pid), what="the leader is frozen", every=0.001)
            if stage.ask(waiting):
                new = stage.parts[stage.leader(other_than=old)].pid
                time.sleep(0.5)
                with frozen(new):
                    time.sleep(0.4)
                    processes.send(signal.SIGCONT, pid)
                    time.sleep(0.4)
                return
        time.sleep(0.05)


@fault("node", excuses=("unknown",))
def kill_worker(stage, node, random):
    stage.parts[node].kill()
    if random.random() < 0.3:
        _outage(random)
    stage.restart(node)


@fault("node", excuses=("unknown", "error"))
def freeze_worker(stage, node, random):
    """With or without its pool. Its jobs go on."""
    main = node_of(stage.parts[node])
    with frozen(main, *(processes.children(main) if random.random() < 0.6 else ())):
        _outage(random)


@fault("node", excuses=("error",))
def kill_pool_process(stage, node, random):
    processes.send(signal.SIGKILL, _pool_process(stage, node, random))


@fault("node", excuses=("error",))
def freeze_pool_process(stage, node, random):
    with frozen(_pool_process(stage, node, random)):
        _outage(random)


@fault(BURST_NODE, "redis")
def freeze_amid_a_burst(stage, node, random):
    """The leader recalls what it sent ahead, while a node that does not answer holds some of it claimed."""
    queue, deadline = f"{stage.cluster.settings['namespace']}:queue:{BURST_NODE}", time.monotonic() + 6
    with stage.redis.client() as client:
        until(lambda: client.llen(queue) > JOB_CAP or time.monotonic() > deadline, every=0.002)
        until(lambda: client.llen(queue) <= JOB_CAP or time.monotonic() > deadline, every=0.002)
    with frozen(node_of(stage.parts[BURST_NODE]), *processes.children(node_of(stage.parts[BURST_NODE]))):
        time.sleep(random.uniform(1.5, 3))


@fault("node", excuses=("unknown",))
def cut_worker_off(stage, node, random):
    stage.proxies[node].cut()
    _outage(random)
    stage.proxies[node].mend()


@fault("node", excuses=("unknown",))
def hang_worker_connections(stage, node, random):
    stage.proxies[node].hang()
    _outage(random)
    stage.proxies[node].mend()


@fault("redis")
def flush_redis(stage, node, random):
    with stage.redis.client() as client:
        client.flushall()


@fault("redis")
def restart_redis_empty(stage, node, random):
    stage.redis.stop()
    time.sleep(random.uniform(0, 1))
    stage.redis.start()


@fault("redis", "schedulers", "node")
def restore_redis(stage, node, random):
    """The snapshot holds orders that have been executed since, and workers find it before any leader does."""
    queue = f"{stage.cluster.settings['namespace']}:queue:{node}"
    with stage.redis.client() as client, frozen(*processes.children(node_of(stage.parts[node]))):
        # A frozen slot swallows the id that it was waiting for, until the leader sends it again.
        deadline = time.monotonic() + 3.5
        until(lambda: client.llen(queue) or time.monotonic() > deadline)
        client.save()
    time.sleep(random.uniform(2, 3))
    with frozen(*(stage.parts[name].pid for name in SCHEDULERS)):
        if random.random() < 0.5:
            stage.redis.stop()
            stage.redis.start()
        else:
            with stage.redis.client() as client:
                client.execute_command("DEBUG", "RELOAD", "NOSAVE")
        (stage.redis.folder / "dump.rdb").unlink()
        time.sleep(1.5)


@fault("postgres")
def restart_postgres(stage, node, random):
    """Without a checkpoint, as after a crash."""
    stage.postgres.stop()
    time.sleep(random.uniform(0, 1))
    stage.postgres.start()


@fault("postgres", "redis", "schedulers")
def restore_database(stage, node, random):
    """The one fault that needs a person. Redis stays whole meanwhile, so no loss may go unnoticed."""
    losses.restore(stage, random)
