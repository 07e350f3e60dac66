"""A case is one YAML mapping, played on Monday 2 August 2027 in Berlin unless it says otherwise.

`nodes`, `jobs`, `tenants` and `script` go to the what-if, `calendars` and `resources` to the document, and any other
key is a jobnet, `name` or `tenant/name`. A jobnet's `trigger` is its only one, and a bare time there means `at`. Its
default job is `main`, and a job needs no `run`. `takes` and `ends` may stand on a job, or on a jobnet for all its jobs.
A time is `09:00` on the first day or `08-03 09:00` on another.
"""

import re

import yaml

from jobnet import simulation

DAY = "2027-08-02"


def play(text, start="00:00", until="23:59", day=DAY):
    def dated(time):
        return f"{day} {time}" if re.match(r"\d\d:", time) else f"{day[:5]}{time}"

    case = yaml.load(text, yaml.BaseLoader)
    what_if = {"jobs": {}} | {key: case.pop(key) for key in ("nodes", "jobs", "tenants", "script") if key in case}
    for step in what_if.get("script", ()):
        step["at"] = dated(step["at"])
    top = {"timezone": "Europe/Berlin"} | {key: case.pop(key) for key in ("calendars", "resources") if key in case}
    documents = {}
    for key, jobnet in case.items():
        tenant, _, name = key.rpartition("/")
        tenant = tenant or "default"
        if trigger := jobnet.pop("trigger", None):
            jobnet["triggers"] = {"t": trigger}
        for each, trigger in jobnet.get("triggers", {}).items():
            if not isinstance(trigger, dict):
                trigger = jobnet["triggers"][each] = {"at": trigger}
            if at := trigger.get("at"):
                trigger["at"] = [dated(time) for time in ([at] if isinstance(at, str) else at)]
        for job, keys in [*jobnet.setdefault("jobs", {"main": {}}).items(), ("*", jobnet)]:
            if behaviour := {each: keys.pop(each) for each in ("takes", "ends") if each in keys}:
                what_if["jobs"][f"{tenant}/{name}/{job}"] = behaviour
            if keys is not jobnet and not keys.keys() & {"include", "submit", "wait_for"}:
                keys["run"] = "work"
        documents.setdefault(tenant, top | {"tenant": tenant, "jobnets": {}})["jobnets"][name] = jobnet
    return Played(simulation.play(list(documents.values()), dated(start), dated(until), what_if), day)


class Played:
    def __init__(self, outlook, day):
        self.notes, self.peaks, self._runs, self._day = outlook.notes, outlook.peaks, outlook.runs, day

    def runs(self, jobnet=None):
        return [run for run in self._runs if jobnet in (None, run.jobnet, f"{run.tenant}/{run.jobnet}")]

    def run(self, jobnet=None):
        (only,) = self.runs(jobnet)
        return only

    def told(self, jobnet=None):
        """Each run as `09:00 finished 09:05-09:06`, or `09:00 missed overlap`."""
        return [
            " ".join(filter(None, (self.time(run.scheduled_at), run.state, run.reason, self._span(run))))
            for run in self.runs(jobnet)
        ]

    def due(self, jobnet=None):
        return [self.time(run.scheduled_at) for run in self.runs(jobnet)]

    def starts(self, jobnet=None):
        return [self.time(run.started_at) for run in self.runs(jobnet)]

    def jobs(self, jobnet=None, run=-1):
        """Each job as `finished 09:05-09:06`, with ` x2` after two attempts."""
        return {
            name: " ".join(filter(None, (job.state, self._span(job), job.attempts > 1 and f"x{job.attempts}")))
            for name, job in self.runs(jobnet)[run].jobs.items()
        }

    def hosts(self):
        return {run.jobnet: run.node for run in self._runs}

    def time(self, moment):
        if moment is None:
            return None
        text = moment.strftime("%m-%d %H:%M:%S" if moment.second else "%m-%d %H:%M")
        return text.removeprefix(f"{self._day[5:]} ")

    def _span(self, each):
        return each.started_at and f"{self.time(each.started_at)}-{self.time(each.ended_at) or ''}"
