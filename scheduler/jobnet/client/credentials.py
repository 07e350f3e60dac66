"""What a token or a sign-in says of its holder. A client with the database itself has none."""

from dataclasses import dataclass

from jobnet.client.arguments import Role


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
