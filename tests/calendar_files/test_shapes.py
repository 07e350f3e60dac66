"""Files as they are published, read through a definition and asked about days."""

import json
from datetime import date, timedelta
from pathlib import Path

import holidays
import pytest
from typer.testing import CliRunner

from jobnet.cli import app
from jobnet.definitions.reader import read
from jobnet.definitions.schedules import calendar_of
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted

SHAPES = Path(__file__).with_name("shapes")


def bundle(**calendar):
    trigger = {"business_day": "09:00", "calendar": calendar}
    return read([{"jobnets": {"a": {"triggers": {"t": trigger}, "jobs": {"j": {"run": "true"}}}}}])


def stored(file=None, **keys):
    keys |= {"file": str(SHAPES / file)} if file else {}
    return bundle(**keys).jobnets["default", "a"]["triggers"]["t"]["calendar"]


def closed(file, **keys):
    return [day[5:] for day in stored(file, **keys)["dates"]]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="days.csv", encoding="utf-8"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return tmp_path / name

    return save


def icalendar(*events, head=""):
    return (
        "BEGIN:VCALENDAR\n" + head + "".join(f"BEGIN:VEVENT\n{each}\nEND:VEVENT\n" for each in events) + "END:VCALENDAR"
    )


@pytest.mark.parametrize("place", ["CN", "HU", "TW", "RU", "EG", "AE", "IR", "MY-03", "JP", "XSHG"])
def test_open_days_are_the_packages_working_days(place):
    code, _, region = place.partition("-")
    theirs = getattr(holidays, code)(subdiv=region or None, years=range(2020, 2028))
    ours = calendar_of(stored(holidays=place))
    days = [date(2021, 1, 1) + timedelta(offset) for offset in range(6 * 365)]
    assert [day for day in days if ours.is_open(day) != theirs.is_working_day(day)] == []


def test_a_weekend_that_is_given_replaces_the_countrys():
    assert calendar_of(stored(holidays="CN")).is_open(date(2026, 2, 28))
    assert not calendar_of(stored(holidays="CN", weekend=["sat", "sun"])).is_open(date(2026, 2, 28))
    assert not calendar_of(stored(holidays="CN", closed=["2026-02-28"])).is_open(date(2026, 2, 28))
    assert calendar_of(stored(holidays="EG")).closed_because(date(2027, 2, 12)) == "Friday"
    assert calendar_of(stored(holidays="EG", weekend=["sun"])).is_open(date(2027, 2, 12))


@pytest.mark.parametrize("options", [{}, {"date_format": "DD/MM/YY"}])
def test_years_of_two_digits_are_of_one_century(options, saved):
    assert stored("two-digit-years.csv", **options)["years"] == [2067, 2069]
    assert stored(saved("25/12/98\n25/12/99\n25/12/00\n"), **options)["years"] == [1998, 2000]


def test_observances_are_open_unless_chosen(saved):
    assert closed("observances.ics") == ["02-16"]
    assert closed("observances.ics", where={"description": "Observance"}) == ["02-15"]
    assert closed("observances.ics", where="all") == ["02-15", "02-16"]
    german = icalendar(
        "UID:20270214_a@google.com\nDTSTART:20270214\nDESCRIPTION:Gedenktag\\nAusblenden: Google Kalender > Feiertage",
        "UID:20270501_b@google.com\nDTSTART:20270501\nDESCRIPTION:Gesetzlicher Feiertag",
        "UID:outing@google.com\nDTSTART:20270601\nDESCRIPTION:Outing\\nGoogle Maps > the lake",
    )
    assert closed(saved(german)) == ["05-01", "06-01"]


def test_regions_are_refused_until_one_is_chosen():
    with pytest.raises(BadInput, match=r"differ by Region \(west, east\); choose with `where: \{Region: west\}`"):
        stored("regions.csv")
    assert closed("regions.csv", where={"Region": "west"}) == ["01-01", "02-15"]
    assert closed("regions.csv", where={"region": "EAST"}) == ["01-01", "03-08"]
    assert closed("regions.csv", where={"Region": ["west", "east"]}) == closed("regions.csv", where="all")
    assert closed("regions.csv", where="all") == ["01-01", "02-15", "03-08"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"Region": "wets"}, "no entry has the Region 'wets'; the file has: west, east"),
        ({"Area": "west"}, "names 'Area', but the file has only: Name, Region"),
        ({"Region": "west", "Name": "Valley day"}, "no entry has all the values"),
        ({"Region": []}, "the list is empty"),
        ("west", "expected all"),
    ],
)
def test_a_choice_that_matches_nothing_is_refused(where, message):
    with pytest.raises(BadInput, match=message):
        stored("regions.csv", where=where)


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("Date,Name,Desk\n2027-01-01,A,bonds\n2027-01-01,A,fx\n2027-02-01,B,fx\n", "Desk"),
        ("2027-01-01,A,west\n2027-01-01,A,east\n2027-02-01,B,east\n2027-03-01,C,east\n", "column 3"),
        ("2027-01-01,west\n2027-01-01,east\n2027-02-01,west\n2027-02-01,east\n2027-03-01,east\n", "column 2"),
        ("Date,State\n2027-01-01,NY\n2027-02-01,TX\n", "State"),
        ("Date,Name,Type\n2027-01-01,A,Public\n2027-02-14,B,Observance\n", "Type"),
        ("Date,Name,Type\n2027-01-01,A,National\n2027-02-01,B,Company\n", "Type"),
    ],
)
def test_any_column_of_regions_or_kinds_is_found(saved, text, field):
    with pytest.raises(BadInput, match=f"differ by {field}"):
        stored(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "No,Date,Name,Note\n1,2027-01-01,A,x\n2,2027-01-01,B,y\n3,2027-02-01,A,x\n",
        "2027-01-01,A\n2027-01-01,B\n2027-02-01,A\n",
        "Date,Name,Type\n2027-01-01,A,National\n2027-02-01,B,National\n",
        "Date,Region\n2027-01-01,west\n2027-01-01,east\n2027-02-01,west\n2027-02-01,east\n",
    ],
)
def test_other_columns_need_no_choice(saved, text):
    assert closed(saved(text)) == ["01-01", "02-01"]


def test_a_region_also_has_the_days_of_all_regions(saved):
    table = 'Date,State\n2027-01-01,\n2027-02-01,All\n2027-03-01,"NY, TX"\n2027-04-01,CA\n'
    assert closed(saved(table), where={"State": "TX"}) == ["01-01", "02-01", "03-01"]
    entries = [{"date": "2027-01-01", "counties": None}, {"date": "2027-01-06", "counties": ["BW", "BY"]}]
    entries.append({"date": "2027-03-08", "counties": ["BE"]})
    assert closed(saved(entries, "days.json"), where={"counties": "BY"}) == ["01-01", "01-06"]
    google = icalendar(
        "DTSTART:20270101\nDESCRIPTION:Public holiday",
        "DTSTART:20270106\nDESCRIPTION:Public holiday in Hills\\, Lakes",
        "DTSTART:20270214\nDESCRIPTION:Observance",
        "DTSTART:20270308\nDESCRIPTION:Public holiday in Coast",
    )
    with pytest.raises(BadInput, match=r"differ by REGION \(Hills, Lakes, Coast\)"):
        stored(saved(google))
    assert closed(saved(google), where={"REGION": "Lakes"}) == ["01-01", "01-06"]


def test_where_filters_properties_and_fields(saved):
    events = icalendar(
        "DTSTART:20270101\nCATEGORIES:Bank,Office", "DTSTART:20270201\nCATEGORIES:Party", "DTSTART:20270301"
    )
    assert closed(saved(events), where={"CATEGORIES": "bank"}) == ["01-01"]
    entries = [{"date": "2027-01-01", "public": True}, {"date": "2027-02-14", "public": False}]
    assert closed(saved(entries, "days.json"), where={"public": True}) == ["01-01"]


def test_the_known_years_end_with_the_last_single_event():
    with pytest.raises(CalendarExhausted, match="2026 to 2027"):
        calendar_of(stored("repeats-and-dates.ics")).is_open(date(2028, 4, 14))
    assert list(stored("repeats-and-dates.ics")["dates"]) == ["2026-12-25", "2027-03-26", "2027-12-25"]
    longer = calendar_of(stored("repeats-and-dates.ics", years=[2026, 2028]))
    assert (longer.is_open(date(2028, 4, 14)), longer.closed_because(date(2028, 12, 25))) == (True, "Winter break")


def test_a_break_over_new_year_does_not_make_the_next_year_known(saved):
    keys = stored(saved("Start,End\n2027-12-30,2028-01-03\n"))
    assert (keys["years"], max(keys["dates"])) == ([2027, 2027], "2028-01-03")


@pytest.mark.parametrize(
    ("start", "until", "last"),
    [
        ("DTSTART;TZID=America/New_York:20270104T090000", "20270106T135959Z", "01-05"),
        ("DTSTART;TZID=America/New_York:20270104T090000", "20270106T140000Z", "01-06"),
        ("DTSTART:20270104T090000", "20270106T085959", "01-05"),
        ("DTSTART:20270104T090000", "20270106", "01-06"),
        ("DTSTART;VALUE=DATE:20270104", "20270106T045959Z", "01-05"),
    ],
)
def test_a_repeat_ends_at_the_instant_of_its_until(saved, start, until, last):
    text = icalendar(f"{start}\nRRULE:FREQ=DAILY;UNTIL={until}", head="X-WR-TIMEZONE:America/New_York\n")
    assert closed(saved(text))[-1] == last


def test_a_mapping_from_dates():
    assert stored("date-map.json")["dates"] == {"2027-01-01": "New year", "2027-05-03": "Spring day"}


def test_an_entry_that_is_flagged_as_a_working_day_is_open(saved):
    calendar = calendar_of(stored("date-list.json"))
    assert [calendar.closed_because(date(2027, 2, day)) for day in (5, 6, 7)] == ["Festival", None, "Sunday"]
    assert not calendar_of(stored("date-list.json", closed=["2027-02-06"])).is_open(date(2027, 2, 6))
    keys = stored(saved("Date,Working day\n2027-02-05,no\n2027-02-06,yes\n"))
    assert (list(keys["dates"]), keys["open"]) == (["2027-02-05"], ["2027-02-06"])


@pytest.mark.parametrize(
    ("heading", "off", "worked"),
    [
        ("区分", "休日", "営業日"),
        ("名称,区分", "祭,休日", "棚卸,出勤日"),
        ("休日フラグ", "1", "0"),
        ("営業日", "×", "○"),
        ("名称", "非営業日", "振替出勤日"),
        ("名称", "休業日", "土曜出勤"),
        ("Name", "Non-business day", "Working Saturday"),
        ("Type", "Holiday", "Business day"),
    ],
)
def test_other_words_for_a_working_day(saved, heading, off, worked):
    keys = stored(saved(f"日付,{heading}\n2027/2/5,{off}\n2027/2/6,{worked}\n"))
    assert (list(keys["dates"]), keys["open"]) == (["2027-02-05"], ["2027-02-06"])


def test_a_cancelled_entry_is_left_out(saved):
    text = "Date,Name,Status,Lessons\n2027-01-01,A,confirmed,cancelled\n2027-01-05,B,Cancelled,cancelled\n"
    assert closed(saved(text)) == ["01-01"]


def test_a_list_of_every_day_closes_only_its_holidays(saved):
    def february(heading, holiday, other, days=28):
        rows = (f"2027/2/{day},{holiday if day == 11 else other}" for day in range(1, days + 1))
        return saved("\n".join([f"日付,{heading}", *rows]))

    assert closed(february("祝日名", "建国記念の日", "")) == ["02-11"]
    assert len(closed(february("Name", "Shutdown", "", days=27))) == 27
    for heading, holiday, other in (("休日", "○", ""), ("区分", "休日", "平日")):
        with pytest.raises(BadInput, match="it lists every day from 2027-02-01 to 2027-02-28; choose"):
            stored(path := february(heading, holiday, other))
        assert closed(path, where={heading: holiday}) == ["02-11"]


def test_a_list_of_every_day_does_not_open_the_weekends(saved):
    days = [{"date": str(date(2027, 1, 1) + timedelta(n)), "holiday": n == 0} for n in range(365)]
    assert stored(saved(days, "days.json")) == {"dates": {"2027-01-01": ""}, "years": [2027, 2027]}


@pytest.mark.parametrize(
    "document",
    [
        ["2027-01-01", "2027-01-02"],
        {"year": 2027, "papers": ["a decree"], "days": [{"date": "2027-01-01"}, {"date": "2027-01-02"}]},
        {"2027": {"2027-01-01": {"name": "A"}, "2027-01-02": {"name": "B"}}},
        [{"startDate": "2027-01-01", "endDate": "2027-01-02"}],
        {"2027-01-01": True, "2027-01-02": True, "2027-01-04": False},
    ],
)
def test_other_forms_of_json(saved, document):
    assert closed(saved(document, "days.json")) == ["01-01", "01-02"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"holidays": ["2027-01-01"], "workdays": ["2027-01-02"]}, r"several lists of dates \(holidays, workdays\)"),
        ({"2027-01-01": "A", "soon": "B"}, "'soon' is not a date"),
        ([{"date": "2027-12-25", "observed": "2027-12-27"}], "two dates"),
    ],
)
def test_json_that_could_be_misread_is_refused(saved, document, message):
    with pytest.raises(BadInput, match=message):
        stored(saved(document, "days.json"))


@pytest.mark.parametrize(
    "footer",
    [
        "Source: head office",
        "\nDates may change, ask the office",
        "\nTotal,2",
        "* provisional",
        "\nAs of 2026-12-01\nHR",
    ],
)
def test_a_note_below_the_table_is_no_row(saved, footer):
    assert closed("footer.csv") == ["01-01", "12-25"]
    assert closed(saved(f"Date,Name\n2027-01-01,A\n2027-12-25,B\n{footer}\n")) == ["01-01", "12-25"]


@pytest.mark.parametrize(
    "rest",
    [
        "Source: head office\n2027-12-25,B",
        "TBD,B",
        "\nTo be announced,B",
        "\n25 Decmber 2027",
        "\nDecmber 25 2027,B",
        "2027-13-01,B\n\nSource: head office",
        "\n,B",
    ],
)
def test_a_broken_row_is_no_note(saved, rest):
    with pytest.raises(BadInput, match=r"days.csv:[34]: .*date"):
        stored(saved(f"Date,Name\n2027-01-01,A\n{rest}\n"))


@pytest.mark.parametrize("encoding", ["shift_jis", "cp932", "utf-16", "UTF-8"])
def test_the_encoding_is_a_key(saved, encoding):
    path = saved("休業日月日,名称\r\n2027年8月13日,夏季休業\r\n", encoding=encoding)
    assert stored(path, encoding=encoding)["dates"] == {"2027-08-13": "夏季休業"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "set `encoding`"),
        ({"encoding": "utf-8"}, "not in the encoding utf-8"),
        ({"encoding": "hex"}, "no encoding"),
    ],
)
def test_a_wrong_encoding_is_named(saved, keys, message):
    with pytest.raises(BadInput, match=message):
        stored(saved("2027-08-13,Break\n", encoding="utf-16"), **keys)


@pytest.mark.parametrize("action", ["check", "apply"])
def test_commands_say_what_each_file_gave(saved, action, monkeypatch, tmp_path):
    monkeypatch.setenv("JOBNET_HOME", str(tmp_path))
    saved("2027-08-13,夏季休業\n", "japan.csv", "cp932")
    calendars = {
        "west": {"file": str(SHAPES / "regions.csv"), "where": {"Region": "west"}},
        "china": {"file": str(SHAPES / "date-list.json")},
        "office": {"file": str(SHAPES / "repeats-and-dates.ics")},
        "japan": {"file": "japan.csv"},
    }
    path = saved({"calendars": calendars, "jobnets": {"a": {"jobs": {"j": {"run": "true"}}}}}, "jobs.json")
    lines = [
        "regions.csv (west): 2 closed days, for 2027.",
        "date-list.json: 1 closed day and 1 working day, for 2027.",
        "repeats-and-dates.ics: 3 closed days, for 2026 to 2027.",
        "japan.csv: 1 closed day, for 2027. Its names are not in UTF-8: set `encoding` to keep them.",
    ]
    assert CliRunner().invoke(app, [action, str(path)]).stdout.replace(f"{SHAPES}/", "").splitlines()[:4] == lines
    as_json = CliRunner().invoke(app, [action, str(path), "--json"])
    assert json.loads(as_json.stdout)
    assert as_json.stderr.replace(f"{SHAPES}/", "").splitlines()[-4:] == lines


def test_a_value_matches_however_it_was_typed(saved):
    table = "Date,Region\n2027-01-01,Zürich.\n2027-02-01,Zu\u0308rich\n2027-03-01,Ｚürich\n2027-04-01,Bern\n"
    assert closed(saved(table), where={"Region": ["zürich", ""]}) == ["01-01", "02-01", "03-01"]


def test_a_flag_is_no_name_and_a_note_may_be_in_any_column(saved):
    table = "Closed;Date\nyes;2027-01-01\n\n;Source: head office\n"
    assert stored(saved(table))["dates"] == {"2027-01-01": ""}


def test_one_region_is_refused_while_another_value_may_be_common_to_all(saved):
    with pytest.raises(BadInput, match=r"Region may be common to all regions: NAT, VIC\. .*\{Region: \[NSW, NAT\]\}"):
        stored("national-rows.csv", where={"Region": "NSW"})
    assert closed("national-rows.csv", where={"Region": ["NSW", "NAT"]}) == ["01-01", "10-04"]
    assert closed("national-rows.csv", where={"Region": ["NSW", ""]}) == ["10-04"]
    # Two holidays on one date do not make AU a region, but one holiday under two values makes regions of both.
    rows = "2027-04-25,Anzac,AU\n2027-04-25,Easter,NSW\n2027-03-08,Labour,VIC\n2027-03-08,Labour,TAS\n"
    with pytest.raises(BadInput, match=r"all regions: AU\. "):
        stored(saved(f"Date,Name,State\n{rows}"), where={"State": "NSW"})


def test_a_day_of_some_regions_beside_days_of_all_needs_a_choice(saved):
    with pytest.raises(BadInput, match=r"differ by REGION \(Bavaria, Saxony\)"):
        stored("regions-after-a-colon.ics")
    assert closed("regions-after-a-colon.ics", where={"REGION": "Saxony"}) == ["01-01", "01-06"]
    assert closed("regions-after-a-colon.ics", where={"REGION": ""}) == ["01-01"]
    with pytest.raises(BadInput, match=r"differ by State \(TX\)"):
        stored(saved("Date,State\n2027-01-01,\n2027-03-02,TX\n"))
    assert closed(saved("Date,State\n2027-01-01,\n2027-03-02,All\n")) == ["01-01", "03-02"]


def test_kinds_need_a_choice_in_any_language():
    with pytest.raises(BadInput, match=r"differ by CATEGORIES \(Feiertage, Sonstiges\)"):
        stored("two-categories.ics")
    assert closed("two-categories.ics", where={"CATEGORIES": "Feiertage"}) == ["01-01"]


def test_the_hint_names_the_column_that_divides_best(saved):
    with pytest.raises(BadInput, match=r"differ by Jurisdiction \(nsw, vic\); choose"):
        stored("two-columns-vary.csv")
    assert closed("two-columns-vary.csv", where={"Jurisdiction": "nsw"}) == ["01-01", "12-25"]
    with pytest.raises(BadInput, match=r"differ by Desk \(nsw, vic\); choose"):
        stored(saved((SHAPES / "two-columns-vary.csv").read_text().replace("Jurisdiction", "Desk")))


def test_an_entry_that_is_named_as_a_working_day_is_open():
    keys = stored("make-up-day.ics")
    assert (list(keys["dates"]), keys["open"]) == (["2027-02-05"], ["2027-02-06"])


@pytest.mark.parametrize(
    ("name", "worked"),
    [
        *(
            (name, True)
            for name in ("春节 补班", "春节（班）", "補行上班", "Make-up workday", "Festival (working day)")
        ),
        *((name, False) for name in ("Non-working day", "Workers' day", "停止上班", "Network day")),
    ],
)
def test_names_that_say_whether_a_day_is_worked(saved, name, worked):
    assert ("open" in stored(saved(f"2027-02-05,Festival\n2027-02-06,{name}\n"))) == worked


@pytest.mark.parametrize("name", ["元旦(1月4日补班)", "Working day for 5 February"])
def test_a_name_that_only_mentions_a_working_day_is_refused(saved, name):
    path = saved(f"2027-02-05,Festival\n2027-02-06,{name}\n")
    with pytest.raises(BadInput, match=r"days\.csv:2: .* may be a working day"):
        stored(path)
    assert closed(path, where="all") == closed(saved(f"Date,Name,Closed\n2027-02-05,,1\n2027-02-06,{name},1\n", "b"))


def test_numbered_notes_and_empty_comments_are_no_rows(saved):
    assert stored("numbered-footnote.csv")["dates"] == {"2027-12-25": "Natal"}
    assert closed(saved("Feriado;Data\nNatal;25/12/2027\n;Fonte: Banco\n;1) Conforme a norma\n")) == ["12-25"]
    assert stored("empty-comment.csv")["dates"] == {"2027-01-26": "Republic Day"}
    assert closed(saved("#,Date,Name\n1,2027-01-26,A\n#,,\n2,2027-08-15,B\n")) == ["01-26", "08-15"]


@pytest.mark.parametrize("keys", [{}, {"encoding": "UTF8"}])
@pytest.mark.parametrize("cut", [1, 2])
def test_a_line_may_be_folded_inside_a_character(tmp_path, keys, cut):
    name = "元日".encode()
    text = icalendar("DTSTART:20270101\nSUMMARY:@").replace("\n", "\r\n").encode()
    (tmp_path / "days.ics").write_bytes(text.replace(b"@", name[:cut] + b"\r\n " + name[cut:]))
    assert stored(tmp_path / "days.ics", **keys)["dates"] == {"2027-01-01": "元日"}
