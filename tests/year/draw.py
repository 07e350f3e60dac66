"""Draws a story from a seed. Each seed turns on only some features, so that those meet often."""

from random import Random

from tests.year.draw_definitions import FEATURES, FOR_CUSTOMERS, NAMES, Definitions
from tests.year.draw_flows import with_flows
from tests.year.draw_people import with_approvers, with_tags
from tests.year.draw_repeats import with_namesakes, with_second_presses
from tests.year.story import DAY, HOUR, MINUTE, NEIGHBOUR, add_days, exactly, instant, written

DEEDS = (
    *("submit", "submit_many", "backfill", "rerun", "mark", "cancel", "suspend", "waive", "done", "override", "pause"),
    *("window", "schedule", "edit", "rename", "delete", "prune", "outage", "worker", "capacity", "ask", "burst"),
    *("skip", "was", "lose", "delay", "many"),
)
"""Each is a method of `Steps`, and a feature."""
IMPLIED = {
    "files": "file",
    "signals": "signal",
    "holds": "release",
    "calendar": "close",
    "moves": "reopen",
    "keep": "sweep",
    "children": "family",
    "per": "crowd",
    "match": "pay",
    "programs": "program",
}
"""The deeds that come with a feature of the definitions."""
THEMES = (
    {"once", "failures", "submit", "rerun"},
    {"lock", "edit"},
    {"in_order", "failures", "keep"},
    {"in_order", "failures", "done", "waive", "backfill"},
    {"waits", "if_due", "intervals", "submit"},
    {"waits", "within", "burst"},
    {"waits", "prune", "submit", "backfill"},
    {"waits", "followers", "skip"},
    {"files", "once", "worker", "outage"},
    {"files", "pause", "window"},
    {"schedule", "pause", "in_order", "deadline"},
    {"schedule", "waits", "if_due", "submit"},
    {"calendar", "moves"},
    {"calendar", "moves", "schedule", "in_order"},
    {"was", "waits", "followers", "once"},
    {"lose", "delay", "many"},
    *[set()] * 4,
)
"""Features that bear on one another. A story has all of one theme, and draws them more often than its others."""
SECOND_THEMES = (
    *(set(), {"children", "failures"}, set(), {"match"}, set(), {"children", "per"}),
    *(set(), set(), {"children", "match", "job delays"}, {"per", "priority", "job delays", "programs"}, set()),
)
"""There is a prime number of these, so each meets each theme. Only their stories have work for each customer."""
RIVALS = ("files", "signals", "followers", "intervals", "if_due", "within", "plans")
"""These take the place of one another, or of a theme's triggers."""
LIKELY = {"failures": 0.6, "waits": 0.4, "once": 0.4, "in_order": 0.35, "submit": 0.5, "edit": 0.4, "burst": 0.03}
TWINS = {
    "pruning": {"prune", "keep"},
    "failovers": {"nodes", "capacity", "worker", "resources"},
    "rename": {"nodes", "capacity", "worker", "resources", "rare keys"},
    "lock": {"lock"},
    "expects": {"rare keys"},
    "simulate": {
        *("submit_many", "backfill", "mark", "cancel", "suspend", "schedule", "edit", "rename", "delete", "prune"),
        *("worker", "capacity", "burst", "keep", "nodes", "rare files", "was", "lose", "delay", "many", "moves"),
        *("programs", "no value"),
    },
}
"""The features that each twin cannot have.

A new leader may choose another node, or another of the jobs that were queued in one instant. So may one that reloads
after a rename, and a trigger that is added after one takes its jitter from the new name. A what-if has few verbs,
and cannot know that no job outputs a parameter.
The rare keys include `expects`.
"""


def themes_of(seed):
    """A burst of runs that each need a signal or make children would take too long."""
    theme = THEMES[seed % len(THEMES)]
    return theme, set() if "burst" in theme else SECOND_THEMES[seed % len(SECOND_THEMES)]


def draw(seed):
    random, (theme, second) = Random(seed), themes_of(seed)
    twin = random.choice([name for name, lacking in TWINS.items() if lacking.isdisjoint(theme | second)])
    odds = {each: LIKELY.get(each, 0.3) * (0.65 if theme else 1.15) for each in (*FEATURES, *DEEDS)}
    odds |= dict.fromkeys(RIVALS if theme else (), 0.08)
    odds |= dict.fromkeys(FOR_CUSTOMERS if second else (), 0.3) | ({"burst": 0} if second else {})
    drawn = {each for each in odds if Random(f"{seed} {each}").random() < odds[each]}
    features = (drawn | theme | second) - TWINS[twin]
    features -= set() if "calendar" in features else {"moves"}
    days = random.choice([6, 8, 8, 10, 12] if theme else [8, 12, 21, 35, 120, 365])
    # Most stories begin shortly before a change of the clocks, which is also near the end of a month.
    first = add_days(random.choice(["2027-03-28", "2027-10-31", "2027-12-31"]), -random.randrange(1, min(days, 20)))
    begins = instant(f"{first} {random.choice(['01', '08', '08', '21'])}:07:11")
    definitions = Definitions(random, features, theme | second, begins, days)
    story = {"seed": seed, "twin": twin, "top": definitions.top(), "nodes": definitions.nodes()}
    steps, apart = Steps(definitions, twin == "simulate").draw(), Random(f"{seed} people")
    if twin != "simulate":
        steps = with_approvers(steps, apart) if "holds" in features and apart.random() < 0.7 else steps
        steps = with_tags(steps, apart) if apart.random() < 0.3 else steps
        steps = with_namesakes(steps, Random(f"{seed} namesakes"))
        steps = with_second_presses(steps, Random(f"{seed} presses"))
    return story | {"steps": with_flows(steps, definitions, Random(f"{seed} flows"))}


class Steps:
    """A deed adds steps at `self.at` and after it, mostly about the jobnet `self.name`."""

    def __init__(self, definitions, scripted):
        """A `scripted` story keeps to what a what-if file can say."""
        self.definitions, self.scripted, self.random = definitions, scripted, definitions.random
        self.has, self.pick, self.some = definitions.has, definitions.pick, definitions.some
        self.jobnets, self.steps, self.at, self.name = definitions.jobnets(), [], definitions.begins, "x"

    def draw(self):
        begins, length = self.at, self.definitions.days * DAY + 97
        self.add("apply", jobnets=self.jobnets)
        self.add("apply", jobnets=self.definitions.neighbour(), tenant=NEIGHBOUR)
        features = [each for each in (*DEEDS, *IMPLIED) if self.has(each)]
        features += [each for each in features if each in self.definitions.theme] * 3
        self.deeds = [IMPLIED.get(each, each) for each in features]
        for count in range(self.random.randint(8, 16) if self.deeds else 0):
            # Half of all deeds follow closely on the last, and are about the same jobnet.
            if not count or self.random.random() < 0.5:
                self.at = begins + self.random.randrange(length if count else HOUR)
                self.name = self.pick(*(name for name in NAMES if name in self.jobnets))
            self.at += self.random.randrange(MINUTE, self.pick(HOUR, 8 * HOUR))
            getattr(self, self.pick(*self.deeds))()
        steps = sorted(each for each in self.steps if each[0] < begins + length)
        return [[written(at), verb, keys] for at, _, verb, keys in steps] + [[written(begins + length), "repair", {}]]

    def add(self, verb, after=0, **arguments):
        self.steps.append((self.at + after, len(self.steps), verb, arguments))

    def span(self):
        return self.random.randrange(
            MINUTE, self.pick(3 * HOUR, DAY, 2 * DAY, 3 * DAY) * (1 + self.definitions.days // 30)
        )

    def lasting(self):
        """Draws how long something lasts that begins now, and often another deed that falls into that time."""
        begins, span = self.at, self.span()
        if self.random.random() < 0.6:
            self.at += self.random.randrange(1, span)
            getattr(self, self.pick(*self.deeds))()
            self.at = begins
        return span

    def date(self, *offsets):
        return add_days(written(self.at)[:10], self.pick(*offsets))

    def params(self):
        return {"params": {"customer": self.pick("1", "2")}} if self.has("lock", 0.5) else {}

    def run(self, *states):
        """The player takes the latest run that fits."""
        return {"jobnet": self.name} | ({"state": state} if (state := self.pick(*states)) else {})

    def priority(self):
        return {"priority": self.pick(-3, 0, 9)} if not self.scripted and self.has("priority", 0.5) else {}

    def whose(self):
        return {"jobnet": "x", "tenant": NEIGHBOUR} if self.random.random() < 0.1 else {"jobnet": self.name}

    def submit(self):
        keys = self.pick({}, {}, *[{"business_date": self.date(0, -1, -1, -2, -3, 1)}] * 3, {"delay": "5h"})
        keys = keys | self.params() | self.some(0.1, again=True) | self.priority()
        if self.random.random() < 0.1:
            keys |= {"delay": "2h", "debounce": "d"}
            self.add("submit", HOUR, jobnet=self.name, **keys)
        self.add("submit", **self.whose(), **keys)

    def submit_many(self):
        customers = [{"customer": each} for each in self.pick("12", "11", "123")]
        self.add("submit_many", jobnet=self.name, params=customers, **self.some(0.3, again=True))

    def burst(self):
        """Many short runs overtake a long one, soon after whose end the other jobnets run."""
        self.deeds = [each for each in self.deeds if each != "burst"] or ["ask"]
        self.add("edit", jobnet="x", keys={"overlap": "allow", "business_dates": None, "max_runs": None})
        self.add("submit", 1, jobnet="x", params={"takes": "5h"})
        self.add("submit_many", MINUTE, jobnet="x", params=[{"takes": "1m"}], times=self.pick(5, 55, 55, 55))
        for name in NAMES[1:]:
            self.add("submit", 5 * HOUR * len(self.jobnets["x"]["jobs"]) + 30 * MINUTE, jobnet=name, again=True)
        self.at += 6 * HOUR

    def backfill(self):
        keys = self.some(0.15, again=True, max_parallel=1, trigger="t")
        self.add("backfill", jobnet=self.name, start=self.date(-1, -2, -4), until=self.date(0), **keys)

    def rerun(self):
        how = self.pick({}, {}, {}, {"all": True}, {"only": "post"}, {"from_job": "post"})
        how = how | self.some(0.1, again=True, cascade=True)
        version = {self.pick("latest", "same_version"): True}
        if self.scripted:
            self.add("rerun", of={"jobnet": self.name, "started": True}, **how)
        elif self.random.random() < 0.15:
            self.add("rerun_many", jobnet=self.name, **version)
        else:
            self.add("rerun", of=self.run("error", "error", "error", "skipped", "missed", None), **how, **version)

    def mark(self):
        state = self.pick("finished", "finished", "error", "passed", "warning")
        self.add("mark", of=self.run("error", "error", None), job=self.pick("post", "report", "gate"), state=state)

    def release(self):
        action = self.pick("activate", "activate", "activate", "error", "pass", "bypass")
        for after in () if self.scripted else (0, self.span()):
            self.add("release", after, of=self.run("held"), action=action)

    def cancel(self):
        if self.random.random() < 0.3:
            self.add("cancel_many", jobnet=self.name, **self.some(0.5, state="waiting"))
        else:
            self.add("cancel", of=self.run("running", "waiting", "held", None))

    def suspend(self):
        self.add("suspend", of=self.run("running", "waiting"))
        self.add("continue_", self.span(), of=self.run("held"))

    def waive(self):
        if self.scripted or self.random.random() < 0.6:
            self.add("waive", **self.whose(), date=self.date(0, -1, -2), **({} if self.scripted else self.params()))
        else:
            self.add("waive", of=self.run("error", "missed", "cancelled"))

    def done(self):
        if self.scripted:
            self.add("done", **self.whose(), date=self.date(0, -1, -2))
            return
        keys = self.some(0.25, cascade=True, at=exactly(self.at - self.span()))
        if self.random.random() < 0.6:
            self.add("done", **self.whose(), date=self.date(0, 0, -1, -2), **self.params(), **keys)
        else:
            self.add("done", of=self.run("error", "waiting", "missed", "cancelled"), **keys)

    def skip(self):
        self.add("override", jobnet=self.pick("x", self.name), date=self.date(0, 1, 2), skip=True)

    def override(self):
        move = {"move": self.pick("12:00", "25:00")}
        how = self.pick({"skip": True}, move, move, {"hold": "post"}, {"bypass": self.pick("post", "gate")})
        which = {"jobnet": self.pick("x", self.name), "date": self.date(0, 1, 1, 2)}
        self.add("override", **which, **how, **self.some(0.15, trigger="t"))
        if self.random.random() < 0.2:
            self.add("override", self.span(), **which, clear=True)

    def pause(self):
        which = self.whose() | ({} if self.scripted else self.some(0.2, trigger=self.pick("t", "s")))
        prefix, which = ("tenant_", {}) if not self.scripted and self.random.random() < 0.2 else ("", which)
        self.add(f"{prefix}pause", **which)
        self.add(f"{prefix}resume", self.lasting(), **which)

    def window(self):
        start = 0 if self.scripted else self.pick(0, self.span())
        keys = {"until": exactly(self.at + start + self.lasting())} | self.some(0.5, catch_up=True)
        keys |= {"start": exactly(self.at + start)} if start else {}
        if not self.scripted and self.random.random() < 0.2:
            self.add("tenant_pause", **keys)
        else:
            self.add("pause", jobnet=self.name, **keys)

    def schedule(self):
        self.add("schedule_set", jobnet=self.name, name="s", keys=self.definitions.clock() | self.params())
        if self.random.random() < 0.3:
            self.add("unschedule", self.span(), jobnet=self.name, name="s")

    def edit(self):
        """Its `keys` are dotted paths, and None removes one."""
        new = self.definitions.jobnet(self.name)
        once = {"business_dates": self.pick("once", "once", "in_order"), "overlap": None}
        keys = self.pick(
            *[once] * 3,
            {"business_dates": None},
            {"lock": "{customer}" if self.has("lock", 0.6) else None, "max_runs": None},
            {"triggers.t": new.get("triggers", {}).get("t")},
            {"jobs.post.run": self.definitions.work()},
            {"jobs": {name: job for name, job in new["jobs"].items() if "include" not in job}},
            {key: new.get(key) for key in ("overlap", "deadline", "keep", "plans")},
        )
        self.add("edit", jobnet=self.name, keys=keys)
        if keys is once:
            self.add("submit", MINUTE, jobnet=self.name, business_date=self.date(0, -1), **self.params())
        if self.random.random() < 0.2:
            self.add("rollback", self.span(), jobnet=self.name)

    def rename(self):
        self.add("rename_trigger", jobnet=self.name, old="t", new="renamed")

    def delete(self):
        keys = self.pick({}, {}, {"prune": True}, {"prune": True, "adds": "w"})
        self.add("delete", jobnet=self.name, **keys)
        if self.random.random() < 0.8:
            self.add("delete", 1, jobnet=self.name, **keys, force=True)
        self.add("rollback", self.span(), jobnet=self.name)

    def was(self):
        """One rename, or a chain of them."""
        name, after = self.pick(self.name, self.name, "x", *self.jobnets), 0
        for _ in range(self.pick(1, 1, 2, 3)):
            self.add("rename", after, jobnet=name, **self.some(0.3, trigger="t", prune=True, back=True))
            # Alone among the deeds, each chain would on average begin more than one other.
            after += self.lasting() if len(set(self.deeds)) > 2 else self.span()
            if self.random.random() < 0.3:
                self.add("forget", after - 1, jobnet=name)

    def lose(self):
        """A schedule or a delayed run loses its jobnet, or a parameter that it may set."""
        params = self.some(0.8, params={"colour": "red"})
        self.add("edit", jobnet=self.name, keys={"params.colour": "plain"})
        if self.random.random() < 0.5:
            self.add("schedule_set", 1, jobnet=self.name, name="s", keys=self.definitions.clock() | params)
        else:
            self.add("submit", 1, jobnet=self.name, delay=self.pick("5h", "2d"), **params, **self.some(0.5, again=True))
        self.at += self.random.randrange(MINUTE, 7 * HOUR)
        if self.random.random() < 0.5:
            self.delete()
            return
        verb, keys = self.pick(*[("edit", {"keys": {"params.colour": None}})] * 2, ("rollback", {}))
        self.add(verb, jobnet=self.name, **keys)
        self.add(verb, 1, jobnet=self.name, **keys, force=True)

    def delay(self):
        self.add("submit", jobnet=self.name, delay=self.pick("5h", "2d"), **self.params(), **self.some(0.5, again=True))
        self.at += self.random.randrange(MINUTE, 6 * HOUR)
        if not self.scripted and self.at % 3 == 0:
            self.add("cancel", of={"jobnet": self.name, "state": "waiting"})
            self.add("rerun", MINUTE, of={"jobnet": self.name, "state": "cancelled"}, latest=True)
        if self.random.random() < 0.5:
            self.add("edit", jobnet=self.name, keys={"jobs.post.run": self.definitions.work()})
        else:
            getattr(self, self.pick("edit", *self.deeds))()

    def many(self):
        """Some runs wait, each for its own reason, and a command goes to those that a filter picks."""
        verb = self.pick("done_many", "done_many", "continue_many", "cancel_many", "runs")
        for after, keys in enumerate(({}, {}, {"delay": "5h"})):
            self.add("submit", after, jobnet=self.name, business_date=self.date(0, -1), **keys, **self.params())
        if verb == "continue_many" or self.random.random() < 0.2:
            self.add("suspend", 3, of={"jobnet": self.name, "state": self.pick("running", "waiting")})
        reason, state = {"reason": self.pick("not_due", "not_due", "paused", "excluded")}, self.pick("waiting", "held")
        keys = self.pick({}, {}, reason, {"state": state}) | (reason if verb == "runs" else {})
        keys |= {"jobnet": self.name} if not keys or self.random.random() < 0.5 else {}
        self.add(verb, self.random.randrange(4, self.pick(MINUTE, HOUR)), **keys)

    def close(self):
        if not self.scripted:
            self.add("calendar", keys={self.pick("closed", "closed", "open"): [self.date(0, 1, 2)]})

    def reopen(self):
        """The calendar changes a few times in a row, each time for the days around the change."""
        for _ in range(self.pick(1, 2, 3)):
            days = sorted({self.date(-1, 0, 0, 1, 1, 2) for _ in range(self.pick(0, 1, 1, 2))})
            keys = self.pick(*[{"closed": days, "open": []}] * 3, {"closed": [], "open": days})
            self.add("calendar", keys=keys, **self.some(0.3, whole=True))
            self.at += self.random.randrange(MINUTE, self.pick(HOUR, DAY, DAY))

    def file(self):
        watching = [name for name, jobnet in self.jobnets.items() if f"/in/{name}" in str(jobnet)]
        self.name = self.pick(*watching or "x")
        for day in range(self.pick(1, 2, 3)):
            path = f"/in/{self.name}-{self.date(day, day, day - 3).replace('-', '')}-{len(self.steps)}.csv"
            self.add("file", day * DAY, path=path)
            if not self.scripted and self.random.random() < 0.15:
                self.add("remove", day * DAY + self.span(), path=path)

    def signal(self):
        self.add("signal", name="go", **self.some(0.4, business_date=self.date(0, -1, 1)), **self.params())

    def having(self, *words):
        return self.pick(*[name for name in NAMES if any(each in str(self.jobnets.get(name)) for each in words)] or "x")

    def crowd(self):
        self.name = self.having("account", "api")
        for after in range(self.pick(2, 3, 4)):
            self.add(
                "submit", after, jobnet=self.name, params={"customer": self.pick(*"112")}, again=True, **self.priority()
            )

    def pay(self):
        """Signals for some customers come before their runs are made, before their waits begin, and after."""
        self.name = self.having("'match'")
        for _ in range(self.pick(2, 4, 6)):
            self.at += self.random.randrange(1, self.pick(MINUTE, HOUR, 4 * HOUR))
            params = {"customer": self.pick(*"0112")}
            if self.random.random() < 0.4:
                self.add("submit", jobnet=self.name, params=params, again=True)
            else:
                params |= self.some(0.8, site="one") | {"serial": str(len(self.steps))}
                keys = self.some(0.25, business_date=self.date(0, 0, -1, 1))
                if not self.scripted and self.random.random() < 0.25:
                    keys, params = (
                        {"of": self.run("running", "waiting")},
                        self.pick(params, {"serial": params["serial"]}),
                    )
                self.add("signal", name=self.pick("paid", "paid", "paid", "go"), params=params, **keys)

    def family(self):
        """A parent is submitted. It and its children get commands while they are under way, and after."""
        parent = self.name = self.having("'submit'", "'nest'")
        keys = self.params() | self.priority() | self.some(0.5, business_date=self.date(0, -1, -2))
        self.add("submit", jobnet=parent, **keys)
        deeds = ("rerun", "rerun", "waive", "done", "again", "cancel", "cancel", "suspend", "mark", "edit")
        for _ in range(self.pick(1, 2, 4)):
            self.at += self.random.randrange(1, self.pick(MINUTE, 20 * MINUTE, HOUR, 4 * HOUR))
            self.name = self.pick(parent, parent, self.pick(*NAMES[: NAMES.index(parent)] or "x"))
            deed = self.pick(*deeds[: 5 if self.scripted else None])
            getattr(self, deed)()
            if deed == "cancel":
                self.at += self.random.randrange(1, self.pick(MINUTE, HOUR))
                self.pick(self.cancel, self.rerun, self.rerun, self.again)()

    def program(self):
        self.pick(self.keyed, self.transaction, self.find, self.rerun_filtered)()

    def keyed(self):
        which = {"jobnet": self.name, self.pick("key", "debounce"): f"k{len(self.steps)}"}
        self.add("submit", **which, **self.params(), **self.some(0.5, delay="2h"), again=True)
        self.add("show_by_key", 1, **which)
        self.add("cancel_by_key", self.random.randrange(2, self.pick(MINUTE, 3 * HOUR)), **which)

    def transaction(self):
        """Each step of a deed is taken on a connection of the caller's."""
        first = len(self.steps)
        self.pick(self.submit, self.cancel, self.schedule, self.pay if self.has("match") else self.signal)()
        for _, _, verb, keys in self.steps[first:]:
            if verb in ("submit", "cancel", "signal", "schedule_set", "unschedule"):
                keys["commits"] = self.random.random() < 0.75

    def find(self):
        keys = {"params": {"customer": self.pick(*"012")}, "business_date": self.date(0, -1)}
        self.add("search", **self.some(0.5, **keys, jobnet=self.name, of={"jobnet": self.having("'submit'")}))

    def rerun_filtered(self):
        keys = self.some(0.5, jobnet=self.name, state=self.pick("error", "cancelled", "missed"))
        self.add("rerun_many", since=exactly(self.at - 2 * DAY), **keys, **{self.pick("latest", "same_version"): True})

    def again(self):
        how = self.pick({"all": True}, {"only": "post"}, {"from_job": "post"}) | self.some(0.6, again=True)
        version = {} if self.scripted else {self.pick("latest", "same_version"): True}
        self.add("rerun", of={"jobnet": self.name, "started": True}, **how, **version)

    def prune(self):
        self.add("prune", older_than=self.pick("1h", "1d", "3d"), **self.some(0.2, audit=True))
        if self.random.random() < 0.1:
            self.add("prune_audit", older_than="1d")
        self.add("submit", MINUTE, jobnet=self.name, business_date=self.date(-2, -3))

    def sweep(self):
        self.add("sweep")

    def outage(self):
        self.add("scheduler_down")
        self.add("scheduler_up", self.lasting())

    def worker(self):
        node = self.pick("a", "a", "b") if self.has("nodes") else "a"
        self.add("worker_down", node=node)
        self.add("worker_up", MINUTE if self.random.random() < 0.2 else self.lasting(), node=node)

    def capacity(self):
        verb, keys, undo, undo_keys = self.pick(
            ("node_drain", {"name": "a"}, "node_resume", {"name": "a"}),
            ("node_set", {"name": "a", "jobs": "1"}, "node_set", {"name": "a", "reset": True}),
            ("tenant_set", {"max_runs": 1, "weight": 2}, "tenant_set", {"no_max_runs": True}),
        )
        self.add(verb, **keys)
        self.add(undo, self.span(), **undo_keys)

    def ask(self):
        self.add("next", jobnet=self.name, count=3)
        self.add("recover")
        verb = self.pick("why", "forecast", "deadlines", "impact", "show")
        self.add(verb, **({"of": self.run("error", None)} if verb in ("impact", "show") else {"jobnet": self.name}))
