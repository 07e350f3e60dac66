"""What an edit keeps, and what it says about firings that it takes away."""

import subprocess
import sys

import pytest
import yaml

from tests.stored.conftest import ZONE
from tests.stored.test_projection import coming, net, why


def notes(rig, jobnets):
    (change,) = rig.client.apply({"timezone": ZONE.key, "jobnets": yaml.load(jobnets, yaml.BaseLoader)})
    return " ".join(change.notes)


@pytest.mark.parametrize(
    ("edited", "name"),
    [
        (net("{cron: '0 10 * * *'}"), "t"),
        (net("{every: 1h}"), "t"),
        (net("{cron: '0 9 * * *'}", more="plans: {p: {ends: 2027-08-02, triggers: {t: {cron: '0 11 * * *'}}}}"), "t"),
        (net("{cron: '0 9 * * *'}").replace("{t:", "{renamed:"), "renamed"),
    ],
)
def test_a_pause_survives_an_edit(rig, edited, name):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.client.pause("net", trigger="t")
    rig.play("08:30")
    rig.apply(edited)
    rig.play("12:00")
    assert rig.times("net") == coming(rig) == []
    assert "paused" in why(rig, "2027-08-02")
    rig.client.resume("net", trigger=name)
    assert coming(rig)


def test_an_edit_inside_the_jitter_window_keeps_the_firing_and_a_removal_does_not(rig):
    rig.apply(net("{cron: '0 9 * * *', jitter: 20h}"))
    rig.play("09:00:01")
    rig.apply(net("{cron: '0 7 * * *', jitter: 20h}"))
    rig.play("2027-08-03 07:00:01")
    rig.apply("net: {jobs: {main: {run: 1m}}}")
    rig.play("2027-08-05 07:00")
    assert rig.times("net") == ["02 09:00"]
    assert "was removed at" in why(rig, "2027-08-03")


def test_a_new_time_just_past_fires_once_and_an_older_one_is_named(rig):
    rig.play("09:01")
    said = notes(rig, net("{at: [2027-08-02 08:59:59, 2027-08-02 09:00]}"))
    assert "will not fire at 2027-08-02 08:59:59" in said
    rig.play("09:01")
    assert rig.times("net") == ["02 09:00"]
    edited = net("{at: [2027-08-02 08:59:59, 2027-08-02 09:00, 2027-08-02 09:01, 2027-08-03 09:00]}")
    assert notes(rig, edited) == ""
    rig.play("09:01:30")
    rig.apply(edited.replace("{t:", "{renamed:"))
    rig.play("09:01:40")
    rig.client.delete("net")
    rig.apply(edited)
    rig.play("10:00")
    assert rig.times("net") == ["02 09:00", "02 09:01"]


@pytest.mark.parametrize("stop", ["pause", "delete"])
def test_a_pause_or_a_deletion_takes_the_firing_that_an_edit_kept(rig, stop):
    rig.apply(net("{cron: '0 9 * * *', jitter: 20h}"))
    rig.play("09:00:01")
    rig.apply(net("{cron: '0 7 * * *'}"))
    getattr(rig.client, stop)("net")
    rig.play("2027-08-04 07:00")
    assert rig.times("net") == []


def test_check_names_a_time_that_is_past(tmp_path):
    path = tmp_path / "jobs.yaml"
    path.write_text(f"jobnets: {{{net('{at: [2020-01-01 09:00, 2020-01-02 09:00, 2999-01-01]}')}}}")
    done = subprocess.run([sys.executable, "-m", "jobnet", "check", path], capture_output=True, text=True, check=True)
    assert "net: Trigger t will not fire at 2020-01-02 09:00:00 UTC or at 1 earlier time" in done.stderr
