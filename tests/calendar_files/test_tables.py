from datetime import date
from pathlib import Path

import pytest

from jobnet.definitions.calendar_files import MAX_BYTES, read_calendar_file
from jobnet.errors import BadInput

HOLIDAYS = {date(2027, 1, 2): "Founding day", date(2027, 7, 14): "Fête d'été"}


def read(folder: Path, text: str, encoding: str = "utf-8", date_format: str | None = None) -> dict[date, str]:
    path = folder / "closed.csv"
    path.write_bytes(text.encode(encoding))
    return read_calendar_file(path, date_format=date_format).closed


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-02,Founding day\n2027-07-14,Fête d'été",
        "\ufeffDate;Name\r\n2027-01-02;Founding day\r\n2027-07-14;Fête d'été\r\n",
        "sep=;\nDatum;Feiertag\n02.01.2027;Founding day\n;\n14.07.2027;Fête d'été\n",
        "Closed in 2027,,\nPrinted,,2026-12-01\n,,\nDate,Name,\n2027-01-02,Founding day,\n2027-07-14,Fête d'été,\n",
        "Holidays 2027/28\n\nWhen\tWhat\n1/2/27\tFounding day\n7/14/27\tFête d'été\n",
        "No,Weekday,Name,Date\n1,Sat,Founding day,2027/1/2\n2,Wed,Fête d'été,2027/7/14\n",
        '# Our list\n"Saturday, January 2, 2027", Founding day\n"14th July 2027",Fête d\'été\n',
        "2027-01-02 00:00:00|Founding day\r14-Jul-27|Fête d'été\r",
        "20270102,Founding day\n２０２７年７月１４日（水）,Fête d'été\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text) == HOLIDAYS


def test_another_encoding_costs_only_the_names_that_it_damages(tmp_path: Path) -> None:
    closed = read(tmp_path, "Date;Name\n2027-01-02;Founding day\n2027-07-14;Fête d'été\n", "cp1252")
    assert closed == HOLIDAYS | {date(2027, 7, 14): ""}


def test_a_japanese_table(tmp_path: Path) -> None:
    closed = read(tmp_path, "休業日月日,名称\r\n2027/8/13,夏季休業\r\n2027/10/1,創立記念日\r\n", "cp932")
    assert closed == {date(2027, 8, 13): "", date(2027, 10, 1): ""}


def test_dates_alone_have_no_names(tmp_path: Path) -> None:
    assert read(tmp_path, "July 14, 2027\nJan 2, 2027\n") == dict.fromkeys(HOLIDAYS, "")


def test_start_and_end_columns_close_every_day_between(tmp_path: Path) -> None:
    closed = read(tmp_path, "Name,Start date,End date\nBreak,2027-08-11,2027-08-13\nOuting,2027-08-20,\n")
    assert [day.day for day in closed] == [11, 12, 13, 20]


def test_day_and_month_that_could_be_swapped_need_a_format(tmp_path: Path) -> None:
    text = "Date\n01/01/2027\n03/05/2027\n"
    with pytest.raises(BadInput, match=r'csv:3: .*date_format to "%d/%m/%Y" for 3 May 2027 or "%m/%d/%Y" for 5 March'):
        read(tmp_path, text)
    assert date(2027, 5, 3) in read(tmp_path, text, date_format="%d/%m/%Y")
    assert date(2027, 3, 5) in read(tmp_path, text, date_format="MM/DD/YYYY")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Name\n2027-01-01,A\n2027-02-30,B\n", ":3: '2027-02-30' is not a date"),
        ("Date,Name\nTBD,A\n2027-01-01,B\n", ":2: 'TBD' is not a date"),
        ("When,What\nTBD,A\n2027-01-01,B\n", ":2: 'TBD' is not a date"),
        ("2027-1O-01,A\n2027-01-01,B\n", ":1: '2027-1O-01' is not a date"),
        ("25 Dec\n2027-01-01\n", ":1: '25 Dec' is not a date"),
        ("2027-01-01,A\n#####,B\n", ":2: '#####' is not a date"),
        ("2027-01-01,A\n,B\n", ":2: the date is missing"),
        ("Date\n46388\n", ":2: '46388' is not a date"),
        ("25/12/2027\n12/26/2027\n", ":2: .* another order"),
        ("25/12/27\n", ":1: .* is ambiguous"),
        ('2027-01-01,"A\n2027-01-02,B\n', ":1: this row is not valid CSV"),
        ("Date,Observed\n2027-12-25,2027-12-27\n", ":2: columns 1 and 2 both hold dates"),
        ("From,To\n2027-12-25,2027-12-20\n", ":2: the end, 2027-12-20, is before"),
        ("From,To\n2027-12-25,9999-12-31\n", ":2: .* 100,000 dates at most"),
        ("Date,Name\n", ": the file holds no dates"),
        ("", ": the file holds no dates"),
        ("PK\3\4\0\0", ": this is not UTF-8 text"),
    ],
)
def test_what_is_not_understood_is_an_error(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(BadInput, match=f"closed.csv{message}"):
        read(tmp_path, text)


def test_a_format_without_a_year_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="must give the day, the month and the year"):
        read(tmp_path, "25/12\n", date_format="%d/%m")


def test_a_huge_or_missing_file_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="MiB at most"):
        read(tmp_path, "\n" * (MAX_BYTES + 1))
    with pytest.raises(BadInput, match=r"absent\.csv: cannot read"):
        read_calendar_file(tmp_path / "absent.csv")
