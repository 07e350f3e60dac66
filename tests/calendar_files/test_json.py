import json
from datetime import date
from pathlib import Path

import pytest

from jobnet.definitions.calendar_files import read_calendar_file
from jobnet.errors import BadInput

NORTH = {"division": "far-north", "events": [{"title": "Snow day", "date": "2027-01-04"}]}
SOUTH = {"division": "south", "events": [{"title": "Sun day", "date": "2027-07-05"}]}


def write(folder: Path, document: object) -> Path:
    path = folder / "closed.json"
    path.write_text(json.dumps(document, indent=1))
    return path


def test_the_division_picks_the_dates(tmp_path: Path) -> None:
    path = write(tmp_path, {"far-north": NORTH, "south": SOUTH})
    assert read_calendar_file(path, division="Far North").closed == {date(2027, 1, 4): "Snow day"}


@pytest.mark.parametrize("division", [None, "east"])
def test_a_missing_or_wrong_division_lists_the_choices(tmp_path: Path, division: str | None) -> None:
    with pytest.raises(BadInput, match="one of: far-north, south"):
        read_calendar_file(write(tmp_path, {"far-north": NORTH, "south": SOUTH}), division=division)


def test_a_file_of_one_division_needs_no_option(tmp_path: Path) -> None:
    assert read_calendar_file(write(tmp_path, SOUTH)).closed == {date(2027, 7, 5): "Sun day"}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"events": [{"date": "2027-01-01"}, {"date": "soon"}]}, "json:7: 'soon' is not a date"),
        ({"events": [{"title": "Undated"}]}, 'event 1 has no "date"'),
        ({"holidays": 3}, "a JSON calendar is one list"),
    ],
)
def test_what_is_not_understood_is_an_error(tmp_path: Path, document: object, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        read_calendar_file(write(tmp_path, document))
