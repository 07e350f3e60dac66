from pathlib import Path

import pytest

from jobnet.definitions.calendar_files import read_calendar_file
from jobnet.definitions.calendar_files.ical import LAST_YEAR
from jobnet.errors import BadInput


def read(folder: Path, *events: str, end: str = "END:VCALENDAR") -> list[str]:
    """Each event is its lines, with spaces between them."""
    lines = ["BEGIN:VCALENDAR"]
    for event in events:
        lines += ["BEGIN:VEVENT", *event.split(), "END:VEVENT"]
    path = folder / "closed.ics"
    path.write_text(" \r\n".join([*lines, end]))
    return [f"{day:%Y%m%d}" for day in read_calendar_file(path).closed]


@pytest.mark.parametrize(
    ("event", "closed"),
    [
        ("DTSTART;VALUE=DATE:20270101", "20270101"),
        ("DTSTART;VALUE=DATE:20270101 DTEND;VALUE=DATE:20270101", "20270101"),
        ("DTSTART;VALUE=DATE:20271230 DTEND;VALUE=DATE:20280102", "20271230 20271231 20280101"),
        ("DTSTART:20270101 DURATION:P2D", "20270101 20270102"),
        ("DTSTART;TZID=Asia/Tokyo:20270101T000000 DTEND:20270101T150000Z", "20270101"),
        ("DTSTART:20271231 DURATION:P2D RRULE:FREQ=YEARLY;COUNT=2", "20271231 20280101 20281231 20290101"),
        ("DTSTART:20271125 RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;UNTIL=20281123T235959Z", "20271125 20281123"),
        ("DTSTART:20270501 RRULE:FREQ=YEARLY;UNTIL=20290501 EXDATE;VALUE=DATE:20280501", "20270501 20290501"),
        ("DTSTART:20270326 RDATE;VALUE=DATE:20280414,20290330", "20270326 20280414 20290330"),
        ("DTSTART:20270326 RDATE;VALUE=PERIOD:20280414T000000/P2D", "20270326 20280414 20280415"),
    ],
)
def test_an_event_closes_each_of_its_days(tmp_path: Path, event: str, closed: str) -> None:
    assert read(tmp_path, event) == closed.split()


def test_an_endless_repeat_runs_to_a_fixed_year(tmp_path: Path) -> None:
    assert read(tmp_path, "DTSTART:20271225 RRULE:FREQ=YEARLY") == [f"{y}1225" for y in range(2027, LAST_YEAR + 1)]


def test_cancelled_and_moved_repeats_leave_their_day_open(tmp_path: Path) -> None:
    assert read(
        tmp_path,
        "UID:may DTSTART:20270501 RRULE:FREQ=YEARLY;COUNT=3",
        "UID:may RECURRENCE-ID:20280501 DTSTART:20280502",
        "UID:may RECURRENCE-ID:20290501 DTSTART:20290501 STATUS:CANCELLED",
        "UID:outing DTSTART:20270601 STATUS:CANCELLED",
    ) == ["20270501", "20280502"]


def test_a_utc_time_is_read_in_the_calendars_zone(tmp_path: Path) -> None:
    event = "DTSTART:20261231T150000Z DTEND:20270101T150000Z"
    assert read(tmp_path, event, end="X-WR-TIMEZONE:Asia/Tokyo\nEND:VCALENDAR") == ["20270101"]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("SUMMARY:Undated", "DTSTART"),
        ("DTSTART:20270230", "DTSTART"),
        ("DTSTART:20270201 DTEND:soon", "DTEND"),
        ("DTSTART:20270201 DTEND:20270101", "before the start"),
        ("DTSTART:20270201 DTEND:99990101", "dates at most"),
        ("DTSTART:20261231T150000Z", "local date is unknown"),
        ("DTSTART:20270201 RRULE:FREQ=SECONDLY", "FREQ"),
        ("DTSTART:20270201 RRULE:FREQ=YEARLY;INTERVAL=0", "1 or more"),
        ("DTSTART:20270201 RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "matches no date"),
        ("DTSTART:20270201 RRULE:RSCALE=CHINESE;FREQ=YEARLY", "RSCALE"),
        ("DTSTART:20270201 EXRULE:FREQ=YEARLY", "not supported"),
    ],
)
def test_an_unreadable_event_is_named_by_its_line(tmp_path: Path, event: str, cause: str) -> None:
    with pytest.raises(BadInput, match=f"closed.ics:5: .*{cause}"):
        read(tmp_path, "DTSTART:20270101", event)


def test_a_file_that_was_cut_short_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="cut short"):
        read(tmp_path, "DTSTART:20270101", end="BEGIN:VEVENT")
