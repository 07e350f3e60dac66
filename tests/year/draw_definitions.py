"""Draws jobnets. Each has the same few job and trigger names, so that a step fits whichever jobnet it names."""

from random import Random

from tests.year.story import add_days, written

NAMES = ("x", "y", "z")
"""A jobnet follows, submits or waits for only those before it."""
FEATURES = (
    *("once", "in_order", "lock", "waits", "followers", "files", "dated files", "signals", "calendar", "intervals"),
    *("rare keys", "plans", "deadline", "holds", "flows", "failures", "overlap", "resources", "nodes", "night", "keep"),
    *("rare files", "if_due", "within", "moves"),
)
FOR_CUSTOMERS = ("children", "per", "match", "job delays", "priority", "programs", "no value")


def on_the_clock(trigger):
    return trigger.keys().isdisjoint({"events", "since_success"})


class Definitions:
    def __init__(self, random, features, theme, begins, days):
        self.random, self.features, self.theme, self.begins, self.days = random, features, theme, begins, days
        self.pick = lambda *choices: random.choice(choices)
        self._on_the_clock, self._runs_for_each = {}, {}
        self._days = Random(f"{begins} {days} {sorted(features)}")
        """Draws the rarer ways to choose days, which so leave the rest of a story as it is."""
        self._has_cycles = self._days.random() < 0.3

    def has(self, feature, chance=1.0):
        return feature in self.features and self.random.random() < chance ** (0.3 if feature in self.theme else 1)

    def some(self, chance, **keys):
        return {key: value for key, value in keys.items() if self.random.random() < chance}

    def day(self):
        return add_days(written(self.begins)[:10], self.random.randrange(self.days))

    def top(self):
        top = {"timezone": "Europe/Paris", "defaults": {"jobnet": {"notify": {"to": "ops", "when": ["missed"]}}}}
        if self.has("night"):
            top["day_starts"] = "05:00"
        if self.has("calendar"):
            top["calendars"] = {"bank": self.calendar() | self.business_months()}
        if self.has("resources"):
            top["resources"] = {"db": self.pick(1, 1, 2), "crm": self.pick("1/h", "2/3h", "3/30m")}
        if self.has("per"):
            limits = {"account": self.pick(1, 1, 2), "api": self.pick("1/20m", "2/h")}
            per = {name: {"limit": limit, "per": "customer"} for name, limit in limits.items()}
            top["resources"] = top.get("resources", {}) | per | {"depot": {"limit": 1, "per": "region"}}
        if self.has("rare keys"):
            top["defaults"] |= self.some(0.5, job={"retry_delay": "20m"}, trigger={"coalesce": False})
        return top

    def calendar(self):
        weekend = self.pick(["sat", "sun"], ["sun"], [])
        return {"weekend": weekend} | self.some(0.5, holidays="FR", closed=[self.day(), self.day()], open=[self.day()])

    def business_months(self):
        months = {"month_starts": 3}, {"month_starts": 28, "month_named_for": "end"}, {"month_starts": "mon#1"}, {}
        return self._days.choice(months) if self._has_cycles else {}

    def nodes(self):
        if not self.has("nodes"):
            return {"a": {"jobnets": 60, "jobs": "60", "groups": ["batch"]}}
        jobs = self.pick("1", "2", "08:00-18:00=1,18:00-08:00=3")
        return {
            "a": {"jobnets": self.pick(1, 2, 5), "jobs": jobs, "timezone": "Europe/Paris", "groups": ["batch"]},
            "b": {"jobnets": self.pick(1, 2), "jobs": "1"},
        }

    def jobnets(self):
        jobnets = {
            name: self.jobnet(name) for name in NAMES[: self.pick(2, 3, 3, 3) if self.linked else self.pick(1, 2)]
        }
        included = {job.get("include") for each in jobnets.values() for job in each["jobs"].values()}
        jobnets |= {"part": {"jobs": {"main": {"run": self.work()}}}} if "part" in included else {}
        return jobnets | ({"nest": {"jobs": {"main": {"submit": "x"}}}} if "nest" in included else {})

    @property
    def linked(self):
        return self.has("waits") or self.has("followers") or self.has("children")

    def neighbour(self):
        triggers = {"t": {"cron": f"0 22 {'* * 2' if self.days < 40 else '9 * *'}"}}
        return {"x": {"business_dates": "once", "triggers": triggers, "jobs": {"post": {"run": "10m 30% error"}}}}

    def jobnet(self, name):
        earlier = NAMES[: NAMES.index(name)]
        # One that follows its own child would run for ever.
        follows = not self.has("children") or (name == "y" and self.has("followers"))
        triggers = {"t": self.trigger(name, earlier, follows)}
        jobnet = {"triggers": triggers, "jobs": self.jobs(earlier, () if follows else earlier)}
        if self.random.random() < 0.12:
            triggers["u"] = self.trigger(name, earlier, follows)
        elif self.random.random() < 0.08:
            del jobnet["triggers"]
        elif self._has_cycles and "cron" in triggers["t"] and "calendar" not in self.features:
            weekdays = f"* * {self._days.choice('135')}" if self.days < 70 else "25 * *"
            triggers["u"] = {"cron": " ".join([*triggers["t"]["cron"].split()[:2], weekdays]), "distinct": True}
        self._on_the_clock.setdefault(name, bool(jobnet.get("triggers")) and all(map(on_the_clock, triggers.values())))
        if modes := [mode for mode in ("once", "in_order") if self.has(mode, 0.6)]:
            jobnet["business_dates"] = self.pick(*modes)
        if self.has("lock", 0.6):
            jobnet["lock"] = "{customer}"
        self._runs_for_each.setdefault(name, "lock" in jobnet or not modes)
        if "in_order" not in modes and self.has("overlap", 0.7):
            jobnet["overlap"] = self.pick("skip", "hold_one", "replace", "allow")
        if ("lock" in jobnet or jobnet.get("overlap") == "allow") and self.has("overlap", 0.4):
            jobnet["max_runs"] = self.pick(1, 2)
        if self.has("deadline", 0.6):
            jobnet["deadline"] = self.deadline(jobnet)
        if self.has("keep", 0.7):
            jobnet["keep"] = self.pick("1h", "1d", "3d")
        if self.has("nodes"):
            jobnet |= self.some(0.3, priority=self.pick(-1, 5), agent=self.pick("batch", "b"))
        if self.has("priority", 0.4):
            jobnet["priority"] = self.pick(-1, 2, 5)
        if self.has("rare keys"):
            late = {"start": "10m", "end": "2h"}
            jobnet |= self.some(0.1, late=late, timezone="Asia/Tokyo", day_starts="04:00", params={"region": "east"})
            jobnet |= self.some(0.2, expects={"customer": self.pick("int", "number", "text")})
            jobnet |= self.some(0.2 * ({"post", "report"} >= set(jobnet["jobs"])), serial=True)
        if self.has("plans", 0.5):
            first = self.day()
            keys = self.some(0.5, triggers={"p": self.clock()}, priority=3, jobs=self.jobs((), ()))
            jobnet["plans"] = {"peak": {"begins": first, "ends": add_days(first, self.pick(0, 2, 6)), **keys}}
        return jobnet

    def deadline(self, jobnet):
        at = self.pick("12:00", "22:30", "31:00")
        if any(map(on_the_clock, jobnet.get("triggers", {}).values())) and self.random.random() < 0.7:
            return at
        return {"at": at, "calendar": "bank" if self.has("calendar") else {"weekend": ["sat", "sun"]}}

    def trigger(self, name, earlier, may_follow):
        follows = earlier and may_follow and self.has("followers", 0.6 if len(earlier) == 1 else 0.005)
        events = [{"jobnet": earlier[-1]}] if follows else []
        if self.has("files", 0.5):
            glob = "{business_date:%Y%m%d}-*" if self.has("dated files", 0.6) else "*"
            events.append(
                {"file": f"/in/{name}-{glob}.csv"}
                | self.some(0.3 * self.has("rare files"), settle="30s", agent="batch")
            )
        if self.has("signals", 0.3):
            events.append({"signal": "go"})
        if events:
            trigger = {"events": {self.pick("any", "any", "all") if events[1:] else "any": events}}
            trigger |= self.some(0.05, count=2)
        elif self.has("intervals", 0.02 if earlier and self.linked else 0.5):
            days = f"{1 + self.days // 10}d"
            stale = {"since_success": days[:-1] + " days", "time": "06:30"}
            trigger = self.pick({"every": days}, {"every": days, "count": 2}, {"every": "9h", "count": 3}, stale)
        else:
            trigger = self.clock(sparse=self.has("schedule", 0.5))
        if self.has("lock", 0.4):
            trigger["params"] = {"customer": self.pick("1", "2")}
        if self.has("overlap"):
            trigger |= self.some(0.2, start_within=self.pick("30m", "forever"))
            trigger |= self.some(0.2 * (not self.has("in_order")), coalesce=True)
        if self.has("rare keys"):
            trigger |= self.some(0.1, jitter="5m", exclude=["21:45-22:15"], begins=self.day())
            trigger |= self.some(0.05, enabled=False, timezone="UTC", ends=add_days(self.day(), self.days // 2))
        return {key: value for key, value in trigger.items() if key != "ends" or "begins" not in trigger}

    def clock(self, sparse=False):
        """The longer the story, the rarer its firings. A `sparse` trigger leaves dates to a schedule."""
        hour, minute = self.pick((2, 30), (6, 0), (6, 0), (22, 0), (22, 0), (23, 30))
        hours = self.pick(hour, hour, hour, "22,23")
        monthly, weekly = self.days > 70, sparse or self.days > 12
        weekdays = "*" if monthly else self.pick("1", "0", "2,5") if weekly else self.pick(*"****", "1-5", "1,4")
        day = self.pick(1, 25, 31) if monthly else "*"
        trigger = {"cron": f"{minute} {hours} {day} * {weekdays}"}
        if self.has("rare keys", 0.5):
            times = sorted({f"{self.day()} {hour:02}:{minute:02}" for _ in range(3)})
            fields = {"days": [1, 25]} if monthly else {"weekdays": ["mon", "thu", "sun"][: 1 if weekly else 3]}
            fields |= self.some(0.3, years=[2027], months=[3, 4, 10, 11])
            trigger = self.pick(
                {"at": times},
                {"datetime": {"hours": [hour], "minutes": [minute], **fields}},
                {"quartz": f"0 {minute} {hour} {25 if weekly else '*'} * ?"},
            )
            trigger |= self.some(0.3, catch_up=False)
        if self.has("calendar", 0.7):
            time = self.pick("06:00", "22:00", "25:00", "26:30")
            if self.has("moves", 0.7):
                trigger = self.moving(trigger, time)
            elif self.random.random() < 0.4:
                trigger = {"nth_business_day": [1, -1], "time": time} if weekly else {"business_day": time}
            else:
                trigger |= self.some(0.3, if_closed=self.pick("previous", "next", "run"), shift=self.pick(-1, 1))
            trigger["calendar"] = "bank"
        return self.with_rarer_days(trigger) if self._has_cycles else trigger

    def with_rarer_days(self, trigger):
        """Adds cycles, late times, other days to count and limits on moves."""
        pick, first = self._days.choice, add_days(written(self.begins)[:10], self._days.randint(-9, 1))
        extras = []
        if "cron" in trigger:
            extras += [
                {"cron": f"0 0 {trigger['cron'].split(maxsplit=2)[2]}", "time": pick(["24:00", "26:30", "47:00"])}
            ]
        if "nth_business_day" in trigger:
            counting = {"counting": pick(["closed", "all", "fri"]), "if_closed": pick(["run", "previous", "next"])}
            extras += [counting, {"months": [1, 3, 4, 7, 10, 12]}, {"shift": pick([-1, 1])}]
        if "business_day" in trigger or ("calendar" in trigger and "cron" in trigger and self.days < 13):
            extras += [{"cycle": f"{pick([2, 3])} open days from {first}"}]
        elif "at" not in trigger:
            extras += [{"cycle": f"2 {'months' if self.days > 70 else pick(['days', 'weeks'])} from {first}"}]
        for keys in extras:
            trigger = trigger | pick([keys, {}])
        if trigger.get("if_closed") in ("previous", "next"):
            trigger |= pick([{"if_closed_within": "1d"}, {}])
        return trigger | (pick([{"shift_within": "2d"}, {}]) if "shift" in trigger else {})

    def moving(self, trigger, time):
        """A trigger whose occurrences a calendar moves."""
        if self.random.random() < 0.3:
            return {"nth_business_day": self.pick([1, -1], [-1], [2, -3]), "time": time}
        keys = {"if_closed": self.pick("previous", "previous", "next")}
        return trigger | self.pick(keys, keys, {"shift": -1}, keys | {"shift": self.pick(-1, 1)})

    def work(self):
        takes = self.pick("1m", "10m", "10m", "40m", "3h", *["30h"] * self.has("overlap", 0.7))
        ends = f" {self.pick(20, 40, 60)}% {self.pick(*['error'] * 6, 'warning')}" if self.has("failures", 0.6) else ""
        return takes + ends

    def customers(self):
        elements = list(self.pick("12", "12", "123", "121"))
        return {"for_each": elements, "item": "customer"} | self.some(0.3, max_parallel=self.pick(1, 2))

    def submitting(self, children, **keys):
        child = self.pick(children[-1], *children)
        job = {"submit": child, **keys}
        if child == "x" and self.random.random() < 0.2:
            job = {"include": "nest", **keys}
        elif self.has("priority", 0.4):
            job["priority"] = self.pick(-2, 0, 7)
        # Any lock lets a `once` child be included for each item, so the twin with a lock would be refused less.
        if self._runs_for_each[child] and ("submit" in job or self.has("lock")) and self.random.random() < 0.5:
            job |= self.customers()
        job |= {"hold": True} if self.has("holds", 0.1) else {}
        return job | ({"delay": self.pick("5m", "1h")} if self.has("job delays", 0.1) else {})

    def job(self, children=(), **keys):
        if children and self.has("children", 0.3):
            return self.submitting(children, **keys)
        job = {"run": self.work(), **keys}
        if self.has("per", 0.02) and "for_each" not in job:
            job |= self.customers()
        if self.has("failures", 0.2):
            job |= {"retries": 1} | self.some(0.4, retry_delay="30m", backoff=2, idempotent=True, timeout="2h")
            if self.has("rare keys", 0.6):
                job |= {"retries": 2} | self.some(0.5, max_retry_delay="5m", retry_on=self.pick([1], [75, "10-19"]))
        if self.has("holds", 0.2):
            job["hold"] = True
        if self.has("resources", 0.6):
            job["uses"] = self.pick(["db"], ["crm"], ["db", "crm"])
        if self.has("per", 0.5):
            # `apply` refuses a first job that lacks the value, since no output can bring it.
            rare = "depot" if "no value" in self.features and "after" in job else "api"
            uses = self.pick(*[["account"], ["api"], ["account", "api"]] * 4, [rare])
            job["uses"] = job.get("uses", []) + uses
        if self.has("job delays", 0.2):
            job["delay"] = self.pick("5m", "1h", "4h")
        if self.has("nodes"):
            job |= self.some(0.15, agent=self.pick("batch", "b", "*"), queueless=True)
        if self.has("flows"):
            job |= self.some(0.08, offset="2h", restart=False, reschedule=False, params={"size": "3"})
        return job

    def jobs(self, earlier, children):
        gate = self.gate(earlier)
        jobs = {"gate": gate, "post": self.job(children, after="gate")} if gate else {"post": self.job(children)}
        if self.random.random() < (0.7 if self.has("failures") else 0.2):
            jobs["report"] = self.job(children, after="post")
        if self.has("children", 0.02):
            jobs["tidy"] = self.job(children, after="post", always=True)
        if self.has("flows", 0.6):
            when = self.some(0.5, finished="pass", warning="activate", error="activate", unknown="wait", passed="pass")
            items = {"for_each": ["p", "q", "r"], "item": "part", "max_parallel": self.pick(1, 2)}
            jobs |= self.pick(
                {"spare": {"run": self.work(), "recovers": "post"}},
                {"tidy": self.job(children, after="post", always=True)},
                {"tidy": self.job(children, after="post", when=when or {"error": "wait"})},
                {"report": self.job(after="post", **items)},
                {"report": {"include": "part", "after": "post"}},
            )
        return jobs

    def gate(self, earlier):
        if self.has("match", 0.3):
            event = {
                "signal": self.pick("paid", "paid", "paid", "go"),
                "match": self.pick("customer", ["customer", "site"]),
            }
            items = self.customers() if self.random.random() < 0.2 else {}
            return {"wait_for": event} | items | self.some(0.5, timeout=self.pick("2h", "8h", "2d"))
        if earlier and self.has("waits", 0.85):
            other = self.pick(earlier[-1], earlier[-1], *earlier)
            event = {"jobnet": other}
            if self._on_the_clock[other] and self.has("if_due", 0.7):
                event["if_due"] = True
            elif self.has("within", 0.7):
                event["within"] = self.pick("1h", "1h", "12h")
        elif self.has("files", 0.05):
            event = {"file": "/in/x-{business_date:%Y%m%d}-*.csv"}
        elif self.has("signals", 0.2):
            event = {"signal": "go", "match": []}
        else:
            return None
        return {"wait_for": event} | self.some(0.5, timeout=self.pick("2h", "8h", "2d"))
