"""Parameters that cannot arrive and circles through triggers are refused, and nothing that may work is."""

import re

import pytest
import yaml

from jobnet.definitions.reader import DefinitionError, read

RUN = "jobs: {x: {run: w}}"
NIGHTLY = "triggers: {t: {cron: '0 1 * * *'}}"
CHILD = f"\nb: {{lock: '{{customer}}', params: {{customer: '0'}}, {RUN}}}"
STRICT = f"\nb: {{expects: {{customer: int}}, {RUN}}}"
PAID = "wait_for: {signal: paid, match: customer}"
SUBMITS = "jobs: {s: {submit: b}}"
LEAF = f"\nb: {{{RUN}}}"
AWAITS_C = f"a: {{{SUBMITS}}}\nb: {{jobs: {{x: {{wait_for: {{jobnet: c}}}}}}}}\n"


def on(*events, mode="any", keys=""):
    return f"triggers: {{t: {{events: {{{mode}: [{', '.join(events)}]}}, {keys}}}}}"


def checked(jobnets, **top):
    resources = {"account": {"limit": "1", "per": "customer"}}
    return read([{"resources": resources, "jobnets": yaml.load(jobnets, yaml.BaseLoader), **top}])


@pytest.mark.parametrize(
    ("jobnets", "message"),
    [
        ("a: {jobs: {s: {submit: b, for_each: [1]}}}" + CHILD, "no parameter item; write item: customer"),
        ("a: {jobs: {s: {submit: b, for_each: [1], item: custmer}}}" + CHILD, "did you mean customer"),
        ("a: {jobs: {s: {submit: b, params: {custmer: 1}}}}" + CHILD, "would not get custmer"),
        (f"a: {{{NIGHTLY}, {SUBMITS}}}" + STRICT, "b expects customer, which nothing gives the job s"),
        (f"a: {{{NIGHTLY}, jobs: {{x: {{{PAID}}}}}}}", "the signal paid must match customer"),
        (f"a: {{{on('{file: /in/*}')}, jobs: {{x: {{{PAID}}}}}}}", "must match customer"),
        ("a: {lock: '{custom}', params: {custom: 1}, jobs: {x: {run: w, uses: account}}}", "did you mean custom"),
        (f"a: {{{SUBMITS}}}\nb: {{jobs: {{x: {{run: w, uses: account}}}}}}", "the resource account is per customer"),
        (f"a: {{{NIGHTLY}, jobs: {{i: {{include: b}}}}}}\nb: {{jobs: {{x: {{{PAID}}}}}}}", "gives the job i/x"),
        (f"a: {{{on('{jobnet: b}')}, {SUBMITS}}}" + LEAF, "for ever: a submits b, b triggers a"),
        (f"a: {{{on('{jobnet: c}')}, {SUBMITS}}}\nc: {{{on('{jobnet: b}')}, {RUN}}}" + LEAF, "b triggers c"),
        (AWAITS_C + f"c: {{{on('{jobnet: a}')}, {RUN}}}", "a submits b, b waits for c, c is triggered only by a"),
        (AWAITS_C + f"c: {{{on('{jobnet: a}', '{signal: go}', mode='all')}, {RUN}}}", "none could end"),
    ],
)
def test_what_cannot_work_is_refused(jobnets, message):
    with pytest.raises(DefinitionError, match=re.escape(message)):
        checked(jobnets)


@pytest.mark.parametrize(
    "jobnets",
    [
        "a: {jobs: {s: {submit: b, for_each: all, item: customer, params: {all: [1]}}}}" + CHILD,
        f"a: {{{NIGHTLY}, jobs: {{s: {{submit: b, for_each: [1], item: customer}}}}}}" + STRICT,
        f"a: {{{NIGHTLY}, jobs: {{s: {{submit: b, params: {{customer: 1}}}}}}}}" + STRICT,
        f"a: {{{NIGHTLY}, serial: true, jobs: {{x: {{run: w}}, s: {{submit: b}}}}}}" + STRICT,
        f"a: {{{on('{signal: go}')}, {SUBMITS}}}" + STRICT,
        f"a: {{triggers: {{t: {{every: 1h, params: {{customer: 1}}}}}}, {SUBMITS}}}" + STRICT,
        f"a: {{{on('{file: /in/*}')}, jobs: {{x: {{wait_for: {{signal: paid, match: file}}}}}}}}",
        f"a: {{{NIGHTLY}, jobs: {{i: {{include: b, for_each: [1], item: customer}}}}}}\nb: {{jobs: {{x: {{{PAID}}}}}}}",
        f"a: {{{NIGHTLY}, jobs: {{x: {{run: w}}, i: {{include: b, after: x}}}}}}\nb: {{jobs: {{x: {{{PAID}}}}}}}",
        f"a: {{{on('{jobnet: b}', keys='count: 2')}, {SUBMITS}}}" + LEAF,
        f"a: {{{on('{jobnet: b}', '{signal: go}', mode='all')}, {SUBMITS}}}" + LEAF,
        f"a: {{business_dates: once, {on('{jobnet: b}')}, {SUBMITS}}}" + LEAF,
        f"a: {{{on('{jobnet: b}')}, jobs: {{x: {{run: w}}, s: {{submit: b, after: x, when: {{3: pass}}}}}}}}" + LEAF,
        f"a: {{{SUBMITS}}}\nb: {{{on('{jobnet: a}')}, {RUN}}}",
        f"a: {{{on('{jobnet: b}')}, {RUN}}}\nb: {{{on('{jobnet: a}')}, {RUN}}}",
        AWAITS_C + f"c: {{{on('{jobnet: a}', '{signal: go}')}, {RUN}}}",
        AWAITS_C + f"c: {{{on('{jobnet: a}')}, {RUN}}}\nd: {{jobs: {{s: {{submit: c}}}}}}",
    ],
)
def test_what_may_work_is_taken(jobnets):
    assert not checked(jobnets).doubts


def test_a_child_need_not_declare_what_the_defaults_give_every_job():
    checked(f"a: {{{SUBMITS}}}\nb: {{jobs: {{x: {{run: w, params: {{}}}}}}}}", defaults={"job": {"params": {"n": "1"}}})


def test_a_jobnet_that_another_file_may_include_is_only_doubted():
    [doubt] = checked(f"a: {{{SUBMITS}}}" + STRICT).doubts["default", "a"]
    assert doubt.startswith("a can work only if another jobnet includes it: b expects customer")
