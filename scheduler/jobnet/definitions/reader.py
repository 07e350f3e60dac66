"""Reads definition files, text and mappings into bodies, or refuses them with every mistake at once.

A *body* is one jobnet in canonical form: defaults merged, zone explicit, calendars inlined, and a snapshot of the
jobnets that it includes under `included`. It needs nothing else to be compiled, and equal input gives an equal body.
Bodies share their parts, so they must not be changed in place.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions import children, renames, validators
from jobnet.definitions.circles import circles
from jobnet.definitions.document_keys import DOCUMENT, JOBNET
from jobnet.definitions.export import to_document
from jobnet.definitions.includes import (
    Body,
    Includes,
    MissingInclude,
    check_job_count,
    events_of,
    unfolded_jobs,
    variants,
)
from jobnet.definitions.job_waits import JobWaits
from jobnet.definitions.loading import Document, Source, Text, load_definitions, without_collection
from jobnet.definitions.named_calendars import PRIVATE
from jobnet.definitions.names import check_name
from jobnet.definitions.normalize import normalize_jobnet
from jobnet.definitions.problems import DefinitionError, KeyPath, Place, Problems
from jobnet.definitions.rates import Limit, describe
from jobnet.definitions.scope import Growth, Keys, Scope
from jobnet.definitions.supplies import Supplies
from jobnet.definitions.syntax import is_null
from jobnet.definitions.waits import waiting_cycles
from jobnet.errors import BadInput
from jobnet.timing.instants import UTC, parse_zone

__all__ = ["Bundle", "DefinitionError", "Source", "Text", "read"]

_PROGRESS_STEP = 1000
_MAY_BE_STORED = " in these files; if it is stored, check with `jobnet apply --dry-run`"
_UNREAD_JOBNETS = validators.named("jobnet", validators.Validator(lambda node, document, path: (node, path), {}))


@dataclass(frozen=True, slots=True)
class Bundle:
    jobnets: dict[tuple[str, str], Body]
    """By tenant and name."""
    resources: dict[str, dict[str, Limit]]
    """By tenant; every tenant has an entry."""
    calendars: dict[str, dict[str, Keys]]
    """By tenant, those that the input declares for it."""
    tenants: list[str]
    zone: ZoneInfo
    """That of the first document."""
    calendar_files: list[str] = field(default_factory=list, compare=False, kw_only=True)
    """For people: a line on what each gave."""
    doubts: dict[tuple[str, str], list[str]] = field(default_factory=dict, compare=False, kw_only=True)
    """By tenant and name, sentences on what is likely to be a mistake, but need not be."""

    def documents(self) -> list[dict[str, Any]]:
        """One document for each tenant, which reads as the same bodies without touching a file."""
        bodies: dict[str, dict[str, Body]] = {tenant: {} for tenant in self.tenants}
        for (tenant, name), body in self.jobnets.items():
            bodies[tenant][name] = body
        return [
            {"tenant": tenant, "timezone": self.zone.key}
            | to_document(tenant, bodies[tenant], self.resources[tenant], self.calendars[tenant])
            for tenant in self.tenants
        ]


@dataclass(slots=True)
class _Tenant:
    name: str
    resources: dict[str, Limit] = field(default_factory=dict)
    calendars: dict[str, Keys | None] = field(default_factory=dict)
    stored_calendars: dict[str, Keys | None] = field(default_factory=dict)
    bodies: dict[str, Body] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    doubts: dict[str, list[str]] = field(default_factory=dict)
    default_params: set[str] = field(default_factory=set)
    """Those that a document's `defaults` give every job."""


def read(
    sources: Sequence[Source],
    *,
    tenant: str = "default",
    files: bool = True,
    stored: Callable[[str, str], Body | None] | None = None,
    stored_calendars: Callable[[str], Mapping[str, Keys]] | None = None,
    progress: Callable[[int], None] | None = None,
) -> Bundle:
    """Read and check `sources` as one input.

    `tenant` is for documents that name none. Without `files`, a calendar's `file` is refused. `stored` gives the body
    of a tenant's jobnet that is not in the input, and `stored_calendars` a tenant's calendars by name.
    `progress` is told now and then how many jobnets have been read.
    """
    with without_collection():
        problems, growth = Problems(), Growth()
        tenants: dict[str, _Tenant] = {}
        default_tenant = check_name(tenant, "tenant")
        documents = [document for source in sources for document in load_definitions(source, problems)]
        if not documents and not problems:
            raise DefinitionError("the input is empty: a definition file needs at least the key jobnets")
        # Heads come first, since a document may use the resources and calendars that a later one declares.
        heads = [_read_head(document, tenants, default_tenant, files, growth) for document in documents]
        for owner in tenants.values():
            owner.stored_calendars.update(stored_calendars(owner.name) if stored_calendars else {})
        for _, scope in heads:
            scope.advice_on_stored = "" if stored_calendars else _MAY_BE_STORED
        count = 0
        for document, (owner, scope) in zip(documents, heads, strict=True):
            for _ in _read_jobnets(document, owner, scope):
                count += 1
                if progress and count % _PROGRESS_STEP == 0:
                    progress(count)
        for owner in tenants.values():
            _link(owner, stored, growth, problems)
        problems.raise_any()
        if progress and count % _PROGRESS_STEP:
            progress(count)
        return Bundle(
            {(owner.name, name): body for owner in tenants.values() for name, body in owner.bodies.items()},
            {owner.name: owner.resources for owner in tenants.values()},
            {
                owner.name: {name: keys for name, keys in owner.calendars.items() if keys and "name" in keys}
                for owner in tenants.values()
            },
            list(tenants),
            parse_zone(heads[0][1].zone) if heads else UTC,
            calendar_files=list(dict.fromkeys(line for _, scope in heads for line in scope.calendar_files)),
            doubts={(owner.name, name): each for owner in tenants.values() for name, each in owner.doubts.items()},
        )


def _read_head(
    document: Document, tenants: dict[str, _Tenant], default_tenant: str, files: bool, growth: Growth
) -> tuple[_Tenant, Scope]:
    """Everything but the jobnets."""
    tree, place = document.tree, document.place
    keys = DOCUMENT.read({**tree, "jobnets": None} if isinstance(tree, dict) else tree, place, ()) or {}
    name = keys.get("tenant") or default_tenant
    owner = tenants.setdefault(name, _Tenant(name))
    for resource, limit in (keys.get("resources") or {}).items():
        if owner.resources.setdefault(resource, limit) != limit and limit and owner.resources[resource]:
            both = " and ".join(map(describe, (owner.resources[resource], limit)))
            place.report(f"the resource {resource} is declared twice, as {both}", "resources", resource)
    owner.default_params.update(((keys.get("defaults") or {}).get("job") or {}).get("params") or ())
    calendars: dict[str, Keys | None] = {}
    scope = Scope(
        folder=document.folder if files else None,
        zone=keys.get("timezone") or "UTC",
        day_starts=keys.get("day_starts"),
        defaults=keys.get("defaults") or {},
        calendars=ChainMap(calendars, owner.calendars, owner.stored_calendars),
        resources=owner.resources,
        growth=growth,
    )
    for calendar, written in (keys.get("calendars") or {}).items():
        found = scope.normalize_calendar(written, place.at("calendars", calendar))
        if found is not None and not calendar.startswith(PRIVATE):
            found = {"name": calendar, **found}
            if owner.calendars.get(calendar) not in (None, found):
                cause = f"the calendar {calendar} is declared twice for the tenant {name}, with different keys"
                place.report(
                    f"{cause}; rename one, or call it {PRIVATE}{calendar} to keep it to its document",
                    "calendars",
                    calendar,
                )
        calendars[calendar] = found
        owner.calendars.setdefault(calendar, found)
    return owner, scope


def _read_jobnets(document: Document, owner: _Tenant, scope: Scope) -> Iterator[str]:
    written = document.tree.get("jobnets") if isinstance(document.tree, dict) else None
    if is_null(written):
        return
    for name, (node, path) in (_UNREAD_JOBNETS.read(written, document.place, ("jobnets",)) or {}).items():
        place = document.place.at(*path)
        if name in owner.bodies:
            place.report(f"the jobnet {name} is defined twice for the tenant {owner.name}")
        keys = JOBNET.read({} if is_null(node) else node, document.place, path)
        owner.bodies[name] = {} if keys is None else normalize_jobnet(keys, scope, place)
        owner.places[name] = place
        yield name


def _link(owner: _Tenant, stored: Callable[[str, str], Body | None] | None, growth: Growth, problems: Problems) -> None:
    """Check what jobnets say about each other, and give each its snapshot of those that it includes."""
    renames.check(owner.bodies, owner.places)
    if renamed := {old: new for old, new in renames.of_jobnets(owner.bodies).items() if old not in owner.bodies}:
        owner.bodies = {name: renames.following_jobnets(body, renamed) for name, body in owner.bodies.items()}

    @cache
    def lookup(name: str) -> Body | None:
        if name in owner.bodies or not stored:
            return owner.bodies.get(name)
        return (body := stored(owner.name, name)) and renames.following_jobnets(body, renamed)

    includes = Includes(lookup)
    for name, body in owner.bodies.items():
        place = owner.places[name]
        found = [
            _check_includes(keys, name, owner, includes, place, path, bool(stored)) for path, keys in variants(body)
        ]
        if any(found) and not place.problems:
            body["included"] = includes.snapshot(body)
            for inner in body["included"].values():
                growth.add(inner, place)
        if stored:
            for path, awaited in _awaited_jobnets(body):
                if lookup(awaited) is None:
                    place.report(f"there is no jobnet {awaited} to wait for{place.hint(awaited, owner.bodies)}", *path)
        _check_if_due(body, lookup, place)
        _check_signals(body, place)
        for path, cause, missing in children.faults(body, lookup):
            advice = (place.hint(missing, owner.bodies) or ("" if stored else _MAY_BE_STORED)) if missing else ""
            place.report(f"{cause}{advice}", *path)
    for cycle in waiting_cycles(owner.bodies, lookup):
        _report_cycle(cycle, owner)
    if not problems:
        _check_what_cannot_work(owner, lookup)


def _check_what_cannot_work(owner: _Tenant, lookup: Callable[[str], Body | None]) -> None:
    """These checks rely on bodies that are whole."""
    supplies = Supplies(owner.bodies, lookup, owner.resources)
    job_waits = JobWaits(lookup)
    for name, body in owner.bodies.items():
        for path, cause in (*supplies.faults(name, body, owner.default_params), *job_waits.missing(body)):
            owner.places[name].report(cause, *path)
        if doubts := supplies.doubts(name, body):
            owner.doubts[name] = doubts
    for cycle, cause in (*circles(supplies.parents, lookup), *job_waits.circles(owner.bodies)):
        if member := next((each for each in cycle if each in owner.places), None):
            owner.places[member].report(cause)


def _check_if_due(body: Body, lookup: Callable[[str], Body | None], place: Place) -> None:
    for path, keys in variants(body):
        for name, job in (keys.get("jobs") or {}).items():
            for wait in (each for each in events_of(job) if each.get("if_due")):
                other = lookup(wait["jobnet"]) or {}
                triggers = (each for _, variant in variants(other) for each in (variant.get("triggers") or {}).values())
                if any(each.keys() & {"events", "since_success"} for each in triggers):
                    cause = (
                        f"if_due needs to know when {wait['jobnet']} is due, so all its triggers must be on the clock"
                    )
                    place.report(cause, *path, "jobs", name, "wait_for")


def _check_signals(body: Body, place: Place) -> None:
    """Runs that differ in their parameters would all go on at one signal, each with that signal's values."""
    owners = [each for _, keys in variants(body) for each in (keys, *(keys.get("triggers") or {}).values())]
    declared = [*(body.get("expects") or ()), *(name for each in owners for name in each.get("params") or ())]
    for path, keys in variants(body) if declared else ():
        for name, job, _ in unfolded_jobs(keys, body.get("included", {})):
            for wait in (each for each in events_of(job) if "signal" in each and "match" not in each):
                where = "" if job is keys["jobs"][name] else "in the jobnet that it includes, "
                place.report(
                    f"the jobnet has parameters, so say which runs the signal {wait['signal']} is for: {where}write "
                    f"match: {declared[0]} for the run with the signal's value, or match: [] for every run that waits",
                    *(*path, "jobs", name),
                )


def _report_cycle(cycle: list[str], owner: _Tenant) -> None:
    """A cycle among stored jobnets alone is not this input's mistake."""
    if name := next((each for each in cycle if each in owner.places), None):
        shown = cycle if len(cycle) <= 10 else [*cycle[:5], "...", *cycle[-4:]]
        owner.places[name].report(
            f"these jobnets wait for each other, so none could end: {' -> '.join([*shown, cycle[0]])};"
            " take one submit out, or give one wait_for a within, so that an earlier run will do"
        )


def _check_includes(
    keys: Mapping[str, Any],
    name: str,
    owner: _Tenant,
    includes: Includes,
    place: Place,
    path: KeyPath,
    knows_stored: bool,
) -> bool:
    jobs = keys.get("jobs") or {}
    added = 0
    for job_name, job in jobs.items():
        try:
            if job.get("include"):
                added += includes.count(job["include"], (name,))
        except BadInput as error:
            advice = place.hint(error.name, owner.bodies) if isinstance(error, MissingInclude) else ""
            if isinstance(error, MissingInclude) and not advice and not knows_stored:
                advice = _MAY_BE_STORED
            place.report(f"{error}{advice}", *path, "jobs", job_name, "include")
    try:
        if added:
            check_job_count(len(jobs) + added)
    except BadInput as error:
        place.report(f"with its includes {error}", *path, "jobs")
    return added > 0


def _awaited_jobnets(body: Body) -> Iterator[tuple[KeyPath, str]]:
    for path, keys in variants(body):
        for name, trigger in (keys.get("triggers") or {}).items():
            if trigger.get("events"):
                ((mode, conditions),) = trigger["events"].items()
                for index, condition in enumerate(conditions):
                    if "jobnet" in condition:
                        yield (*path, "triggers", name, "events", mode, index), condition["jobnet"]
        for name, job in (keys.get("jobs") or {}).items():
            yield from (
                ((*path, "jobs", name, "wait_for"), each["jobnet"]) for each in events_of(job) if "jobnet" in each
            )
