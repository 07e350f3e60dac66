"""`run` jobs. Parameters reach them as variables only, so nothing of a parameter is ever parsed by a shell."""

import os
import pwd
import stat
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from jobnet_worker.runners.group import Group
from jobnet_worker.runners.outcome import OUTPUTS_BYTES, Outcome, exited
from jobnet_worker.runners.watch import Watch


def run(
    work: dict[str, Any], env: dict[str, str], cwd: str, watch: Watch, folder_lock: int, user: pwd.struct_passwd | None
) -> Outcome:
    line = work["run"]
    command = [work.get("shell", "/bin/sh"), "-c", line] if isinstance(line, str) else line
    with ExitStack() as stack:
        descriptor, outputs_path = tempfile.mkstemp(prefix="jobnet-output-")
        stack.callback(Path(outputs_path).unlink, missing_ok=True)
        if user:
            os.fchown(descriptor, user.pw_uid, user.pw_gid)
        os.close(descriptor)
        stdin = stack.enter_context(tempfile.TemporaryFile())
        stdin.write(work.get("stdin", "").encode())
        stdin.seek(0)
        group = stack.enter_context(closing(Group(folder_lock, user)))
        process = group.start(command, stdin=stdin, cwd=cwd, env=env | {"JOBNET_OUTPUT": outputs_path})
        watch.until(group, lambda: process.poll() is not None)
        watch.linger(group)
        group.kill()
        watch.drain(group)

        code = process.returncode
        outcome = exited(code) if code else Outcome("finished", 0)
        if code in work.get("warn_codes", ()):
            outcome.state = "warning"
        try:
            outcome.outputs = _read_outputs(outputs_path, user.pw_uid if user else os.geteuid())
        except ValueError as error:
            return outcome if outcome.state == "error" else Outcome("error", code, str(error))
        return outcome


def _read_outputs(path: str, owner: int) -> dict[str, str]:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return {}
    with open(descriptor, "rb") as file:
        found = os.fstat(descriptor)
        # The job may run as a weaker user, who must not get another's file read for them.
        data = file.read(OUTPUTS_BYTES + 1) if stat.S_ISREG(found.st_mode) and found.st_uid == owner else b""
    if len(data) > OUTPUTS_BYTES:
        raise ValueError("Its outputs are over the limit of 64 KiB.")
    outputs = {}
    for number, line in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        name, equals, value = line.removesuffix("\r").partition("=")
        if equals and name.strip():
            outputs[name.strip()] = value
        elif line.strip():
            raise ValueError(f"Line {number} of $JOBNET_OUTPUT is not of the form name=value.")
    return outputs
