"""The errors that users see as a sentence, each with its exit code."""


class JobnetError(Exception):
    """Something failed, and the message says what."""

    exit_code = 1


class Unreachable(JobnetError):
    """The database, Redis or the API did not answer."""


class Denied(JobnetError):
    """The token is missing, revoked or too weak."""


class BadInput(JobnetError, ValueError):
    """The request cannot be right as it stands."""

    exit_code = 2


class NotFound(BadInput):
    """No such jobnet, run, job, node, tenant or token."""


class Refused(BadInput):
    """The command does not fit the state that its subject is in."""


class StillRunning(JobnetError, TimeoutError):
    """`Client.wait` ran out of time."""
