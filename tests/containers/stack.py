"""Compose runs the project's docker-compose.yml through the Docker API of a Podman that has storage of its own."""

import json
import os
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.containers.commands import ROOT, Failed, run
from tests.containers.prerequisites import find
from tests.harness.waiting import until

URL = "http://127.0.0.1:8750"
SOCKET = Path("/run/podman.sock")
NODE_LEASE = 20
"""This is the one setting that differs from the compose file's, where a lost node costs five minutes."""

# Podman's own limits are higher than some machines let even root set.
ENGINE = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
[network]
network_backend = "netavark"
network_config_dir = "/run/networks"
"""
STORAGE = """
[storage]
driver = "overlay"
runroot = "/run/containers/storage"
graphroot = "{folder}/graph"
"""


@dataclass(frozen=True)
class Container:
    name: str
    service: str
    node: str
    """A worker takes this host name as its own."""
    pid: int


class Stack:
    def __init__(self, folder, logs):
        self._logs = logs
        self._background = ThreadPoolExecutor(1)
        passwords = [f"{name}_PASSWORD={secrets.token_hex(24)}\n" for name in ("POSTGRES", "REDIS", "FLOWER")]
        (folder / "containers.conf").write_text(ENGINE)
        (folder / "storage.conf").write_text(STORAGE.format(folder=folder))
        (folder / "env").write_text(f"{''.join(passwords)}JOBNET_NODE_LEASE={NODE_LEASE}s\n")
        self._compose = [find("docker-compose"), "--env-file", folder / "env", "--parallel=1"]
        self._compose += ["--file", ROOT / "docker-compose.yml"]
        # Nothing else is inherited, since a developer's WORK_FOLDER or DOCKER_HOST would lead out of the check.
        self._env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "DOCKER_HOST": f"unix://{SOCKET}",
            # BuildKit would have to be pulled.
            "DOCKER_BUILDKIT": "0",
        }

    def podman(self, *arguments):
        return run("podman", *arguments, env=self._env, seconds=180)

    def compose(self, *arguments):
        return run(*self._compose, *arguments, env=self._env, seconds=400)

    def in_background(self, command, *arguments):
        return self._background.submit(command, *arguments)

    def _logged(self, name, *arguments):
        """The process ends with the round's namespaces."""
        with (self._logs / f"{name}.log").open("a") as log:
            return subprocess.Popen(["podman", *arguments], env=self._env, stdout=log, stderr=log)

    def serve(self):
        self._logged("podman", "system", "service", "--time=0", self._env["DOCKER_HOST"])
        until(SOCKET.exists, what="Podman listens")

    def up(self, workers):
        """Compose waits for the servers' health checks, which Podman runs by itself only under systemd."""
        command = self.in_background(self.compose, "up", "--detach", "--scale", f"worker={workers}")
        while not command.done():
            for name in self.podman("ps", "--format={{.Names}}").split():
                if "postgres" in name or "redis" in name:
                    self.is_healthy(name)
            with suppress(TimeoutError):
                command.result(1)
        command.result()

    def containers(self, service=None):
        """Returns those that are running."""
        found = [
            Container(each["Names"][0], each["Labels"]["com.docker.compose.service"], each["Id"][:12], each["Pid"])
            for each in json.loads(self.podman("ps", "--format=json"))
        ]
        return [each for each in found if service in (None, each.service)]

    def is_healthy(self, name):
        try:
            self.podman("healthcheck", "run", name)
        except Failed:
            return False
        return True

    def state(self, container):
        return json.loads(self.podman("inspect", container.name))[0]["State"]

    def address(self, container):
        """The container must be on a single network."""
        [network] = json.loads(self.podman("inspect", container.name))[0]["NetworkSettings"]["Networks"].values()
        return network["IPAddress"]

    def work_folder(self):
        return Path(self.podman("volume", "inspect", "--format={{.Mountpoint}}", "jobnet_work"))

    def save_logs(self):
        """Logs go with their containers, so this is also called before any are removed."""
        for line in self.podman("ps", "--all", "--format={{.Names}}-{{.ID}}").split():
            (self._logs / f"{line}.log").unlink(missing_ok=True)
            self._logged(line, "logs", line.rpartition("-")[2]).wait(60)
