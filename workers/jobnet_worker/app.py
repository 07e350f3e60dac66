"""The Celery app, as workers and Flower both use it."""

import os

from celery import Celery

from jobnet_worker import remote_control
from jobnet_worker.protocol.address import Address


def make_app(address: Address) -> Celery:
    # These belong to the user's own Celery app, and would override the settings below. Jobs still get them.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    remote_control.restrict()
    app = Celery("jobnet", fixups=[])
    app.conf.update(
        address.celery_settings(),
        accept_content=["json"],
        task_ignore_result=True,
        worker_prefetch_multiplier=0,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_disable_rate_limits=True,
        worker_lost_wait=1,
        worker_proc_alive_timeout=60,
        worker_max_restarts=None,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )
    return app
