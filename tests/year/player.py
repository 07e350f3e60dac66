"""Plays a story's steps through the client, and keeps the record."""

from contextlib import contextmanager
from copy import deepcopy
from random import Random

from jobnet.errors import BadInput
from tests.year.cluster import Cluster
from tests.year.record import Act, Record, plain
from tests.year.repair import repair
from tests.year.story import NEIGHBOUR, TENANT, exactly, instant, seconds

PARAMS = {"customer": "0", "site": "one", "takes": ""}
"""Every jobnet declares these. A run with `takes` has jobs that succeed after that long."""
OF_THE_CLUSTER = ("scheduler_", "worker_", "node_", "file", "remove", "repair")
"""The steps whose verbs begin so are in every tenant's record."""


@contextmanager
def play(story, database):
    """Yields the tenants, whose clients still answer."""
    player = Player(story, database)
    with player.cluster as cluster:
        cluster.take_over()
        for at, verb, arguments in story["steps"]:
            cluster.play(max(instant(at), cluster.now))
            arguments = dict(arguments)
            player.tenants[arguments.pop("tenant", TENANT)].do(verb, **arguments)
        player.tenants[TENANT].do("scheduler_up")
        for tenant in player.tenants.values():
            tenant.close_record()
        yield list(player.tenants.values())


class Player:
    def __init__(self, story, database):
        self.story, self.repaired = story, False
        self.cluster = Cluster(database, instant(story["steps"][0][0]), story["nodes"], self._outcome_of)
        self.tenants = {name: Tenant(self, name) for name in (TENANT, NEIGHBOUR)}

    def _outcome_of(self, attempt, line):
        """It depends on no other attempt, so it stays the same when a story is shrunk or played in another way."""
        if self.repaired or attempt.params.get("takes"):
            return seconds(attempt.params.get("takes") or "1m"), "finished"
        takes, chance, state = (*line.split(), "0%", "")[:3]
        which = attempt.tenant, attempt.jobnet, attempt.job, attempt.scheduled_at, attempt.params["customer"]
        luck = Random(f"{self.story.get('seed')} {which} {attempt.date} {attempt.number}").randrange(100)
        return seconds(takes), state if luck < int(chance[:-1]) else "finished"


class Tenant:
    """A method `_verb` plays each step that is more than a call of the client's method `verb`."""

    def __init__(self, player, name):
        self.player, self.cluster = player, player.cluster
        self.client, self.top = player.cluster.client(name), player.story["top"]
        self.record = Record(name, player.story["nodes"], self.top.get("resources", {}))
        self.jobnets, self._schedules, self._versions = {}, {}, {}

    def do(self, verb, of=None, **arguments):
        """Returns whether the step was taken. `of` picks the run that it is given to."""
        now, run = self.cluster.now, of and self._pick(**of)
        if of and not run:
            return False
        self.record.picked += [run] if run else []
        try:
            method = getattr(self, f"_{verb}", None) or getattr(self.client, verb)
            answer = method(*[run.id] if run else [], **arguments)
        except BadInput as refusal:
            self.record.refused.append((now, verb, str(refusal)))
            return False
        for tenant in self.player.tenants.values() if verb.startswith(OF_THE_CLUSTER) else [self]:
            tenant.record.acts.append(Act(now, verb, arguments, run, plain(answer)))
        if verb.endswith("pause") and "until" in arguments:
            # A real worker repeats its listings every ten seconds, so a file is offered again when the window ends.
            self.cluster.looks.append(instant(arguments["until"]))
        self.cluster.one_pass()
        self.cluster.play(self.cluster.now)
        return True

    def runs(self, jobnet=None, limit=10_000, **filters):
        return [self.record.see(run, self.cluster.now) for run in self.client.runs(jobnet, limit=limit, **filters)]

    def _pick(self, id=None, jobnet=None, state=None, started=False):
        if id:
            return self.record.see(self.client.show(id), self.cluster.now)
        runs = self.runs(jobnet, 10_000 if started else 1, state=state) if jobnet in self._versions else []
        return next((run for run in runs if run.started_at or not started), None)

    def close_record(self):
        record, now = self.record, self.cluster.now
        self.runs()
        record.log = [each for each in self.cluster.log if each.tenant == record.tenant]
        record.alerts = [(what, run) for tenant, what, run in self.cluster.alerts() if tenant == record.tenant]
        record.ends = now
        if "deadline" in str(record.stored):
            record.deadlines = plain(self.client.deadlines(since=exactly(record.stored[0][0] - 1), until=exactly(now)))

    def _store(self):
        """Notes what is applied now, with each jobnet's share of its document's keys."""
        shared = {key: self.top[key] for key in ("timezone", "day_starts") if key in self.top}
        shared |= self.top.get("defaults", {}).get("jobnet", {})
        jobnets = {name: shared | jobnet for name, jobnet in self.jobnets.items()}
        self.record.stored.append((self.cluster.now, jobnets, dict(self._schedules), self.top.get("calendars", {})))

    def _note(self, changes, jobnets):
        self.jobnets |= jobnets
        for change in changes:
            self._versions.setdefault(change.jobnet, {})[change.version] = self.jobnets[change.jobnet]
        self._store()

    def _apply(self, jobnets):
        declared = {name: each | {"params": PARAMS | each.get("params", {})} for name, each in jobnets.items()}
        self._note(self.client.apply(self.top | {"tenant": self.record.tenant, "jobnets": declared}), jobnets)

    def _edited(self, jobnet):
        if jobnet not in self.jobnets:
            raise BadInput(f"There is no jobnet {jobnet} to edit.")
        return deepcopy(self.jobnets[jobnet])

    def _edit(self, jobnet, keys):
        definition = self._edited(jobnet)
        for path, value in keys.items():
            *parents, last = path.split(".")
            holder = definition
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[last] = value
            if value is None:
                del holder[last]
        self._apply({jobnet: definition})

    def _rename_trigger(self, jobnet, old, new):
        triggers = self._edited(jobnet).get("triggers", {})
        self._edit(jobnet, {"triggers": {new if name == old else name: keys for name, keys in triggers.items()}})

    def _rollback(self, jobnet):
        """It brings back a deleted jobnet as it was, and otherwise the version before the last."""
        versions = self._versions.get(jobnet, {})
        to = max(sorted(versions)[: -1 if jobnet in self.jobnets else None], default=1)
        self._note(self.client.rollback(jobnet, to), {jobnet: versions.get(to)})

    def _delete(self, jobnet):
        self.client.delete(jobnet)
        del self.jobnets[jobnet]
        self._schedules = {key: keys for key, keys in self._schedules.items() if key[0] != jobnet}
        self._store()

    def _calendar(self, keys):
        calendars = {"bank": self.top.get("calendars", {}).get("bank", {}) | keys}
        changes = self.client.apply({"calendars": calendars})
        self.top = self.top | {"calendars": calendars}
        self._note(changes, {})

    def _schedule_set(self, jobnet, name, keys):
        self.client.schedule_set(jobnet, name, keys)
        self._schedules[jobnet, name] = keys
        self._store()

    def _unschedule(self, jobnet, name):
        self.client.unschedule(jobnet, name)
        del self._schedules[jobnet, name]
        self._store()

    def _submit_many(self, jobnet, params, times=1, **keys):
        return self.client.submit_many(jobnet, params * times, **keys)

    def _rerun_many(self, jobnet, **keys):
        failed = self.runs(jobnet, 3, state="error") if jobnet in self._versions else []
        self.record.picked += failed
        answers = self.client.rerun_many([run.id for run in failed], **keys)
        for run, answer in zip(failed, answers, strict=True):
            if not answer.refusal:
                self.record.acts.append(Act(self.cluster.now, "rerun", keys, run))

    def _release(self, run, action):
        held = [name for name, job in self.record.views[run][-1].jobs.items() if job.state == "held"]
        self.client.release(run, held[0] if held else "post", action)
        return held[0] if held else "post"

    def _waive(self, run=None, jobnet=None, **keys):
        return self.client.waive(run or jobnet, **keys)

    def _done(self, run=None, jobnet=None, **keys):
        return self.client.done(run or jobnet, **keys)

    def _prune(self, **keys):
        before = self.runs()
        if self.client.prune(**keys):
            self.record.prunings.append((self.cluster.now, before, self.runs()))

    def _sweep(self):
        before = {tenant: tenant.runs() for tenant in self.player.tenants.values()}
        self.cluster.sweep()
        for tenant, runs in before.items():
            tenant.record.prunings.append((self.cluster.now, runs, tenant.runs()))

    def _file(self, path):
        self.cluster.files.setdefault(path, self.cluster.now)

    def _remove(self, path):
        self.cluster.files.pop(path, None)

    def _scheduler_down(self):
        self.cluster.stop_leading()

    def _scheduler_up(self):
        if not self.cluster.leader:
            self.cluster.take_over()

    def _failover(self):
        if self.cluster.leader:
            self.cluster.take_over()

    def _worker_down(self, node):
        self.cluster.one_pass()
        self.cluster.workers[node].die()
        self.cluster.notice_silence()

    def _worker_up(self, node):
        if not self.cluster.workers[node].up:
            self.cluster.workers[node].start()

    def _repair(self):
        repair(self.player)
