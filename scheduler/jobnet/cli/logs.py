"""The log of a long-running command: plain lines for people, or one JSON object a line."""

import json
import logging
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from jobnet.cli.printing import plain

if TYPE_CHECKING:
    from jobnet.settings import Settings


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = "" if record.levelno <= logging.INFO else f"{record.levelname.lower()}: "
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {level}{plain(super().format(record)).rstrip()}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat()
        message = super().format(record).rstrip()
        return json.dumps({"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message})


def start_logging(settings: "Settings", every_run: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if settings.log_format == "json" else _Plain())
    debug = settings.log_level == "debug"
    logging.basicConfig(
        handlers=[handler], level=logging.ERROR if settings.log_level == "error" else logging.WARNING, force=True
    )
    logging.captureWarnings(True)
    for name in ("jobnet", "jobnet_worker"):
        logging.getLogger(name).setLevel(settings.log_level.upper())
    logging.getLogger("jobnet.runs").setLevel(logging.INFO if every_run or debug else logging.getLogger().level)
