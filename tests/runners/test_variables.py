"""Which parameters a job gets as variables, and what it is told of the others."""

import json

import pytest

MIB = 2**20
MANY_LARGE = {f"p{number}": "x" * (60_000 + number) for number in range(40)} | {"small": "kept"}
MANY_TINY = {f"p{number}": "" for number in range(120_000)}
DUMP = 'cat /proc/$$/environ > environ; cp "$JOBNET_PARAMS" params.json'


def variables_and_bytes(node):
    data = (node.folder / "environ").read_bytes()
    return dict(each.split("=", 1) for each in data.decode().split("\0")[:-1]), len(data) + 8 * data.count(0)


def test_each_value_is_text(node):
    params = {"a-b.c": "é", "flag": True, "none": None, "items": [1, "é", {"a": float("nan")}]}
    result = node.run(params, run='echo "$PARAM_A_B_C $PARAM_FLAG $PARAM_NONE $PARAM_ITEMS"')
    assert result.output == 'é true null [1, "é", {"a": NaN}]\n'


@pytest.mark.parametrize("params", [MANY_LARGE, MANY_TINY], ids=["large", "tiny"])
def test_variables_stay_within_the_total_and_the_file_has_all(node, params):
    assert node.run(params, run=DUMP).state == "finished"
    assert MIB - 62_000 < variables_and_bytes(node)[1] <= MIB
    assert json.loads((node.folder / "params.json").read_text()) == params


def test_the_largest_are_left_out_and_env_counts_too(node):
    node.run(MANY_LARGE, run=DUMP, env={"WIDE": "x" * 120_000})
    kept = {name for name in variables_and_bytes(node)[0] if name.startswith("PARAM_")}
    assert kept == {"PARAM_SMALL", *(f"PARAM_P{number}" for number in range(15))}


@pytest.mark.parametrize(
    ("value", "kept"),
    [("é" * 2**15, True), ("é" * 2**15 + "x", False), ([0] * 21_845, True), ([0] * 21_846, False), ([0] * MIB, False)],
    ids=["text", "longer text", "list", "longer list", "huge list"],
)
def test_one_value_may_have_64_kib(node, value, kept):
    node.run({"wide": value}, run=DUMP)
    assert ("PARAM_WIDE" in variables_and_bytes(node)[0]) == kept


@pytest.mark.parametrize("line", ["echo $PARAM_P39", "echo ${PARAM_P39:-none}", ["printenv", "PARAM_P39"]])
def test_a_line_that_names_one_that_is_left_out_does_not_start(node, line):
    result = node.run(MANY_LARGE, run=line)
    assert (result.state, result.exit_code, result.output) == ("error", None, "")
    assert result.detail == (
        "It could not be started: the parameter p39 is not in $PARAM_P39, since the job's variables are over 1 MiB "
        "in all, and it is among the largest. Read it from the file $JOBNET_PARAMS."
    )


def test_a_name_that_only_resembles_one_that_is_left_out_is_no_mistake(node):
    params = {"wide": "x" * 70_000, "wider": "yes"}
    assert node.run(params, run="echo $PARAM_WIDER$MY_PARAM_WIDE").output == "yes\n"
    assert "since it is over 64 KiB" in node.run(params, run="echo $PARAM_WIDE").detail


def test_expand_env_refuses_one_that_is_left_out(node):
    keys = {"env": {"COPY": "${PARAM_P39}"}, "expand_env": True}
    assert "p39 is not in $PARAM_P39" in node.run(MANY_LARGE, run="true", **keys).detail
    assert node.run(MANY_LARGE, call="functions:nothing", **keys).detail.endswith("Take it as an argument.")
    keys["env"] = {"COPY": "$$PARAM_P39 $PARAM_SMALL"}
    assert node.run(MANY_LARGE, run='echo "$COPY"', **keys).output == "$PARAM_P39 kept\n"


def test_a_function_gets_every_parameter_and_can_start_a_process(node):
    outputs = node.run(MANY_LARGE, call="functions:spawn").outputs
    assert outputs["params"] == len(MANY_LARGE) and MIB - 62_000 < outputs["bytes"] <= MIB
