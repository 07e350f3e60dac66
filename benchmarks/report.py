"""Writing the results into the docs."""

import re
from pathlib import Path

from benchmarks import chart, tables
from benchmarks.comparison import MAIN
from benchmarks.results import Results


def write(results: Results, docs: Path) -> None:
    """Replace what stands between `<!-- NAME -->` and `<!-- /NAME -->` on the page, and the chart, where known."""
    page = docs / "performance.md"
    text = page.read_text(encoding="utf-8")
    for name, section in tables.for_the_docs(results).items():
        if not section:
            continue
        before, _, after = re.split(rf"(?s)(?<=<!-- {name} -->)(.*)(?=<!-- /{name} -->)", text)
        text = f"{before}\n\n{section}\n\n{after}"
    if results.keys() >= set(MAIN):
        (docs / "images").mkdir(exist_ok=True)
        (docs / "images" / "benchmark.svg").write_text(chart.draw(results), encoding="utf-8")
    page.write_text(text, encoding="utf-8")
