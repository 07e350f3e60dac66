"""Whether a person who presses Submit may be doing so for the second time, after a lost answer or the Back button."""

from typing import Any

from msgspec.structs import replace

from jobnet import store
from jobnet.client import Client
from jobnet.client.implementations.run_search import RunSearch
from jobnet.engine.records import Ids
from jobnet.timing.instants import MINUTE, parse_date
from jobnet.web.console.question import Question

RECENT = 15 * MINUTE
BUTTON = "Submit another"


def question_before_submit(client: Client, submission: dict[str, Any]) -> Question | None:
    context, key, day = client.context, f"key:{submission['key']}", submission["business_date"]
    jobnet = context.present_name(submission["jobnet"])
    with context.database.read() as connection:
        now, params_of = context.database.now(connection), RunSearch(context, connection).params_of
        filed_as = store.filing.Filing(connection).of(context.tenant, jobnet)
        keyed = store.submissions.Own(context.database, connection).runs_by_key(context.tenant, jobnet, filed_as, [key])
        if submission["key"] and (first := keyed.get(key)):
            values = ", ".join(f"{name}={value}" for name, value in params_of(first).items())
            made = f"run {first.id} for {first.business_date}{f', with {values}' if values else ''}"
            told = f"Your earlier Submit went through, and made {made}. Submit another?"
            return Question(told, BUTTON, first.id, new_key=True, about=first.id)
        made_after = Ids.first_after(now - RECENT)
        for run in store.listing.submitted_by(connection, context.tenant, jobnet, context.who, made_after):
            # A date that is left blank is that of the run's own time, which midnight or a delay may have changed.
            definition = context.definition(connection, run.version)
            if day:
                is_same_date = run.business_date == parse_date(day).isoformat()
            else:
                is_same_date = not definition or run.business_date == str(definition.business_date(run.scheduled_at))
            if is_same_date and params_of(run) == params_of(replace(run, params=submission["params"])):
                told = f"You have just submitted the same, as run {run.id}. Submit another?"
                return Question(told, BUTTON, run.id, about=run.id)
    return None
