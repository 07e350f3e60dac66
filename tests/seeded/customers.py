"""What some seeds add, in a tenant of its own: children, limits for each customer, and signals that find their run."""

import json
from collections import Counter
from contextlib import suppress
from random import Random

from jobnet import Refused
from jobnet.store import rows, tables
from tests.harness.stored_runs import whole_runs

TENANT = "daisy"
SHARE = 0.25
CUSTOMERS, PERIOD = "xyz", 2


def _jobnets(random):
    each = {"for_each": list(CUSTOMERS), "item": "c", "max_parallel": random.choice([2, 9])}
    one = {
        "j0": {"run": "work", "uses": random.choice([["account"], ["account", "api"]])},
        "paid": {"wait_for": {"signal": "paid", "match": "c"}, "after": random.choice([[], ["j0"]])},
        "j1": {"run": "work", "after": random.choice([["j0"], ["j0", "paid"]]), "delay": random.choice(["0s", "1s"])},
    }
    return {
        "top": {"overlap": "allow", "jobs": {"all": {"submit": "all"}}},
        "all": {"overlap": "allow", "jobs": {"one": {"submit": "one", **each}, "j2": {"run": "work", "after": "one"}}},
        "one": {"lock": "{c}", "params": {"c": ""}, "jobs": one},
        "poll": {"overlap": "allow", "jobs": {"j3": {"run": "work", "uses": ["account", "api"], **each}}},
    }


class Customers:
    @classmethod
    def for_seed(cls, world, seed):
        # With a source of its own, a seed that has none plays as it would without them.
        random = Random(f"customer {seed}")
        return cls(world, random) if random.random() < SHARE else None

    def __init__(self, world, random):
        self.world, self.random, self.client = world, random, world.client.acting(TENANT)
        resources = {"account": {"limit": 1, "per": "c"}, "api": {"limit": f"1/{PERIOD}s", "per": "c"}}
        self.client.apply({"resources": resources, "jobnets": _jobnets(random)})
        if random.random() < 0.5:
            self.client.tenant_set(max_runs=1)
        self._starts, self._signals = [], 0
        self._submit("all")

    def act(self):
        random, client = self.random, self.client
        if random.random() > 0.4:
            return
        action = random.choice(["top", "all", "poll", *["pay"] * 4, "cancel", "cancel", "rerun", "rerun", "suspend"])
        self.world.log("command", action, TENANT)
        if action == "pay":
            self._pay(random.choice(CUSTOMERS))
        elif action in ("top", "all", "poll"):
            self._submit(action)
        # A child that is rerun alone is no longer its parent's to stop.
        elif runs := [
            run for run in client.runs(limit=20) if not run.parent or (action != "rerun" and run.jobnet == "all")
        ]:
            run = random.choice(runs)
            with suppress(Refused):
                getattr(client, action)(run.id)
                if action == "rerun":
                    self.world.judge.permit(self._stored(run.id))

    def _submit(self, jobnet):
        run = self.client.submit(jobnet)
        self.world.workload.submitted[(TENANT, jobnet), run.id] = run.id

    def _pay(self, customer):
        self._signals += 1
        self.client.signal("paid", {"c": customer, "serial": self._signals})

    def answer_stated_waits(self, runs):
        for run in (each for each in runs if each.jobnet_key == (TENANT, "one")):
            if (job := (run.jobs or {}).get("paid")) and job.phase == "listening":
                self._pay(run.params["c"])

    def _stored(self, run_id):
        with self.world.database.read() as connection:
            return whole_runs(connection, rows.RUNS.where(tables.runs.c.id == run_id))[0]

    def ancestors_of(self, run):
        """As they are stored."""
        return [parent := self._stored(run.parent), *self.ancestors_of(parent)] if run.parent else []

    def witness(self, order, seen, executing):
        if order.tenant != TENANT:
            return
        judge, now = self.world.judge, self.world.now
        if "account" in seen.job.uses:
            users = [each for each in executing if "account" in each.job.uses and each.lock == seen.lock]
            assert users == [seen], "a customer's limit is passed"
        if "api" in seen.job.uses:
            recent = (each for at, each in self._starts if at > now - PERIOD and each.lock == seen.lock)
            assert all(judge.was_hidden(each, seen) for each in recent), "a customer's rate is passed"
            self._starts.append((now, seen))

    def at_the_end(self, runs):
        mine = {run.id: run for run in runs if run.tenant == TENANT}
        children = [run for run in mine.values() if run.parent]
        made = Counter((run.parent, (run.params or {}).get("c")) for run in children)
        assert max(made.values(), default=1) == 1, "a job has made two children"
        for run in mine.values():
            named = {job.child for job in (run.jobs or {}).values() if job.child}
            assert named == {each.id for each in children if each.parent == run.id}, f"{run.id} has lost a child"
            if run.jobnet == "all" and run.state in ("finished", "warning"):
                assert all(made[run.id, each] for each in CUSTOMERS), f"{run.id} has succeeded without a child"
        for child in children:
            parent = mine[child.parent]
            assert child.ended_at <= parent.ended_at, f"{child.id} has outlived its parent"
            if parent.state in ("finished", "warning"):
                assert child.state in ("finished", "warning") or child.settled, f"{child.id} has failed in silence"
        self.world.judge.counts["children"] += len(children)
        self.world.judge.counts["children cancelled"] += sum(run.state == "cancelled" for run in children)
        self._check_signals([run for run in children if run.jobnet == "one" and run.jobs])

    def _check_signals(self, runs):
        with self.world.database.read() as connection:
            query = f"SELECT at, options FROM {tables.commands.name} WHERE tenant = ? AND subject = 'paid'"
            found = connection.exec_driver_sql(query, (TENANT,)).all()
        sent = {(params := dict(json.loads(options)["params"]))["serial"]: (at, params["c"]) for at, options in found}
        waits = ((run, run.jobs.get("paid")) for run in runs)
        taken = [(run, job.outputs["serial"]) for run, job in waits if job and job.phase == "finished"]
        unused = [sent[serial] for serial in sent.keys() - {serial for _, serial in taken}]
        assert len(unused) + len(taken) == len(sent), "a signal has ended two waits"
        for run, serial in taken:
            came, customer = sent[serial]
            assert customer == run.params["c"] and came >= run.scheduled_at, f"{run.id} has taken another's signal"
            assert not any(run.scheduled_at < at < came and each == customer for at, each in unused), "a signal is lost"
        self.world.judge.counts["signals matched"] += len(taken)
