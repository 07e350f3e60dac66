"""`jobnet up`: Redis, a scheduler, a worker and the web server as child processes, each restarted if it dies."""

import fcntl
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import redis

from jobnet.cli.changes import print_changes
from jobnet.cli.definitions import apply_files
from jobnet.cli.printing import complain, say
from jobnet.client import Client
from jobnet.definitions.python.modules import module_name
from jobnet.errors import JobnetError
from jobnet.settings import Settings, load_settings
from jobnet.store import schema
from jobnet.store.database import Database
from jobnet_worker import linux
from jobnet_worker.journal import try_lock

DEFAULT_PORT = 8750
NODE = "local"
TOKEN_NAME = "jobnet up"
START_SECONDS = 120
CLIENT_SECRET = "JOBNET_OIDC_CLIENT_SECRET"


def _follow_parent() -> None:
    linux.signal_on_parents_death(signal.SIGTERM)


@dataclass
class Part:
    name: str
    command: list[str]
    descriptors: tuple[int, ...] = ()
    own_variables: dict[str, str] = field(default_factory=dict, repr=False)
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0

    def start(self) -> None:
        # In a session of its own, so that Ctrl-C reaches only `up`, which stops the parts in order.
        self.process = subprocess.Popen(
            self.command,
            env=os.environ | self.own_variables,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=self.descriptors,
            preexec_fn=_follow_parent,
        )
        self.started_at = time.monotonic()

    @property
    def dead(self) -> bool:
        return self.process is not None and self.process.poll() is not None

    def stop(self, stops_asked: Callable[[], int]) -> None:
        """Each further Ctrl-C is passed on, which has the worker cancel its jobs."""
        sent = 0
        while self.process and not self.dead:
            if sent < max(1, stops_asked()):
                sent += 1
                self.process.terminate()
            time.sleep(0.05)


class _Stopped(Exception):
    pass


def _let_the_worker_import(files: list[str]) -> None:
    """It finds modules in the working folder by itself."""
    roots = {str(module_name(Path(file))[0]) for file in files if file.endswith(".py")} - {os.getcwd(), *sys.path}
    if roots:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), *sorted(roots))))


def run_everything(files: list[str], port: int | None, worker_flags: list[str], tenant: str | None) -> None:
    os.environ.pop("JOBNET_URL", None)
    settings = load_settings()
    lock = os.open(settings.make_home() / "up.lock", os.O_RDWR | os.O_CREAT, 0o600)
    if not try_lock(lock):
        raise JobnetError(
            f"`jobnet up` is already running on {settings.home}. To change its jobnets, use `jobnet apply`."
        )
    _outwait_former_worker(settings)
    database = Database(settings.database())
    schema.prepare(database, upgrade=True)
    database.close()
    listener = _take_port(port)
    port = listener.getsockname()[1]
    os.environ.setdefault("JOBNET_WEB_URL", f"http://127.0.0.1:{port}")
    # Only the web server gets the secret, since jobs could read it in the environment of Redis.
    for_web = {CLIENT_SECRET: os.environ.pop(CLIENT_SECRET, "")} if load_settings().sign_on() else {}
    client = Client(tenant)
    changes = apply_files(client, files) if files else []
    if changes:
        print_changes(changes)
    _let_the_worker_import(files)

    jobnet = [sys.executable, "-P", "-m", "jobnet"]
    parts = [
        Part("The scheduler", [*jobnet, "scheduler", "--log-runs"]),
        Part("The web server", [*jobnet, "web", f"--descriptor={listener.fileno()}"], (listener.fileno(),), for_web),
        Part("The worker", [*jobnet, "worker", f"--node={NODE}", f"--api-url=http://127.0.0.1:{port}", *worker_flags]),
    ]
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under `nohup`.
            signal.signal(number, lambda number, _: stops.append(number))

    def wait_until(ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if stops:
                raise _Stopped
            for part in parts:
                if part.dead or time.monotonic() > deadline:
                    raise JobnetError(f"{part.name if part.dead else 'jobnet'} did not start.")
            time.sleep(0.05)

    try:
        if not settings.redis_url:
            parts.insert(0, _embedded_redis(settings))
            parts[0].start()
            wait_until(lambda: _answers(settings))
        for part in parts[-3:]:
            part.start()
        began = time.time()
        wait_until(lambda: _serves(port) and _has_joined(client, began))
        _revoke_own_tokens(client)
        token = client.token_create("admin", all_tenants=True, name=TOKEN_NAME).token
        say(f"jobnet is up, with its state in {settings.home}. Ctrl-C stops it.")
        if os.environ.get("JOBNET_HOME"):
            say(f"For commands in another terminal: export JOBNET_HOME={shlex.quote(str(settings.home))}")
        say(f"Console: http://127.0.0.1:{port}/login?token={token}")
        while not stops:
            _restart_dead(parts)
            time.sleep(0.1)
    except _Stopped:
        pass
    finally:
        with suppress(OSError):
            say("Stopping: running jobs finish first. Ctrl-C again cancels them." if stops else "Stopping.")
        listener.close()
        for part in reversed(parts):
            part.stop(lambda: len(stops))
        _revoke_own_tokens(client)


def _outwait_former_worker(settings: Settings) -> None:
    """When `up` is killed, its worker lets running jobs finish."""
    with suppress(FileNotFoundError), open(settings.node_folder(NODE) / "lock") as lock:
        if not try_lock(lock.fileno()):
            say("The worker of an earlier `jobnet up` is still finishing its jobs. Waiting for it to end.")
            fcntl.flock(lock, fcntl.LOCK_EX)


def _restart_dead(parts: list[Part]) -> None:
    for part in parts:
        if part.dead and time.monotonic() - part.started_at > 1:
            complain(f"{part.name} died. Starting it again.")
            part.start()


def _embedded_redis(settings: Settings) -> Part:
    """It keeps nothing on disk, since SQL holds the truth, and listens on no port."""
    path = settings.redis_socket()
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    say(
        f"Redis: {server}."
        if server
        else "Redis: the built-in fakeredis, since no redis-server or valkey-server is on PATH."
    )
    path.unlink(missing_ok=True)
    if server is None:
        return Part("Redis", [sys.executable, "-P", "-m", "jobnet.service.fake_redis", str(path)])
    options = {"port": "0", "unixsocket": str(path), "unixsocketperm": "700", "save": "", "dir": str(path.parent)}
    options["logfile"] = str(path.with_name("redis.log"))
    return Part("Redis", [server, *(word for name, value in options.items() for word in (f"--{name}", value))])


def _take_port(port: int | None) -> socket.socket:
    """It is held from now on, so that the link which is printed cannot lead to another program."""
    for candidate in (DEFAULT_PORT, 0) if port is None else (port,):
        try:
            return socket.create_server(("127.0.0.1", candidate))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
    raise JobnetError(f"Cannot listen on port {port}: {cause}. Choose another with --port.")


def _answers(settings: Settings) -> bool:
    with suppress(redis.RedisError), settings.redis().connect() as connection:
        return bool(connection.ping())
    return False


def _serves(port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port, timeout=1)) as connection:
        connection.request("GET", "/healthz")
        return bool(connection.getresponse().read())
    return False


def _has_joined(client: Client, since: float) -> bool:
    health = client.backend.settings.node_folder(NODE) / "healthy"
    consuming = health.exists() and health.stat().st_mtime >= since
    if not consuming:
        return False
    status = client.status()
    # A database that stands still gets no leader until `jobnet recover`, which the scheduler's log asks for.
    return status.standing_still or (
        status.healthy and any(node.name == NODE and node.state != "down" for node in client.nodes())
    )


def _revoke_own_tokens(client: Client) -> None:
    """The link that is printed works only while this `up` runs."""
    for token in client.token_list():
        if token.name == TOKEN_NAME and not (token.revoked_at or token.subject):
            client.token_revoke(token.id)
