"""Tokens for the API and the console."""

import secrets

from jobnet import store
from jobnet.client.arguments import Role
from jobnet.client.context import Context
from jobnet.client.operations.tokens import NewToken, Token
from jobnet.engine.records import IN_FLIGHT
from jobnet.engine.records.people import Involved, in_full, involving
from jobnet.errors import NotFound, NoValidToken
from jobnet.job_tokens import JobToken
from jobnet.timing.instants import to_datetime
from jobnet.views import moment


def view_of(token: store.tokens.StoredToken) -> Token:
    return Token(
        token.id, token.name, token.tenant, token.role, to_datetime(token.created_at), moment(token.revoked_at)
    )


def token_create(context: Context, role: Role, *, all_tenants: bool, name: str | None, comment: str | None) -> NewToken:
    tenant = None if all_tenants else context.tenant
    context.require_access(tenant)
    secret, number = f"jobnet_{secrets.token_hex(32)}", secrets.token_hex(6)
    with context.database.write() as connection:
        now = context.database.now(connection)
        token = store.tokens.StoredToken(number, name or f"token {number}", tenant, role, now)
        store.tokens.add(connection, token, secret)
        context.record(connection, "token create", number, comment, now, role=role, all_tenants=all_tenants)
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
