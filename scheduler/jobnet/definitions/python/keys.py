"""The keys of a definition as types, for editors and type checkers. The reader checks the values."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, time, timedelta, tzinfo
from os import PathLike
from typing import Any, Literal, Required, TypeAlias, TypedDict

Duration: TypeAlias = str | timedelta
Clock: TypeAlias = str | time
When: TypeAlias = str | date
File: TypeAlias = str | PathLike[str]
Names: TypeAlias = str | Sequence[str]
Numbers: TypeAlias = int | Sequence[int]
Job: TypeAlias = str | Callable[..., Any]
"""A job's name, or its function."""
Action: TypeAlias = Literal["activate", "error", "pass", "wait"]
Expected: TypeAlias = Literal["text", "int", "number", "bool", "date", "list", "mapping"] | Sequence[str | int]
Notice: TypeAlias = Literal[
    "error", "missed", "late", "at_risk", "recovered", "warning", "skipped", "held", "cancelled", "finished"
]


class Calendar(TypedDict, total=False):
    holidays: str
    categories: Names
    weekend: Names
    closed: When | Sequence[When]
    open: When | Sequence[When]
    file: File
    division: str
    date_format: str
    encoding: str
    where: Literal["all"] | Mapping[str, Names | bool | int]
    dates: Mapping[str, str] | Mapping[date, str]
    years: Numbers
    month_starts: int | str
    month_named_for: Literal["start", "end"]


class Event(TypedDict, total=False):
    signal: str
    file: File
    jobnet: str
    agent: str
    settle: Duration
    existing: bool


class Awaited(Event, total=False):
    job: str
    if_due: bool
    within: Duration
    match: Names


class FirstOf(TypedDict):
    any: Awaited | Sequence[Awaited]


class Events(TypedDict, total=False):
    all: Event | Sequence[Event]
    any: Event | Sequence[Event]


class DatetimeFields(TypedDict, total=False):
    years: Numbers
    months: int | str | Sequence[int | str]
    days: Numbers
    weekdays: Names
    hours: Numbers
    minutes: Numbers


class Trigger(TypedDict, total=False):
    cron: str
    quartz: str
    nth_business_day: Numbers
    datetime: DatetimeFields
    business_day: Clock | Sequence[Clock]
    at: When | Sequence[When]
    every: Duration
    since_success: Duration
    events: Events
    time: Clock | Sequence[Clock]
    counting: Literal["open", "closed", "all", "mon", "tue", "wed", "thu", "fri", "sat", "sun"]
    months: int | str | Sequence[int | str]
    cycle: str
    count: int
    calendar: str | Calendar
    if_closed: Literal["skip", "previous", "next", "run"]
    if_closed_within: Duration
    shift: int
    shift_within: Duration
    distinct: bool
    timezone: str | tzinfo
    enabled: bool
    begins: When
    ends: When
    exclude: Names
    jitter: Duration
    start_within: Duration
    coalesce: bool
    was: str
    catch_up: bool
    params: Mapping[str, Any]
    description: str


class Secret(TypedDict):
    secret: str


class RequestOptions(TypedDict, total=False):
    method: str
    headers: Mapping[str, str | Secret]
    body: str
    json: Any


class Request(RequestOptions):
    url: str


class Send(TypedDict, total=False):
    queue: str
    wait: bool


class Hold(TypedDict, total=False):
    by: Required[str]
    count: int


class FunctionJob(TypedDict, total=False):
    """What a job may say beside its function or Celery task."""

    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    send: bool | Send
    env: Mapping[str, str | Secret]
    env_file: File
    expand_env: bool
    cwd: File
    after: Job | Sequence[Job]
    when: Mapping[str, Action]
    only_on: Trigger | Sequence[Trigger]
    always: bool
    recovers: Job
    for_each: str | Sequence[Any]
    item: str
    max_parallel: int
    offset: Duration
    delay: Duration
    hold: bool | Hold
    restart: bool
    reschedule: bool
    timeout: Duration
    idle_timeout: Duration
    grace: Duration
    api: bool
    retries: int
    retry_delay: Duration
    backoff: float
    max_retry_delay: Duration
    idempotent: bool
    agent: str
    uses: Names
    queueless: bool
    params: Mapping[str, Any]
    description: str


class AnyJob(FunctionJob, RequestOptions, total=False):
    run: str | Sequence[str | PathLike[str]]
    call: Job
    task: Job
    http: str | Request
    include: str
    submit: str
    priority: int
    wait_for: Awaited | FirstOf
    stdin: str
    shell: File
    warn_codes: int | str | Sequence[int | str]
    retry_on: int | str | Sequence[int | str]


class Resource(TypedDict, total=False):
    limit: Required[int | str]
    per: str


class Late(TypedDict, total=False):
    start: Duration
    end: Duration


class Notify(TypedDict, total=False):
    to: Required[Names]
    when: Notice | Sequence[Notice]
    output: int


class Deadline(TypedDict, total=False):
    at: Required[Clock]
    calendar: str | Calendar


class _Variable(TypedDict, total=False):
    description: str
    timezone: str | tzinfo
    day_starts: Clock
    business_dates: Literal["any", "once", "in_order"]
    overlap: Literal["wait", "skip", "hold_one", "allow", "replace"]
    lock: str
    max_runs: int
    priority: int
    agent: str
    params: Mapping[str, Any]
    late: Late
    deadline: Clock | Deadline
    notify: Notify
    keep: Duration
    was: str
    serial: bool
    triggers: Mapping[str, Trigger]
    jobs: Mapping[str, AnyJob]


class Plan(_Variable, total=False):
    begins: When
    ends: When


class JobnetKeys(_Variable, total=False):
    tags: Names
    expects: Mapping[str, Expected]
    plans: Mapping[str, Plan]


class Defaults(TypedDict, total=False):
    jobnet: JobnetKeys
    trigger: Trigger
    job: AnyJob
