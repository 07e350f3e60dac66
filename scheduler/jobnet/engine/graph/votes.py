"""Who may decide on a job that a group must approve, and when enough of its members have agreed."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from jobnet.definitions.compiled import Hold
from jobnet.engine.graph.approvals import Approvals, Holds, by_groups
from jobnet.engine.messages import Action, Mark, OverrideJob, Release
from jobnet.engine.records import Person, Phase, Voice, Vote
from jobnet.engine.records.people import people_in
from jobnet.errors import Denied, Refused
from jobnet.timing.hints import listed

_CHOICES = {"activate": "approve", "error": "decline"}
STOPPING = ("decline", "mark error")


class Tally(NamedTuple):
    votes: tuple[Vote, ...]
    """The newest is the last."""
    missing: list[Hold]
    """How many more members of each group must agree with it."""
    is_repeat: bool = False
    """The newest says what its person has said before."""

    @property
    def agreed(self) -> list[str]:
        return [each.name for each in self.votes if each.choice == self.votes[-1].choice]


def choice_of(action: Action) -> str | None:
    """Returns what a command would decide about its job, in words, or None if it decides nothing."""
    match action:
        case Release(_, choice):
            return _CHOICES.get(choice, choice)
        case Mark(_, state):
            return f"mark {state}"
        case OverrideJob(_, "bypass"):
            return "bypass"
    return None


def needed(approvals: Approvals, name: str, choice: str) -> Holds:
    """Returns the approvals by groups that a decision on the job needs."""
    if choice in ("approve", *STOPPING):
        return by_groups(approvals.own(name))
    return approvals.guard(name) | approvals.around(name)


def describe(holds: Iterable[Hold]) -> str:
    most = {hold.by: hold.members for hold in sorted(by_groups(holds))}
    return " and ".join(f"{members} member{'s' * (members > 1)} of {group}" for group, members in most.items())


def no_bypass(name: str, holds: Holds) -> Refused:
    return Refused(f"Job {name} needs {describe(holds)}, so it can be bypassed only by them, once it is held.")


def vote_of(voice: Voice, holds: Holds, what: str, choice: str, turn: int, involved: Collection[Person]) -> Vote:
    """Refuses one who has no say. `what` is the subject of the sentence that says so."""
    groups = sorted(hold.by or "" for hold in holds)
    need = f"{what} needs {describe(holds)}"
    if voice.groups is None:
        raise Denied(
            f"{need}, and a name counts only if it comes from a token or a sign-in.",
            advice="Use the console, or set JOBNET_URL and JOBNET_TOKEN.",
        )
    if not (mine := tuple(dict.fromkeys(each for each in groups if each in voice.groups))):
        raise Denied(f"{need}, and you are not in {listed(list(dict.fromkeys(groups)), 'or')}.")
    [person] = people_in(voice.involved)
    if choice not in STOPPING and any(map(person.may_be, involved)):
        raise Denied(
            f"{need} who had no hand in it. {person.name} has submitted, scheduled, signalled, rerun or overridden "
            "the run, or one that caused it."
        )
    return Vote(*person, mine, choice, turn)


def count(holds: Holds, earlier: Iterable[Vote], new: Vote, involved: Collection[Person]) -> Tally:
    """A person's last word counts, and none of one who has had a hand in the run since. One member can stop a job."""
    earlier = list(earlier)
    is_repeat = any(each.person.may_be(new.person) and each.choice == new.choice for each in earlier)
    votes = *(each for each in earlier if not any(map(each.person.may_be, (new.person, *involved)))), new
    agreed = [each for each in votes if each.choice == new.choice]
    short = (Hold(by, members - sum(by in each.groups for each in agreed)) for by, members in holds)
    return Tally(votes, [each for each in short if each.members > 0 and new.choice not in STOPPING], is_repeat)


def cast(approvals: Approvals, action: Action, voice: Voice) -> Tally | None:
    """Counts a command as a vote, and changes nothing. Returns None if it needs no group's approval."""
    if not isinstance(action, Release | Mark | OverrideJob) or (choice := choice_of(action)) is None:
        return None
    run, job = approvals.run, approvals.graph.jobs[action.job]
    if not (holds := needed(approvals, job.name, choice)):
        return None
    if isinstance(action, OverrideJob) and job.phase != Phase.HELD:
        raise no_bypass(job.name, holds)
    if voice.is_supposed:
        return Tally((), [])
    involved, standing = people_in(run.involved, run.who), approvals.before(job.name)
    vote = vote_of(voice, holds, f"Job {job.name}", choice, (run.steered or 0) + 1, involved)
    if standing.unended and choice not in STOPPING:
        raise Refused(f"Job {standing.unended}, which comes before {job.name}, is being rerun. Decide once it ends.")
    since = max(standing.since, job.lapsed_in)
    return count(holds, (each for each in job.votes if each.turn > since), vote, involved)
