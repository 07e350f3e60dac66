"""fakeredis on a Unix socket, for `jobnet up` where no Redis is installed.

It does not enforce passwords, so it must never get a TCP port.
"""

import os
import socket
import sys
from itertools import count
from typing import Any

from fakeredis import TcpFakeServer


class UnixFakeServer(TcpFakeServer):
    address_family = socket.AF_UNIX
    request_queue_size = 128
    _peers = count()

    def get_request(self) -> tuple[Any, Any]:
        """It tells clients apart by their address, which Unix sockets do not have."""
        connection, _ = self.socket.accept()
        return connection, ("peer", next(self._peers))


if __name__ == "__main__":
    path: Any = sys.argv[1]
    if os.path.exists(path):
        os.unlink(path)
    os.umask(0o077)
    UnixFakeServer(path).serve_forever()
