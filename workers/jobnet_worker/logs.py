"""The log of a long-running process: plain lines for people, or one JSON object a line."""

import json
import logging
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Users' text with its control characters spelled out, so that none reaches a terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = "" if record.levelno <= logging.INFO else f"{record.levelname.lower()}: "
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {level}{plain(super().format(record)).rstrip()}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat()
        message = super().format(record).rstrip()
        return json.dumps({"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message})


def start(form: str, level: str, file: str | None = None) -> None:
    handler = WatchedFileHandler(file, encoding="utf-8") if file else logging.StreamHandler()
    handler.setFormatter(_Json() if form == "json" else _Plain())
    logging.basicConfig(handlers=[handler], level=logging.ERROR if level == "error" else logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("jobnet", "jobnet_worker"):
        logging.getLogger(name).setLevel(level.upper())


def refuse(sentence: str, file: str | None) -> None:
    """Say why the process ends. A worker that has detached has only its log file to say that in."""
    print(plain(sentence), file=sys.stderr, flush=True)
    if file:
        with suppress(OSError), open(file, "a", encoding="utf-8") as log:
            print(plain(sentence), file=log)
