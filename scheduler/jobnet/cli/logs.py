"""The log of a long-running command."""

import logging
from typing import TYPE_CHECKING

from jobnet_worker import logs

if TYPE_CHECKING:
    from jobnet.settings import Settings


def start_logging(settings: "Settings", every_run: bool = False) -> None:
    logs.start(settings.log_format, settings.log_level)
    shows_runs = every_run or settings.log_level == "debug"
    logging.getLogger("jobnet.runs").setLevel(logging.INFO if shows_runs else logging.getLogger().level)
