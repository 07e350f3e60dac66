"""The way of a job's load time from its slot to the engine, also where the report of it is lost."""

import os
from contextlib import closing
from types import SimpleNamespace

import pytest

from jobnet.engine.core import Engine
from jobnet.engine.messages import Ended, Loaded
from jobnet.timing.instants import MINUTE
from jobnet_worker.heartbeat import PROCESS_DIED, RESEND_SECONDS, Heartbeat
from jobnet_worker.journal import Journal
from jobnet_worker.node import SharedState
from jobnet_worker.protocol import messages
from jobnet_worker.slot_link import SlotLink


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_each_leader_hears_of_it_by_its_own_clock(rig, monkeypatch):
    heard, step = [], Engine.step
    monkeypatch.setattr(Engine, "step", lambda *given: heard.extend(given[2].reports) or step(*given))

    def loads():
        found = [each.at for each in heard if isinstance(each, Loaded)]
        heard.clear()
        return found

    rig.clock_error = 7 * MINUTE
    rig.apply("{net: {jobs: {uses: {run: 3m, uses: crm}, plain: {run: 2m}}}}", {"resources": {"crm": "1/m"}})
    rig.client.submit("net")
    rig.play("08:01")
    assert set(loads()) == {rig.instant("08:00")}
    rig.take_over()
    for _ in range(3):
        rig.one_pass()
    assert loads() == [rig.instant("08:00")]
    rig.play("08:04")
    assert [each.loaded_at for each in heard if isinstance(each, Ended)] == [None, rig.instant("08:00")]


def test_the_heartbeat_repeats_it_and_the_result_of_a_dead_slot_has_it(tmp_path):
    journal, shared, beats, reports, now = Journal(tmp_path), SharedState(1), [], [], 0
    link = SimpleNamespace(beat=lambda beat, _: beats.append(beat), report=reports.append)
    heartbeat = Heartbeat("a", {}, journal, shared, link, lambda: now)
    with closing(journal.blanks()) as blanks, journal.begin("attempt", blanks) as entry:
        journal.write_start(entry, 1_800_000_000_000_000)
        SlotLink(journal, shared, link, 0).report_load("attempt", at := 1_800_000_000_000_007, to_redis=True)
        for now in (0, RESEND_SECONDS):  # noqa: B007  The heartbeat reads it.
            heartbeat.beat()
    assert [*map(messages.decode, reports)] == [messages.Loaded("attempt", at)] and beats[-1].loaded == {"attempt": at}
    assert messages.decode(journal.inspect("attempt", PROCESS_DIED, lambda _: False).result).loaded_at == at
    journal.drop("attempt")
    heartbeat.beat()
    assert beats[-1].loaded == {}
    os.close(journal.lock)
