"""Users' values come back from a job's Python process as they went in, but for what cannot be stored."""

import math

import pytest

from jobnet_worker.runners.capture import Capture


@pytest.mark.parametrize(
    "value",
    [
        [math.nan, math.inf, -math.inf, None],
        [10**30, -(2**63) - 1, 2**64, 1e16, 1e-7, 5e-324, -0.0, 1.0, True],
        {"é\n\u2028": ["😀", "null"]},
        ["x" * 100] * 5000,
    ],
    ids=["not finite", "numbers", "text", "longer than a socket holds"],
)
def test_a_value_passes_both_ways_unchanged(node, value):
    result = node.run({"value": value}, call="functions:echo")
    assert result.output == ascii(value) + "\n"
    assert repr(result.outputs) == repr({"value": value})


def test_a_lone_surrogate_reaches_the_function_and_is_not_stored(node):
    result = node.run({"value": ["a\udc80", "\0"]}, call="functions:echo")
    assert (result.output, result.outputs) == ("['a\\udc80', '\\x00']\n", {"value": ["a?", "\ufffd"]})


def test_a_secret_is_masked_at_any_depth(node):
    secret = 'pass"word'
    (node.folder / "secrets" / "acme" / "key").write_text(secret)
    value = [{secret: [f"a {secret}", 1]}, "plain"]
    result = node.run({"value": value}, call="functions:echo", env={"KEY": {"secret": "key"}})
    assert result.outputs == {"value": [{"***": ["a ***", 1]}, "plain"]}


@pytest.mark.parametrize(("last", "shown"), [(b"sec", "sec"), (b"\xc3", "\ufffd"), (b"word", "word")])
def test_output_that_was_held_back_is_shown_at_the_end(last, shown):
    forwarded = []
    capture = Capture(forwarded.append)
    capture.hide(["secret"])
    for piece in (b"\xc3", b"\xa9 sec", b"ret\n", last):
        capture.add(piece)
    capture.end()
    assert capture.text() == "".join(forwarded) == f"é ***\n{shown}"
