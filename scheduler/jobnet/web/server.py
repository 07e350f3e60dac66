"""The process that serves the API and the console."""

import logging
import os
import signal
import socket

import uvicorn

from jobnet.client import Client
from jobnet.errors import JobnetError
from jobnet.settings import Settings
from jobnet.web.app import create_app
from jobnet.web.bounds import HEAD_BYTES

log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int, descriptor: int | None = None) -> None:
    """With a `descriptor`, on that socket, which is listening already."""
    # Naming the database makes the client direct, whatever JOBNET_URL says.
    with Client(database_url=settings.database()) as client:
        # No access log: the address of a sign-in link holds a token.
        config = uvicorn.Config(
            create_app(client),
            http="h11",
            h11_max_incomplete_event_size=HEAD_BYTES,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        server = uvicorn.Server(config)
        # Uvicorn raises the signal again once it has stopped, which would otherwise end the process with a failure.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        where = client.backend.database.where
        with _listen(host, port) if descriptor is None else socket.socket(fileno=descriptor) as listener:
            # Accepted connections inherit this. Without it, each answer on a kept connection waits 40 ms for an ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            log.info("Serving %s on %s port %d.", where, host, listener.getsockname()[1])
            server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except OSError as error:
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise JobnetError(f"Cannot listen on {host} port {port}: {cause}.") from None
