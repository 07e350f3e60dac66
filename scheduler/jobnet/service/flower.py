"""Real Flower, with safe defaults and without the controls that would go behind the leader's back."""

import ipaddress
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import Any

import redis
from flower import command, urls
from flower.api import BaseApiHandler
from flower.api.control import TaskRevoke
from flower.app import Flower, rewrite_handler
from flower.utils import strtobool
from flower.views.monitor import Metrics
from kombu.exceptions import OperationalError
from tornado import web
from tornado.options import Error as OptionError
from tornado.options import options

from jobnet.definitions.names import hint
from jobnet.errors import BadInput, JobnetError
from jobnet.settings import redis_unreachable
from jobnet_worker.celery_node.own_app import make_app
from jobnet_worker.protocol.address import Address

log = logging.getLogger(__name__)

_DEFAULTS = {
    "address": "127.0.0.1",
    "read_only": True,
    "logging": "none",
    # Autoscaled nodes come and go, each under a new name.
    "purge_offline_workers": 600,
    "tasks_columns": "name,state,args,received,runtime,worker",
}
_REFUSED = r"/api/(?:worker|task/(?:apply|async-apply|send-task|abort|timeout|rate-limit))/.*"


class _Refusal(BaseApiHandler):  # type: ignore[misc]
    @web.authenticated
    def post(self) -> None:
        raise web.HTTPError(403, "Flower may only terminate jobs. For the rest, use `jobnet submit` and `jobnet node`.")


class _Revocation(TaskRevoke):  # type: ignore[misc]
    def write_error(self, status_code: int, **details: Any) -> None:
        # Unless it is asked, a browser that logged in on a task's page sends no password with Terminate.
        if status_code == 401 and options.basic_auth:
            self.set_header("WWW-Authenticate", 'Basic realm="flower"')
        super().write_error(status_code, **details)


class _PrivateMetrics(Metrics):  # type: ignore[misc]
    """They name every tenant's jobs, and Flower serves them without a login."""

    @web.authenticated
    async def get(self) -> None:
        await super().get()


def serve(address: Address, arguments: list[str]) -> None:
    """Until SIGTERM or SIGINT."""
    _configure(arguments)
    try:
        with address.connect() as client:
            client.ping()
    except redis.RedisError as error:
        raise redis_unreachable(address, error) from None
    celery = make_app(address)
    flower = Flower(capp=celery, options=options, **urls.settings)
    flower.broker_uri = repr(address)
    ours = [(_REFUSED, _Refusal), ("/api/task/revoke/(.+)", _Revocation), ("/metrics", _PrivateMetrics)]
    flower.add_handlers(
        ".*", [rewrite_handler(each, options.url_prefix) if options.url_prefix else each for each in ours]
    )
    try:
        port = flower.start_http_server()
    except OSError as error:
        place = options.unix_socket or f"{options.address}:{options.port}"
        raise JobnetError(f"Flower cannot listen on {place}: {error.strerror}.") from None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        if options.enable_events:
            # Flower itself first asks after five seconds, and would miss the jobs until then.
            celery.control.enable_events()
        log.info("Flower is at %s%s.", _place(port), ", read-only" if options.read_only else "")
        with suppress(KeyboardInterrupt):
            flower.start()
    finally:
        flower.stop()
        if options.enable_events:
            # Events cost throughput. Any other Flower switches them on again.
            with suppress(OperationalError, redis.RedisError):
                celery.control.disable_events()


def _configure(arguments: list[str]) -> None:
    """As Flower does: flags over its configuration file over `FLOWER_*` variables, all over our defaults."""
    for name, value in _DEFAULTS.items():
        setattr(options, name, value)
    flags = _flags(arguments)
    try:
        command.apply_env_options()
        command.apply_options("jobnet flower", flags)
    except (OptionError, ValueError, OSError) as error:
        raise BadInput(f"Flower's settings are wrong: {error}.") from None
    command.extract_settings()
    command.setup_logging()
    has_login = options.basic_auth or options.auth
    opened = strtobool(os.environ.get("FLOWER_UNAUTHENTICATED_API") or "false")
    if not (has_login or opened):
        if not (options.unix_socket or _is_loopback(options.address)):
            raise BadInput("Flower shows every tenant's jobs, so beyond loopback it needs --basic-auth or --auth.")
        if not options.read_only:
            raise BadInput("Terminating jobs from Flower needs a login: add --basic-auth or --auth.")


def _flags(arguments: list[str]) -> list[str]:
    """As `--name=value`. Flower would silently drop a misspelt `--basic-auth`, and serve without a login."""
    known = {name.replace("_", "-"): value for name, value in options.items()}
    flags: list[str] = []
    for argument in arguments:
        name = argument.partition("=")[0].lstrip("-").replace("_", "-")
        if argument.startswith("-"):
            if name not in known:
                raise BadInput(f"Flower has no flag --{name}{hint(name, known)}.")
            flags.append(argument)
        elif flags and "=" not in flags[-1]:
            flags[-1] += f"={argument}"
        else:
            raise BadInput("Flower takes only flags, as --name=value.")
    return flags


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _place(port: int | None) -> str:
    if options.unix_socket:
        return str(options.unix_socket)
    host = f"[{options.address}]" if ":" in options.address else options.address or "0.0.0.0"
    return f"{'https' if options.certfile else 'http'}://{host}:{port}/{(options.url_prefix or '').strip('/')}"
