"""The round has namespaces of its own, so that however it ends, the kernel removes its processes, mounts and links."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.containers.commands import ROOT, run

UNSHARE = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
# A shell is the first process, since it reaps the daemons that Podman leaves to it.
INIT = ("sh", "-c", '"$@"; exit $?', "init")
PODMANS_HOME = Path("/var/lib/containers")


def run_apart(command, seconds):
    """Returns the exit status of the command, which has no network but its own."""
    before = _traces()
    process = subprocess.Popen([*UNSHARE, "--net", *INIT, *command], cwd=ROOT, start_new_session=True)
    try:
        return process.wait(seconds)
    finally:
        if process.poll() is None:
            _end(process)
        # No namespace takes these with it. The kernel refuses to remove one that is in use.
        for folder in sorted(_traces() - before, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _end(unshare):
    """`unshare` exits only after all in its namespace have, so it is their first process that is killed."""
    with suppress(OSError, subprocess.TimeoutExpired):
        for child in Path(f"/proc/{unshare.pid}/task/{unshare.pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        unshare.wait(30)
    unshare.kill()
    unshare.wait()


def _traces():
    """These are Podman's control groups, and a mount point that `furnish` may have to make."""
    top = Path("/sys/fs/cgroup")
    parents = [*top.glob("libpod_parent"), *top.glob("*/libpod_parent")]
    cgroups = {Path(folder) for parent in parents for folder, _, _ in os.walk(parent)}
    return cgroups | ({PODMANS_HOME} if PODMANS_HOME.exists() else set())


def furnish():
    """Called inside, this turns loopback on and hides the folders where the machine's own Podman keeps its state."""
    if os.getppid() != 1:
        raise SystemExit("Start this with `python -m tests.containers`, which gives it namespaces of its own.")
    run("ip", "link", "set", "lo", "up")
    for folder in ("/run", "/dev/shm", PODMANS_HOME):
        run("mount", "--mkdir", "--types", "tmpfs", "tmpfs", folder)
    # It may have been a link into /run, and Podman needs it to be there.
    resolver = Path("/etc/resolv.conf").resolve()
    if resolver.is_relative_to("/run"):
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.touch()
