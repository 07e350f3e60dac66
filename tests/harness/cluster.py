"""Schedulers, workers and commands as real processes."""

import json
import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import yaml

from jobnet import Client
from tests.harness.waiting import until

JOBNET = str(Path(sys.executable).with_name("jobnet"))


def clean_environment():
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("JOBNET_", "PYTEST_", "PYTHONDONTWRITEBYTECODE"))
    }


def node_of(worker):
    """The pid of the node's main process, which is the only child of `jobnet worker`."""
    [pid] = Path(f"/proc/{worker.pid}/task/{worker.pid}/children").read_text().split()
    return int(pid)


def witnessed(command="true"):
    """A shell line that notes its own start and end in `witness.log`, for `Cluster.witness`."""
    note = 'echo "{} $(date +%s.%N) $JOBNET_NODE $JOBNET_TENANT $JOBNET_JOBNET $JOBNET_JOB $JOBNET_RUN" >> witness.log'
    return f"{note.format('start')}; {command}; code=$?; {note.format('end')}; exit $code"


def gate(name="open"):
    """A shell line that lasts until `Cluster.open` is called with this name."""
    return f"until [ -e {name} ]; do sleep 0.1; done"


def most_at_once(events, **match):
    now = most = 0
    for event in events:
        if all(event[key] == value for key, value in match.items()):
            now += 1 if event["what"] == "start" else -1
            most = max(most, now)
    return most


class Cluster:
    def __init__(self, folder, database_url=None, redis_url=None, **settings):
        """Without URLs it uses the embedded state. `settings` are further `JOBNET_*` variables, in lower case."""
        self.folder = Path(folder)
        home = settings.pop("home", str(self.folder / "home"))
        self.settings = {"database_url": database_url, "redis_url": redis_url, "home": home}
        self.settings["namespace"] = settings.pop("namespace", f"test-{secrets.token_hex(4)}")
        self.env = clean_environment()
        self.env |= {f"JOBNET_{name.upper()}": value for name, value in (self.settings | settings).items() if value}
        self.client = Client("default", **self.settings)
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.client.close()

    def start(self, *arguments, env=None, command=(JOBNET,)):
        """The process leads a group of its own, and its output is in the file at `process.log`."""
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        with open(log, "wb") as output:
            process = subprocess.Popen(
                [*command, *arguments],
                cwd=self.folder,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def said(self, process, text):
        def found():
            over, log = process.poll() is not None, process.log.read_text()
            assert text in log or not over, f"It exited with {process.returncode} before it said {text!r}:\n{log}"
            return text in log

        until(found, what=f"{process.log} says {text!r}")
        return process

    def scheduler(self, **options):
        """The first one: returns once it leads."""
        return self.said(self.start("scheduler", **options), "Leading")

    def worker(self, name, *flags, **options):
        """Returns once the leader gives it work."""
        return self.workers([name], *flags, **options)[0]

    def workers(self, names, *flags, **options):
        started = [self.start("worker", "--node", name, *flags, **options) for name in names]
        for process in started:
            self.said(process, "is up")
        until(lambda: all(self.node_states().get(name) in ("up", "draining") for name in names), what=f"{names} are up")
        return started

    def stop(self, *processes):
        """In turn, as a service manager would."""
        for process in processes:
            process.terminate()
            assert process.wait(60) == 0

    def node_states(self):
        return {node.name: node.state for node in self.client.nodes()}

    def cli(self, *arguments, code=0, env=None, input=None):
        done = subprocess.run(
            [JOBNET, *arguments],
            cwd=self.folder,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def apply(self, jobnets, **top):
        """`jobnets` is a mapping or YAML text."""
        return self.client.apply(
            {**top, "jobnets": yaml.load(jobnets, yaml.BaseLoader) if isinstance(jobnets, str) else jobnets}
        )

    def run(self, jobnet, params=None):
        """Submit it, and wait for its end."""
        return self.client.wait(self.client.submit(jobnet, params).id, timeout=120)

    def reaches(self, run, state, job=None):
        """The run, once it or that job of it is in this state."""

        def reached():
            now = self.client.acting(run.tenant).show(run.id)
            return (now.jobs[job] if job else now).state == state and now

        return until(reached, what=f"{job or 'run'} of {run.jobnet} is {state}")

    def open(self, name="open"):
        (self.folder / name).touch()

    def witness(self, what=None):
        """What jobs noted of themselves, in order."""
        path = self.folder / "witness.log"
        lines = path.read_text().splitlines() if path.exists() else []
        events = [
            dict(zip(("what", "at", "node", "tenant", "jobnet", "job", "run"), line.split(), strict=True))
            for line in lines
        ]
        return [event for event in events if what in (None, event["what"])]
