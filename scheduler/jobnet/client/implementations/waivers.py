"""Letting work go on without a business date."""

from datetime import date

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.run_commands import answer_to, give
from jobnet.definitions.names import check_params
from jobnet.definitions.params import Params
from jobnet.engine.records import DateOutcome
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.timing.hints import listed
from jobnet.timing.instants import parse_date


def waive(
    context: Context,
    subject: str,
    *,
    date: str | date | None,
    params: Params | None,
    comment: str | None,
    key: str | None,
) -> bool:
    if date is None:
        try:
            return all(each.done for each in give(context, subject, "waive", comment, key).commands)
        except NotFound as error:
            raise NotFound(f"{error} To waive a date of a jobnet, give the date too.") from None
    day, given, tenant = parse_date(str(date)).isoformat(), check_params(params or {}), context.tenant
    key = f"key:{key}" if key else context.backend.ids.attempt()
    with context.database.read() as connection:
        head = context.head(connection, subject)
        names = head.definition.lock
        if given and set(given) != set(names):
            raise BadInput(f"The lock of {subject} names {listed(names) if names else 'no parameter'}; give just that.")
        lock = head.definition.lock_of(given) if given else None
        record = store.dates.ledger(connection).on((tenant, subject, lock or ""), day)
        # One value's success leaves the others to be waived.
        if (
            any(lock or not each.lock for each in record.having(DateOutcome.SUCCEEDED))
            and head.definition.business_dates != "any"
        ):
            raise Refused(f"{day} of {subject} has succeeded, so nothing waits for it.")
        is_ahead = day > head.definition.business_date(head.now).isoformat()
        if is_ahead and not record.entries and any(each.on_the_clock for each in head.definition.triggers.values()):
            raise Refused(
                f"{day} of {subject} has not begun, and a waiver would not stop it from firing.",
                advice=f"To leave it out: `jobnet override {subject} --date {day} --skip`.",
            )
        options = {"date": day, "lock": lock}
        command = store.commands.new(
            tenant, "waive", subject, head.now, context.who, comment, options, key=key, business_date=day
        )
        store.commands.add(connection, command)
        context.backend.wake("commands")
        stored = answer_to(context, connection, "waive", subject, key)
    if stored and stored.options != options:
        raise Refused(f"That key has been used to waive another date of {subject}. Use a new key.")
    return bool(stored and stored.done)
