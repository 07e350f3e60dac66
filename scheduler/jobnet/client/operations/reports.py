"""Evidence that each job which was due has run."""

from typing import Any

from jobnet.client.operation import operation


@operation("GET", "report", "viewer", linked=True)
def report() -> list[Any]:
    """A row for each firing that was due and each other run, by business date."""
