"""What a token or a sign-in says of its holder. A client with the database itself has none."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field

from jobnet.client.arguments import Key, Name, Role

_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Groups = Annotated[Annotated[list[Key], Field(max_length=100)] | Key, _ONE_OR_MORE]
Tags = Annotated[Annotated[list[Name], Field(min_length=1, max_length=100)] | Name, _ONE_OR_MORE]
"""An empty list is refused, since it could be taken for no limit as well as for no jobnet."""


@dataclass(frozen=True)
class Credentials:
    role: Role
    groups: frozenset[str] = frozenset()
    subject: str | None = None
    """The identity provider's, for one who has signed in and for the tokens that they make."""
    tags: frozenset[str] | None = None
    """Unless it is None, the holder can change only the jobnets that have one of these, and no definition."""
    acts_for: str | None = None
    """For a job's token, those who are involved in the job's run, as the run has them."""


def in_order(given: list[str] | str | None) -> list[str] | None:
    """Returns the groups or tags of an argument, each of them once."""
    return None if given is None else sorted({given} if isinstance(given, str) else set(given))
