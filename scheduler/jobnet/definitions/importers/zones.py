"""The zone that cron, and Celery on local time, go by."""

from tzlocal import get_localzone_name

from jobnet.errors import BadInput
from jobnet.timing.instants import parse_zone


def machine_zone(given: str | None) -> str:
    """That of the machine which ran the schedules: this one, unless the user gave another."""
    if given:
        return parse_zone(given).key
    try:
        return parse_zone(get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        raise BadInput("cannot tell this machine's time zone; give it with --timezone") from None
