"""The Django project that DJANGO_SETTINGS_MODULE names, for functions that run without a Celery app."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec


def set_up_django() -> bool:
    """Models cannot be imported before this. False if there is no project."""
    if not os.environ.get("DJANGO_SETTINGS_MODULE") or not find_spec("django"):
        return False
    apps = import_module("django.apps").apps
    if not apps.ready and not apps.loading:
        import_module("django").setup()
    return True


@contextmanager
def own_connections() -> Iterator[None]:
    """A connection that outlived its job would hand the next one its settings, or fail it once the server drops it."""
    try:
        yield
    finally:
        import_module("django.db").connections.close_all()
        import_module("django.core.cache").close_caches()
