"""What some seeds add, in a tenant of its own: keyed and delayed work, and the shapes of a noisy neighbour."""

from collections import Counter
from contextlib import suppress

from jobnet import Refused
from jobnet.timing.instants import SECOND

TENANT = "cedar"
RATE, PERIOD = 2, 3
LOOPS = 5
LONG = "長" * 128


def _jobnets():
    work, own = {"run": "work"}, {"events": {"any": [{"jobnet": "loop"}]}, "count": LOOPS}
    return {
        "keyed": {"lock": "{c}", "params": {"c": ""}, "max_runs": 2, "jobs": {"j": work | {"uses": "api"}}},
        "dated": {"business_dates": "once", "overlap": "allow", "jobs": {"j": work}},
        "crowd": {"overlap": "allow", "jobs": {"go": {"wait_for": {"signal": "go"}}, "j": work | {"after": "go"}}},
        "loop": {"triggers": {"a": own, "b": own}, "jobs": {"go": {"wait_for": {"jobnet": "gate", "within": "1h"}}}},
        "gate": {"jobs": {"go": {"wait_for": {"signal": "go"}}}},
        **{
            f"deep{level}": {"jobs": {LONG: {"include": f"deep{level + 1}"} if level < 4 else work}}
            for level in range(5)
        },
    }


class Extras:
    def __init__(self, world):
        self.world, self.client = world, world.client.acting(TENANT)
        self.client.apply({"resources": {"api": f"{RATE}/{PERIOD}s"}, "jobnets": _jobnets()})
        self._starts, self._due, self.loops = [], {}, False

    def act(self):
        random, client = self.world.random, self.client
        action = random.choice(["keyed"] * 4 + ["dated", "dated", "crowd", "signal", "loop", "deep0"])
        self.world.log("command", action, TENANT)
        runs = []
        if action == "keyed":
            options = {"delay": random.choice([None, "1s", "4s"]), "debounce": random.choice([None, "a", "b"])}
            runs = [client.submit("keyed", {"c": random.choice("xyz")}, **options)]
        elif action == "dated":
            with suppress(Refused):
                day = random.choice(["2027-01-01", "2027-01-02"])
                runs = [client.submit("dated", business_date=day, delay=random.choice([None, "2s"]))]
        elif action == "crowd":
            runs = client.submit_many("crowd", [{}] * random.randint(3, 8))
        elif action == "signal":
            client.signal("go")
        elif action == "loop" and not self.loops:
            self.loops, runs = True, [client.submit("loop"), client.submit("gate")]
        elif action == "deep0":
            runs = [client.submit("deep0")]
        for run in runs:
            self._due[run.id] = run.scheduled_at.timestamp()
            self.world.workload.submitted[(TENANT, action), run.id] = run.id

    def witness(self, order, seen, executing):
        now = self.world.now
        assert now >= self._due.get(order.run, 0), f"run {order.run} started before it was due"
        if order.jobnet == "keyed":
            self._starts.append((now, seen))
            recent = (each for at, each in self._starts if at > now - PERIOD)
            assert sum(not self.world.judge.was_hidden(each, seen) for each in recent) <= RATE, "a rate is passed"
            assert sum(each.jobnet == (TENANT, "keyed") for each in executing) <= 2, "max_runs is passed"

    def at_the_end(self, runs):
        mine = [run for run in runs if run.tenant == TENANT]
        done = Counter(
            run.business_date for run in mine if run.jobnet == "dated" and run.state in ("finished", "warning")
        )
        assert max(done.values(), default=1) == 1, "a business date ran twice"
        answers = {self.world.losses.history.doubted.get(run.id) for run in mine if run.jobnet == "loop"}
        loops, due = sum(run.jobnet == "loop" for run in mine), self.loops * (1 + 2 * LOOPS)
        assert loops == due or (loops < due and answers & {"done", "cancel"}), "a success was lost or doubled"
        for run in mine:
            if run.reason == "coalesced":
                later = (each for each in mine if each.debounce == run.debounce and each.id > run.id)
                assert run.started_at is None and any(later), "a run was debounced by nothing"
            assert run.started_at is None or run.started_at >= self._due.get(run.id, 0) * SECOND
