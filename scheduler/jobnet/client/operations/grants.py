"""What the groups of those who sign in may do."""

from dataclasses import dataclass

from jobnet.client.arguments import Key, Role, Words
from jobnet.client.operation import operation


@dataclass
class Grant:
    group: str
    role: Role


@operation("POST", "grants", "admin")
def grant_set(group: Key, role: Role, *, comment: Words | None = None) -> Grant:
    """Say what the members of a group may do in this tenant."""


@operation("GET", "grants", "admin")
def grant_list() -> list[Grant]:
    """This tenant's grants."""


@operation("DELETE", "grants", "admin")
def grant_delete(group: Key, *, comment: Words | None = None) -> None:
    """Its members lose what it gave them at once."""
