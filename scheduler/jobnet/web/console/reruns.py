"""What a person should know before a rerun: that it would do settled work again, or would not start yet."""

from typing import Any

from jobnet.client import Client
from jobnet.client.implementations.broken_deadlines import broken_deadlines
from jobnet.client.implementations.settled import Failures
from jobnet.engine.records import SUCCEEDED
from jobnet.timing.instants import DAY, format_time
from jobnet.web.console.question import Question
from jobnet.web.console.rendering import roughly


def question_before_rerun(client: Client, asked: dict[str, Any]) -> Question | None:
    context, told, about = client.context, [], list[object]()
    with context.database.snapshot() as connection:
        run, now = context.run(connection, asked["run_id"]), context.database.now(connection)
        if run.ended_at is None or run.state in SUCCEEDED:
            return None
        if settled := Failures(context, connection).settled(run):
            then = "asks for that approval again" if settled.reason == "declined" else "does its work all the same"
            told.append(f"{settled.sentence} A rerun {then}.")
            about.append(settled)
        if run.is_early(now):
            due = format_time(run.scheduled_at, run.plan_in(context.catalog.get(connection, run.version)).zone)
            deadlines = broken_deadlines(context, connection, run, now, run.scheduled_at + DAY)
            told.append(f"It waits until {due}, in {roughly(run.scheduled_at - now)}. {deadlines.detail}")
            about += [due, *((each.jobnet, each.business_date) for each in deadlines.broken)]
    return Question(" ".join(told), "Rerun anyway", about=about) if told else None
