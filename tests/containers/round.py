"""A round builds, starts, disturbs and judges the cluster. `__main__` runs it in namespaces of its own."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from jobnet import Client
from tests.containers import base_images, isolation, judge
from tests.containers.commands import Failed, say
from tests.containers.forgeries import the_judge_notices_forgeries
from tests.containers.health import check_health, check_networks
from tests.containers.load import Load
from tests.containers.stack import URL, Stack
from tests.containers.steps import Steps
from tests.harness.waiting import until

VIOLATIONS_SHOWN = 5


def main(cache, storage, logs):
    isolation.furnish()
    stack = Stack(storage, logs)
    try:
        _start(stack, cache)
        evidence = _play(stack, logs)
    finally:
        stack.save_logs()
    holds = _report(evidence)
    if holds:
        stack.compose("down", "--volumes")
    return 0 if holds else 1


def _start(stack, cache):
    say(f"{stack.podman('--version')}, {stack.compose('version')}")
    base_images.install(stack.podman, cache)
    stack.serve()
    say("Building the image on stand-ins for the base images.")
    began = time.monotonic()
    stack.compose("build")
    say(f"Built it in {time.monotonic() - began:.0f} s.")
    stack.up(judge.WORKERS)
    check_health(stack)
    check_networks(stack)


def _play(stack, logs):
    token = stack.compose("exec", "-T", "web", "jobnet", "token", "create", "--all-tenants", "--role", "admin")
    client = Client(url=URL, token=token)
    load = Load(client, stack.work_folder())
    steps = Steps(stack, client, load)
    try:
        steps.play()
        # The judge names any that are left.
        with suppress(AssertionError):
            until(lambda: not any(client.status().runs.values()), seconds=90, every=0.5)
    finally:
        with suppress(FileNotFoundError):
            shutil.copy(load.log, logs)
    say("The load is over. Judging.")
    runs = [client.show(run.id) for run in client.runs(limit=100_000)]
    return judge.Evidence(steps.expected, load.jobnets, load.submitted, runs, load.sightings())


def _report(evidence):
    """Prints the figures and the verdicts, and returns whether all checks hold."""

    def tally(title, names):
        counts = Counter(names)
        print(f"{counts.total():,} {title}: {', '.join(f'{name} {n:,}' for name, n in sorted(counts.items()))}")

    def holds(check):
        violations = list(check(evidence))
        print(f"{f'BROKEN {len(violations)} times' if violations else 'holds'}: {check.__name__.replace('_', ' ')}")
        for violation in violations[:VIOLATIONS_SHOWN]:
            print(f"    {violation}")
        return not violations

    tally("runs", (run.state for run in evidence.runs))
    tally("attempts", (attempt.state for _, _, attempt in evidence.attempts()))
    tally("starts in the jobs' log", (each.node for each in evidence.sightings))
    retried = sum(len(job.history) > 1 for run in evidence.runs for job in run.jobs.values())
    print(f"{retried} jobs were retried, and at most {judge.most_jobs(evidence.sightings)} ran at once")
    verdicts = [holds(check) for check in judge.CHECKS]
    return all(verdicts) and holds(the_judge_notices_forgeries)


if __name__ == "__main__":
    try:
        sys.exit(main(*map(Path, sys.argv[1:])))
    except (Failed, AssertionError, subprocess.TimeoutExpired) as failure:
        say(f"FAILED: {failure}")
        sys.exit(1)
