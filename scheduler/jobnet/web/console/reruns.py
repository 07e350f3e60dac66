"""What a person should know before a rerun: that it would do settled work again, or would not start yet."""

from typing import Any

from jobnet.client import Client
from jobnet.client.implementations.settled import Failures
from jobnet.engine.records import SUCCEEDED
from jobnet.timing.instants import format_time
from jobnet.web.console.question import Question
from jobnet.web.console.rendering import roughly


def question_before_rerun(client: Client, asked: dict[str, Any]) -> Question | None:
    context = client.context
    with context.database.read() as connection:
        run, now = context.run(connection, asked["run_id"], jobs=False), context.database.now(connection)
        if run.ended_at is None:
            return None
        zone = run.plan_in(context.catalog.get(connection, run.version)).zone
        settled = None if run.state in SUCCEEDED else Failures(context, connection).settled(run)
    told = []
    if settled:
        then = "asks for that approval again" if settled.reason == "declined" else "does its work all the same"
        told.append(f"{settled.sentence} A rerun {then}.")
    if run.is_early(now):
        told.append(f"It waits until {format_time(run.scheduled_at, zone)}, in {roughly(run.scheduled_at - now)}.")
    return Question(" ".join(told), "Rerun anyway", about=(settled, run.is_early(now))) if told else None
