"""What operators have said about a business date, as `next`, `why` and a jobnet's page mark it."""

from collections.abc import Iterable

from jobnet.client.operations.jobnets import Upcoming
from jobnet.engine.records import WAIVE, DateOutcome, DateRecord, Effect, Entry, Override
from jobnet.timing.instants import to_instant
from jobnet.timing.periods import DUSK


def waivers_in(record: DateRecord) -> list[Entry]:
    """Returns the waivers that operators gave, without those that a skip brings."""
    return [each for each in record.entries if each.source.startswith(WAIVE)]


def done_elsewhere_in(record: DateRecord) -> list[Entry]:
    return [each for each in record.having(DateOutcome.SUCCEEDED) if not each.origin]


def mark(coming: Upcoming, overrides: Iterable[Override], record: DateRecord, each_date_once: bool) -> None:
    """Notes on a coming run what its date's overrides, oldest first, and the record of its lock value say."""
    own_time = to_instant(coming.moved_from or coming.at)
    jobs = {each.job: each.effect for each in overrides if each.job and each.selects(coming.trigger, own_time)}
    coming.hold, coming.bypass = ([job for job in jobs if jobs[job] == it] for it in (Effect.HOLD, Effect.BYPASS))
    coming.waived = bool(waivers_in(record))
    # Where a date may have many successes, `done` of one run says nothing of the next.
    coming.done = any(each_date_once or each.nominal_at == DUSK for each in done_elsewhere_in(record))
