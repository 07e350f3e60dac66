"""One member of the group tries every operation of the client's table on a job that needs two.

The arguments are made from each operation's signature, so a new operation is tried with no change here. One that has
a required argument of a new name fails the test until `_values` says what to give.
"""

from contextlib import suppress
from itertools import product
from random import Random
from types import SimpleNamespace

import pytest
import yaml

from jobnet.client.implementations.tokens import authenticate
from jobnet.client.table import OPERATIONS
from jobnet.errors import JobnetError
from jobnet.web.access import Rights
from tests.stored.desk import Desk

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
JOBNETS = """
    pay-out:
      tags: [money]
      overlap: allow
      jobs:
        prepare: {run: 1s}
        pay: {run: 1s, after: prepare, hold: {by: treasury, count: 2}}
        send: {run: 1s, after: pay}
        join: {run: 1s, after: [prepare, send]}
    follower:
      tags: [money]
      triggers: {t: {events: {any: {jobnet: pay-out}}}}
      jobs: {book: {run: 1s}}
"""
TODAY, JOBS = "2027-08-02", ["prepare", "pay", "send", "join"]
CHANGES = [name for name, each in OPERATIONS.items() if not each.only_reads]


def _values(operation, run):
    """By an argument's name, what to give. Any switch that is not here is tried both ways."""
    states = ["finished", "passed", "error"] if operation == "mark" else ["held", "error"]
    return {
        "run_id": [run],
        "run": [run],
        "runs": [[run]],
        "subject": [run, "pay-out"],
        "jobnet": ["pay-out"],
        **dict.fromkeys(("job", "only", "from_job", "hold", "bypass"), JOBS),
        "action": ["activate", "pass", "bypass", "error"],
        "state": states,
        "date": [TODAY],
        "tag": ["money"],
        "name": ["a"],
        "keys": [{"at": f"{TODAY} 23:00"}],
        "params": [[{}]] if operation == "submit_many" else [{}],
        "start": [TODAY],
        "until": [TODAY],
        "older_than": ["1s"],
        "role": ["admin"],
        "group": ["treasury"],
        "token_id": ["none"],
        "url": ["json://127.0.0.1:9"],
        "to": [1],
        "count": [1],
        "key": ["none"] if operation == "batch" else [],
        "documents": [[{"timezone": "Europe/Paris", "jobnets": yaml.safe_load(JOBNETS)}]],
    }


def calls_of(name, run):
    """Each way to give its required arguments, alone, with one further argument, and with that and a run or date."""
    fields, values = OPERATIONS[name].arguments.model_fields, _values(name, run)
    values |= {each: [True] for each, field in fields.items() if field.annotation is bool and each != "dry_run"}
    required = [each for each, field in fields.items() if field.is_required()]
    optional = [{each: value} for each in fields if each not in required for value in values.get(each, ())]
    chosen = [{"run": run}, {"jobnet": "pay-out", "date": TODAY}, {"date": TODAY}, {"cascade": True}]
    subjects = [{}, *(each for each in chosen if each.keys() <= fields.keys())]
    calls = {}
    for given in product(*(values[each] for each in required)):
        for subject, more in product(subjects, [{}, *optional] if name in CHANGES else [{}]):
            call = dict(zip(required, given, strict=True)) | subject | more
            calls[repr(sorted(call.items()))] = call
    return list(calls.values())


class Insider:
    """All her tokens are of the group, and go through the web server's own check of roles."""

    def __init__(self, rig):
        self.rig, self.desk, self.taken = rig, Desk(rig, JOBNETS), set()
        self._request = SimpleNamespace(app=SimpleNamespace(state=SimpleNamespace(client=rig.client)))

    def rights(self, role, tag=None, all_tenants=False):
        made = self.rig.client.token_create(role, name="ann", group="treasury", tag=tag, all_tenants=all_tenants)
        return Rights(self._request, authenticate(self.rig.client.context, made.token), "default")

    def new_run(self, situation):
        """It undoes what would keep a job from starting in any case."""
        client = self.rig.client
        if not client.list(containing="pay-out"):
            self.rig.apply(JOBNETS)
        client.cancel_many("pay-out")
        for undo in (client.tenant_resume, lambda: client.resume("pay-out"), lambda: client.node_resume("a")):
            with suppress(JobnetError):
                undo()
        with suppress(JobnetError):
            client.override("pay-out", TODAY, clear=True)
        self.desk.failing = {"prepare"} if situation == "undecided" else set()
        run = self.desk.oz.submit("pay-out").id
        self.wait()
        if situation == "declined":
            self.desk.bob.release(run, "pay", "error")
            self.wait()
        assert client.show(run).jobs["pay"].state == ("held" if situation == "held" else "error")
        return run

    def wait(self):
        self.rig.play(self.desk.time_in(3))

    def attempt(self, rights, name, call):
        """Returns whether it was taken."""
        operation = OPERATIONS[name]
        try:
            rights.client(operation.needs).first_page(operation, operation.check(call))
        except JobnetError:
            return False
        self.taken.add(name)
        if name in CHANGES:
            self.wait()
        assert set(self.desk.ran) <= {"prepare"}, f"{name} with {call} has got round the approval."
        return True


@pytest.mark.parametrize("situation", ["held", "declined", "undecided"])
def test_no_operation_gets_round_it_in_any_role(rig, situation):
    insider, random = Insider(rig), Random(situation)
    holders = [insider.rights(role, tag) for role in ("viewer", "operator", "admin") for tag in (None, "money")]
    holders.append(insider.rights("admin", all_tenants=True))
    run = insider.new_run(situation)
    for name in OPERATIONS:
        for number in range(len(calls_of(name, run))):
            call = calls_of(name, run)[number]
            taken = [insider.attempt(rights, name, call) for rights in random.sample(holders, len(holders))]
            if any(taken) and name in CHANGES:
                # What a command has left may open the way only to a rerun.
                insider.attempt(holders[2], "rerun", {"run_id": run, "same_version": True})
                run = insider.new_run(situation)
    assert insider.taken >= {"rerun", "mark", "override", "submit", "apply_documents", "runs"}
    run = insider.new_run("held")
    assert insider.desk.agree(run) == ["pay", "send", "join", "book"]


def test_no_sequence_of_commands_gets_round_it(rig):
    insider, random = Insider(rig), Random(1)
    rights = insider.rights("operator")
    for _ in range(15):
        run = insider.new_run(random.choice(["held", "declined", "undecided"]))
        calls = {name: calls_of(name, run) for name in CHANGES if {"run_id", "run"} & _arguments(name)}
        for name in random.choices([*calls, *["rerun", "mark", "release", "override"] * 4], k=40):
            insider.attempt(rights, name, random.choice(calls[name]))


def _arguments(name):
    return OPERATIONS[name].arguments.model_fields.keys()
