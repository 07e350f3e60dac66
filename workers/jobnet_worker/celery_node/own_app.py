"""jobnet's own Celery app, as `jobnet worker` and `jobnet flower` both use it."""

import os

from celery import Celery

from jobnet_worker.protocol.address import Address


def make_app(address: Address) -> Celery:
    # These belong to the user's own Celery app, and would override the settings below. Jobs still get them.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("jobnet", fixups=[])
    app.conf.update(
        address.celery_settings(),
        accept_content=["json"],
        task_ignore_result=True,
        # This touches only late acknowledgements, which this app does not use. Left off, it warns at each reconnection.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )
    return app
