"""The errors that users see as a sentence. Each has a code for programs, an HTTP status and an exit code."""


class JobnetError(Exception):
    """Something failed, and the message says what."""

    code = "failed"
    status = 500
    exit_code = 1

    def __init__(self, sentence: str, *, advice: str = "") -> None:
        """`advice` is for a command line or a program, such as a flag to give. The console leaves it out."""
        super().__init__(f"{sentence} {advice}" if advice else sentence)
        self.sentence = sentence


class Unreachable(JobnetError):
    """The database, Redis or the API did not answer."""

    code, status = "unreachable", 503


class Busy(Unreachable):
    """The server has no room for this now."""

    code, status = "busy", 429


class Denied(JobnetError):
    """The token is missing, revoked or too weak."""

    code, status = "denied", 403


class NoValidToken(Denied):
    code, status = "no_valid_token", 401


class OtherTenant(Denied):
    code = "other_tenant"

    @classmethod
    def than(cls, tenant: str | None) -> "OtherTenant":
        return cls(f"This token is for tenant {tenant} only.")


class BadInput(JobnetError, ValueError):
    """The request cannot be right as it stands."""

    code, status = "bad_input", 400
    exit_code = 2


class TooLarge(BadInput):
    code, status = "too_large", 413


class NotFound(BadInput):
    """No such jobnet, run, job, node, tenant or token."""

    code, status = "not_found", 404


class Refused(BadInput):
    """The command does not fit the state that its subject is in."""

    code, status = "refused", 409


class StillRunning(JobnetError, TimeoutError):
    """`Client.wait` ran out of time."""

    code = "still_running"


OVER_HTTP = {
    kind.code: kind
    for kind in (
        JobnetError,
        Unreachable,
        Busy,
        Denied,
        NoValidToken,
        OtherTenant,
        BadInput,
        TooLarge,
        NotFound,
        Refused,
    )
}
"""By code, those that the API answers with."""
