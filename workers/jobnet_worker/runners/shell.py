"""`run` jobs. Parameters reach them as variables and in a file, so nothing of a parameter is ever parsed by a shell."""

import json
import os
import stat
import subprocess
from contextlib import ExitStack, closing
from typing import Any

from jobnet_worker.node import NodeConfig
from jobnet_worker.results import without_results
from jobnet_worker.runners.environment import Environment
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.outcome import LISTS_BYTES, OUTPUTS_BYTES, OVER_LIMIT, Outcome, exited
from jobnet_worker.runners.temporary_files import temporary_file, temporary_folder
from jobnet_worker.runners.watch import Watch
from jobnet_worker.work import Shell, text_of

_MOST_BYTES = LISTS_BYTES + OUTPUTS_BYTES


def run(
    work: Shell,
    params: dict[str, Any],
    environment: Environment,
    config: NodeConfig,
    watch: Watch,
    guard_holds: tuple[int, ...],
) -> Outcome:
    command = [work.shell, "-c", work.run] if isinstance(work.run, str) else work.run
    user, folder = environment.account.user, temporary_folder(config)
    with ExitStack() as stack:
        outputs_path = stack.enter_context(temporary_file(folder, user, "output", b""))
        files = {
            "JOBNET_OUTPUT": outputs_path,
            "JOBNET_PARAMS": stack.enter_context(temporary_file(folder, user, "params", params_file(params))),
        }
        stdin: Any = subprocess.DEVNULL
        if work.stdin:
            with temporary_file(folder, None, "stdin", work.stdin.encode()) as path:
                stdin = stack.enter_context(open(path, "rb"))
        variables = environment.account.variables | environment.of_process | environment.of_attempt | files
        group = stack.enter_context(closing(Group(guard_holds, user)))
        process = group.start(command, stdin=stdin, cwd=environment.cwd or config.workdir, env=variables)
        watch.job_began = True
        watch.note_load()
        watch.until(group, lambda: process.poll() is not None)
        watch.linger(group)
        group.kill()
        watch.drain(group)

        code = process.returncode
        outcome = exited(code) if code else Outcome("finished", 0)
        if code in work.warn_codes:
            outcome.state = "warning"
        try:
            outcome.outputs = read_outputs(outputs_path, user.pw_uid if user else os.geteuid())
        except ValueError as error:
            return outcome if outcome.state == "error" else Outcome("error", code, str(error))
        return outcome


def params_file(params: dict[str, Any]) -> bytes:
    """What `$JOBNET_PARAMS` holds. A number on its own is text there, however it was given."""
    shown = {
        name: text_of(value) if type(value) in (int, float) else value
        for name, value in without_results(params).items()
    }
    return json.dumps(shown, ensure_ascii=False).encode()


def read_outputs(path: str, owner: int) -> dict[str, str]:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return {}
    with open(descriptor, "rb") as file:
        found = os.fstat(descriptor)
        # The job may run as a weaker user, who must not get another's file read for them.
        data = (
            file.read(min(found.st_size, _MOST_BYTES + 1))
            if stat.S_ISREG(found.st_mode) and found.st_uid == owner
            else b""
        )
    if len(data) > _MOST_BYTES:
        raise ValueError(OVER_LIMIT)
    outputs = {}
    for number, line in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        name, equals, value = line.removesuffix("\r").partition("=")
        if equals and name.strip():
            outputs[name.strip()] = value
        elif line.strip():
            raise ValueError(f"Line {number} of $JOBNET_OUTPUT is not of the form name=value.")
    return outputs
