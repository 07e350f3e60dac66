"""The files that a shell job is handed, in the node's temporary folder."""

import os
import pwd
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from jobnet_worker.node import NodeConfig


class NotWritten(OSError):
    """The temporary folder did not take a file."""


def temporary_folder(config: NodeConfig) -> str:
    """`$TMPDIR`, or else `/tmp`.

    `tempfile` would settle on whichever folder has room when a process first asks, even the working folder. A node's
    processes could then disagree on whether there is room.
    """
    return os.path.abspath(config.environment.get("TMPDIR") or "/tmp")


@contextmanager
def temporary_file(folder: str, user: pwd.struct_passwd | None, purpose: str, content: bytes) -> Iterator[str]:
    """Yields the path of a new file that only this user can read. Raises NotWritten if it cannot be made."""
    path = None
    try:
        try:
            descriptor, path = tempfile.mkstemp(prefix=f"jobnet-{purpose}-", dir=folder)
            with open(descriptor, "wb") as file:
                if user:
                    os.fchown(descriptor, user.pw_uid, user.pw_gid)
                file.write(content)
        except OSError as error:
            raise NotWritten(error.errno, error.strerror, folder) from None
        yield path
    finally:
        if path:
            with suppress(OSError):  # A folder that has turned read-only must not change the job's outcome.
                os.unlink(path)
