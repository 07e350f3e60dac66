import logging
import os

import sentry_sdk
from celery import Celery, signals
from sentry_sdk.integrations.celery import CeleryIntegration

from depot import note

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "depot.settings")
if (mark := os.environ.get("DEPOT_DIES_ONCE")) and not os.path.exists(mark):
    os.mkdir(mark)
    os._exit(1)

app = Celery("depot")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.ONCE = {"backend": "celery_once.backends.Redis", "settings": {"url": os.environ["DEPOT_REDIS"]}}
app.conf.singleton_backend_url = os.environ["DEPOT_REDIS"].replace("redis+socket", "unix")
app.autodiscover_tasks()


@signals.celeryd_init.connect
def start_sentry(**_):
    sentry_sdk.init(
        os.environ["DEPOT_SENTRY"],
        environment=os.environ["DEPOT_RUNS_ON"],
        release="1",
        traces_sample_rate=1.0,
        integrations=[CeleryIntegration()],
        auto_enabling_integrations=False,
    )


class Noting(logging.Handler):
    def emit(self, record):
        if record.name.startswith("depot"):
            note("log", message=record.getMessage())


@signals.after_setup_logger.connect
@signals.after_setup_task_logger.connect
def add_handler(logger, **_):
    logger.addHandler(Noting())


def note_signal(signal, **_):
    note("signal", name=signal.name)


for name in (
    *("celeryd_init", "worker_init", "after_setup_logger", "after_setup_task_logger", "celeryd_after_setup"),
    *("worker_process_init", "worker_ready", "worker_process_shutdown", "worker_shutting_down", "worker_shutdown"),
    *("task_prerun", "task_postrun", "task_success", "task_failure", "task_retry"),
):
    getattr(signals, name).connect(note_signal)
