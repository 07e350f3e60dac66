"""Delivering alerts, beside the leader's loop.

An alert is stored in the transaction that causes it and deleted once it is delivered, so it is sent at least once.
Each channel is called from a thread of its own, so one that hangs delays neither the leader nor the other channels.
"""

import logging
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from sqlalchemy import select

from jobnet.errors import Unreachable
from jobnet.store import bulk, tables
from jobnet.store.database import Database

log = logging.getLogger(__name__)

WINDOW_SECONDS = 60
SINGLES_IN_A_WINDOW = 5
DIGEST_AFTER_SECONDS = 10
"""The first digest of a storm waits this long for more; later ones come once a window."""
LONGEST_RETRY_SECONDS = 300
ALERTS_IN_A_DIGEST = 10_000
LINES_IN_A_DIGEST = 15
CHANNELS_AT_ONCE = 16

_PHRASES = {"error": "failed", "missed": "was missed", "late": "is late", "skipped": "was skipped"}
_PHRASES |= {"held": "waits for an operator", "cancelled": "was cancelled", "warning": "ended with a warning"}


@dataclass
class _Channel:
    url: str | None
    singles: deque[float] = field(default_factory=deque)
    digest_at: float | None = None
    last_digest: float = float("-inf")
    failures: int = 0
    retry_at: float = 0
    tried_at: float = 0


class AlertSender:
    def __init__(self, database: Database, web_url: str) -> None:
        self._database, self._web_url = database, web_url.rstrip("/")
        self._channels: dict[tuple[str, str], _Channel] = {}
        self._calls: dict[tuple[str, str], threading.Thread] = {}
        self._news, self._over = threading.Event(), False

    def __enter__(self) -> "AlertSender":
        threading.Thread(target=self._run, name="alerts", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over = True
        self._news.set()

    def wake(self) -> None:
        self._news.set()

    def _run(self) -> None:
        while not self._over:
            self._news.clear()
            try:
                pending = self.deliver(time.monotonic())
            except Unreachable:
                pending = True
            except Exception:
                log.exception("Could not deliver alerts.")
                pending = True
            self._news.wait(0.5 if pending else None)
            time.sleep(0.05)

    def deliver(self, now: float) -> bool:
        """Start sending what may be sent now. Returns whether any alert is waiting."""
        self._calls = {key: call for key, call in self._calls.items() if call.is_alive()}
        alerts, channels = tables.alerts.c, tables.channels.c
        bound = (channels.tenant == alerts.tenant) & (channels.name == alerts.channel)
        query = select(alerts.tenant, alerts.channel, channels.url).outerjoin_from(
            tables.alerts, tables.channels, bound
        )
        with self._database.read() as connection:
            waiting = connection.execute(query.distinct()).all()
        due = []
        for tenant, name, url in waiting:
            channel = self._channels.get((tenant, name))
            if channel is None or channel.url != url:
                # A new URL is tried at once, however long the old one had been failing.
                channel = self._channels[tenant, name] = _Channel(url)
            if (tenant, name) not in self._calls and now >= max(channel.retry_at, channel.digest_at or 0):
                due.append((tenant, name, channel))
        for tenant, name, channel in sorted(due, key=lambda each: each[2].tried_at):
            if len(self._calls) < CHANNELS_AT_ONCE and not self._over:
                channel.tried_at = now
                call = threading.Thread(target=self._call, args=(tenant, name, channel, now), daemon=True)
                self._calls[tenant, name] = call
                call.start()
        return bool(waiting)

    def wait(self) -> None:
        """Until what `deliver` started is over."""
        for call in self._calls.values():
            call.join()

    def _call(self, tenant: str, name: str, channel: _Channel, now: float) -> None:
        try:
            self._deliver_to(tenant, name, channel, now)
            channel.failures = 0
        except Exception as failure:
            channel.retry_at = now + min(2**channel.failures, LONGEST_RETRY_SECONDS)
            channel.failures = min(channel.failures + 1, 20)
            # Another error's text might quote the URL, which holds the channel's credentials.
            cause = str(failure) if isinstance(failure, _NotDelivered | Unreachable) else type(failure).__name__
            log.warning("Alerts for channel %s of tenant %s are kept for later: %s.", name, tenant, cause.rstrip("."))

    def _deliver_to(self, tenant: str, name: str, channel: _Channel, now: float) -> None:
        url = channel.url
        if url is None:
            raise _NotDelivered(f"it has no URL; bind one with `jobnet channel set {name} URL`")
        alerts = tables.alerts.c
        query = select(tables.alerts).where(alerts.tenant == tenant, alerts.channel == name).order_by(alerts.id)
        with self._database.read() as connection:
            pending = list(connection.execute(query.limit(ALERTS_IN_A_DIGEST)))
        if not pending:
            return
        while channel.singles and now - channel.singles[0] > WINDOW_SECONDS:
            channel.singles.popleft()
        storm = channel.digest_at is not None or now - channel.last_digest < WINDOW_SECONDS
        if not storm and len(pending) + len(channel.singles) <= SINGLES_IN_A_WINDOW:
            for alert in pending:
                self._send(
                    url, _headline(alert), f"{_headline(alert)}. {alert.detail or ''}\n{self._link(alert)}", [alert]
                )
                channel.singles.append(now)
                if self._over:
                    break
        elif channel.digest_at is None:
            channel.digest_at = max(
                now + DIGEST_AFTER_SECONDS * bool(channel.singles), channel.last_digest + WINDOW_SECONDS
            )
        else:
            title = _headline(pending[0]) if len(pending) == 1 else f"{tenant}: {len(pending)} alerts"
            self._send(url, title, self._digest(tenant, pending), pending)
            channel.digest_at, channel.last_digest = None, now

    def _digest(self, tenant: str, pending: list[Any]) -> str:
        counts = Counter(_headline(alert) for alert in pending)
        latest = {_headline(alert): alert for alert in pending}
        lines = [
            f"{headline} ({count}x). {latest[headline].detail or ''} {self._link(latest[headline])}"
            for headline, count in counts.most_common(LINES_IN_A_DIGEST)
        ]
        if rest := counts.total() - sum(count for _, count in counts.most_common(LINES_IN_A_DIGEST)):
            lines.append(f"And {rest} more: {self._web_url}/t/{quote(tenant)}/")
        return "\n".join(lines)

    def _link(self, alert: Any) -> str:
        return f"{self._web_url}/t/{quote(alert.tenant)}/runs/{alert.run_id}"

    def _send(self, url: str, title: str, body: str, covered: list[Any]) -> None:
        import apprise

        # Its warnings may quote the URL, which holds the channel's credentials.
        logging.getLogger("apprise").setLevel(logging.CRITICAL)
        if not apprise.Apprise(url).notify(body=body, title=title, body_format=apprise.NotifyFormat.TEXT):
            raise _NotDelivered("it refused the message or did not answer")
        with self._database.write() as connection:
            bulk.write(connection, (tables.alerts, "delete", [{"id": alert.id} for alert in covered]))


class _NotDelivered(Exception):
    pass


def _headline(alert: Any) -> str:
    return f"{alert.tenant}/{alert.jobnet} {_PHRASES.get(alert.what, alert.what)}"
