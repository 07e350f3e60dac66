"""Reads what Celery beat would run: an app's `beat_schedule` and django-celery-beat's tables."""

import dbm
import re
import shelve
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from celery import Celery
from celery.app.utils import find_app
from celery.schedules import ParseException, crontab, maybe_schedule, schedule
from kombu.utils.json import loads

from jobnet.errors import BadInput, Unreachable

_TABLE_PREFIX = "django_celery_beat_"


@dataclass(frozen=True)
class Entry:
    name: str
    task: str = ""
    schedule: object = None
    """One of Celery's schedules, or the datetime of a clocked task."""
    args: Any = None
    kwargs: Any = None
    options: dict[str, Any] = field(default_factory=dict)
    timezone: str | None = None
    description: str = ""
    enabled: bool = True
    one_off: bool = False
    start_time: datetime | None = None
    expires: datetime | None = None
    last_run_at: datetime | None = None
    changed_at: datetime | None = None
    fault: str | None = None
    """Why it cannot be carried."""


def load_app(name: str) -> Celery:
    """Loads it as `celery -A NAME beat` does, so that entries added by signal handlers are there."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        # What the app prints must not end up in the definition file.
        with redirect_stdout(sys.stderr):
            app = find_app(name)
            if not isinstance(app, Celery):
                raise TypeError(f"it is a {type(app).__name__}")
            app.loader.import_default_modules()
            app.finalize()
            _ = app.timezone
    except (Exception, SystemExit) as error:
        cause = re.sub(r"://\S*@", "://***@", f"{type(error).__name__}: {error}")
        raise BadInput(f"cannot load the Celery app {name!r} ({cause}); give it as for `celery -A`") from None
    return app


def configured_entries(app: Celery) -> list[Entry]:
    return [_configured_entry(app, str(name), keys) for name, keys in (app.conf.beat_schedule or {}).items()]


def _configured_entry(app: Celery, name: str, keys: Any) -> Entry:
    try:
        timing = maybe_schedule(keys["schedule"], keys.get("relative", False), app=app)
        # django-celery-beat's TzAwareCrontab has a zone of its own.
        zone = getattr(getattr(timing, "tz", None), "key", None)
        task = str(getattr(keys["task"], "name", keys["task"]))
        return Entry(name, task, timing, keys.get("args"), keys.get("kwargs"), dict(keys.get("options") or {}), zone)
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
        return Entry(name, fault="it needs a `task`, and a `schedule` that beat accepts")


def last_runs(app: Celery) -> dict[str, datetime]:
    """When beat last sent each entry, by the file in which its default scheduler keeps that."""
    path = str(app.conf.beat_schedule_filename)
    if dbm.whichdb(path) is None:
        return {}
    try:
        with shelve.open(path, "r") as store:
            return {name: entry.last_run_at for name, entry in store.get("entries", {}).items()}
    except Exception as error:  # Unpickling fails in many ways.
        raise BadInput(
            f"cannot read beat's file {path} ({error}); stop beat, or move the file away to do without its last runs"
        ) from None


def stored_entries(database_url: str) -> list[Entry]:
    tables = _read_tables(database_url)
    entries = []
    for row in tables["periodictask"].values():
        try:
            entries.append(_stored_entry(row, tables))
        except (ValueError, TypeError, KeyError, OverflowError, ParseException) as error:
            entries.append(Entry(row["name"], fault=f"its row cannot be read: {error}"))
    return entries


def _read_tables(database_url: str) -> dict[str, dict[int, sa.RowMapping]]:
    """Each table's rows by id. They are reflected, since the columns differ between releases."""
    try:
        url = sa.make_url(re.sub(r"^(postgres|postgresql|postgis)://", "postgresql+psycopg://", database_url))
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            # Connecting would create it.
            raise FileNotFoundError
        timeout = {"connect_timeout": 10} if url.get_backend_name() == "postgresql" else {}
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=timeout)
    except FileNotFoundError:
        raise BadInput("--database-url names no SQLite file; an absolute path has four slashes, sqlite:////") from None
    except ImportError as error:
        raise BadInput(f"install {error.name} to read this kind of database") from None
    except (sa.exc.ArgumentError, ValueError):
        raise BadInput(
            "--database-url must be like postgresql://user:password@host/db or sqlite:///db.sqlite3"
        ) from None
    try:
        with engine.connect() as connection:
            tables = {}
            for name in ("periodictask", "intervalschedule", "crontabschedule", "clockedschedule"):
                table = sa.Table(_TABLE_PREFIX + name, sa.MetaData(), autoload_with=connection)
                tables[name] = {row["id"]: row for row in connection.execute(table.select().order_by("id")).mappings()}
            return tables
    except sa.exc.NoSuchTableError as error:
        raise BadInput(f"the database has no table {error}; is it the one that django-celery-beat uses?") from None
    except (sa.exc.SQLAlchemyError, ValueError) as error:
        cause = _without_passwords(str(getattr(error, "orig", error)), database_url).partition("\n")[0]
        raise Unreachable(f"cannot read django-celery-beat's database: {cause}") from None


def _without_passwords(message: str, url: str) -> str:
    # A password with an unescaped @ or / is split, and the driver reports its pieces as a host or a database.
    passwords = re.findall(r"://[^:]*:(.*)@", url) + re.findall(r"password=([^&]*)", url)
    pieces = {piece for password in passwords for piece in re.split(r"[@:/?]", password) if piece}
    for piece in sorted(pieces | set(map(unquote, pieces)), key=len, reverse=True):
        message = message.replace(piece, "***")
    return message


def _stored_entry(row: sa.RowMapping, tables: dict[str, dict[int, sa.RowMapping]]) -> Entry:
    timing: object
    zone = None
    if row["one_off"] and row["total_run_count"]:
        return Entry(row["name"], fault="it is a one-off task that has already run")
    if row["interval_id"]:
        interval = tables["intervalschedule"][row["interval_id"]]
        timing = schedule(timedelta(**{interval["period"]: interval["every"]}))
    elif row["crontab_id"]:
        fields = tables["crontabschedule"][row["crontab_id"]]
        timing = crontab(*(fields[key] for key in ("minute", "hour", "day_of_week", "day_of_month", "month_of_year")))
        zone = fields["timezone"] if django_setting("DJANGO_CELERY_BEAT_TZ_AWARE", True) else None
    elif row["clocked_id"]:
        timing = _aware(tables["clockedschedule"][row["clocked_id"]]["clocked_time"])
    else:
        return Entry(
            row["name"], fault="no trigger equals a solar schedule" if row["solar_id"] else "it has no schedule"
        )
    options = {key: row.get(key) for key in ("queue", "exchange", "routing_key", "priority", "expire_seconds")}
    return Entry(
        name=row["name"],
        task=row["task"],
        schedule=timing,
        args=loads(row["args"] or "[]"),
        kwargs=loads(row["kwargs"] or "{}"),
        options=options | {"headers": loads(row["headers"] or "{}")},
        timezone=zone,
        description=row["description"],
        enabled=bool(row["enabled"]),
        one_off=bool(row["one_off"]),
        start_time=_aware(row["start_time"]),
        expires=_aware(row["expires"]),
        last_run_at=_aware(row["last_run_at"]),
        changed_at=_aware(row["date_changed"]),
    )


def _aware(moment: datetime | None) -> datetime | None:
    """Django stores UTC in databases whose columns have no zone."""
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment


def django_setting(name: str, default: Any) -> Any:
    """A setting of the loaded app's Django project, if it has one."""
    settings = getattr(sys.modules.get("django.conf"), "settings", None)
    return getattr(settings, name, default) if settings is not None and settings.configured else default
