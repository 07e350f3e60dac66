"""Templates, and the forms in which they show times and addresses."""

import json
import re
import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from jobnet.client.implementations.error_search import without_colour
from jobnet.timing.instants import DAY, HOUR, MINUTE, SECOND, Duration, format_duration, to_instant
from jobnet.web.bounds import LIMITS, joined

SIGNS = {
    "finished": "✓",
    "warning": "!",
    "error": "✕",
    "unknown": "?",
    "missed": "∅",
    "skipped": "»",
    "passed": "»",
    "cancelled": "■",
    "held": "‖",
    "running": "▸",
    "queued": "…",
    "waiting": "…",
    "pending": "○",
    "late": "◷",
    "paused": "‖",
    "up": "✓",
    "draining": "▾",
    "down": "✕",
    "delayed": "◷",
    "met": "✓",
    "on_track": "✓",
    "at_risk": "!",
    "to_come": "○",
    "blocked": "⊘",
}
"""Each state has a sign as well as a colour."""

WAITS = {
    "overlap": "for an earlier run",
    "no_slot": "for a slot on a node",
    "excluded": "for the end of an excluded time",
    "scheduler_down": "for a scheduler",
    "previous": "for an earlier business date",
    "paused": "for the end of a pause",
}
"""By the reason that a run had until it started."""


def address(tenant: str, *path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"/t/{quote(tenant)}/{'/'.join(quote(part, safe='') for part in path)}{'?' if given else ''}{given}"


def roughly(duration: Duration) -> str:
    """To two units at most."""
    step = next((step for size, step in ((DAY, HOUR), (HOUR, MINUTE), (10 * SECOND, SECOND)) if duration >= size), None)
    return format_duration(max(0, duration - duration % (step or SECOND // 100)))


def _between(start: datetime, end: datetime) -> Duration:
    # By timestamp, since datetimes of one zone subtract as wall times.
    return round((end.timestamp() - start.timestamp()) * SECOND)


def _relative(moment: datetime, now: datetime) -> str:
    gap = abs(_between(moment, now))
    words = roughly(gap - gap % (MINUTE if gap >= MINUTE else SECOND))
    return "now" if gap < SECOND else f"{words} ago" if _between(moment, now) > 0 else f"in {words}"


def _linked(sentence: str, tenant: str) -> Markup:
    """A sentence in which each run's id is a link."""
    parts = re.split(r"\b([0-9a-f]{20})\b", sentence)
    link = Markup('<a href="{}">{}</a>')
    return Markup().join(
        link.format(address(tenant, "runs", part), part) if number % 2 else part for number, part in enumerate(parts)
    )


def _written(moment: datetime, now: datetime | None = None) -> str:
    """In full, or briefly if it is told how far from now that is."""
    if now is None:
        return moment.strftime("%Y-%m-%d %H:%M:%S %Z")
    year = " %Y" if abs(_between(moment, now)) > 180 * DAY else ""
    return moment.strftime(f"%a %d %b{year} %H:%M %Z")


_templates = Environment(
    loader=PackageLoader("jobnet.web.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"SIGNS": SIGNS, "address": address, "new_key": secrets.token_hex, "WAITS": WAITS}
_templates.filters |= {
    "linked": _linked,
    "written": _written,
    "without_colour": without_colour,
    "relative": _relative,
    "until": lambda start, end: roughly(_between(start, end)),
    "roughly": roughly,
    "instant": to_instant,
    "json": lambda value: json.dumps(value, ensure_ascii=False),
    "number": "{:,}".format,
}


def render(
    template: str, status: int = 200, /, headers: Mapping[str, str] | None = None, **values: Any
) -> HTMLResponse:
    pieces = (text.encode(errors="replace") for text in _templates.get_template(template).generate(values))
    return HTMLResponse(joined(pieces, LIMITS, "Use the command line for this."), status, headers)
