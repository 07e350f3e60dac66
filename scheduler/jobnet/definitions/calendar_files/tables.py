"""CSV, as publishers and spreadsheets write it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from jobnet.definitions.calendar_files.choosing import KIND_FIELD, NAME_FIELD, REGION_FIELD, TRUTH
from jobnet.definitions.calendar_files.closures import MAX_DATES, Closure, Unreadable
from jobnet.definitions.calendar_files.spellings import (
    WEEKDAY,
    begins_like_a_date,
    not_a_date,
    read_dates,
    readings_of,
    strptime_format,
)

_DATE_HEADING = re.compile(r"(date|datum|fecha|data|\bday|日付|月日|日期)\W*(\(.*\))?$", re.IGNORECASE)
_START_HEADING = re.compile(r"start|begin|from|first|von|開始", re.IGNORECASE)
_END_HEADING = re.compile(r"\b(end|to\b|until|through|bis\b)|終了", re.IGNORECASE)
_NOTE_MARK = re.compile(r"^[*※©†(]|^\d\d?\)|^(totals?|sources?|notes?)\b|^[^\d:：]+[:：]", re.IGNORECASE)
_UNDECIDED = re.compile(r"\bTB[ACD]\b|^to be\b|^#[#A-Z]|未定", re.IGNORECASE)
_SAMPLE_ROWS = 200


class _Row(NamedTuple):
    line: int
    cells: list[str]
    after_a_gap: bool = False

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def table_closures(text: str, date_format: str | None) -> Iterator[Closure]:
    date_format = strptime_format(date_format)
    samples = {mark: _sample(text, mark) for mark in ",;\t|"}
    delimiter = max(samples, key=lambda mark: _date_columns(samples[mark], date_format).total())
    rows = list(islice(_rows(text, delimiter), MAX_DATES + _SAMPLE_ROWS))
    columns = _date_columns(rows[:_SAMPLE_ROWS], date_format)
    if not columns:
        if suspect := next((row for row in rows if any(map(_attempts_a_date, row.cells))), None):
            raise not_a_date(suspect.line, max(suspect.cells, key=_digits), date_format)
        return
    [(start, _)] = columns.most_common(1)
    header, rows = _split_header(rows, start, date_format)
    rows = _without_footer(rows, start, date_format)
    start, end = _start_and_end(header, rows, start, date_format)
    name = _name_column(header, rows[:_SAMPLE_ROWS], {start, end})
    cells = [(row.line, text) for row in rows for text in (row.at(start), row.at(end) or row.at(start))]
    dates = read_dates(cells, date_format)
    headings = _headings(header, rows, {start, end})
    for row, first, last in zip(rows, dates[::2], dates[1::2], strict=True):
        fields = {heading: (row.at(column),) if row.at(column) else () for column, heading in headings.items()}
        yield Closure(row.line, first, last, row.at(name), fields)


def _headings(header: _Row, rows: list[_Row], taken: set[int | None]) -> dict[int, str]:
    """A column with no heading of its own goes by its number."""
    width = min(100, max((len(row.cells) for row in rows), default=0))
    return {
        column: header.at(column) if header.at(column) not in ("", *header.cells[:column]) else str(column + 1)
        for column in range(width)
        if column not in taken
    }


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    # Blanked, not removed, to keep the line numbers. "#N/A" and "####" are a spreadsheet's broken dates, not comments.
    text = re.sub(r"(?m)^#( .*|[,;\t|]*)$", "", text)
    # Strict, since a quote that is never closed would swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line, gap = 1, False
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells, gap)
            line, gap = reader.line_num + 1, not any(cells)
    except csv.Error as error:
        raise Unreadable(f"this row is not valid CSV ({error}); check its quotes", line) from None


def _sample(text: str, delimiter: str) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(Unreadable):
        rows.extend(islice(_rows(text, delimiter), _SAMPLE_ROWS))
    return rows


def _date_columns(rows: list[_Row], date_format: str | None) -> Counter[int]:
    return Counter(
        column
        for row in rows
        for column, cell in enumerate(row.cells[:100])
        if readings_of(cell, date_format) is not None
    )


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _attempts_a_date(text: str) -> bool:
    """Whether it holds a number that a title such as "Holidays 2027/28" would not."""
    return text.isdigit() or bool(_digits(re.sub(r"(?<!\d)\d{4}([-/]\d\d$)?(?!\d)", "", text)))


def _split_header(rows: list[_Row], column: int, date_format: str | None) -> tuple[_Row, list[_Row]]:
    """The header, empty if there is none, and the rows of data, among them any that only may be data."""
    first = next(index for index, row in enumerate(rows) if readings_of(row.at(column), date_format) is not None)
    header = _Row(0, [])
    headed = [index for index in range(first) if _DATE_HEADING.search(rows[index].at(column)[:60])]
    if headed:
        header, first = rows[headed[-1]], headed[-1] + 1
    else:
        for index, row in enumerate(rows[:first]):
            if header.cells or _attempts_a_date(row.at(column)):
                first = index
                break
            if sum(map(bool, row.cells)) > 1:
                header = row
    return header, [row for row in rows[first:] if row.cells != header.cells]


def _without_footer(rows: list[_Row], column: int, date_format: str | None) -> list[_Row]:
    """Notes may follow the last date. A row there that may be a holiday with a broken date stays, to be refused."""
    end = len(rows)
    while end and (
        readings_of(rows[end - 1].at(column), date_format) is None or rows[end - 1].cells[0].endswith((":", "："))
    ):
        end -= 1
    apart = False
    for row in rows[end:]:
        apart = apart or row.after_a_gap
        if not _is_note(row, column, apart):
            return [*rows[:end], row]
    return rows[:end]


def _is_note(row: _Row, column: int, apart: bool) -> bool:
    only_cell = sum(map(bool, row.cells)) == 1
    first = row.cells[0] or (row.at(column) if apart or only_cell else "")
    if _UNDECIDED.search(row.at(column)):
        return False
    if _NOTE_MARK.search(first) and not begins_like_a_date(first):
        return column == 0 or first.endswith((":", "：")) or not row.at(column) or apart or only_cell
    if not first or begins_like_a_date(row.at(column)):
        return False
    alone, sentence = not any(row.cells[1:]), len(first.split()) > 2
    return (alone or sentence) if apart else (alone and sentence and column == 0)


def _start_and_end(header: _Row, rows: list[_Row], likeliest: int, date_format: str | None) -> tuple[int, int | None]:
    starts = [column for column, heading in enumerate(header.cells) if _START_HEADING.match(heading)]
    ends = [column for column, heading in enumerate(header.cells) if _END_HEADING.search(heading)]
    start, end = (starts[0], ends[0]) if likeliest in starts + ends and starts and ends else (likeliest, None)
    for row in rows:
        if readings_of(row.at(start), date_format) and (
            others := _date_columns([row], date_format).keys() - {start, end}
        ):
            raise Unreadable(
                f"columns {start + 1} and {min(others) + 1} both hold dates; keep the one with the closed days, "
                "or head them Start and End",
                row.line,
            )
    return start, end


def _name_column(header: _Row, rows: list[_Row], taken: set[int | None]) -> int | None:
    names: defaultdict[int, set[str]] = defaultdict(set)
    for row in rows:
        for column, cell in enumerate(row.cells[:100]):
            word = cell.lower()
            if (
                column not in taken
                and any(map(str.isalpha, cell))
                and not (word in TRUTH or re.fullmatch(WEEKDAY, word))
            ):
                names[column].add(cell)
    for column, heading in enumerate(header.cells):
        if REGION_FIELD.fullmatch(heading) or KIND_FIELD.fullmatch(heading):
            names.pop(column, None)
    return max(names, key=lambda at: (bool(NAME_FIELD.search(header.at(at))), len(names[at]), -at), default=None)
