"""People who have signed on, and their tokens. These have no role or tenant: grants decide at each request."""

from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.tokens import new_id_and_secret
from jobnet.client.operations.tokens import Token
from jobnet.timing.instants import Instant, to_instant


class Identity(NamedTuple):
    """What the identity provider says of a person."""

    subject: str
    name: str
    groups: list[str]


def _add(
    connection: store.Connection, person: Identity, now: Instant, until: Instant, sign_on: str | None
) -> tuple[str, str]:
    number, secret = new_id_and_secret()
    token = store.tokens.StoredToken(number, person.name, store.tokens.BY_GRANTS, "viewer", now, expires_at=until)
    token = token._replace(member_of=person.groups, subject=person.subject, sign_on=sign_on)
    store.tokens.add(connection, token, secret)
    return number, secret


def add_sign_on(connection: store.Connection, person: Identity, now: Instant, until: Instant) -> str:
    """Stores a sign-on, and returns its id for a session to act as."""
    return _add(connection, person, now, until, None)[0]


def make_own_token(context: Context, sign_on: Token) -> str:
    """Returns the secret of a new token that is the same person as a sign-on, and ends with it."""
    assert sign_on.subject and sign_on.expires_at
    person = Identity(sign_on.subject, sign_on.name, sign_on.groups)
    with context.database.write() as connection:
        return _add(connection, person, context.database.now(connection), to_instant(sign_on.expires_at), sign_on.id)[1]
