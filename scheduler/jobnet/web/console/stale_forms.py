"""What has happened since a form was shown, as in another tab or by another person.

A command to a run that has been given meanwhile is not given again. Any press that would undo what its page did not
show is asked about first.
"""

from collections.abc import Iterable
from typing import Any

from jobnet import store
from jobnet.client import Client
from jobnet.client.context import Context
from jobnet.client.operations.pauses import Pause
from jobnet.client.summaries import summary_of
from jobnet.errors import Refused
from jobnet.limits import RUNS_AT_ONCE
from jobnet.timing.instants import SECOND, UTC, Instant, parse_time, to_instant
from jobnet.web.console.question import Question

_UNDOES = {"unschedule": ("schedule set",), "rollback": ("apply", "rollback"), "override": ("override",)}
"""By a command to a jobnet, the recorded actions whose work it may undo."""
_BUTTON = "Go on anyway"


def without_repeats(context: Context, command: str, arguments: dict[str, Any], shown_at: Instant) -> dict[str, Any]:
    """Returns the arguments without the runs that have had this command meanwhile. It refuses if none is left."""
    if not (runs := arguments.get("among") or list(filter(None, [arguments.get("run_id")]))):
        return arguments
    action = command.removesuffix("_many").rstrip("_")
    with context.database.read() as connection:
        given = store.commands.given_to(connection, context.tenant, runs, [action])
    since = (each for each in given if each.at >= shown_at and not each.error)
    # Each member of a group has a vote of their own on a job.
    repeats = {
        each.subject: each
        for each in since
        if each.options.get("job") == arguments.get("job") and (not each.options.get("job") or each.who == context.who)
    }
    if left := [each for each in runs if each not in repeats]:
        return arguments | {"among": left} if repeats else arguments
    last = repeats[runs[-1]]
    raise Refused(f"Nothing is changed: since this page was shown, {last.who} {summary_of(action, last.options)}.")


def question_about_run(client: Client, run_id: str, revision: int) -> Question | None:
    """`revision` is the one that the page showed. A rerun by a trigger raises it too."""
    run = client.show(run_id, items=0)
    if run.revision == revision:
        return None
    told = f"Since this page was shown, the run has been rerun or its jobs decided on. It is now {run.state}."
    return Question(told, _BUTTON, run_id, about=(run.revision, run.state))


def question_about_jobnet(client: Client, command: str, asked: dict[str, Any], shown_at: Instant) -> Question | None:
    if command not in _UNDOES or not asked["jobnet"]:
        return None
    context, trigger = client.context, asked.get("name") or asked.get("trigger")
    with context.database.read() as connection:
        given = store.commands.given_since(
            connection, context.tenant, context.present_name(asked["jobnet"]), _UNDOES[command], shown_at
        )
    for each in given:
        is_replaced = command != "override" or (each.business_date == str(asked["date"]) and _replaces(asked, each))
        if is_replaced and (not trigger or each.options.get("trigger") in (None, trigger)):
            told = f"Since this page was shown, {each.who} {summary_of(each.action, each.options)}."
            return Question(told, _BUTTON, about=each.id)
    return None


def _replaces(asked: dict[str, Any], earlier: store.commands.StoredCommand) -> bool:
    """A skip and a move replace each other, as do a hold and a bypass. A clear names the changes that it undoes."""
    kinds = (("skip", "move"), ("hold", "bypass"))
    return any(any(map(asked.get, kind)) and any(map(earlier.options.get, kind)) for kind in kinds)


def question_about_pauses(client: Client, asked: dict[str, Any], shown_at: Instant) -> Question | None:
    """For a resume. A window that the page showed as still to come may have begun."""
    start = asked["start"] and parse_time(str(asked["start"]), UTC) // SECOND
    for each in _pauses_of(client, asked.get("jobnet"), asked.get("trigger"), asked.get("tag")):
        begins, given_at = (to_instant(at) if at else 0 for at in (each.begins, each.given_at))
        if (begins // SECOND == start and given_at > shown_at) if start else (each.in_force and begins > shown_at):
            until = f" until {each.until:%a %H:%M %Z}" if each.until else ""
            comment = f" ({each.comment})" if each.comment else ""
            told = (
                f"This would also end a pause{until} by {each.who}{comment}, which this page did not show as it is now."
            )
            return Question(told, _BUTTON)
    return None


def _pauses_of(client: Client, jobnet: str | None, trigger: str | None, tag: str | None) -> Iterable[Pause]:
    """Returns those that a resume of just that scope may end."""
    if not (jobnet or tag):
        return [one for each in client.acting(client.tenant, confined=True).tenants() for one in each.pauses]
    owners = [client.jobnet(jobnet)] if jobnet else client.list(tag=tag, limit=RUNS_AT_ONCE)
    schedules = client.schedules(jobnet, name=trigger) if jobnet and trigger else []
    found = [one for each in owners for one in each.pauses] + [one for each in schedules for one in each.pauses]
    return [each for each in found if each.scope != "tenant" and each.trigger == trigger]
