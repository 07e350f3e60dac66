"""What the groups of those who sign on may do."""

from dataclasses import dataclass

from jobnet.client.arguments import Key, Role, Words
from jobnet.client.credentials import Tags
from jobnet.client.operation import operation


@dataclass
class Grant:
    tenant: str
    group: str
    role: Role
    tags: list[str] | None
    """Unless it is None, the grant lets its members change only the jobnets that have one of these."""


@operation("POST", "grants", "admin")
def grant_set(group: Key, role: Role, *, tag: Tags | None = None, comment: Words | None = None) -> Grant:
    """Say what the members of a group of the identity provider may do in this tenant. It replaces the group's grant.

    With `tag`, which is one or a list, they can change only the jobnets that have one of them, and no definition.
    """


@operation("GET", "grants", "admin")
def grant_list() -> list[Grant]:
    """This tenant's grants, by group."""


@operation("DELETE", "grants", "admin")
def grant_delete(group: Key, *, comment: Words | None = None) -> None:
    """The group's members lose what the grant gave them at once, in the console and with their tokens."""
