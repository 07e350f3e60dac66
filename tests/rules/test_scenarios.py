"""Each file in tests/scenarios holds definitions, a what-if, and last the runs to expect."""

import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import yaml

from jobnet import simulate

SCENARIOS = sorted((Path(__file__).parents[1] / "scenarios").glob("*.yaml"))


def fits(wanted, actual, moment):
    if isinstance(wanted, dict):
        fields = actual if isinstance(actual, dict) else vars(actual)
        return all(key in fields and fits(value, fields[key], moment) for key, value in wanted.items())
    if isinstance(actual, datetime) and wanted != "~":
        return actual.timestamp() == moment(wanted).timestamp()
    return wanted == ("~" if actual is None else str(actual))


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_scenario(path, tmp_path):
    *definitions, what_if, expected = re.split(r"(?m)^---\n", path.read_text())
    expected = yaml.load(expected, yaml.BaseLoader)
    zone = ZoneInfo(yaml.load(definitions[0], yaml.BaseLoader).get("timezone", "UTC"))

    def moment(text):
        parsed = datetime.fromisoformat(text if "-" in text else f"{expected['from'][:10]} {text}")
        return parsed.replace(tzinfo=parsed.tzinfo or zone)

    (tmp_path / "jobs.yaml").write_text("---\n".join(definitions))
    (tmp_path / "what-if.yaml").write_text(what_if)
    period = moment(expected["from"]), moment(expected["until"])
    runs = simulate(tmp_path / "jobs.yaml", *period, tmp_path / "what-if.yaml")
    assert len(runs) == int(expected["total"])
    for pattern in expected["runs"]:
        count = int(pattern.pop("count", 1))
        assert sum(fits(pattern, run, moment) for run in runs) == count, pattern
