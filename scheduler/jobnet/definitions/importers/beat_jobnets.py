"""Writes beat's converted entries into a draft: a jobnet for each, or one with run-time schedules for a group."""

from collections import defaultdict
from typing import Any

from celery import Celery

from jobnet.definitions.importers.beat_groups import Converted, Group, find_groups
from jobnet.definitions.importers.draft import Draft
from jobnet.errors import BadInput


def add_jobnets(draft: Draft, entries: list[Converted | tuple[str, str]], app: Celery, grouped: bool) -> None:
    """An entry that cannot be carried is its name and the cause."""
    groups, apart = find_groups((each for each in entries if isinstance(each, Converted)), app)
    members = {member for group in groups for member in group.members} if grouped else set()
    for each in entries:
        if not isinstance(each, Converted):
            _leave_out(draft, *each)
        elif each not in members:
            _add_alone(draft, each)
    if not grouped:
        draft.notes += map(_offer, groups)
        return
    for group in groups:
        _add_group(draft, group)
    for each, cause in apart.items():
        draft.notes.append(f"{each.origin}: it is not grouped with its like: {cause}")


def _offer(group: Group) -> str:
    return (
        f"{len(group.members):,} entries of {group.job['task']} differ only in their arguments and times; "
        "with --schedules set_schedules.py they become one jobnet, with a run-time schedule for each"
    )


def _leave_out(draft: Draft, name: str, cause: str) -> None:
    draft.leave_out(f"entry {name!r}", cause, [name])


def _description(each: Converted) -> dict[str, Any]:
    return {"description": each.entry.description} if each.entry.description else {}


def _add_alone(draft: Draft, each: Converted) -> None:
    jobnet = _description(each) | {"overlap": "allow", "triggers": each.triggers, "jobs": {"main": each.job}}
    try:
        draft.add(each.origin, each.entry.name, jobnet, notes=each.notes)
    except BadInput as error:
        _leave_out(draft, each.entry.name, str(error))


def _add_group(draft: Draft, group: Group) -> None:
    task = group.job["task"]
    comments = [f"For {len(group.members):,} entries, each of which is now a run-time schedule."]
    comments += ["Their parameters take the place of the arguments that are null here."] * bool(group.keys)
    try:
        jobnet = draft.add(task, task, {"overlap": "allow", **group.keys, "jobs": {"main": group.job}}, comments)
    except BadInput:
        for each in group.members:
            _add_alone(draft, each)
        return
    noted = defaultdict(list)
    for each, params in group.members.items():
        shared = ({"params": params} if params else {}) | _description(each)
        try:
            name = draft.add_schedule(jobnet, each.entry.name, each.triggers["schedule"] | shared)
            if "overdue" in each.triggers:
                draft.add_schedule(jobnet, f"{name}-overdue", each.triggers["overdue"] | shared)
        except BadInput as error:
            _leave_out(draft, each.entry.name, str(error))
            continue
        for note in each.notes:
            noted[note].append(each)
    for note, (first, *others) in noted.items():
        draft.notes.append(f"{first.origin}{f' and {len(others):,} more of {jobnet}' * bool(others)}: {note}")
