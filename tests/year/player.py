"""Plays a story's steps through the client, and keeps the record."""

import re
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import partial
from random import Random
from types import SimpleNamespace

from jobnet.client.credentials import Credentials
from jobnet.errors import BadInput, Denied
from tests.year.cluster import Cluster
from tests.year.draw_people import GROUP
from tests.year.names import Interpreter
from tests.year.record import Act, Change, Record, plain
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

    def _outcome_of(self, attempt):
        """It depends on no other attempt, so it stays the same when a story is shrunk or played in another way."""
        if self.repaired or attempt.params.get("takes"):
            return seconds(attempt.params.get("takes") or "1m"), "finished"
        takes, chance, state = (*attempt.line.split(), "0%", "")[:3]
        which = attempt.tenant, attempt.jobnet, attempt.job, attempt.scheduled_at, attempt.params["customer"]
        luck = Random(f"{self.story.get('seed')} {which} {attempt.date} {attempt.number}").randrange(100)
        return seconds(takes), state if luck < int(chance[:-1]) else "finished"


class Tenant:
    """A method `_verb` plays each step that is more than a call of the client's method `verb`."""

    def __init__(self, player, name):
        self.player, self.cluster = player, player.cluster
        self.top = player.story["top"]
        self.record = Record(name, player.story["nodes"], self.top.get("resources", {}))
        self._on_the_database = self.cluster.client(name)
        self.client = Interpreter(self._on_the_database, self.record, self.cluster)
        self.jobnets, self._schedules, self._versions, self._renames = {}, {}, {}, 0
        self._unanswered, self._shown = [], {}
        self._looks_closely = bool(re.search(r"'submit':|'match': (?!\[\])", str(player.story["steps"])))

    def do(self, verb, of=None, commits=None, who=None, **arguments):
        """Returns whether the step was taken. `of` picks the run that it is given to, and `who` has a token.

        With `commits` it is taken in a transaction of the caller's, which is rolled back if that is False.
        """
        if verb.startswith("rerun") and self._looks_closely:
            self.runs()  # It may reach any descendant, and sets aside what jobs say of children and signals.
        now, run = self.cluster.now, of and self._pick(**of)
        if of and not run:
            return False
        self.record.picked += [run] if run else []
        place, self.client.direct = len(self.cluster.log), self._client_of(who)
        try:
            method = getattr(self, f"_{verb}", None) or getattr(self.client, verb)
            method = partial(method, *[run.id] if run else [], **arguments)
            answer = method() if commits is None else self._in_a_transaction(method, commits)
        except (BadInput, Denied) as refusal:
            self.record.refused.append((now, verb, str(refusal)))
            return False
        finally:
            self.client.direct = self._on_the_database
        for tenant in self.player.tenants.values() if verb.startswith(OF_THE_CLUSTER) else [self]:
            tenant.record.acts.append(Act(now, verb, arguments, run, plain(answer), place, who))
        if verb.endswith("pause") and "until" in arguments:
            # A real worker repeats its listings every ten seconds, so a file is offered again when the window ends.
            self.cluster.looks.append(instant(arguments["until"]))
        self.cluster.one_pass()
        self.cluster.play(self.cluster.now)
        self._hear_refusals()
        return True

    def _client_of(self, who):
        """All but `oz` are members of the group."""
        if who is None:
            return self._on_the_database
        groups = frozenset([] if who == "oz" else [GROUP])
        return self._on_the_database.acting(self.record.tenant, who, False, Credentials("operator", groups))

    def _in_a_transaction(self, method, commits):
        schedules, stored = dict(self._schedules), list(self.record.stored)
        with self.cluster.callers_transaction() as connection:
            answer = method(connection=connection)
            if not commits:
                self._schedules, self.record.stored = schedules, stored
                raise BadInput("The caller rolls back.")
        return answer

    def runs(self, jobnet=None, limit=10_000, **filters):
        runs = [self.record.see(run, self.cluster.now) for run in self.client.runs(jobnet, limit=limit, **filters)]
        for run in runs if self._looks_closely else ():
            if "gate" in run.jobs or any(job.child or job.items for job in run.jobs.values()):
                run.every_job = self._every_job(run)
        if not (jobnet or filters):
            self.record.surveys.append({run.id: run for run in runs})
        return runs

    def _every_job(self, run):
        """With their items, outputs and attempts, which a list of runs leaves out."""
        jobs, shown = self._shown.get(run.id, (None, None))
        if jobs != run.jobs:
            shown = plain(self.client.show(run.id)).jobs
            self._shown[run.id] = run.jobs, shown
        return shown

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
        self.client.names = self.client.names.forgetting(lambda *key: not self._has(*key))

    def _has(self, jobnet, trigger):
        return jobnet in self.jobnets and trigger in (None, *self.jobnets[jobnet].get("triggers", ()))

    def _note(self, changes, jobnets):
        """A version that only renames, or follows a calendar, is none to roll back to."""
        for change in changes:
            if change.jobnet in jobnets and jobnets[change.jobnet] != self.jobnets.get(change.jobnet):
                self._versions.setdefault(change.jobnet, {})[change.version] = jobnets[change.jobnet]
        self.jobnets = jobnets
        self._schedules = {key: keys for key, keys in self._schedules.items() if key[0] in jobnets}
        self._store()

    def _document(self, jobnets):
        declared = {name: each | {"params": PARAMS | each.get("params", {})} for name, each in jobnets.items()}
        written = self.client.names.written(declared, Random(self.cluster.now))
        return self.top | {"tenant": self.record.tenant, "jobnets": written}

    def _change(self, method, after, force):
        """Calls a method that is to leave these jobnets."""
        change = Change(self.cluster.now, self.jobnets, after, dict(self._schedules), force)
        self.record.changes.append(change)
        takes_away = any(
            name not in after or each.get("params", {}).keys() - after[name].get("params", {}).keys()
            for name, each in self.jobnets.items()
        )
        if takes_away:
            change.runs = self.runs()
            try:
                method(force=force, dry_run=True)
            except BadInput as refusal:
                change.foretold = str(refusal)
        try:
            answer = method(force=force)
        except BadInput as refusal:
            change.refusal = str(refusal)
            change.foretold = change.foretold if takes_away else change.refusal
            raise
        changes = answer if isinstance(answer, list) else [answer]
        change.notes = [note for each in changes for note in each.notes]
        self._note(changes, after)

    def _apply(self, jobnets, prune=False, force=False):
        method = partial(self.client.apply, self._document(jobnets), prune=prune)
        self._change(method, jobnets if prune else self.jobnets | jobnets, force)

    def _edited(self, jobnet):
        if jobnet not in self.jobnets:
            raise BadInput(f"There is no jobnet {jobnet} to edit.")
        return deepcopy(self.jobnets[jobnet])

    def _edit(self, jobnet, keys, force=False):
        definition = self._edited(jobnet)
        for path, value in keys.items():
            *parents, last = path.split(".")
            holder = definition
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[last] = value
            if value is None:
                del holder[last]
        self._apply({jobnet: definition}, force=force)

    def _rename_trigger(self, jobnet, old, new):
        triggers = self._edited(jobnet).get("triggers", {})
        self._edit(jobnet, {"triggers": {new if name == old else name: keys for name, keys in triggers.items()}})

    def _rename(self, jobnet, trigger=None, prune=False, back=False):
        """With `prune` it applies all the jobnets, and with `back` it returns to the first name."""
        names, jobnets = self.client.names, self.jobnets if prune else {jobnet: self._edited(jobnet)}
        if not self._has(jobnet, trigger):
            raise BadInput("There is nothing to rename.")

        def changed(**keys):
            changes = self.client.apply(self._document(jobnets), prune=prune, **keys)
            return {each.jobnet: each.change for each in changes if each.change != "unchanged"}

        def stored():
            runs = [(run.id, run.trigger, run.state) for run in self.runs(jobnet)]
            firings = [(each.at, each.trigger) for each in plain(self.client.next(jobnet, count=3))]
            return runs, firings, [each.name for each in self.client.schedules(jobnet)]

        # What cannot be applied as it is, such as a wait for a deleted jobnet, is refused here.
        if changed(dry_run=True):
            raise BadInput("It would be more than a rename.")
        first, before, self._renames = trigger or jobnet, stored(), self._renames + 1
        name = first if back and names.of(jobnet, trigger) != first else f"{first}-r{self._renames}"
        self.client.names = names.renamed((jobnet, trigger), name)
        try:
            answers = {"foretold": changed(dry_run=True), "changed": changed(), "repeated": changed()}
            self._store()
            return SimpleNamespace(**answers, before=before, after=stored())
        except BadInput as refusal:
            raise AssertionError(f"A rename is refused: {refusal}") from None

    def _forget(self, jobnet):
        """Drops the `was` of a jobnet and of its triggers. Returns its former name, if that still answers."""
        names = self.client.names
        self.client.names = names.forgetting(lambda owner, _: owner == jobnet)
        try:
            self._apply({jobnet: self._edited(jobnet)})
        except BadInput:
            self.client.names = names
            raise
        with suppress(BadInput):
            former = names.former.get((jobnet, None))
            return former and self.client.direct.history(former) and former

    def _rollback(self, jobnet, force=False):
        """It brings back a deleted jobnet as it was, and otherwise the version before the last."""
        versions = self._versions.get(jobnet, {})
        to = max(sorted(versions)[: -1 if jobnet in self.jobnets else None], default=1)
        self._change(partial(self.client.rollback, jobnet, to), self.jobnets | {jobnet: versions.get(to, {})}, force)

    def _delete(self, jobnet, prune=False, adds=None, force=False):
        """`adds` is a new name for its definition, with no `was`."""
        others = {name: each for name, each in self.jobnets.items() if name != jobnet}
        if prune:
            self._apply(others | ({adds: self._edited(jobnet)} if adds else {}), prune=True, force=force)
        else:
            self._change(partial(self.client.delete, jobnet), others, force)

    def _calendar(self, keys, whole=False):
        """The `whole` input has the jobnets too."""
        calendars = {"calendars": {"bank": self.top.get("calendars", {}).get("bank", {}) | keys}}
        changes = self.client.apply((self._document(self.jobnets) if whole else {}) | calendars)
        self.top = self.top | calendars
        self._store()
        return changes

    def _schedule_set(self, jobnet, name, keys, connection=None):
        self.client.schedule_set(jobnet, name, keys, connection=connection)
        self._schedules[jobnet, name] = keys
        self._store()

    def _unschedule(self, jobnet, name, connection=None):
        self.client.unschedule(jobnet, name, connection=connection)
        del self._schedules[jobnet, name]
        self._store()

    def _submit_many(self, jobnet, params, times=1, **keys):
        return self.client.submit_many(jobnet, params * times, **keys)

    def _also(self, verb, keys, run):
        """Notes what a step comes to for one run."""
        self.record.acts.append(Act(self.cluster.now, verb, keys, run, place=len(self.cluster.log)))

    def _rerun_many(self, jobnet=None, **keys):
        """Without `since`, it names the latest runs that have failed."""
        if "since" in keys:
            before, answers = self.runs(), self.client.rerun_many(jobnet=jobnet, **keys)
        else:
            before = self.runs(jobnet, 3, state="error") if jobnet in self._versions else []
            answers = self.client.rerun_many([run.id for run in before], **keys)
        runs = {run.id: run for run in before}
        for answer in answers:
            self.record.picked.append(runs[answer.id])
            if not (answer.refusal or answer.left_out):
                self._also("rerun", keys, runs[answer.id])
        return SimpleNamespace(before=before, picked={each.id: each.left_out for each in answers})

    def _show_by_key(self, **keys):
        self.record.picked.append(run := self._pick(self.client.show_by_key(**keys).id))
        return run.id

    def _cancel_by_key(self, **keys):
        run = self._pick(self._show_by_key(**keys))
        answer = self.client.cancel_by_key(**keys)
        self._also("cancel", {}, run)
        return answer.id

    def _search(self, parent=None, **filters):
        return SimpleNamespace(before=self.runs(), picked={run.id for run in self.runs(parent=parent, **filters)})

    def _signal(self, run=None, **keys):
        return self.client.signal(run=run, **keys)

    def _filtered(self, verb, **filters):
        """Each run that `done_many` takes also gets an act of its own."""
        before, now = {run.id: run for run in self.runs()}, self.cluster.now
        answers = getattr(self.client, verb)(**filters)
        picked, outvoted = (
            {each.id for each in answers},
            {each.id for each in answers if getattr(each, "refusal", None)},
        )
        self.cluster.one_pass()
        acts = [
            Act(now, "done", {}, run) for run in before.values() if run.id in picked - outvoted and verb == "done_many"
        ]
        self.record.acts += acts
        self._unanswered += acts
        refused = self._hear_refusals() | outvoted
        return SimpleNamespace(before=[*before.values()], picked=picked, refused=refused, after=self.runs())

    def _hear_refusals(self):
        """Only a scheduler refuses a part of `done_many`, which is then no act. Returns the ids of those runs."""
        if not (self._unanswered and self.cluster.leader):
            return set()
        refused = [
            act
            for act in self._unanswered
            if any(
                (each.action, each.at) == ("done", act.at) and each.error
                for each in plain(self.client.show(act.run.id).commands)
            )
        ]
        self.record.acts, self._unanswered = [act for act in self.record.acts if act not in refused], []
        return {act.run.id for act in refused}

    def _runs(self, **filters):
        return self._filtered("runs", **filters, limit=10_000)

    def _cancel_many(self, **filters):
        return self._filtered("cancel_many", **filters)

    def _continue_many(self, **filters):
        return self._filtered("continue_many", **filters)

    def _done_many(self, **filters):
        return self._filtered("done_many", **filters)

    def _for_each_tagged(self, verb, tag, **keys):
        """Each jobnet with the tag gets an act of its own."""
        getattr(self.client, verb)(tag=tag, **keys)
        for name in (name for name, each in self.jobnets.items() if tag in each.get("tags", ())):
            self._also(verb, keys | {"jobnet": name}, None)

    def _pause_tagged(self, tag):
        self._for_each_tagged("pause", tag)

    def _resume_tagged(self, tag):
        self._for_each_tagged("resume", tag)

    def _override(self, *run, **keys):
        """A dry run must change nothing, and to name every change is to clear them all."""
        if "date" in keys:
            self.client.override(**keys, dry_run=True)
            if keys.get("clear") and self.cluster.now // 10**6 % 2:
                found = self.client.overrides(keys["jobnet"], since=keys["date"], until=keys["date"])
                keys["change"] = [one.id for each in found for one in each.changes] or None
        return self.client.override(*run, **keys)

    def _override_tagged(self, tag, **keys):
        self._for_each_tagged("override", tag, **keys)

    def _release(self, run, action):
        held = [name for name, job in self.client.show(run).jobs.items() if job.state == "held"]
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
