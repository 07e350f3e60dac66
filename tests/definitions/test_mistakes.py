import copy
import json
import random
from pathlib import Path
from typing import Any

import pytest
from pydantic import BaseModel, ConfigDict

from jobnet.definitions.compiler import compile_body
from jobnet.definitions.loading import load_documents, validate
from jobnet.definitions.names import check_name, check_params
from jobnet.definitions.reader import DefinitionError, Text, read
from jobnet.errors import BadInput
from tests.definitions.inputs import EVERYTHING, jobnet, mistakes, yaml


def test_all_mistakes_come_at_once_with_their_lines() -> None:
    source = """\
timezone: Asia/Tokio
calendars: {bank: {holidays: JP}}
jobnets:
  net:
    overlap: skp
    triggers:
      good: {cron: "0 9 * * *"}
      april: {cron: "0 12 31 4 *"}
      typo: {business_day: "9:00", calendar: bnak}
    jobs:
      load:
        run: one
        retrys: 2
        run: two
      report: {run: x, after: laod}
---
jobnets:
  other:
    jobs:
      a: {run: x, after: b}
      b: {run: x, after: a}
"""
    assert mistakes(yaml(source)) == [
        "f.yaml:1: timezone: unknown time zone 'Asia/Tokio' (did you mean Asia/Tokyo?)",
        "f.yaml:5: overlap: expected wait, skip, hold_one, allow or replace, found 'skp' (did you mean skip?)",
        "f.yaml:8: cron: '0 12 31 4 *' is not a cron expression: it names an impossible date, so it would never fire",
        "f.yaml:9: there is no calendar bnak (did you mean bank?)",
        "f.yaml:13: unknown key 'retrys' (did you mean retries?)",
        "f.yaml:14: the key 'run' is repeated",
        "f.yaml:15: there is no job laod for report to follow (did you mean load?)",
        "f.yaml:20: the jobs form a cycle: a after b after a",
    ]


def test_json_has_lines_too() -> None:
    source = json.dumps(jobnet(description="😀", overlap="never"), indent="\t")
    assert mistakes(Text(source, "f.json"))[0].startswith("f.json:10: overlap")
    assert mistakes(Text('{"jobnets": {},\n"jobnets": {}}', "f.json")) == ["f.json:2: the key 'jobnets' is repeated"]


def test_a_mapping_names_the_keys() -> None:
    assert mistakes(jobnet(priority="high"))[0].startswith("jobnets.net.priority: expected a whole number")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("jobnets:\n\tnet: {}", "f.yaml:2: .*spaces, not tabs"),
        ("a: 1\ncron: */5 * * * *", "f.yaml:2: .*put quotes"),
        ("a: 1\ncron: @daily", "f.yaml:2: .*put quotes"),
        ("a: 1\nb: \x01", "f.yaml:2: this is not YAML"),
        ("```yaml\na: 1\n```", "Markdown fence"),
        ("tenant:\xa0acme\njobnets: {}", "no-break"),
        ('{\n// note\n"a": 1}', "comments start with #"),
        ("a: &a [*a]", "f.yaml:1: no anchor &a"),
        ("tenant: !custom x", "tag '!custom' is not supported"),
        ('tenant: "a\\0"', "NUL"),
        ('{"tenant": "\\ud800"}', "lone surrogate"),
        ("- a", "expected a mapping"),
        ("jobnets: {net: }", "has no jobs"),
    ],
)
def test_broken_text(source: str, cause: str) -> None:
    with pytest.raises(DefinitionError, match=cause):
        read([yaml(source)])


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ({}, "needs one of cron"),
        ({"corn": "@daily"}, "did you mean cron"),
        ({"cron": "@daily", "every": "1h"}, "only one of cron and every"),
        ({"cron": "@daily", "count": 2}, "count does not go with cron"),
        ({"cron": "@daily", "shift": 1}, "needs a calendar"),
        ({"cron": "@daily", "begins": "2027-02-30"}, "impossible date"),
        ({"cron": "@daily", "begins": "2027-02-03", "ends": "2027-02-02"}, "not after begins"),
        ({"cron": "@daily", "exclude": ["06:00-18:00", "18:00-06:00"]}, "whole day"),
        ({"cron": "@daily", "start_within": "forevr"}, "did you mean forever"),
        ({"cron": "@daily", "calendar": {"holidays": "US-NYC"}}, "did you mean US-NY"),
        ({"cron": "@daily", "calendar": {"holidays": "JP", "categories": "banks"}}, "did you mean bank"),
        ({"every": 600}, "with units"),
        ({"every": "0s"}, "at least"),
        ({"business_day": "48:00"}, "00:00 to 47:59"),
        ({"nth_business_day": 1}, "needs a time"),
        ({"nth_business_day": 0, "time": "9:00"}, "count from 1"),
        ({"datetime": {"months": 2, "days": 30}}, "impossible date"),
        ({"datetime": {"months": 0}}, "from 1 to 12"),
        ({"since_success": "6 hours"}, "needs exclude"),
        ({"since_success": "30s"}, "not a period"),
        ({"since_success": "6h", "exclude": [], "time": "9:00"}, "days or longer"),
        ({"events": {"all": [{"signal": "a"}, {"signal": "a"}]}}, "listed twice"),
        ({"events": {"any": []}}, "empty"),
        ({"events": {"any": {"file": "{business_date:%d}"}}}, "must spell a whole one"),
    ],
)
def test_each_mistake_of_a_trigger_gets_one_message(trigger: dict[str, Any], cause: str) -> None:
    (message,) = mistakes(jobnet(triggers={"t": trigger}))
    assert cause in message


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"after": []}, "needs one of run"),
        ({"run": " "}, "empty"),
        ({"run": "a\0"}, "NUL"),
        ({"run": "x", "cwd": object()}, "type object"),
        ({"run": ["x"], "shell": "bash"}, "without one"),
        ({"run": "x", "after": "main"}, "cycle"),
        ({"run": "x", "uses": "db"}, "declare it under resources"),
        ({"run": "x", "params": {"a-b": 1, "A.b": 2}}, "PARAM_A_B"),
        ({"run": "x", "params": {"REGION": 1}}, "PARAM_REGION"),
        ({"run": "x", "env": {"K": {"secret": "../k"}}}, "holds '/'"),
        ({"call": "books.load"}, "did you mean books:load"),
        ({"call": "a:b", "stdin": "x"}, "stdin does not go with call"),
        ({"http": "example.com"}, "http://"),
        ({"http": "https://example.com", "body": "", "json": {}}, "not both"),
        ({"include": "net"}, "cycle: net -> net"),
        ({"wait_for": {"signal": "a", "jobnet": "b"}}, "exactly one"),
        ({"wait_for": {"file": "{business_date:%Q}"}}, "not a date format"),
        ({"wait_for": {"file": "{buisness_date:%Y}"}}, "broken field"),
    ],
)
def test_each_mistake_of_a_job_gets_one_message(job: dict[str, Any], cause: str) -> None:
    (message,) = mistakes(jobnet(params={"region": "east"}, jobs={"main": job}))
    assert cause in message


def test_an_include_takes_no_timeout() -> None:
    source = jobnet()
    source["jobnets"]["outer"] = {"jobs": {"all": {"include": "net", "timeout": "1h"}}}
    assert "timeout does not go with include" in mistakes(source)[0]


def test_plans_may_touch_but_not_overlap() -> None:
    assert read([jobnet(plans={"a": {"ends": "2027-08-01"}, "b": {"begins": "2027-08-02"}})]).jobnets
    assert "a and b overlap" in mistakes(jobnet(plans={"a": {"ends": "2027-08-02"}, "b": {"begins": "2027-08-02"}}))[0]


def test_a_damaged_definition_is_refused_or_works() -> None:
    whole = load_documents(Text(EVERYTHING))[0].tree
    junk = [None, "", "x", "0", -1, 2.5, True, [], {}, [[]], [None], [{}], {"x": None}, "2027-08-02", "9:00", "1h"]
    chance = random.Random(1)
    refused = 0
    for _ in range(1500):
        tree = copy.deepcopy(whole)
        places, pending = [], [tree]
        for node in pending:
            for key in node if isinstance(node, dict) else range(len(node)):
                places.append((node, key))
                if isinstance(node[key], dict | list):
                    pending.append(node[key])
        node, key = chance.choice(places)
        if isinstance(node, dict) and chance.random() < 0.3:
            node[key + chance.choice(["s", "_x"])] = node.pop(key)
        else:
            node[key] = chance.choice(junk)
        try:
            bundle = read([tree], stored=lambda *key: None)
        except DefinitionError:
            refused += 1
            continue
        assert read(bundle.documents()).jobnets == bundle.jobnets
        for body in bundle.jobnets.values():
            assert all(trigger.schedule.describe() for trigger in compile_body(body).triggers.values())
    assert 500 < refused < 1400


def test_names() -> None:
    assert [check_name(name, "job") for name in ("हिन्दी", "cafe\u0301", "a" * 128)] == ["हिन्दी", "café", "a" * 128]
    for name in ("", ".", "..", "a b", "a/b", "a\n", "a" * 129, "😀", "\ud800"):
        with pytest.raises(BadInput, match="the job name"):
            check_name(name, "job")


def test_parameters() -> None:
    assert check_params({"n": 1, "f": 1.5, "on": False}) == {"n": 1, "f": 1.5, "on": False}
    assert check_params({"a": "x" * 65_535})
    assert check_params({"a": None, "b": (1, {"c": Path("x")})}) == {"a": None, "b": [1, {"c": "x"}]}
    endless = []
    endless += [endless, endless]
    for value in ("é" * 32_768, "\0", ["\ud800"], [float("nan")], [object()], {object(): 3}, ["x"] * 20_000, endless):
        with pytest.raises(BadInput, match="parameter"):
            check_params({"a": value})
    for params in ({"a=b": ""}, {1: ""}, {"a": "", "A": ""}):
        with pytest.raises(BadInput, match="parameter"):
            check_params(params)


class Node(BaseModel):
    model_config = ConfigDict(extra="forbid")
    slots: int = 5
    label: str | list[str] = ""


class Cluster(BaseModel):
    nodes: dict[str, Node] = {}


def test_any_model_gets_the_same_kind_of_message() -> None:
    assert validate(Cluster, yaml("")) == validate(Cluster, yaml("nodes:")) == Cluster()
    assert validate(Cluster, yaml("nodes: {a: {slots: 2, label: 08}}")).nodes["a"] == Node(slots=2, label="08")
    with pytest.raises(DefinitionError) as caught:
        validate(Cluster, yaml("nodes:\n  a:\n    slots: many\n    lable: x"))
    first, second = str(caught.value).splitlines()
    assert first.startswith("f.yaml:3: slots: input should be a valid integer")
    assert second == "f.yaml:4: unknown key 'lable' (did you mean label?)"


def test_a_shell_line_may_not_use_a_variable_that_no_shell_can_read() -> None:
    def definition(line: str) -> dict[str, Any]:
        return {"jobnets": {"a": {"params": {"地域": "東", "month": "1"}, "jobs": {"main": {"run": line}}}}}

    for line in ("echo $PARAM_地域", 'echo "${PARAM_地域}"'):
        with pytest.raises(DefinitionError, match="give the parameter 地域 an ASCII name"):
            read([definition(line)])
    assert read([definition("echo $PARAM_MONTH月")]).jobnets
