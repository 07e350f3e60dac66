"""Makes a jobnet of each intra-mart jobnet, with its jobs, its triggers and its categories."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, MutableMapping, Sequence
from typing import Any

from jobnet import limits
from jobnet.definitions.importers.draft import Draft
from jobnet.definitions.importers.free_names import FreeNames, distinct_names
from jobnet.definitions.importers.intra_mart.records import Record, Records
from jobnet.definitions.importers.intra_mart.templates import Command, Url
from jobnet.definitions.importers.intra_mart.triggers import trigger_keys
from jobnet.definitions.importers.linked import Entry, Lost
from jobnet.definitions.loading import without_collection
from jobnet.definitions.named_calendars import PRIVATE
from jobnet.definitions.names import check_name
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted
from jobnet.timing.instants import parse_zone
from jobnet_worker.work import variable_of

MAX_CHARACTERS = limits.FILE_BYTES // 4
"""The most text that an import makes. A job is copied into each jobnet that has it, so a small file can make a lot."""
_HEADING = ["Imported from intra-mart. Compare `jobnet simulate` with its schedule before you apply this."]


def import_intra_mart(files: Sequence[tuple[str, bytes]], *, timezone: str, template: Command | Url) -> Draft:
    """Takes the name and the bytes of each file, in the order in which intra-mart would import them."""
    with without_collection():
        return _Import(Records(files), timezone, template).draft()


class _Import:
    def __init__(self, records: Records, timezone: str, template: Command | Url) -> None:
        self._records, self._strays, self._template = records.by_kind, records.strays, template
        self._draft, self._zone = Draft(_HEADING, timezone), parse_zone(timezone)
        self._room = MAX_CHARACTERS
        self._used_jobs: set[str] = set()
        self._job_descriptions: dict[str, str] = {}
        self._labels = {
            (kind, each.id): _label(each)
            for kind in ("job-category", "jobnet-category")
            for each in self._records[kind].values()
        }
        self._calendars: dict[str, str] = {}
        self._taken_calendars: set[str] = set()
        self._free_calendars = FreeNames(self._taken_calendars)
        categories = self._records["jobnet-category"]
        named = [each.value("category-id") for each in self._records["jobnet"].values()]
        ids = list(dict.fromkeys([*categories, *named, *(each.value("parent-id") for each in categories.values())]))
        self._tags = dict(zip(ids, distinct_names(ids), strict=True))

    def draft(self) -> Draft:
        jobnets = self._records["jobnet"]
        triggers: defaultdict[str, list[Record]] = defaultdict(list)
        for record in self._records["trigger"].values():
            triggers[record.value("jobnet-id")].append(record)
        entries = [
            self._entry(record, name, triggers.pop(record.id, []))
            for record, name in zip(jobnets.values(), distinct_names(list(jobnets)), strict=True)
        ]
        for jobnet, records in triggers.items():
            for record in records:
                record.lose(record.first, f"jobnet-id: the files have no jobnet {quoted(jobnet)}")
                self._lose(record.losses)
        self._lose(dict.fromkeys(loss for losses in self._strays.values() for loss in losses))
        for job in self._records["job-detail"].values():
            if job.id not in self._used_jobs:
                self._lose([*job.losses, job.loss(job.first, "it is left out, since no jobnet has it")])
        for category in (*self._records["job-category"].values(), *self._records["jobnet-category"].values()):
            self._lose(category.losses)
        self._draft.add_all([entry for entry in entries if entry])
        return self._draft

    def _spend(self, origin: str, *made: object) -> None:
        self._room -= len(repr(made))
        if self._room < 0:
            raise BadInput(f"{origin}: the import is over the limit of {MAX_CHARACTERS:,} characters")

    def _lose(self, losses: Iterable[Lost]) -> None:
        for loss in losses:
            self._spend(loss.origin, loss)
            self._draft.lose(loss.origin, loss.cause)

    def _entry(self, record: Record, name: str, its_triggers: list[Record]) -> Entry | None:
        """Returns the jobnet of a record, or None if it is left out."""
        variables: dict[str, str] = {}
        params = _params(record, variables, record.losses)
        triggers = self._triggers(its_triggers, variables)
        record.losses += [loss for each in its_triggers for loss in each.losses] + self._strays.pop(record.id, [])
        keys = {
            "description": self._description(record, f"intra-mart jobnet {record.id}", "jobnet-category"),
            "tags": [self._tags[each] for each in self._categories("jobnet-category", record)],
            "overlap": "wait" if record.flag("disallowConcurrent") else "allow",
            "serial": True,
            "params": params,
            "triggers": triggers,
        }
        self._spend(record.origin(), keys, record.losses)
        fixed = None
        if not self._template.takes_params(from_triggers=any("params" in each for each in triggers.values())):
            fixed, keys["params"] = params, {}
        keys["jobs"] = self._jobs(record, variables, fixed)
        if keys["jobs"]:
            return Entry(record.origin(), name, _filled(keys), record.losses)
        self._lose(
            [*record.losses, record.loss(record.first, "it is left out, since its jobs are missing or cannot be run")]
        )
        return None

    def _triggers(self, records: Sequence[Record], variables: dict[str, str]) -> dict[str, Any]:
        triggers = {}
        for record, name in zip(records, distinct_names([each.id for each in records]), strict=True):
            if keys := trigger_keys(record, self._zone, self._calendar_named):
                description = _lines([record.value("description"), f"intra-mart trigger {record.id}"])
                params = _params(record, variables, record.losses)
                triggers[name] = {"description": description, **keys, **_filled({"params": params})}
        return triggers

    def _calendar_named(self, calendar: str) -> str:
        """Returns the name of a stand-in for the calendar. It is private, so that it replaces no stored one."""
        if calendar not in self._calendars:
            self._calendars[calendar] = name = self._free_calendars.close_to(calendar or "calendar")
            self._taken_calendars.add(name)
            self._draft.calendars[PRIVATE + name] = {"weekend": ["sat", "sun"]}
        return PRIVATE + self._calendars[calendar]

    def _jobs(self, jobnet: Record, variables: dict[str, str], fixed: dict[str, str] | None) -> dict[str, Any]:
        """Returns the jobs in their order, or none if one of them cannot be run."""
        listed = jobnet.fields["serialize"].all("job-id") if "serialize" in jobnet.fields else []
        if len(listed) > limits.JOBS_IN_JOBNET:
            raise BadInput(f"{jobnet.origin()}: a jobnet may have {limits.JOBS_IN_JOBNET:,} jobs at most")
        ids = [each.text.strip() for each in listed]
        self._used_jobs.update(ids)
        jobs = {}
        for element, job_id, name in zip(listed, ids, distinct_names(ids), strict=True):
            job = self._records["job-detail"].get(job_id) or Record(job_id, element)
            losses = list(job.losses)
            if job.first is element:
                losses.append(jobnet.loss(element, f"the files have no job {quoted(job_id)}"))
            params = _params(job, ChainMap({}, variables), losses)
            try:
                if not job_id:
                    raise BadInput("it is empty")
                work = self._template.job(job_id, None if fixed is None else params | fixed)
            except BadInput as error:
                jobnet.lose(element, f"{quoted(job_id)}: {error}")
                return {}
            if job_id not in self._job_descriptions:
                code = f"intra-mart job {job_id}\n{job.value('job-type')} {job.value('job-path')}".strip()
                self._job_descriptions[job_id] = self._description(job, code, "job-category")
            own = _filled({"params": params if fixed is None else {}})
            jobs[name] = {"description": self._job_descriptions[job_id], **work, **own}
            jobnet.losses += losses
            self._spend(jobnet.origin(), jobs[name], losses, variables)
        return jobs

    def _categories(self, kind: str, record: Record) -> list[str]:
        """Returns the ids of a record's category and of those above it, from the top down."""
        found: list[str] = []
        category = record.value("category-id")
        while category and category not in found:
            if len(found) == limits.NESTING:
                raise BadInput(f"{record.origin()}: its categories are nested more than {limits.NESTING} deep")
            found.insert(0, category)
            category = self._records[kind][category].value("parent-id") if category in self._records[kind] else ""
        return found

    def _description(self, record: Record, original: str, kind: str) -> str:
        """Returns the record's texts in every locale, what intra-mart calls it, and the path of its category."""
        path = [self._labels.get((kind, each), each) for each in self._categories(kind, record)]
        own = [each.get(key, "") for key in ("name", "description") for each in record.texts.values()]
        return _lines([*own, original, f"Category: {' > '.join(path)}" if path else ""])


def _params(record: Record, variables: MutableMapping[str, str], losses: list[Lost]) -> dict[str, str]:
    """Returns the parameters that can keep their keys. `variables` has the key that each variable is taken by."""
    params = {}
    for key, element in record.parameters.items():
        try:
            if check_name(key, "parameter") != key:
                raise BadInput(f"the parameter name {quoted(key)} is not in its composed form")
            if (other := variables.setdefault(variable_of(key), key)) != key:
                raise BadInput(f"{key} and {other} would both be {variable_of(key)}")
            params[key] = element.text
        except BadInput as error:
            losses.append(record.loss(element, str(error)))
    return params


def _label(category: Record) -> str:
    names = ", ".join(dict.fromkeys(each["name"] for each in category.texts.values() if each.get("name")))
    return f"{category.id} ({names})" if names else category.id


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))


def _filled(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}
