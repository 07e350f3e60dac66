"""Whether a person who presses Submit may be doing so for the second time, after a lost answer or the Back button."""

from __future__ import annotations

from typing import Any, NamedTuple

from msgspec.structs import replace

from jobnet import store
from jobnet.client.context import Context
from jobnet.timing.instants import MINUTE, parse_date
from jobnet.web.console.listing import PAGE, Listing

RECENT = 15 * MINUTE


class Repeat(NamedTuple):
    run: str
    sentence: str


def repeat_of(context: Context, submission: dict[str, Any], confirmed: bool) -> Repeat | None:
    jobnet, key, day = submission["jobnet"], f"key:{submission['key']}", submission["business_date"]
    with context.database.read() as connection:
        listing = Listing(context, connection)
        filed_as = store.filing.Filing(connection).of(context.tenant, jobnet)
        keyed = store.submissions.Own(context.database, connection).runs_by_key(context.tenant, jobnet, filed_as, [key])
        if submission["key"] and (first := keyed.get(key)):
            values = ", ".join(f"{name}={value}" for name, value in listing.search.params_of(first).items())
            made = f"run {first.id} for {first.business_date}{f', with {values}' if values else ''}"
            return Repeat(first.id, f"Your earlier Submit went through, and made {made}. Submit another?")
        if confirmed:
            return None
        date = parse_date(day) if day else context.head(connection, jobnet).definition.business_date(listing.now)
        recent = listing.all._replace(jobnets=[jobnet], since=listing.now - RECENT)
        for run in listing.runs([each.id for each in listing.briefs(recent, PAGE) if not each.trigger]):
            asked = listing.search.params_of(replace(run, params=submission["params"]))
            is_same_date = run.business_date == date.isoformat() or (not day and run.scheduled_at > listing.now)
            if run.who == context.who and is_same_date and listing.search.params_of(run) == asked:
                return Repeat(run.id, f"You have just submitted the same, as run {run.id}. Submit another?")
    return None
