"""Tokens for the API and the console."""

import secrets
from datetime import timedelta

from jobnet import store
from jobnet.client.arguments import Role, When
from jobnet.client.context import Context
from jobnet.client.credentials import in_order
from jobnet.client.operations.tokens import NewToken, Token
from jobnet.engine.records import IN_FLIGHT
from jobnet.engine.records.people import Involved, in_full, involving
from jobnet.errors import BadInput, NotFound, NoValidToken
from jobnet.job_tokens import JobToken
from jobnet.timing.instants import UTC, format_time, parse_bound, to_datetime
from jobnet.views import moment


def view_of(token: store.tokens.StoredToken) -> Token:
    return Token(
        token.id,
        token.name,
        token.tenant,
        None if token.subject else token.role,
        to_datetime(token.created_at),
        moment(token.revoked_at),
        moment(token.expires_at),
        list(token.member_of),
        None if token.tags is None else list(token.tags),
        token.subject,
        token.sign_on,
    )


def new_id_and_secret() -> tuple[str, str]:
    secret = f"jobnet_{secrets.token_hex(32)}"
    return secrets.token_hex(6), secret


def token_create(
    context: Context,
    role: Role,
    *,
    all_tenants: bool,
    name: str | None,
    group: list[str] | str | None,
    tag: list[str] | str | None,
    expires: When | timedelta | None,
    comment: str | None,
) -> NewToken:
    tenant = None if all_tenants else context.tenant
    context.require_access(tenant)
    (number, secret), groups, tags = new_id_and_secret(), in_order(group), in_order(tag)
    with context.database.write() as connection:
        now = context.database.now(connection)
        until = None if expires is None else parse_bound(str(expires), UTC, now, ahead=True)
        if until is not None and until <= now:
            raise BadInput(f"expires: {format_time(until, UTC)} is not in the future.")
        token = store.tokens.StoredToken(number, name or f"token {number}", tenant, role, now)
        token = token._replace(expires_at=until, member_of=groups or (), tags=tags)
        store.tokens.add(connection, token, secret)
        terms = {"name": name, "groups": groups, "tags": tags, "expires": until and format_time(until, UTC)}
        context.record(connection, "token create", number, comment, now, role=role, all_tenants=all_tenants, **terms)
    return NewToken(**vars(view_of(token)), token=secret)


def token_list(context: Context) -> list[Token]:
    with context.database.read() as connection:
        return [view_of(token) for token in store.tokens.oldest_first(connection, context.only_tenant)]


def token_revoke(context: Context, token_id: str, *, comment: str | None) -> None:
    with context.database.write() as connection:
        now = context.database.now(connection)
        if not store.tokens.revoke(connection, token_id, context.only_tenant, now):
            raise NotFound("There is no token with that id; `jobnet token list` shows them.")
        context.record(connection, "token revoke", token_id, comment, now)


def authenticate(context: Context, secret: str) -> Token:
    with context.database.read() as connection:
        token = store.tokens.by_secret(connection, secret)
        if token is None or token.revoked_at is not None:
            raise NoValidToken("The token is unknown or revoked.")
        # Reading the clock is a round trip, which most tokens can do without.
        if token.expires_at is not None and not token.is_valid(context.database.now(connection)):
            raise NoValidToken(f"The token expired at {format_time(token.expires_at, UTC)}.")
    return view_of(token)


class OfAJob(Token):
    """It is stored nowhere but in its attempt, and can do only the operations that are `by_jobs`."""

    acts_for: Involved


def authenticate_job(context: Context, token: JobToken) -> OfAJob:
    with context.database.read() as connection:
        tenant = store.runs.tenant_of(connection, token.run)
        run = store.runs.get(connection, tenant, token.run) if tenant else None
        job = store.jobs.named(connection, token.run, token.job)
    attempt = job.attempts[-1] if job and job.phase in IN_FLIGHT else None
    if not (run and attempt and secrets.compare_digest(attempt.secret, token.secret)):
        raise NoValidToken("The token is that of a job's attempt which has ended.")
    name = f"job {run.jobnet}/{token.job} of run {run.id}"
    found = OfAJob(attempt.id, name, run.tenant, "viewer", to_datetime(attempt.sent_at), None)
    found.acts_for = in_full(run.involved, run.who) or involving()
    return found
