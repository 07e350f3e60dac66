"""The results as Markdown, for the terminal and the docs alike."""

import statistics
from collections.abc import Iterable, Sequence

from benchmarks.results import Results
from benchmarks.targets import ALSO_IN_THE_DOCS, HEADLINES, SCALE, at_most, number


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


def scale(results: Results) -> str:
    rows = []
    for case, lines in SCALE.items():
        sizes = [results.get(case, {}).get(size, {}) for size in ("tenth", "full")]
        for figure, label, bound in lines:
            if values := [each[figure] for each in sizes if figure in each]:
                worst = min(values) if bound and bound.side == "at least" else max(values)
                cells = [number(each[figure]) if figure in each else "" for each in sizes]
                rows.append((label, *cells, str(bound or ""), bound.verdict(worst) if bound else ""))
    return _table(("Case", "A tenth", "Full size", "Target", "Verdict"), rows)


def scale_in_brief(results: Results) -> str:
    rows = []
    for case, lines in SCALE.items():
        full, shown = results.get(case, {}).get("full", {}), {"count", *ALSO_IN_THE_DOCS.get(case, ())}
        rows += [
            (label, number(full[figure]))
            for figure, label, bound in lines
            if figure in full and (bound or figure in shown)
        ]
    return _table(("Case", "Measured"), rows)


def for_the_terminal(results: Results) -> list[str]:
    found = results["setting"], comparison(results), targets(results), cpu(results), scale(results)
    return [each for each in found if each]


def for_the_docs(results: Results) -> dict[str, str]:
    """Returns each section by its marker's name. The docs have no targets, verdicts or CPU times."""
    return {"setting": results["setting"], "comparison": comparison(results), "scale": scale_in_brief(results)}
