"""What is shown of the results, and what each figure is held against."""

import statistics
from dataclasses import dataclass
from typing import Literal

from benchmarks.comparison import Rounds


def number(value: float) -> str:
    """Three significant digits, or all of a whole part."""
    return f"{value:,.0f}" if abs(value) >= 99.95 or value == int(value) else f"{value:#.3g}"


@dataclass(frozen=True)
class Bound:
    side: Literal["at least", "at most"]
    limit: float

    def __str__(self) -> str:
        return f"{self.side} {self.limit:g}"

    def verdict(self, value: float) -> str:
        if value >= self.limit if self.side == "at least" else value <= self.limit:
            return "met"
        gap = abs(value - self.limit)
        return f"**short by {number(100 * gap / self.limit)}%**" if self.limit else f"**short by {number(gap)}**"


def at_least(limit: float) -> Bound:
    return Bound("at least", limit)


def at_most(limit: float) -> Bound:
    return Bound("at most", limit)


@dataclass(frozen=True)
class Headline:
    """A workload's one figure, with the bounds that jobnet's ratio to a peer must reach, and those it aims for."""

    title: str
    figure: str
    unit: str
    must: dict[str, Bound]
    aim: dict[str, Bound]
    more_is_better: bool = False

    def values(self, rounds: Rounds, entrant: str) -> list[float]:
        return [each[self.figure] for each in rounds[entrant]]

    def median(self, rounds: Rounds, entrant: str) -> float:
        return statistics.median(self.values(rounds, entrant))

    def best_of(self, rounds: Rounds, peer: str) -> str:
        """Of the ways in which the peer was run."""
        ways = [name for name in rounds if name.partition(",")[0] == peer]
        return (max if self.more_is_better else min)(ways, key=lambda name: self.median(rounds, name))

    def ratio(self, rounds: Rounds, entrant: str) -> float:
        return self.median(rounds, "jobnet") / self.median(rounds, entrant)


def _rate(title: str) -> Headline:
    return Headline(title, "per_second", "runs/s", {}, {}, more_is_better=True)


HEADLINES = {
    "burst": Headline(
        "3,000 runs submitted at once",
        "per_second",
        "runs/s",
        must={"Bare Celery": at_least(0.9), "Procrastinate": at_least(1.5)},
        aim={"Bare Celery": at_least(1.25)},
        more_is_better=True,
    ),
    "start": Headline(
        "Submission to start, p50",
        "p50_ms",
        "ms",
        must={"Procrastinate": at_most(1.2)},
        aim={"Procrastinate": at_most(1)},
    ),
    "chain": Headline(
        "Chain of 50 jobs, per hop",
        "hop_ms",
        "ms",
        must={"Bare Celery": at_most(2.3)},
        aim={"Bare Celery": at_most(1.5)},
    ),
    "herd": Headline(
        "2,000 triggers on one second, p99 lateness",
        "p99_s",
        "s",
        must={"RedBeat": at_most(1.3)},
        aim={"RedBeat": at_most(1)},
    ),
    "shell": _rate("1,000 shell jobs"),
    "task": _rate("3,000 `task` jobs"),
    "tenants": _rate("3,000 runs of eight tenants"),
    "idle": Headline("Memory of an idle slot", "megabytes", "MB", {}, {}),
    "busy": Headline("Memory of a busy slot", "megabytes", "MB", {}, {}),
}

SCALE: dict[str, list[tuple[str, str, Bound | None]]] = {
    "triggers": [
        ("count", "**Triggers not yet due**, ten to a jobnet", None),
        ("apply_s", "`apply` of them all, s", at_most(60)),
        ("silence_s", "Its longest time with no progress shown, s", None),
        ("firing_delay_s", "Latest start of a firing meanwhile, s", at_most(1)),
        ("megabytes", "Scheduler's peak memory, MB", at_most(200)),
        ("idle_percent", "Idle scheduler, % of a core", at_most(1)),
        ("takeover_s", "Takeover, s", at_most(1)),
        ("start_ratio", "Submission to start, × empty", at_most(1.5)),
    ],
    "waiting": [
        ("count", "**Runs waiting on one lock**, of 20 jobs each", None),
        ("throughput_ratio", "Another jobnet's throughput, × empty", at_least(0.8)),
        ("start_ratio", "Its submission to start, × empty", at_most(1.2)),
        ("megabytes", "Scheduler's peak memory, MB", at_most(400)),
        ("takeover_s", "Takeover, s", at_most(2.5)),
    ],
    "noisy": [
        ("count", "**A noisy neighbour**: its runs of 50 jobs that await one signal", None),
        ("signal_s", "Another tenant's submission to start as that is sent, p99, s", at_most(1)),
        ("doubling_s", "The same beside a jobnet that doubles itself", at_most(1)),
        ("submission_s", "The same beside a submission of 100,000 runs", at_most(1)),
        ("pause_s", "Slowest `pause` of the noisy jobnet, s", None),
        ("megabytes", "Scheduler's peak memory, MB", at_most(500)),
    ],
    "limits": [
        ("file_s", "**Each limit at its maximum**: another tenant's start, p99, s, beside a job of 64 MiB", at_most(1)),
        ("defaults_s", "An `apply` with 512 MB of defaults", at_most(1)),
        ("nesting_s", "Includes 32 deep, with the longest names, duration and time", at_most(1)),
        ("mistakes_s", "An `apply` with over 1,000 mistakes", at_most(1)),
        ("jobs_s", "A run of 10,000 jobs", at_most(1)),
        ("params_s", "2,000 runs with 64 KiB of parameters each", at_most(1)),
        ("outputs_s", "An output of 16 MiB, with 40 followers", at_most(1)),
        ("chain_s", "A chain of 200 shell jobs that each output 60 KB", at_most(1)),
        ("items_s", "100,000 items, with 16 MB of elements and of outputs", at_most(1)),
        ("firings_s", "100,000 firings that wait behind a backfill", at_most(1)),
        ("moves_s", "5,000 schedules that are moved to one instant", at_most(1)),
        ("dates_s", "2,200 blocked `in_order` lock values, and 1,000 edits of schedules", at_most(1)),
        ("megabytes", "Leader's peak memory in any of them, MB", at_most(500)),
    ],
    "delayed": [
        ("count", "**Delayed runs**", None),
        ("memory_ratio", "Scheduler's peak memory, × that with none", at_most(1.1)),
        ("takeover_s", "Takeover, s", at_most(1)),
        ("empty_takeover_s", "Takeover with none, s", at_most(1)),
    ],
    "locks": [
        ("count", "**Lock values**, each with a run", None),
        ("submit_ratio", "`submit`, × its time with 100", at_most(2)),
        ("megabytes", "Scheduler's peak memory, MB", at_most(500)),
    ],
    "schedules": [
        ("count", "**Run-time schedules** on one jobnet", None),
        ("schedule_ms", "`schedule`, ms", None),
        ("schedule_ratio", "`schedule`, × its time with 100", at_most(2)),
        ("command_ms", "Slowest of `list`, `next`, `why`, `apply`, `pause` and `resume`, ms", None),
        ("forecast_s", "`forecast` of three hours, s", None),
        ("megabytes", "Scheduler's peak memory, MB", at_most(500)),
    ],
    "history": [
        ("count", "**Runs of history**", None),
        ("throughput_ratio", "Throughput, × empty", at_least(0.8)),
        ("megabytes", "Scheduler's peak memory, MB", at_most(400)),
        ("api_ms", "Slowest list of the API, ms", at_most(200)),
        ("console_ms", "Slowest list of the console, ms", at_most(200)),
    ],
    "customers": [
        ("count", "**Runs of history, searched for one customer's**", None),
        ("search_ms", "Slowest `runs -p`, with or without a jobnet or a match, ms", at_most(200)),
        ("throughput_ratio", "Throughput of runs with a parameter, × that with none", None),
    ],
    "import_intra_mart": [
        ("count", "**Records in `import intra-mart`**", None),
        ("import_s", "The import, s", at_most(30)),
        ("growth_ratio", "Time for each record, × that at a quarter of the size", at_most(1.5)),
    ],
    "import_jp1": [
        ("count", "**Units that are imported from JP1**", None),
        ("wide_s", "In one jobnet, s", at_most(30)),
        ("deep_s", "Nested 30 levels deep, s", at_most(30)),
        ("roots_s", "In root jobnets of one job, which wait for each other, s", at_most(30)),
        ("growth", "Time per unit, × that of a tenth as many, worst", at_most(2)),
    ],
    "rename": [
        ("count", "**Runs of history of a jobnet that is renamed**", None),
        ("apply_s", "The `apply` with `was`, s", None),
        ("worst_s", "Another tenant's submission to start meanwhile, worst, s", at_most(1)),
        ("p99_s", "The same, p99", at_most(1)),
    ],
    "wide": [
        ("count", "**Jobs in one jobnet**", None),
        ("fan_ratio", "Side by side, then a join: time per job, × that of 100", at_most(2)),
        ("strands_ratio", "In eight chains: time per job, × that of 100", at_most(2)),
    ],
    "children": [
        ("count", "**Children of one parent**, each with a lock, and then a join", None),
        ("per_second", "Children per second", None),
        ("runs_ratio", "That rate, × that of as many separate runs", at_least(0.7)),
        ("megabytes", "Leader's peak memory, MB", at_most(500)),
        ("wrong", "Children repeated or lost with a failover halfway", at_most(0)),
    ],
    "per_customer": [
        ("count", "**Customers**, each with a run that waits", None),
        ("per_ratio", "All for their own value of a rate: submission to start, × with 100", at_most(2)),
        ("per_megabytes", "Leader's peak memory, MB", at_most(500)),
        ("signal_ratio", "All children that await one signal's name: signal to start, × with 100", at_most(2)),
        ("submit_ratio", "Submission and its signal to start, × with 100", at_most(2)),
        ("megabytes", "Leader's peak memory, MB", at_most(500)),
        ("takeover_s", "Takeover, s", None),
    ],
    "fan_out": [
        ("count", "**Items of one `for_each` job**, and then a join", None),
        ("per_second", "Items per second", None),
        ("runs_ratio", "That rate, × that of separate runs", at_least(0.8)),
        ("cost_ratio", "Time per item, × that of a tenth as many", at_most(1.5)),
        ("cpu_ms", "Leader's CPU time per item, ms", None),
        ("megabytes", "Leader's peak memory, MB", at_most(500)),
        ("wrong", "Items repeated or lost with a failover halfway", at_most(0)),
        ("chord_ratio", "Rate of 3,000 items, × a Celery `chord` with a Redis backend", at_least(1)),
    ],
    "workers": [
        ("busy_1", "**One-second jobs**: slots busy on 1 worker, %", at_least(95)),
        *((f"busy_{count}", f"On the least busy of {count}, %", at_least(95)) for count in (2, 4, 8)),
    ],
    "nodes": [
        ("count", "**Simulated nodes**, of 8 slots each", None),
        ("per_second", "Jobs per second", None),
        ("per_cpu_second", "Jobs per second of the leader's CPU time", at_least(7000)),
        ("idle_percent", "Idle leader, % of a core", None),
        ("megabytes", "Leader's peak memory, MB", None),
    ],
    "deadlines": [
        ("count", "**Jobnets of five jobs in a night**, each with a deadline and 21 nights of history", None),
        ("deadlines_s", "`jobnet deadlines --json` for last night and the next, s", at_most(5)),
        ("cpu_s", "The command's own CPU time, s", None),
        ("start_ratio", "Submission to start beside their watch, × without", at_most(1.5)),
    ],
    "reports": [
        ("count", "**Daily jobnets in a [report](report.md)**, each with a deadline", None),
        ("month_s", "`jobnet report --format csv` for 31 days, s", at_most(10)),
        ("cpu_s", "The command's own CPU time, s", None),
        ("month_megabytes", "Its peak memory, MB", None),
        ("year_s", "The report for 365 days, s", None),
        ("year_megabytes", "Its peak memory then, MB", at_most(400)),
    ],
    "back_test": [
        (
            "count",
            "**Nights of the bank example, [forecast from their history](deadlines.md#how-well-it-foresees)**",
            None,
        ),
        ("misses", "Deadlines that were missed", None),
        ("visible", "Those whose cause showed 30 minutes ahead", None),
        ("ours_ahead", "Of those, announced 30 minutes ahead, %", at_least(90)),
        ("plain_ahead", "The same by the sum of medians", None),
        ("ours_announced", "Of all misses, announced at all, %", None),
        ("plain_announced", "The same by the sum of medians", None),
        ("ours_lead_min", "How long ahead, median, minutes", None),
        ("plain_lead_min", "The same by the sum of medians", None),
        ("good", "Good nights: no failed run and no miss", None),
        ("ours_false", "Of those, with a false alarm, %", at_most(5)),
        ("plain_false", "The same by the sum of medians", None),
        ("ours_repaired", "Nights whose failure was repaired in time: with an alert, %", None),
        ("ours_error_min", "Error of `expected_at` at midnight, median, minutes", None),
        ("plain_error_min", "The same by the sum of medians", None),
        ("ours_error_p90_min", "Its 90th percentile", None),
        ("plain_error_p90_min", "The same by the sum of medians", None),
    ],
    "simulation": [
        ("count", "**Daily five-job jobnets in `simulate`**", None),
        ("year_s", "One year, s", at_most(60)),
        ("sparse_ratio", "As many firings over seven years, × that time", at_most(1.5)),
    ],
}
"""For each case: a figure, its label, and its bound at both sizes."""

ALSO_IN_THE_DOCS = {
    "schedules": {"schedule_ms"},
    "children": {"per_second"},
    "per_customer": {"takeover_s"},
    "fan_out": {"per_second"},
    "nodes": {"per_second"},
    "reports": {"year_s"},
    "back_test": {"misses", "visible", "plain_ahead", "good", "plain_false"},
}
"""The docs show each case's size, each figure that has a bound, and these."""
