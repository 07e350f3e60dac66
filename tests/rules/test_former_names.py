"""A former name works where no server is, as it does live."""

from jobnet import simulate, testing

JOBNETS = {
    "jobnets": {
        "new": {"was": "old", "jobs": {"main": {"run": "true"}}},
        "follower": {"triggers": {"t": {"events": {"any": [{"jobnet": "old"}]}}}, "jobs": {"main": {"run": "true"}}},
    }
}


def test_in_a_simulation():
    script = [{"at": "2027-08-02 09:00", "submit": "old"}]
    runs = simulate(JOBNETS, start="2027-08-02", until="2027-08-03", what_if={"script": script})
    assert [(run.jobnet, run.state) for run in runs] == [("new", "finished"), ("follower", "finished")]


def test_in_a_test():
    assert testing.run(JOBNETS, "old").jobnet == "new"
