"""Whether this node can start jobs at all.

The probe takes at once all that the start of an ordinary job takes. So a job that cannot start where the probe passes
asks for too much itself, and must fail: given back, it would go from node to node for ever.
"""

import errno
import os
import pwd
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.group import as_user
from jobnet_worker.runners.kill_timer import KillTimer
from jobnet_worker.runners.outcome import NodeUnfit
from jobnet_worker.runners.temporary_files import NotWritten, temporary_file, temporary_folder

FILE_BYTES = 2**20
_PIPES = 5
"""With those that start a process, these are more descriptors than the start of a job has open at once."""
_SHORTAGES = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS, errno.EAGAIN, errno.ENOSPC, errno.EDQUOT}


def may_be_the_nodes_fault(error: Exception) -> bool:
    """Whether the error that kept a job from starting is of a kind that a sick node gives to any job."""
    return isinstance(error, NotWritten) or (isinstance(error, OSError) and error.errno in _SHORTAGES)


def probe(config: NodeConfig) -> None:
    """Raises NodeUnfit if a job could not be started now. It leaves no file, descriptor or process behind."""
    folder, user = temporary_folder(config), _common_user(config)
    with ExitStack() as held:
        with _needed_to("open a pipe"):
            for _ in range(_PIPES):
                for end in os.pipe():
                    held.callback(os.close, end)
        with _needed_to(f"write to its temporary folder {folder}"):
            for content in (bytes(FILE_BYTES), b"", b""):  # A shell job has up to three files.
                held.enter_context(temporary_file(folder, user, "probe", content))
        with _needed_to("make a timer"):
            held.enter_context(closing(KillTimer()))
        with _needed_to("start a process"):
            for each in (None, user):  # A guard, and a job. Each counts as a process until it is waited for.
                process = subprocess.Popen(["/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, env={}, **as_user(each))
                held.callback(process.wait)
                held.callback(process.kill)


def _common_user(config: NodeConfig) -> pwd.struct_passwd | None:
    """The user that all jobs run as, if there is one. A limit that only one tenant has reached is not the node's."""
    if config.run_as and not config.users:
        with suppress(KeyError):
            return pwd.getpwnam(config.run_as)
    return None


@contextmanager
def _needed_to(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NodeUnfit(f"It cannot {action}: {error.strerror}.") from None
