"""A command to runs that has been given since its form was shown, as in another tab, is not given again."""

from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.summaries import summary_of
from jobnet.errors import BadInput, Refused


def without_repeats(context: Context, command: str, arguments: dict[str, Any], shown_at: str) -> dict[str, Any]:
    """Returns the arguments without the runs that have had this command meanwhile. It refuses if none is left."""
    if not (shown_at.isascii() and shown_at.isdigit() and len(shown_at) < 19):
        raise BadInput("The form cannot be read.")
    action, runs = command.removesuffix("_many").rstrip("_"), arguments.get("among") or [arguments.get("run_id", "")]
    with context.database.read() as connection:
        given = store.commands.given_to(connection, context.tenant, runs, [action])
    since = (each for each in given if each.at >= int(shown_at) and not each.error)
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
