"""A channel's recipients, one by one. Apprise tells only whether all of them took a message."""

import copy
import hashlib
import logging
import sys
from dataclasses import dataclass
from typing import Any, Literal

Severity = Literal["success", "warning", "failure"]
"""Apprise's types, mildest first. Services show them as colours, and page or close an incident by them."""


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    severity: Severity
    output: str = ""


@dataclass(frozen=True)
class Recipient:
    id: str
    """A digest, since for some services the address is a credential."""
    service: Any

    def takes(self, message: Message) -> bool:
        import apprise

        # A service would refuse a message that is too long each time, and so hold up all later ones.
        limit = self.service.body_maxlen - (0 if self.service.title_maxlen else len(message.title) + 2)
        if self.service.overflow_mode == apprise.OverflowMode.SPLIT:
            limit = sys.maxsize
        body = message.body[: max(limit, 1)]
        if message.output and (room := limit - len(body) - 2) > 0:
            body += f"\n\n{message.output[-room:]}"
        kind, text = message.severity, apprise.NotifyFormat.TEXT
        return bool(apprise.Apprise(self.service).notify(body, message.title, notify_type=kind, body_format=text))


def recipients_of(url: str) -> list[Recipient]:
    import apprise

    # Its warnings may quote the URL, which holds the channel's credentials.
    logging.getLogger("apprise").setLevel(logging.CRITICAL)
    found = []
    services: list[Any] = list(apprise.Apprise(url))
    for service in services:
        targets = getattr(service, "targets", None)
        # A service's length is the most calls that it makes: fewer than its targets if it sends in batches.
        if isinstance(targets, list) and len(targets) == len(service) // (1 + getattr(service, "retry", 0)):
            for target in targets:
                single: Any = copy.copy(service)
                single.targets = [target]
                found.append(Recipient(_digest(str(target)), single))
        else:
            found.append(Recipient(_digest(service.url()), service))
    return found


def _digest(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()[:16]
