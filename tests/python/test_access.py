"""In a local run, a job may ask of jobnet what it could on a cluster."""

import pytest

from jobnet import Client, testing

OTHER = {"jobnets": {"other": {"jobs": {"main": {"run": "true"}}}}}
client = Client()
"""As at the top of a module of jobs."""


def ask(what):
    {
        "submit": lambda: client.show(client.submit("other").id),
        "schedule": lambda: client.schedule("other", "s", cron="0 7 * * *"),
        "pause": lambda: client.pause("other"),
        "apply": lambda: client.apply(OTHER),
        "elsewhere": lambda: client.acting("acme").runs(),
    }[what]()


@pytest.mark.parametrize(
    ("api", "what", "said"),
    [
        (False, "submit", "api: true"),
        (True, "submit", None),
        (True, "schedule", None),
        (True, "pause", "nothing else"),
        (True, "apply", "nothing else"),
        (True, "elsewhere", "tenant default only"),
    ],
)
def test_a_job_needs_the_key(api, what, said):
    definition = {
        "jobnets": {"a": {"jobs": {"main": {"call": f"{__name__}:ask", "api": api, "params": {"what": what}}}}}
    }
    with testing.isolated(OTHER) as stored:
        job = testing.run(definition).jobs["main"]
        assert said in job.detail if said else job.state == "finished"
        assert len(stored.runs()) == (api and what == "submit")
        assert not stored.jobnet("other").paused
