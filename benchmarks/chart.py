"""The comparison as one SVG: a panel for each workload, with the best system on top."""

from collections.abc import Iterator
from html import escape

from benchmarks.comparison import MAIN, Rounds
from benchmarks.results import Results
from benchmarks.targets import HEADLINES, Headline, number

PANEL_WIDTH, PANEL_HEIGHT = 440, 200
LABELS_WIDTH, BARS_WIDTH, ROW_HEIGHT = 120, 220, 27
OURS, THEIRS, INK, FAINT = "#1f6feb", "#b1bac4", "#1f2328", "#59636e"
WITHOUT_HISTORY = ("Bare Celery", "Celery beat", "RedBeat")


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def _panel(headline: Headline, rounds: Rounds) -> Iterator[str]:
    yield _text(20, 28, headline.title, 'font-size="15" font-weight="600"')
    yield _text(20, 46, f"{'Longer' if headline.more_is_better else 'Shorter'} is better", f'fill="{FAINT}"')
    best = {peer: headline.best_of(rounds, peer) for peer in (name.partition(",")[0] for name in rounds)}
    unit = BARS_WIDTH / max(max(headline.values(rounds, entrant)) for entrant in best.values())
    ranked = sorted(best, key=lambda peer: headline.median(rounds, best[peer]), reverse=headline.more_is_better)
    for row, peer in enumerate(ranked):
        y, values, median = (
            70 + row * ROW_HEIGHT,
            headline.values(rounds, best[peer]),
            headline.median(rounds, best[peer]),
        )
        low, high = (LABELS_WIDTH + unit * value for value in (min(values), max(values)))
        colour, weight = (OURS, 'font-weight="600"') if peer == "jobnet" else (THEIRS, "")
        yield _text(LABELS_WIDTH - 8, y + 4, peer + "*" * (peer in WITHOUT_HISTORY), f'text-anchor="end" {weight}')
        yield f'<rect x="{LABELS_WIDTH}" y="{y - 9}" width="{unit * median:.1f}" height="18" fill="{colour}"/>'
        yield f'<path d="M{low:.1f} {y - 4}v8m0 -4H{high:.1f}m0 -4v8" stroke="{INK}" fill="none"/>'
        yield _text(high + 7, y + 4, f"{number(median)} {headline.unit}", weight)


def draw(results: Results) -> str:
    width, height = 2 * PANEL_WIDTH, 2 * PANEL_HEIGHT + 26
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="{INK}" role="img">',
        "<title>jobnet beside its peers on four workloads</title>",
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
    ]
    for place, (name, headline) in enumerate(each for each in HEADLINES.items() if each[0] in MAIN):
        corner = f"{place % 2 * PANEL_WIDTH} {place // 2 * PANEL_HEIGHT}"
        lines += [f'<g transform="translate({corner})">', *_panel(headline, results[name]), "</g>"]
    note = "Bars are medians and lines the range of the rounds, each peer at its best setting.  * Keeps no history."
    return "\n".join([*lines, _text(20, height - 14, note, f'fill="{FAINT}"'), "</svg>\n"])
