"""What a played story leaves of one tenant: its jobs' own log, what people did, and what the client answered."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from types import SimpleNamespace

SUCCEEDED = ("finished", "warning")
LIVE = ("waiting", "running", "held")


@dataclass
class Attempt:
    tenant: str
    jobnet: str
    job: str
    run: str
    date: str
    scheduled_at: float
    params: dict
    line: str
    number: int
    node: str
    start: float
    place: int
    """How many attempts of any tenant started before it."""
    end: float = math.inf
    state: str = ""
    exit_code: int | None = None
    meant: tuple = ()
    """The seconds that it would have taken, and its state, if nothing had stopped it."""


@dataclass
class Act:
    """A step that was not refused. `run` is the run that it was given to, as that stood just before."""

    at: float
    verb: str
    arguments: dict
    run: SimpleNamespace | None = None
    answer: object = None
    place: int = 0
    """How many attempts of any tenant started before it."""
    who: str | None = None
    """The name on the token, if it was not given on the database."""

    @property
    def jobnet(self):
        return self.run.jobnet if self.run else self.arguments.get("jobnet")

    @property
    def date(self):
        return self.run.business_date if self.run else self.arguments.get("date")


@dataclass
class Change:
    """An `apply`, `rollback` or `delete`, refused or not. Only one that takes something has a dry run and `runs`."""

    at: float
    before: dict
    after: dict
    schedules: dict
    forced: bool
    runs: list = field(default_factory=list)
    foretold: str | None = None
    """The dry run's refusal."""
    refusal: str | None = None
    notes: list = field(default_factory=list)


@dataclass
class Record:
    tenant: str
    nodes: dict
    resources: dict
    log: list = field(default_factory=list)
    acts: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    """The time and verb of each step that was refused, and the refusal."""
    stored: list = field(default_factory=list)
    """Each change to what is applied: its time, and the jobnets, schedules and calendars from then on."""
    changes: list = field(default_factory=list)
    misnamed: list = field(default_factory=list)
    """The time and verb of each answer with a former name, that name, and the present one."""
    views: dict = field(default_factory=lambda: defaultdict(list))
    """By a run's id, each answer that showed it, with the time as `seen_at`. So a run outlives its pruning here."""
    surveys: list = field(default_factory=list)
    """Each answer that showed all the runs, by id."""
    prunings: list = field(default_factory=list)
    """The time of each pruning, and the runs before and after it."""
    picked: list = field(default_factory=list)
    """The runs that steps were given to, also those that were refused."""
    before_repair: list = field(default_factory=list)
    deadlines: list = field(default_factory=list)
    alerts: list = field(default_factory=list)
    ends: float = math.inf

    def see(self, run, now):
        view = plain(run)
        view.seen_at, view.every_job = now, view.jobs
        self.views[run.id].append(view)
        return view

    @property
    def runs(self):
        """Each run as it was last seen."""
        return [views[-1] for views in self.views.values()]


def awaited_date(run):
    """The earlier date that a run of an `in_order` jobnet says it waits for."""
    named = run.state == "waiting" and run.reason == "previous" and re.search(r"\d{4}-\d\d-\d\d", run.detail)
    return named[0] if named else None


def plain(answer, read=None):
    """A client's answer with its instants as seconds and its dates as text. Each value goes through `read` first."""
    answer = read(answer) if read else answer
    if isinstance(answer, date):
        return answer.timestamp() if isinstance(answer, datetime) else str(answer)
    if isinstance(answer, dict):
        return {key: plain(value, read) for key, value in answer.items()}
    if isinstance(answer, list):
        return [plain(each, read) for each in answer]
    return SimpleNamespace(**plain(vars(answer), read)) if hasattr(answer, "__dataclass_fields__") else answer
