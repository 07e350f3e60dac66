"""The results as Markdown, for the terminal and the docs alike."""

import statistics
from collections.abc import Iterable, Sequence

from benchmarks.results import Results
from benchmarks.targets import HEADLINES, SCALE, at_most, number

HEADROOM = 0.5
"""The share of its ceiling at which a leader still has time for bursts."""


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *lines]) if lines else ""


def comparison(results: Results) -> str:
    rows = []
    for name, headline in HEADLINES.items():
        for place, entrant in enumerate(rounds := results.get(name, {})):
            values = headline.values(rounds, entrant)
            middle = f"{number(statistics.median(values))} {headline.unit}"
            spread = f"{number(min(values))} to {number(max(values))}"
            ratio = "" if entrant == "jobnet" else f"{headline.ratio(rounds, entrant):.2f}"
            rows.append(("" if place else headline.title, entrant, middle, spread, ratio))
    return _table(("Workload", "System", "Median", "Range", "jobnet ÷ it"), rows)


def targets(results: Results) -> str:
    rows = []
    for name, headline in HEADLINES.items():
        if rounds := results.get(name):
            for kind, bounds in (("Must", headline.must), ("Aim", headline.aim)):
                for peer, bound in (each for each in bounds.items() if each[0] in rounds):
                    ratio = headline.ratio(rounds, headline.best_of(rounds, peer))
                    rows.append((headline.title, f"{kind}: {bound} × {peer}", f"{ratio:.2f}", bound.verdict(ratio)))
    for entrant, rounds in results.get("herd", {}).items():
        wrong = sum(each["lost"] + each["doubled"] for each in rounds)
        label = f"Firings that {entrant} lost or doubled"
        if entrant == "jobnet":
            rows.append((label, "Must: none", number(wrong), at_most(0).verdict(wrong)))
        elif wrong:
            rows.append((label, "", number(wrong), ""))
    return _table(("Workload", "Target", "Measured", "Verdict"), rows)


def cpu(results: Results) -> str:
    parts = ("client", "scheduler", "worker", "postgresql", "redis")
    rows = []
    for name, headline in HEADLINES.items():
        for place, (entrant, rounds) in enumerate(results.get(name, {}).items()):
            spent = [
                statistics.median(
                    sum(ms for key, ms in each.items() if key.startswith(f"cpu_{part}")) for each in rounds
                )
                for part in parts
            ]
            if any(spent):
                rows.append(("" if place else headline.title, entrant, *(f"{ms:.2f}" for ms in (*spent, sum(spent)))))
    return _table(("CPU ms per job", "System", "Client", "Scheduler", "Workers", "PostgreSQL", "Redis", "All"), rows)


def scale(results: Results, judged: bool = True) -> str:
    rows, columns = [], 5 if judged else 3
    for case, lines in SCALE.items():
        sizes = [results.get(case, {}).get(size, {}) for size in ("tenth", "full")]
        for figure, label, bound in lines:
            if values := [each[figure] for each in sizes if figure in each]:
                worst = min(values) if bound and bound.side == "at least" else max(values)
                cells = [number(each[figure]) if figure in each else "" for each in sizes]
                rows.append((label, *cells, str(bound or ""), bound.verdict(worst) if bound else "")[:columns])
    return _table(("Case", "A tenth", "Full size", "Target", "Verdict")[:columns], rows)


def ceiling(results: Results) -> str:
    if not (figures := results.get("nodes", {}).get("full")):
        return ""
    rate = figures["per_second"] * HEADROOM
    rows = [
        (label, f"{float(f'{rate * seconds:.2g}'):,.0f}", f"{float(f'{rate * seconds / 8:.2g}'):,.0f}")
        for label, seconds in (("0.1 s", 0.1), ("1 s", 1), ("10 s", 10))
    ]
    return _table(("Mean job", "Slots kept busy", "Nodes of 8 slots"), rows)


def sections(results: Results, judged: bool = True) -> dict[str, str]:
    """The docs are not `judged`: they have the figures without the targets and verdicts."""
    return {
        "setting": results["setting"],
        "comparison": comparison(results),
        "targets": targets(results) if judged else "",
        "cpu": cpu(results),
        "scale": scale(results, judged),
        "ceiling": ceiling(results),
    }
