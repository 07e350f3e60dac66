from datetime import UTC, date, datetime

import pytest

from jobnet.errors import BadInput
from jobnet.timing.instants import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    format_duration,
    format_time,
    local_date,
    parse_duration,
    parse_time,
    parse_zone,
    to_datetime,
    to_instant,
)

NEW_YORK = parse_zone("America/New_York")


@pytest.mark.parametrize(
    ("text", "duration", "canonical"),
    [
        ("90s", 90 * SECOND, "1m30s"),
        ("1h30m", 90 * MINUTE, "1h30m"),
        (" 1 Hour, 30 mins ", 90 * MINUTE, "1h30m"),
        ("6 hours", 6 * HOUR, "6h"),
        ("0.5s", SECOND // 2, "0.5s"),
        ("500ms", SECOND // 2, "0.5s"),
        ("10s", 10 * SECOND, "10s"),
        ("2w", 14 * DAY, "14d"),
        ("0s", 0, "0s"),
        ("0", 0, "0s"),
    ],
)
def test_durations(text: str, duration: int, canonical: str) -> None:
    assert parse_duration(text) == parse_duration(canonical) == duration
    assert format_duration(duration) == canonical


@pytest.mark.parametrize("text", ["", "90", "-1s", "1h30", "1 month", "1e9s", "٣s", "101000d", "9" * 5000 + "s"])
def test_bad_durations(text: str) -> None:
    with pytest.raises(BadInput):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-08-02 9:00", "2027-08-02T09:00:00-04:00"),
        ("2027/8/2  09:00:30", "2027-08-02T09:00:30-04:00"),
        ("2027-08-02T13:00:00.25Z", "2027-08-02T09:00:00.250000-04:00"),
        ("2027-08-02 22:00 +0900", "2027-08-02T09:00:00-04:00"),
        ("20270802T130000Z", "2027-08-02T09:00:00-04:00"),
        ("2027-08-02", "2027-08-02T00:00:00-04:00"),
        ("2027-08-02 24:00", "2027-08-03T00:00:00-04:00"),
        ("2027-03-14 02:30", "2027-03-14T03:00:00-04:00"),
        ("2027-11-07 01:30", "2027-11-07T01:30:00-04:00"),
    ],
)
def test_times(text: str, expected: str) -> None:
    assert to_datetime(parse_time(text, NEW_YORK), NEW_YORK).isoformat() == expected


def test_an_end_includes_the_day_minute_or_second_that_it_names() -> None:
    assert parse_time("2027-11-07", NEW_YORK, end=True) - parse_time("2027-11-07", NEW_YORK) == 25 * HOUR
    for end, next_one in (("09:00", "09:01"), ("09:00:30", "09:00:31"), ("24:00", "24:00")):
        assert parse_time(f"2027-11-07 {end}", NEW_YORK, end=True) == parse_time(f"2027-11-07 {next_one}", NEW_YORK)


@pytest.mark.parametrize(
    "text",
    ["", "09:00", "02/08/2027", "2027-02-30", "2027-08-02 24:01", "9999-12-31", "0001-01-01", "2027-8-2 9:00+25"],
)
def test_bad_times(text: str) -> None:
    with pytest.raises(BadInput):
        parse_time(text, NEW_YORK)


def test_conversions_are_exact() -> None:
    moment = datetime(2999, 1, 1, 3, 4, 5, 999_999, UTC)
    assert to_datetime(to_instant(moment)) == moment
    assert local_date(to_instant(moment), NEW_YORK) == date(2998, 12, 31)
    assert format_time(to_instant(moment), parse_zone("Asia/Tokyo")) == "2999-01-01 12:04:05 JST"
    with pytest.raises(BadInput, match="no zone"):
        to_instant(datetime(2027, 1, 1))


def test_zones() -> None:
    assert parse_zone(" asia/tokyo").key == "Asia/Tokyo"
    for text in ("Asia/Tokio", "Tokyo"):
        with pytest.raises(BadInput, match=r"did you mean Asia/Tokyo\?"):
            parse_zone(text)
    for text in ("", "Asia", "localtime", "../UTC", "zone.tab", "a\0b", "a/" * 500):
        with pytest.raises(BadInput, match="unknown time zone"):
            parse_zone(text)
