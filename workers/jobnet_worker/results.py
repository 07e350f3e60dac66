"""A function's result that is no mapping. It is kept among its job's outputs, and travels with them, under a key that
no output has. Only a function with an argument of the job's name ever sees it.

The entry is a list of the one value, or else a text that says why the value was not kept.
"""

from __future__ import annotations

from typing import Any

OWN = "=result"
"""The key in a job's own outputs."""
_HANDED = f"{OWN} "


def key_of(job: str) -> str:
    """The key under which the jobs that follow have that job's result."""
    return _HANDED + job.rpartition("/")[2]


def is_result(key: str) -> bool:
    return key.startswith(OWN)


def without_results(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not key.startswith(OWN)}


def by_job(params: dict[str, Any]) -> dict[str, Any]:
    """The entries of those results that no parameter of the same name hides."""
    named = ((key.removeprefix(_HANDED), entry) for key, entry in params.items() if key.startswith(_HANDED))
    return {job: entry for job, entry in named if job not in params}
