"""The what-if file: nodes, how jobs go, and a script of what people and programs do."""

import re
from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from jobnet import limits
from jobnet.definitions.exit_codes import HIGHEST
from jobnet.definitions.names import check_params
from jobnet.engine.records import NodeFlags, spec_of
from jobnet.planning.override_edits import Request
from jobnet.timing.instants import UTC, Duration, parse_date, parse_duration, parse_time

WHO = "the script"
ACTIONS = (
    *("submit", "rerun", "release", "mark", "cancel", "suspend", "continue_", "signal", "file"),
    *("scheduler", "pause", "resume", "join", "drain", "waive", "done", "override"),
)
OPTIONS = {
    **dict.fromkeys(("start", "only", "all"), ("rerun",)),
    "cascade": ("rerun", "done"),
    "params": ("submit", "signal", "done"),
    "business_date": ("submit", "signal"),
    "again": ("submit", "rerun"),
    **dict.fromkeys(("delay", "due", "debounce", "priority"), ("submit",)),
    "day": ("waive", "done", "override"),
    **dict.fromkeys(("skip", "move", "hold", "bypass", "clear", "trigger", "firing"), ("override",)),
    **dict.fromkeys(("until", "catch_up"), ("pause",)),
    "action": ("release",),
    "state": ("mark",),
    "agent": ("file",),
}


def _as_time(text: str) -> str:
    parse_time(text, UTC)
    return text


def _as_ending(value: object) -> str | int:
    text = str(value).strip().lower()
    if text in ("finished", "warning", "error", "unknown"):
        return text
    if not text.isdecimal() or int(text) > HIGHEST:
        raise ValueError(f"expected finished, warning, error, unknown, or an exit code from 0 to {HIGHEST}")
    return int(text)


OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Takes = Annotated[Duration, BeforeValidator(lambda value: parse_duration(str(value)))]
Day = Annotated[date, BeforeValidator(lambda value: parse_date(str(value)))]
Ending = Annotated[str | int, BeforeValidator(_as_ending)]
"""A state, or an exit code."""


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Node(_Keys):
    jobnets: int | None = None
    jobs: str | None = Field(None, coerce_numbers_to_str=True)
    groups: Annotated[list[str], OneOrMore] = []
    priority: int | None = None
    timezone: str | None = None
    tenants: Annotated[list[str], OneOrMore] = []

    @model_validator(mode="after")
    def _has_caps(self) -> Self:
        spec_of("node", NodeFlags.of(self.model_dump()))
        return self


class Behaviour(_Keys):
    takes: Annotated[list[Takes], OneOrMore, Field(min_length=1)] | None = None
    ends: Annotated[list[Ending], OneOrMore, Field(min_length=1)] = ["finished"]
    items: int | None = Field(None, ge=0, le=limits.ITEMS)


class TenantShare(_Keys):
    weight: float = Field(1, gt=0, allow_inf_nan=False)
    max_runs: int | None = Field(None, ge=0)


class Step(_Keys):
    at: Annotated[str, AfterValidator(_as_time)]
    tenant: str | None = None
    submit: str | None = None
    rerun: str | None = None
    release: str | None = None
    mark: str | None = None
    cancel: str | None = None
    suspend: str | None = None
    continue_: str | None = Field(None, alias="continue")
    signal: str | None = None
    file: str | None = None
    scheduler: Annotated[Literal["up", "down"], AnyCase] | None = None
    pause: str | None = None
    resume: str | None = None
    join: str | None = None
    drain: str | None = None
    waive: str | None = None
    done: str | None = None
    override: str | None = None

    start: str | None = Field(None, alias="from")
    only: str | None = None
    all: bool = False
    again: bool = False
    cascade: bool = False
    delay: Takes | None = None
    due: Annotated[str, AfterValidator(_as_time)] | None = None
    """A submission's `--at`, since `at` is when the step happens."""
    debounce: str | None = None
    priority: int | None = Field(None, ge=-limits.PRIORITY, le=limits.PRIORITY)
    day: Day | None = Field(None, alias="date")
    skip: bool = False
    move: str | None = None
    hold: Annotated[list[str], OneOrMore] = []
    bypass: Annotated[list[str], OneOrMore] = []
    clear: bool = False
    trigger: str | None = None
    firing: str | None = None
    """An override's `--at`."""
    until: Annotated[str, AfterValidator(_as_time)] | None = None
    catch_up: bool = False
    action: Annotated[Literal["activate", "error", "pass", "bypass"], AnyCase] = "activate"
    state: Annotated[Literal["finished", "warning", "error", "passed"], AnyCase] = "finished"
    agent: str | None = None
    params: Annotated[dict[str, Any], AfterValidator(check_params)] = {}
    business_date: Day | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, action) is not None for action in ACTIONS) != 1:
            raise ValueError(f"a step does exactly one of {', '.join(action.rstrip('_') for action in ACTIONS)}")
        action = self.what[0]
        for key, actions in OPTIONS.items():
            if key in self.model_fields_set and action not in actions:
                raise ValueError(f"`{Step.model_fields[key].alias or key}` goes only with {' or '.join(actions)}")
        if self.done is not None and self.day is None:
            raise ValueError("`done` needs a `date`")
        if self.override is not None:
            if self.day is None:
                raise ValueError("an override needs a `date`")
            self.request.check()
        if self.delay is not None and self.due:
            raise ValueError("a submission takes `delay` or `due`, not both")
        if sum(map(bool, (self.start, self.only, self.all))) > 1:
            raise ValueError("a rerun takes only one of `from`, `only` and `all`")
        return self

    @property
    def request(self) -> Request:
        """Of an override."""
        return Request(WHO, None, self.trigger, self.firing, self.skip, self.move, self.hold, self.bypass, self.clear)

    @property
    def what(self) -> tuple[str, str]:
        return next(
            (action.rstrip("_"), getattr(self, action)) for action in ACTIONS if getattr(self, action) is not None
        )


class WhatIf(_Keys):
    nodes: dict[str, Node] | None = None
    jobs: dict[str, Behaviour] = {}
    tenants: dict[str, TenantShare] = {}
    script: list[Step] = []
    _only: str | None = None

    def confine_to(self, tenant: str) -> None:
        """Suppose nothing of other tenants' jobs: the effect on this one's would tell whether a name exists."""
        self._only = tenant

    def behaviour_of(self, tenant: str, jobnet: str, job: str, holder: str | None = None) -> Behaviour:
        """An item that no key matches goes as its `holder`, the `for_each` job, is said to."""
        told = (each for each in self._matching(tenant, jobnet, job) if each.model_fields_set != {"items"})
        return next(told, None) or (self.behaviour_of(tenant, jobnet, holder) if holder else _USUAL)

    def width_of(self, tenant: str, jobnet: str, job: str) -> int | None:
        return next((each.items for each in self._matching(tenant, jobnet, job) if each.items is not None), None)

    def _matching(self, tenant: str, jobnet: str, job: str) -> Iterator[Behaviour]:
        if self._only in (None, tenant):
            yield from (behaviour for key, behaviour in self.jobs.items() if matches(key, tenant, jobnet, job))


_USUAL = Behaviour()


def stands_for(pattern: str, name: str) -> bool:
    """Whether the name is that of a job with this pattern, in which `*` is an item's number."""
    return re.fullmatch(re.escape(pattern).replace(r"\*", "[0-9]+"), name) is not None


def matches(key: str, tenant: str, jobnet: str, job: str) -> bool:
    """A key is `[tenant/]jobnet/job`. The last part takes the rest, since an included job has a slash in its name."""
    if key == "*":
        return True
    for names in ((jobnet, job), (tenant, jobnet, job)):
        parts = key.split("/", len(names) - 1)
        if len(parts) == len(names) and all(map(_fits, parts, names)):
            return True
    return False


def _fits(pattern: str, name: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))
