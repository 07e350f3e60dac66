"""What the holder of a token or a grant with tags may change."""

from contextlib import suppress

import pytest

from jobnet import store
from jobnet.client.credentials import Credentials
from jobnet.client.table import OPERATIONS
from jobnet.errors import BadInput, Denied, NotFound

JOB = "jobs: {j: {run: 10m}}"
NIGHT_ONLY = "only jobnets with the tag night"


def limited(rig, *tags):
    return rig.client.acting("default", "kim", True, Credentials("admin", tags=frozenset(tags or ["night"])))


def everything_stored(rig):
    names = sorted(store.tables.metadata.tables.keys() - {"jobnet_cluster"})
    return {name: sorted(rig.sql(f"SELECT * FROM {name}"), key=repr) for name in names}


def arguments_for(operation, jobnet, run):
    """They aim it at one jobnet. What a new operation requires beyond these is passed as None."""
    known = {"jobnet": jobnet, "run_id": run, "subject": run, "tag": jobnet, "name": jobnet, "job": "j", "key": "k"}
    known |= {"state": "finished", "params": [], "keys": {}, "start": "2027-08-01", "until": "2027-08-02"}
    parameters = operation.signature.parameters
    given = {name: known.get(name) if each.default is each.empty else each.default for name, each in parameters.items()}
    return given | {name: known[name] for name in {"jobnet"} & given.keys()}


def test_every_operation_that_changes_anything_is_denied_beyond_the_tags(rig):
    awaits = "triggers: {t: {events: {any: {signal: %s}}}}"
    rig.apply(
        f"mine: {{tags: [night, mine], {awaits % 'mine'}, {JOB}}}\nother: {{tags: other, {awaits % 'other'}, {JOB}}}"
    )
    runs = {name: rig.client.submit(name).id for name in ("mine", "other")}
    rig.play("08:01")
    client, before = limited(rig), everything_stored(rig)
    changing = [each for each in OPERATIONS.values() if each.changes != "nothing"]
    assert {each.name for each in OPERATIONS.values() if not each.only_reads} <= {each.name for each in changing}
    for operation in changing:
        with pytest.raises(Denied, match=NIGHT_ONLY):
            client.carry_out(operation, arguments_for(operation, "other", runs["other"]))
        if operation.changes is None:
            with pytest.raises(Denied, match="no definition nor anything of the whole tenant"):
                client.carry_out(operation, arguments_for(operation, "mine", runs["mine"]))
    assert everything_stored(rig) == before
    for operation in [each for each in changing if each.changes]:
        with suppress(BadInput):
            client.carry_out(operation, arguments_for(operation, "mine", runs["mine"]))
    done = {each.action for each in rig.client.audit() if each.who == "kim"}
    assert done >= {"pause", "resume", "cancel", "signal"}


def test_it_reads_everything_and_tries_definitions_without_storing_them(rig):
    rig.apply(f"other: {{{JOB}}}")
    client, document = limited(rig), {"jobnets": {"other": {"tags": "night", "jobs": {"j": {"run": "1m"}}}}}
    assert [each.name for each in client.list()] == ["other"] and client.outlook().runs == []
    assert [each.change for each in client.apply(document, dry_run=True)] == ["updated"]
    with pytest.raises(Denied, match=NIGHT_ONLY):
        client.apply(document)
    with pytest.raises(Denied, match="may change no jobnet"):
        rig.client.acting("default", "kim", True, Credentials("admin", tags=frozenset())).submit("other")
    with pytest.raises(NotFound):
        client.submit("nothing")


def test_a_jobnet_goes_by_its_present_tags_under_any_name(rig):
    rig.apply(f"a: {{tags: night, {JOB}}}\nb: {{{JOB}}}\nc: {{tags: night, {JOB}}}\nd: {{{JOB}}}")
    runs = {name: rig.client.submit(name).id for name in "abcd"}
    rig.apply(f"a2: {{was: a, {JOB}}}\nb2: {{was: b, tags: [night, ledger], {JOB}}}")
    for name in "cd":
        rig.client.delete(name)
    client = limited(rig, "night", "spare")
    assert client.submit("b").jobnet == "b2"
    assert [client.cancel(runs[name]).commands[0].who for name in "bc"] == ["kim", "kim"]
    for change in (
        lambda: client.submit("a"),
        lambda: client.done("a", date="2027-08-01"),
        lambda: client.cancel(runs["a"]),
        lambda: client.cancel(runs["d"]),
        lambda: client.override(run=runs["a"], hold="j"),
        lambda: client.rerun_many([runs["b"], runs["a"]]),
        lambda: client.cancel_many("b2", among=[runs["a"]]),
    ):
        with pytest.raises(Denied, match=r"the tag night or spare, and so not (a2|d)\."):
            change()
    assert client.pause(tag="ledger").jobnets == ["b2"]
    rig.apply(f"e: {{tags: ledger, {JOB}}}")
    with pytest.raises(Denied, match="and so not e"):
        client.resume(tag="ledger")


def test_a_command_by_filters_names_each_run_that_it_may_not_touch(rig):
    rig.apply("mine: {tags: night, jobs: {j: {run: 10m error}}}\nother: {jobs: {j: {run: 10m error}}}")
    for name in ("mine", "other"):
        rig.client.submit(name)
    rig.play("08:01")
    client, expected = limited(rig), {"mine": None, "other": f"You may change {NIGHT_ONLY}, and so not other."}
    for dry_run in (True, False):
        assert {each.jobnet: each.refusal for each in client.cancel_many(since="1h", dry_run=dry_run)} == expected
    rig.play("08:15")
    assert {run.jobnet: run.state for run in client.runs()} == {"mine": "cancelled", "other": "error"}
    rig.client.cancel(rig.client.submit("other").id)
    rig.play("08:16")
    assert {each.jobnet: each.refusal for each in client.rerun_many(state="cancelled")} == expected
    rig.play("08:17")
    assert [run.jobnet for run in client.runs(state="running")] == ["mine"]


def test_a_signal_is_denied_if_any_jobnet_beyond_the_tags_may_take_it(rig):
    waits = "jobs: {w: {wait_for: {signal: %s}}}"
    rig.apply(f"mine: {{tags: night, {waits % 'go'}}}\nother: {{{waits % 'Go'}}}")
    client = limited(rig)
    client.signal("go")
    with pytest.raises(Denied, match="none of those awaits the signal stop"):
        client.signal("stop")
    rig.client.schedule("other", "s", events={"any": {"signal": "go"}})
    with pytest.raises(Denied, match="not other"):
        client.signal("go")
    rig.client.unschedule("other", "s")
    rig.apply(f"other: {{{waits % 'go'}}}")
    mine, other = (rig.client.submit(name).id for name in ("mine", "other"))
    rig.play("08:01")
    # Its live run still waits, though the definition no longer does.
    rig.apply(f"other: {{{JOB}}}")
    for run in (None, other):
        with pytest.raises(Denied, match="not other"):
            client.signal("go", run=run)
    client.signal("go", run=mine)
    rig.play("08:02")
    assert [client.show(each).state for each in (mine, other)] == ["finished", "running"]


def test_a_child_goes_by_its_own_jobnet_and_still_follows_its_parent(rig):
    rig.apply(f"parent: {{tags: night, jobs: {{s: {{submit: child}}}}}}\nchild: {{tags: day, {JOB}}}")
    parent = limited(rig).submit("parent").id
    rig.play("08:01")
    (child,) = rig.client.runs(parent=parent)
    for tag, run in (("night", child.id), ("day", parent)):
        with pytest.raises(Denied):
            limited(rig, tag).cancel(run)
    limited(rig).cancel(parent)
    rig.play("08:15")
    assert rig.client.show(child.id).state == "cancelled"
