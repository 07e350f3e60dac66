import pytest

from jobnet.errors import BadInput
from jobnet.timing.caps import JobCap
from jobnet.timing.instants import parse_zone
from tests.timing.triggers import ZONE, at


def cap(spec: str) -> JobCap:
    return JobCap.parse(spec, parse_zone(ZONE))


@pytest.mark.parametrize("spec", ["5", "00:00-00:00=5", "0:00-24:00 = 5", "08:00-18:00=9,00:00-00:00=5"])
def test_a_cap_for_all_day(spec: str) -> None:
    assert (cap(spec).peak, cap(spec).at(at("2027-08-02 09:00")), cap(spec).next_change(0)) == (5, 5, None)


def test_ranges_include_their_start_and_cross_midnight() -> None:
    day_and_night = cap("08:00-18:00=2, 18:00-08:00=10")
    times = ["07:59:59", "08:00", "17:59:59", "18:00"]
    assert [day_and_night.at(at(f"2027-08-02 {time}")) for time in times] == [10, 2, 2, 10]
    assert day_and_night.peak == 10
    assert day_and_night.next_change(at("2027-08-02 18:00")) == at("2027-08-03 08:00")


def test_a_cap_follows_the_clock_through_its_changes() -> None:
    assert cap("00:00-00:00=1,02:30-05:00=3").next_change(at("2027-03-14 01:00")) == at("2027-03-14 03:00")
    late = cap("00:00-00:00=1,01:30-05:00=3")
    assert late.next_change(at("2027-11-07 01:45-04:00")) == at("2027-11-07 01:00-05:00")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("08:00-18:00=2", "add 18:00-08:00=0"),
        ("08:15-08:15=2", "30-minute steps"),
        ("-1", "not a job cap"),
        ("", "not a job cap"),
        ("08:00-25:00=1", "not a time of day"),
    ],
)
def test_bad_caps(spec: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        cap(spec)
