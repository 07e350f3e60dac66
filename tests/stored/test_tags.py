"""Tags, and the commands that select jobnets by one."""

import pytest

from jobnet import store
from jobnet.errors import BadInput

JOB = "jobs: {j: {run: 1m}}"


def with_tag(rig, tag, tenant="default", **options):
    with rig.database.read() as connection:
        return store.jobnets.with_tag(connection, tenant, tag, **options)


def test_a_tag_is_matched_whole_and_exactly_in_its_own_tenant(rig):
    rig.apply(f"""
        b: {{tags: [night, a_b], {JOB}}}
        a: {{tags: night, {JOB}}}
        c: {{tags: [Night, nightly, a-b], {JOB}}}
        d: {{{JOB}}}
    """)
    rig.apply(f"e: {{tags: night, {JOB}}}", {"tenant": "other"})
    assert [with_tag(rig, tag) for tag in ("night", "a_b", "Night", "nigh", "%")] == [["a", "b"], ["b"], ["c"], [], []]
    with pytest.raises(BadInput, match="the tag name 'a b' holds ' '"):
        rig.apply(f"a: {{tags: [a b], {JOB}}}")


def test_tags_follow_defaults_edits_rollbacks_renames_and_deletion(rig):
    rig.apply(f"a: {{{JOB}}}\nb: {{tags: [], {JOB}}}", {"defaults": {"jobnet": {"tags": ["night", "ledger"]}}})
    assert with_tag(rig, "night") == ["a"]
    assert rig.apply(f"a: {{tags: [ledger, night], {JOB}}}") == {"a": "unchanged"}
    rig.apply(f"a: {{{JOB}}}")
    assert with_tag(rig, "night") == []
    rig.client.rollback("a", 1)
    rig.apply(f"z: {{was: a, tags: [ledger, night], {JOB}}}")
    assert with_tag(rig, "night") == ["z"]
    rig.client.delete("z")
    assert (with_tag(rig, "night"), with_tag(rig, "night", even_deleted=True)) == ([], ["z"])


def test_tagging_a_jobnet_edits_none_that_include_it(rig):
    rig.apply(f"inner: {{{JOB}}}\nouter: {{jobs: {{i: {{include: inner}}}}}}")
    assert rig.apply(f"inner: {{tags: night, {JOB}}}") == {"inner": "updated"}
    assert with_tag(rig, "night") == ["inner"]
