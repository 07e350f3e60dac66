"""End the windows and overrides that removed schedules and triggers have left behind, and let `at_risk` ease.

A migration imports nothing from jobnet, whose code moves on while this must not.
"""

import json
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

IsLeft = Callable[[Any, str, int], bool]
"""Takes a row with a tenant and a jobnet, the trigger that it names, and when it was given."""


def upgrade() -> None:
    op.add_column(
        "jobnet_deadline_warnings", sa.Column("eased", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    end_what_is_left()


def end_what_is_left() -> None:
    connection, now = op.get_bind(), time.time_ns() // 1000

    @cache
    def history(tenant: str, jobnet: str) -> tuple[set[str], dict[str, int]]:
        """Returns the jobnet's present triggers and schedules, and when each schedule was last deleted."""
        which = {"tenant": tenant, "jobnet": jobnet}
        live = "SELECT key FROM jobnet_triggers WHERE tenant = :tenant AND jobnet = :jobnet AND version IS NULL"
        deletions = (
            "SELECT options, at FROM jobnet_commands WHERE tenant = :tenant AND subject = :jobnet "
            "AND action = 'schedule delete' AND error IS NULL ORDER BY id"
        )
        names = {key.rpartition("/")[2] for key in connection.execute(sa.text(live), which).scalars()}
        told = connection.execute(sa.text(deletions), which)
        return names, {json.loads(options).get("trigger"): at for options, at in told}

    def is_left(row: Any, trigger: str, given_at: int) -> bool:
        names, deleted_at = history(row.tenant, row.jobnet)
        return trigger not in names or given_at < deleted_at.get(trigger, given_at)

    _end_windows(connection, is_left, now)
    _end_overrides(connection, is_left, now)


def _end_windows(connection: sa.Connection, is_left: IsLeft, now: int) -> None:
    lasting = 'SELECT * FROM jobnet_windows WHERE "trigger" IS NOT NULL AND (ends IS NULL OR ends > :now)'
    for row in connection.execute(sa.text(lasting), {"now": now}).all():
        if is_left(row, row.trigger, row.given_at):
            change = "UPDATE jobnet_windows SET ends = :now" if row.begins < now else "DELETE FROM jobnet_windows"
            connection.execute(sa.text(f"{change} WHERE id = :id"), {"id": row.id, "now": now})


def _end_overrides(connection: sa.Connection, is_left: IsLeft, now: int) -> None:
    today, first = (time.strftime("%Y-%m-%d", time.gmtime(now // 10**6 - days * 86_400)) for days in (0, 3))
    recent = "SELECT * FROM jobnet_overrides WHERE business_date >= :first OR due_at IS NOT NULL"
    for row in connection.execute(sa.text(recent), {"first": first}).all():
        try:
            record = json.loads(row.record)
            firings, given_at = record.get("firings"), record["given_at"]
            trigger = firings[-1][1].rpartition("/")[2] if firings else row.trigger
        except (ValueError, LookupError, TypeError, AttributeError):
            continue  # A broken one is ignored by all that read it.
        if not trigger or not is_left(row, trigger, given_at):
            continue
        has_begun = record.get("made") or (firings[0][0] < now if firings else row.business_date <= today)
        change = "UPDATE jobnet_overrides SET record = :record, due_at = :due_at"
        due_at = None if firings or (row.due_at or now) > now else row.due_at
        connection.execute(
            sa.text(f"{change if has_begun else 'DELETE FROM jobnet_overrides'} WHERE id = :id"),
            {"id": row.id, "record": json.dumps(record | {"until": now}), "due_at": due_at},
        )
