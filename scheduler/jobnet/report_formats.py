"""A report as a file. Each format takes the pages one by one, and holds no more than one of them.

Users' text stays text: a spreadsheet finds no formula in it, and a browser no markup.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from datetime import date, datetime
from html import escape
from io import StringIO
from itertools import chain, islice
from zoneinfo import ZoneInfo

from jobnet.client.operations.reports import Decision, Report, Row
from jobnet.views import json_bytes
from jobnet_worker.logs import plain

ROWS_IN_A_PIECE = 500
LONGEST_CELL = 32_000
"""Excel takes 32,767 characters, and reads the rest of a longer cell as further rows."""
_COLUMNS = [each.name for each in fields(Row)]
_OURS = ("run", "parent")
"""Ids begin with a digit, and hold no text of a user's."""
# In many locales a spreadsheet splits at semicolons, whatever the quotes say. It also takes full-width signs.
_FORMULA = re.compile(r"""(?<=[;\n])(?=[\s"]*[-=+@－＝＋＠])""")

STYLE = """
@page { size: landscape; margin: 12mm; }
@page { @bottom-right { content: counter(page) " of " counter(pages); font: 8pt sans-serif; } }
body { font: 7.5pt/1.35 system-ui, sans-serif; color: #111; background: #fff; }
@media screen { body { margin: 2em; font-size: 10pt; } }
h1 { font-size: 16pt; margin: 0; }
.note { border-left: 3pt solid #b45309; padding-left: 6pt; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 3pt 5pt; text-align: left; vertical-align: top; overflow-wrap: anywhere; }
td { border-bottom: .5pt solid #bbb; }
thead th { border-bottom: 1.2pt solid #111; }
th:nth-child(1) { width: 6.5em; } th:nth-child(2) { width: 14%; } th:nth-child(3) { width: 13.5em; }
th:nth-child(4) { width: 4.5em; } th:nth-child(5) { width: 17.5em; } th:nth-child(6) { width: 8em; }
tr { break-inside: avoid; }
td p { margin: 0; unicode-bidi: isolate; }
.first td { border-top: 1.2pt solid #666; }
.look td:nth-child(3) p:first-child, .missed td:nth-child(6) { font-weight: bold; color: #a11; }
"""
_NEED_NO_LOOK = ("finished", "to_come", "running", "waiting")


def split(pages: Iterable[Report]) -> tuple[Report, Iterator[Row]]:
    """Reads the first page, so that a refusal comes before any output. Returns it without rows, and all the rows."""
    pages = iter(pages)
    first = next(pages)

    def taken(page: Report) -> Iterator[Row]:
        yield from page.rows
        page.rows.clear()  # Its reader holds the page while it reads the next.

    return replace(first, rows=[]), chain.from_iterable(map(taken, chain([first], pages)))


def pieces(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, ROWS_IN_A_PIECE)), [])


def title_of(report: Report) -> str:
    chosen = ", ".join(filter(None, (report.jobnet, report.tag and f"tag {report.tag}"))) or "all jobnets"
    return f"Report of tenant {report.tenant}, {chosen}, {report.start} to {report.until}"


def clock(moment: datetime, row: Row) -> str:
    """Over HTTP a time has only its offset, so the row's zone gives it a name."""
    return moment.astimezone(ZoneInfo(row.timezone)).strftime("%Y-%m-%d %H:%M:%S %Z")


def _person(name: str, subject: str | None) -> str:
    return f"{name} [{subject}]" if subject else name


def worded(decision: Decision, row: Row) -> str:
    """Returns a decision as one line, so that no comment can pass for another decision."""
    who = _person(decision.who, decision.subject) if decision.who else "An operator"
    awaits = "" if decision.done else ", which awaits a scheduler"
    comment = f" ({decision.comment})" if decision.comment else ""
    return " ".join(f"{who} {decision.summary} at {clock(decision.at, row)}{awaits}{comment}".split())


def outcome_of(row: Row) -> str:
    return f"{row.state}{f' ({row.reason})' if row.reason else ''}".replace("_", " ")


def source_of(row: Row) -> str:
    """Says what has made the row's run, or would."""
    by = f" by {_person(row.submitted_by, row.submitter_subject)}" if row.submitted_by else ""
    if row.origin == "submission":
        return f"child of {row.parent}" if row.parent else f"submitted{by}"
    return f"{row.trigger or ''}{f', backfilled{by}' if row.origin == 'backfill' else ''}"


def remarks_on(row: Row) -> list[str]:
    """Returns the row's detail and all that was decided about it, a line for each."""
    decisions = sorted(
        (*row.reruns, *row.approvals, *row.overrides, *row.waivers), key=lambda each: each.at.timestamp()
    )
    remarks = [
        row.detail and " ".join(row.detail.split()),
        row.moved_from and f"Moved from {clock(row.moved_from, row)}.",
        row.rerun and not row.reruns and "It was rerun.",
        *(f"{worded(each, row)}." for each in decisions),
        "audit" in row.pruned and "The audit is pruned.",
    ]
    return [each for each in remarks if isinstance(each, str) and each]


def as_json(report: Report, rows: Iterator[Row]) -> Iterator[bytes]:
    yield json_bytes(report).removesuffix(b"]}")
    for number, some in enumerate(pieces(rows)):
        yield b", " * bool(number) + json_bytes(some)[1:-1]
    yield b"]}\n"


def as_csv(report: Report, rows: Iterator[Row]) -> Iterator[bytes]:
    # Without a byte order mark, Excel reads UTF-8 in the locale's code page.
    yield f"\ufeff{','.join(_COLUMNS)}\r\n".encode()
    for some in pieces(rows):
        csv.writer(text := StringIO()).writerows(
            [_cell(name, value, row) for name, value in vars(row).items()] for row in some
        )
        yield text.getvalue().encode(errors="backslashreplace")


def _cell(column: str, value: object, row: Row) -> str:
    if not value:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, date | int) or column in _OURS:
        return str(value).lower()
    if isinstance(value, list):
        value = "\n".join(each if isinstance(each, str) else worded(each, row) for each in value)
    text = _FORMULA.sub("'", plain(value))
    if len(text) > LONGEST_CELL:
        text = f"{text[:LONGEST_CELL]}… (cut short; the JSON has all of it)"
    # What begins with a letter is neither a formula nor a number.
    return text if text[0].isalpha() else f"'{text}"


def as_html(report: Report, rows: Iterator[Row]) -> Iterator[bytes]:
    return (text.encode(errors="backslashreplace") for text in _html(report, rows))


def _html(report: Report, rows: Iterator[Row]) -> Iterator[str]:
    title, states, day = _text(title_of(report)), Counter[str](), None
    headings = "Date", "Jobnet", "Outcome", "Version", "Times", "Deadline", "Remarks"
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
        f"<p>Made at {report.made_at.isoformat(' ', 'seconds')}. Dates are business dates, "
        "and each time is in the zone of its jobnet.</p>\n"
        + "".join(f'<p class="note">{_text(note)}</p>\n' for note in report.notes)
        + f"<table>\n<thead><tr>{''.join(f'<th>{each}</th>' for each in headings)}</tr></thead>\n<tbody>\n"
    )
    for some in pieces(rows):
        lines = []
        for row in some:
            lines.append(_html_row(row, is_first=day not in (None, row.business_date)))
            states[row.state] += 1
            day = row.business_date
        yield "".join(lines)
    counts = ", ".join(f"{count:,} {state.replace('_', ' ')}" for state, count in states.most_common())
    yield f"</tbody>\n</table>\n<p>End of the report. Rows: {_text(counts) or 'none'}.</p>\n</html>\n"


def _html_row(row: Row, is_first: bool) -> str:
    times = ("Due", row.scheduled_at), ("Started", row.started_at), ("Ended", row.ended_at)
    cells: list[Iterable[object]] = [
        [row.business_date],
        [row.jobnet, source_of(row), row.lock],
        [outcome_of(row), row.run],
        [row.version],
        [f"{label} {clock(at, row)}" for label, at in times if at],
        [row.deadline, row.deadline_at and clock(row.deadline_at, row)],
        remarks_on(row),
    ]
    needs_a_look = row.state not in _NEED_NO_LOOK and row.reason != "succeeded"
    marks = " ".join(["first"] * is_first + ["look"] * needs_a_look + ["missed"] * (row.deadline == "missed"))
    inside = "".join(f"<td>{''.join(f'<p>{_text(line)}</p>' for line in lines if line)}</td>" for lines in cells)
    return f'<tr class="{marks}">{inside}</tr>\n'


def _text(value: object) -> str:
    return escape(plain(value))


FILES: dict[str, tuple[Callable[[Report, Iterator[Row]], Iterator[bytes]], str]] = {
    "csv": (as_csv, "text/csv"),
    "json": (as_json, "application/json"),
    "html": (as_html, "text/html"),
}
"""By the name of each format, what writes it and its media type."""
