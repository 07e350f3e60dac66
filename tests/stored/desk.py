"""People at work on a rig, and the log of what their jobs did."""

from jobnet.client.credentials import Credentials
from jobnet.errors import Refused
from jobnet.timing.instants import SECOND, to_datetime

PAYMENTS = """
    pay-out:
      tags: [money]
      jobs:
        prepare: {run: 1m}
        pay: {run: 1m, after: prepare, hold: {by: treasury, count: 2}}
        send: {run: 1m, after: pay}
        tell: {run: 1m, after: send}
"""


class Desk:
    """`ann`, `bob`, `cy` and `dee` are members of treasury, and `oz` is of no group."""

    def __init__(self, rig, jobnets=PAYMENTS):
        self.rig, self.ran, self.failing = rig, [], set()
        rig.apply(jobnets)
        rig.answer = self._note
        self.ann, self.bob, self.cy, self.dee = (self.person(name, "treasury") for name in ("ann", "bob", "cy", "dee"))
        self.oz = self.person("oz")

    def _note(self, order):
        self.ran.append(order.job)
        if order.job in self.failing:
            self.failing.remove(order.job)
            order.work["run"] += " error"

    def person(self, name, *groups, **credentials):
        return self.rig.client.acting("default", name, True, Credentials("operator", frozenset(groups), **credentials))

    def go_on(self, seconds=3600):
        """Returns the jobs that start meanwhile. The leader is a new one, which has only what is stored."""
        before = len(self.ran)
        self.rig.take_over()
        self.rig.play(self.time_in(seconds))
        return self.ran[before:]

    def time_in(self, seconds):
        return to_datetime(self.rig.now + seconds * SECOND).isoformat()

    def held_run(self, jobnet="pay-out"):
        run = self.oz.submit(jobnet).id
        self.go_on()
        return run

    def held(self, run):
        return [name for name, job in self.oz.show(run).jobs.items() if job.state == "held"]

    def give(self, method, run, *arguments, **keys):
        """Gives a command, raises the scheduler's refusal if there is one, and returns the jobs that then start."""
        method(run, *arguments, **keys)
        started = self.go_on()
        if error := self.oz.show(run).commands[-1].error:
            raise Refused(error)
        return started

    def agree(self, run, job="pay", action="activate"):
        """Two members who have had no hand in the run."""
        assert self.give(self.cy.release, run, job, action) == []
        return self.give(self.dee.release, run, job, action)
