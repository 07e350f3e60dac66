"""A caller's say on work that a group must approve.

The scheduler counts the votes on a job. `done` may be said of a date that has no run, so the votes for it, and for the
waiver of a child run, are kept among the commands and counted here. Only the one that is enough gives the command.
"""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any, Literal

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.compiled import Definition
from jobnet.engine.graph import votes
from jobnet.engine.graph.approvals import Approvals, Definitions, guards_of, holds_in
from jobnet.engine.graph.checks import graph_for
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.hold_checks import check_decision
from jobnet.engine.messages import Release
from jobnet.engine.records import Run, Voice, Vote
from jobnet.engine.records.people import in_full, people_in
from jobnet.errors import Denied, Refused
from jobnet.timing.hints import listed

_DEEDS = {"done": "To record it as done", "waive": "To waive a child run"}
_CHOICES: tuple[Literal["activate", "error", "pass", "bypass"], ...] = "activate", "error", "pass", "bypass"
_OF_THE_VOTER = ("subject", "groups")


def voice_of(context: Context) -> Voice:
    return Voice(in_full(context.involved, context.who), context.credentials.groups if context.credentials else None)


def definitions_of(context: Context, connection: store.Connection) -> Definitions:
    @cache
    def current(jobnet: str) -> Definition | None:
        version = store.jobnets.version_of(connection, context.tenant, jobnet, even_deleted=True)
        return None if version is None else context.definition(connection, version)

    return current


def approvals_of(context: Context, connection: store.Connection, run: Run, graph: Graph) -> Approvals:
    return Approvals(run, graph, definitions_of(context, connection))


def barred_choices(context: Context, connection: store.Connection, run: Run, job: str) -> dict[str, str]:
    """Returns each action of `release` that would be refused the caller or add nothing, with the reason.

    The run comes with its jobs.
    """
    definition, barred = context.definition(connection, run.version), dict[str, str]()
    if definition is None:
        return {}
    read = partial(store.jobs.items, connection, run.id)
    approvals = approvals_of(context, connection, run, graph_for(run, run.plan_in(definition), Release(job), read))
    for choice in _CHOICES:
        try:
            check_decision(approvals, asked := Release(job, choice))
            if (tally := votes.cast(approvals, asked, voice_of(context))) and tally.is_repeat and tally.missing:
                barred[choice] = f"Your word is counted. It needs a further {votes.describe(tally.missing)}."
        except (Denied, Refused) as refusal:
            barred[choice] = refusal.sentence
    return barred


class Agreement:
    """For `done` or `waive`, with the same options and comment for each of its subjects."""

    def __init__(
        self, context: Context, connection: store.Connection, action: str, options: dict[str, Any], comment: str | None
    ) -> None:
        self._context, self._connection, self._action, self._comment = context, connection, action, comment
        self._terms = {"for": action} | options
        self._definitions = definitions_of(context, connection)

    def require_for_run(self, run: Run, dry_run: bool = False) -> None:
        """A waiver lets nothing go on but the parent of a child."""
        if self._action == "done" or run.parent:
            self._require(run.id, run.jobnet, run.business_date, [run], dry_run)

    def refusals(self, runs: Iterable[Run], dry_run: bool) -> dict[str, str]:
        """Returns by a run's id why the caller's word is not enough for it."""
        found = {}
        for run in runs:
            try:
                self.require_for_run(run, dry_run)
            except (Refused, Denied) as refusal:
                found[run.id] = refusal.sentence
        return found

    def require_for_date(self, jobnet: str, day: str, runs: Iterable[Run]) -> None:
        if self._action == "done":
            self._require(jobnet, jobnet, day, list(runs), dry_run=False)

    def _require(self, subject: str, jobnet: str, day: str, runs: list[Run], dry_run: bool) -> None:
        """Stores the caller's vote if one is needed, and raises unless it is enough."""
        context, connection = self._context, self._connection
        versions = [context.definition(connection, version) for version in {run.version for run in runs}]
        guards = (job for each in filter(None, (self._definitions(jobnet), *versions)) for job in guards_of(each))
        if not (holds := holds_in(guards, self._definitions)):
            return
        involved = [person for run in runs for person in people_in(run.involved, run.who)]
        mine = votes.vote_of(voice_of(context), holds, _DEEDS[self._action], self._action, 0, involved)
        if not dry_run:
            # It is stored before the others are read, so of two at once at least one sees both.
            options = self._terms | {"subject": mine.subject, "groups": mine.groups}
            about = "vote", subject, context.database.now(connection), self._comment, options
            command = context.command(*about, done=True, business_date=day)
            store.commands.add(connection, command | ({} if subject == jobnet else {"jobnet": jobnet}))
        earlier: list[Vote] = []
        for each in store.commands.given_to(connection, context.tenant, [subject], ("vote", "rerun", self._action)):
            if each.action != "vote":
                earlier = earlier if each.error or each.business_date != day else []
            elif {name: value for name, value in each.options.items() if name not in _OF_THE_VOTER} == self._terms:
                vote = Vote(each.who, each.options["subject"], tuple(each.options["groups"]), self._action, 0)
                earlier = list(votes.count(holds, earlier, vote, involved).votes)
        if (tally := votes.count(holds, earlier, mine, involved)).missing:
            raise Refused(
                f"{_DEEDS[self._action]} needs {votes.describe(holds)}. That is counted for {listed(tally.agreed)}, "
                f"and takes effect when the same is said by a further {votes.describe(tally.missing)}."
            )
