"""`only_on` and the rarer waits in a `Jobnet`, and in `testing.run`."""

from datetime import date

import pytest

from jobnet import Jobnet, testing


@pytest.mark.parametrize(("day", "state"), [("2027-08-05", "passed"), ("2027-08-06", "finished")])
def test_only_on(day, state):
    flow = Jobnet("books", day_starts="08:00")
    flow.add("week", run="true", only_on={"at": date(2027, 8, 6)})
    flow.add("report", run="true", after="week")
    assert [job.state for job in testing.run(flow, business_date=day).jobs.values()] == [state, "finished"]


def test_only_a_new_file_ends_a_wait_that_begins_after_a_delay(tmp_path):
    flow = Jobnet("intake")
    flow.add("old", run=["touch", tmp_path / "a"])
    events = [{"signal": "stop"}, {"file": tmp_path / "*", "existing": False}]
    flow.add("wait", wait_for={"any": events}, after="old", delay="1h")
    flow.add("new", run=["touch", tmp_path / "b"], after="old", delay="2h")
    assert testing.run(flow).jobs["wait"].outputs == {"file": str(tmp_path / "b")}
