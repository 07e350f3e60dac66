"""Reading a business date from a file's path."""

from datetime import date, timedelta

import pytest

from jobnet.definitions.dated_globs import date_in, filled, for_any_date, tells_the_date
from jobnet.simulation.script import finds


@pytest.mark.parametrize(
    "glob",
    [
        "/in/{business_date}.csv",
        "/in/*{business_date:%Y%m%d}*",
        "/in/{business_date:%Y}/{business_date:%m/%d}/[ab]?.csv",
        "/in/{business_date:%Y}/**/x-{business_date:%F}.csv",
        "/in/{business_date:%-d.%-m.%y}",
        "/in/{business_date:%A %e %B %Y}",
        "/in/{business_date:%d%b%Y}-100{business_date:%%}",
        "/in/{business_date:%Y%j}",
        "/in/{business_date:%G-W%V-%u}",
    ],
)
def test_every_date_of_two_years_is_found_and_read_back(glob):
    assert tells_the_date(glob)
    for day in (date(2027, 1, 1) + timedelta(number) for number in range(731)):
        path = filled(glob, day).replace("**", "deep/er").replace("*", "x").replace("[ab]?", "a1")
        assert finds(for_any_date(glob), path) and date_in(glob, path) == day


@pytest.mark.parametrize("codes", ["%d", "%Y%m", "%m%d", "%Y-%a", "%C%m%d", "today"])
def test_codes_that_spell_no_whole_date(codes):
    assert not tells_the_date(f"/in/{{business_date:{codes}}}")


@pytest.mark.parametrize("path", ["/in/2027/20270230", "/in/2026/20270101", "/in/2027/2027011", "/in/0001/00010101"])
def test_a_path_that_spells_no_date_or_two(path):
    assert date_in("/in/{business_date:%Y}/{business_date:%Y%m%d}", path) is None


def test_a_date_in_the_workers_folder_does_not_count():
    assert date_in("*{business_date:%Y%m%d}.csv", "/srv/20200101.csv/a20270802.csv") == date(2027, 8, 2)
