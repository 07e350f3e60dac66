"""Delivering alerts, beside the leader's loop.

An alert is stored in the transaction that causes it and deleted once it is delivered, so it is sent at least once.
Each channel is called from a thread of its own, so one that hangs delays neither the leader nor the other channels.
What only some recipients took is queued again for each of the rest, so a dead address holds up nobody else.
"""

import logging
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import get_args
from urllib.parse import quote

from jobnet.errors import Unreachable
from jobnet.service.recipients import Message, Severity, recipients_of
from jobnet.store import alerts
from jobnet.store.alerts import Queue, Unsent
from jobnet.store.database import Database
from jobnet.timing.instants import DAY

log = logging.getLogger(__name__)

WINDOW_SECONDS = 60
SINGLES_IN_A_WINDOW = 5
DIGEST_AFTER_SECONDS = 10
"""The first digest of a storm waits this long for more; later ones come once a window."""
LONGEST_RETRY_SECONDS = 300
ALERTS_IN_A_DIGEST = 10_000
LINES_IN_A_DIGEST = 15
CHANNELS_AT_ONCE = 16
KEPT_FOR_ONE_RECIPIENT = DAY

_PHRASES = {"error": "failed", "missed": "was missed", "late": "is late", "skipped": "was skipped"}
_PHRASES |= {"held": "waits for an operator", "cancelled": "was cancelled", "warning": "ended with a warning"}
_PHRASES |= {"at_risk": "is at risk of missing its deadline"}
_SEVERITIES: dict[str, Severity] = {"error": "failure", "missed": "failure"}
_SEVERITIES |= {"finished": "success", "recovered": "success"}


@dataclass
class _Pace:
    """When a queue may be sent next."""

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
        self._paces: dict[Queue, _Pace] = {}
        self._calls: dict[Queue, threading.Thread] = {}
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
        waiting = alerts.queues(self._database)
        due = []
        for queue, url in waiting.items():
            pace = self._paces.get(queue)
            if pace is None or pace.url != url:
                # A new URL is tried at once, however long the old one had been failing.
                pace = self._paces[queue] = _Pace(url)
            if queue not in self._calls and now >= max(pace.retry_at, pace.digest_at or 0):
                due.append((queue, pace))
        for queue, pace in sorted(due, key=lambda each: each[1].tried_at):
            if len(self._calls) < CHANNELS_AT_ONCE and not self._over:
                pace.tried_at = now
                self._calls[queue] = threading.Thread(target=self._call, args=(queue, pace, now), daemon=True)
                self._calls[queue].start()
        return bool(waiting)

    def wait(self) -> None:
        """Until what `deliver` started is over."""
        for call in self._calls.values():
            call.join()

    def _call(self, queue: Queue, pace: _Pace, now: float) -> None:
        try:
            self._deliver_to(queue, pace, now)
            pace.failures = 0
        except Exception as failure:
            pace.retry_at = now + min(2**pace.failures, LONGEST_RETRY_SECONDS)
            pace.failures = min(pace.failures + 1, 20)
            # Another error's text might quote the URL, which holds the channel's credentials.
            cause = str(failure) if isinstance(failure, _NotDelivered | Unreachable) else type(failure).__name__
            log.warning("Alerts for %s are kept for later: %s.", _named(queue), cause.rstrip("."))

    def _deliver_to(self, queue: Queue, pace: _Pace, now: float) -> None:
        url = pace.url
        if url is None:
            raise _NotDelivered(f"it has no URL; bind one with `jobnet channel set {queue.channel} URL`")
        if queue.recipient and (dropped := alerts.drop(self._database, queue, KEPT_FOR_ONE_RECIPIENT)):
            log.warning("Gave up on %d alerts for one recipient of %s. The others have them.", dropped, _named(queue))
        pending = alerts.oldest(self._database, queue, ALERTS_IN_A_DIGEST)
        if not pending:
            return
        while pace.singles and now - pace.singles[0] > WINDOW_SECONDS:
            pace.singles.popleft()
        storm = pace.digest_at is not None or now - pace.last_digest < WINDOW_SECONDS
        if not storm and len(pending) + len(pace.singles) <= SINGLES_IN_A_WINDOW:
            for alert in pending:
                self._send(queue, url, self._single(alert), [alert])
                pace.singles.append(now)
                if self._over:
                    break
        elif pace.digest_at is None:
            pace.digest_at = max(now + DIGEST_AFTER_SECONDS * bool(pace.singles), pace.last_digest + WINDOW_SECONDS)
        else:
            message = self._single(pending[0]) if len(pending) == 1 else self._digest(queue.tenant, pending)
            self._send(queue, url, message, pending)
            pace.digest_at, pace.last_digest = None, now

    def _single(self, alert: Unsent) -> Message:
        lines = (
            alerts.output(self._database, alert).splitlines()[-alert.lines :] if alert.attempt and alert.lines else []
        )
        body = f"{_headline(alert)}. {alert.detail or ''}\n{self._link(alert)}"
        return Message(_headline(alert), body, _severity(alert), "\n".join(lines))

    def _digest(self, tenant: str, pending: list[Unsent]) -> Message:
        counts = Counter(_headline(alert) for alert in pending)
        latest = {_headline(alert): alert for alert in pending}
        lines = [
            f"{headline} ({count}x). {latest[headline].detail or ''} {self._link(latest[headline])}"
            for headline, count in counts.most_common(LINES_IN_A_DIGEST)
        ]
        if rest := counts.total() - sum(count for _, count in counts.most_common(LINES_IN_A_DIGEST)):
            lines.append(f"And {rest} more: {self._web_url}/t/{quote(tenant)}/")
        worst = max(map(_severity, pending), key=get_args(Severity).index)
        return Message(f"{tenant}: {len(pending)} alerts", "\n".join(lines), worst)

    def _link(self, alert: Unsent) -> str:
        page = f"runs/{alert.run_id}" if alert.run_id else f"jobnets/{quote(alert.jobnet, safe='')}"
        return f"{self._web_url}/t/{quote(alert.tenant)}/{page}"

    def _send(self, queue: Queue, url: str, message: Message, covered: list[Unsent]) -> None:
        everyone = recipients_of(url)
        if not everyone:
            raise _NotDelivered("Apprise no longer takes its URL")
        # None is left if the one that lagged has been taken off the channel.
        wanted = {number: each for number, each in enumerate(everyone, 1) if queue.recipient in ("", each.id)}
        failed = {number: each.id for number, each in wanted.items() if not each.takes(message)}
        if failed and len(failed) == len(wanted):
            who = f"recipient {min(failed)} of {len(everyone)}" if queue.recipient else "it"
            raise _NotDelivered(f"{who} refused the message or did not answer")
        alerts.sent(self._database, queue, covered, except_to=set(failed.values()))


class _NotDelivered(Exception):
    pass


def _headline(alert: Unsent) -> str:
    return f"{alert.tenant}/{alert.jobnet} {_PHRASES.get(alert.what, alert.what)}"


def _severity(alert: Unsent) -> Severity:
    return _SEVERITIES.get(alert.what, "warning")


def _named(queue: Queue) -> str:
    return f"channel {queue.channel} of tenant {queue.tenant}"
