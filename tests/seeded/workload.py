"""Random definitions, and the people and programs that use them."""

from collections import Counter
from contextlib import suppress
from itertools import product

from jobnet import NotFound, Refused
from jobnet.timing.instants import SECOND, to_datetime

TENANTS = ("acme", "birch")


def _jobs(random):
    jobs = {}
    for number in range(random.choice([1, 1, 2, 3])):
        job = {"wait_for": {"signal": "go"}} if random.random() < 0.06 else {"run": "work"}
        options = {"after": list(jobs) and random.sample(list(jobs), random.randint(1, len(jobs))), "hold": True}
        chances = {"after": 0.7, "hold": 0.06}
        if "run" in job:
            options |= {
                "retries": 1,
                "idempotent": True,
                "uses": ["db"],
                "queueless": True,
                "agent": "any",
                "offset": "2s",
            }
            job["retry_delay"] = "1s"
        job |= {key: value for key, value in options.items() if value and random.random() < chances.get(key, 0.15)}
        if "after" in job and random.random() < 0.3:
            job["when"] = {"error": random.choice(["activate", "wait", "pass"])}
        if jobs and "when" not in job and (kind := random.choice(["always", "recovers", None, None])):
            # What follows a job waits for its recovery, so one that recovers follows nothing else.
            job = {**job, "always": True} if kind == "always" else {**job, "after": [], "recovers": list(jobs)[-1]}
        if random.random() < 0.15:
            job |= {"for_each": list(range(random.randint(0, 4))), "max_parallel": random.choice([1, 2, 9])}
        jobs[f"j{number}"] = job
    return jobs


class Workload:
    def __init__(self, world, ends):
        self.world, self._ends, random = world, ends, world.random
        self.resource_limit = random.randint(1, 2)
        self.jobnets = {}
        for number in range(random.randint(2, 3)):
            body = {
                "overlap": random.choice(["wait", "wait", "skip", "hold_one", "allow", "replace"]),
                "jobs": _jobs(random),
            }
            body["triggers"] = {
                kind: self._trigger(kind) for kind in random.sample(["cron", "every", "events"], random.randint(1, 2))
            }
            self.jobnets[random.choice(TENANTS), f"n{number // 2}"] = body
        self._floods = [(tenant, "flood") for tenant in TENANTS] if world.floods else []
        if world.floods:
            short = {"j0": {"run": "short", "retries": random.choice([0, 1]), "retry_delay": "1s"}}
            if random.random() < 0.3:
                short["j0"] |= {"for_each": list(range(5)), "max_parallel": 9}
            body = {"overlap": "allow", "max_runs": random.choice([3, 100]), "jobs": short, "triggers": {}}
            self.jobnets[self._floods[0]] = body
            self.jobnets[self._floods[1]] = {"jobs": short, "triggers": {"cron": self._trigger("cron")}}
        self.submitted = {}
        self.firings_due = Counter()
        """By jobnet, trigger and scheduled time, worked out here without the product's timing code."""
        self._paused, self._noted_until = set(), world.now
        self._apply()

    def _trigger(self, kind):
        random = self.world.random
        trigger = {
            "cron": {
                "cron": f"*/{random.choice([4, 5, 6, 10])} * * * * *",
                "ends": to_datetime(int(self._ends * SECOND)),
            },
            "every": {"every": "3s", "count": random.randint(1, 2)},
            "events": {"events": {"any": [{"signal": "go"}]}},
        }[kind]
        if random.random() < 0.5:
            trigger["start_within"] = random.choice(["2s", "5s", "forever"])
        return trigger | {"coalesce": random.random() < 0.15}

    def _apply(self):
        documents = [
            {"tenant": tenant, "resources": {"db": self.resource_limit}, "jobnets": {name: body}}
            for (tenant, name), body in self.jobnets.items()
        ]
        self.world.client.apply(documents)

    def note_due_firings(self):
        """After this instant's commands, as the spec orders them."""
        seconds = range(int(self._noted_until), int(self.world.now) + 1)
        self._noted_until = seconds.stop
        for now, (key, body) in product(seconds, self.jobnets.items()):
            cron = body["triggers"].get("cron")
            if cron and key not in self._paused and now < self._ends and now % int(cron["cron"][2:].split()[0]) == 0:
                self.firings_due[key, "cron", now * SECOND] += 1

    def told(self):
        """What it has told the database, and expects of that."""
        return self.jobnets, self.submitted, self.firings_due, self._paused, self._noted_until

    def go_back(self, told):
        """The firings since then are due by the definitions and pauses of then."""
        self.jobnets, self.submitted, self.firings_due, self._paused, self._noted_until = told
        self.note_due_firings()

    def act(self):
        world, random = self.world, self.world.random
        key = random.choice(list(self.jobnets))
        client, body = world.client.acting(key[0]), self.jobnets[key]
        action = random.choice(["submit"] * 4 + ["signal", "signal", "pause", "edit", "operate", "operate", "operate"])
        world.log("command", action, key)
        if self._floods and random.random() < 0.4:
            tenant, name = self._floods[0]
            for run in world.client.acting(tenant).submit_many(name, [{}] * random.randint(4, 12)):
                self.submitted[self._floods[0], run.id] = run.id
        if action == "submit":
            idempotency = random.choice([None, "a", "b"])
            run = client.submit(key[1], key=idempotency)
            assert self.submitted.setdefault((key, idempotency or run.id), run.id) == run.id
        elif action == "signal":
            self._signal(key[0])
        elif action == "pause":
            self._paused ^= {key}
            (client.pause if key in self._paused else client.resume)(key[1])
        elif action == "edit":
            if "cron" in body["triggers"]:
                body["triggers"]["cron"] = self._trigger("cron")
            if key not in self._floods:
                body["jobs"] = _jobs(random)
            self._apply()
        elif runs := client.runs(key[1], limit=3):
            run = random.choice(runs)
            if run.reason == "in_doubt":
                world.losses.history.doubted.setdefault(run.id)

            def rerun(**how):
                client.rerun(run.id, **how)
                world.judge.permit(next(each for each in world.runs() if each.id == run.id))

            with suppress(Refused, NotFound):
                random.choice(
                    [
                        lambda: client.cancel(run.id),
                        lambda: client.suspend(run.id),
                        lambda: rerun(all=random.random() < 0.5, same_version=True),
                        lambda: rerun(latest=True),
                        lambda: rerun(from_job="j0/1", same_version=True),
                        lambda: client.mark(run.id, random.choice(["j0", "j0/0"]), "finished"),
                        lambda: client.release(run.id, "j1", random.choice(["activate", "error", "pass", "bypass"])),
                    ]
                )()

    def _signal(self, tenant):
        self.world.client.acting(tenant).signal("go")
        for key, body in self.jobnets.items():
            if key[0] == tenant and "events" in body["triggers"] and key not in self._paused:
                self.firings_due[key, "events", self.world.instant()] += 1

    def wind_down(self):
        """Stop the triggers that would answer the signals still to be sent, and let `every` make its count."""
        for key, body in self.jobnets.items():
            client = self.world.client.acting(key[0])
            if key in self._paused:
                client.resume(key[1])
            if "events" in body["triggers"]:
                client.pause(key[1], trigger="events")
        self._paused = set(self.jobnets)

    def answer_stated_waits(self, runs):
        """Do only what a run says that it is waiting for."""
        for stored in runs:
            client = self.world.client.acting(stored.tenant)
            with suppress(Refused):
                if stored.suspended:
                    client.continue_(stored.id)
                    self.world.judge.permit(stored)
                for job in (stored.jobs or {}).values():
                    if job.phase == "held":
                        client.release(stored.id, job.name)
                    elif job.phase == "listening":
                        self._signal(stored.tenant)
