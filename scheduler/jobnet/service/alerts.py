"""Delivering alerts, in a thread of the leader's.

An alert is stored in the transaction that causes it and deleted once it is delivered, so it is sent at least once.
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

_PHRASES = {"error": "failed", "missed": "was missed", "late": "is late", "skipped": "was skipped"}
_PHRASES |= {"held": "waits for an operator", "cancelled": "was cancelled", "warning": "ended with a warning"}


@dataclass
class _Channel:
    singles: deque[float] = field(default_factory=deque)
    digest_at: float | None = None
    last_digest: float = float("-inf")
    failures: int = 0
    retry_at: float = 0


class Courier:
    def __init__(self, database: Database, web_url: str) -> None:
        self._database, self._web_url = database, web_url.rstrip("/")
        self._channels: dict[tuple[str, str], _Channel] = {}
        self._news, self._over = threading.Event(), False

    def __enter__(self) -> "Courier":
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
        """Send what may be sent now. Returns whether there was anything to send."""
        alerts, channels = tables.alerts.c, tables.channels.c
        bound = (channels.tenant == alerts.tenant) & (channels.name == alerts.channel)
        query = select(alerts.tenant, alerts.channel, channels.url).outerjoin_from(
            tables.alerts, tables.channels, bound
        )
        with self._database.read() as connection:
            waiting = connection.execute(query.distinct()).all()
        for tenant, name, url in waiting:
            channel = self._channels.setdefault((tenant, name), _Channel())
            if now >= max(channel.retry_at, channel.digest_at or 0) and not self._over:
                try:
                    self._deliver_to(tenant, name, url, channel, now)
                    channel.failures = 0
                except _NotDelivered as failure:
                    channel.retry_at = now + min(2**channel.failures, LONGEST_RETRY_SECONDS)
                    channel.failures = min(channel.failures + 1, 20)
                    log.warning("Alerts for channel %s of tenant %s are kept for later: %s.", name, tenant, failure)
        return bool(waiting)

    def _deliver_to(self, tenant: str, name: str, url: str | None, channel: _Channel, now: float) -> None:
        if url is None:
            raise _NotDelivered(f"it has no URL; bind one with `jobnet channel set {name} URL`")
        alerts = tables.alerts.c
        query = select(tables.alerts).where(alerts.tenant == tenant, alerts.channel == name).order_by(alerts.id)
        with self._database.read() as connection:
            pending = list(connection.execute(query.limit(ALERTS_IN_A_DIGEST)))
        while channel.singles and now - channel.singles[0] > WINDOW_SECONDS:
            channel.singles.popleft()
        storm = channel.digest_at is not None or now - channel.last_digest < WINDOW_SECONDS
        if not storm and len(pending) + len(channel.singles) <= SINGLES_IN_A_WINDOW:
            for alert in pending:
                self._send(
                    url, _headline(alert), f"{_headline(alert)}. {alert.detail or ''}\n{self._link(alert)}", [alert]
                )
                channel.singles.append(now)
        elif channel.digest_at is None:
            channel.digest_at = max(
                now + DIGEST_AFTER_SECONDS * bool(channel.singles), channel.last_digest + WINDOW_SECONDS
            )
        else:
            self._send(url, f"{tenant}: {len(pending)} alerts", self._digest(tenant, pending), pending)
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
