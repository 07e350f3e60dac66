"""Turns the condition of a judgment job into a `when` on exit codes, or into a job that tests it."""

import operator
from collections.abc import Callable
from itertools import groupby
from typing import Any

from jobnet.definitions.exit_codes import HIGHEST
from jobnet.definitions.importers.jp1.commands import code_range, path_of
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.shell import MACRO, Macros, Words
from jobnet.definitions.importers.jp1.units import Unit
from jobnet.timing.hints import quoted

_COMPARISONS = ("gt", "ge", "lt", "le", "eq", "ne")
_TEXT_TESTS = {
    "sce": "[ {value} = {text} ]",
    "sne": "[ {value} != {text} ]",
    "spe": "case {value} in *{text}*) true;; *) false;; esac",
    "spn": "case {value} in *{text}*) false;; esac",
    "snn": "[ -n {value} ]",
    "snl": "[ -z {value} ]",
}


def tests_a_code(unit: Unit) -> bool:
    return (unit.value("ej") or "gt") in (*_COMPARISONS, "ri", "ro")


def when_true(reading: Reading, highest_success: int, *, after_failure: bool) -> dict[str, str]:
    """Returns the `when` of a job that runs if the condition holds. A job with no exit code counts as 0."""
    is_true = _condition(reading)
    at_zero = "activate" if is_true(0) else "pass"
    when = {"finished": "pass", "error": at_zero} if after_failure else {"finished": at_zero}
    codes = range(highest_success + 1, HIGHEST + 1) if after_failure else range(1, highest_success + 1)
    for verdict, run in groupby(codes, is_true):
        if verdict != is_true(0):
            found = list(run)
            when[code_range(found[0], found[-1])] = "activate" if verdict else "pass"
    return when


def _condition(reading: Reading) -> Callable[[int], bool]:
    if (test := reading.text("ej") or "gt") in _COMPARISONS:
        reference = reading.number("ejc") or 0
        return lambda code: bool(getattr(operator, test)(code, reference))
    first, last = _bounds(reading, "ejl", "ejh")
    return lambda code: (first <= code <= last) == (test == "ri")


def _bounds(reading: Reading, lower: str, upper: str) -> tuple[int, int]:
    """Returns the first and the last number that are inside."""
    first, last = reading.number(lower), reading.number(upper)
    if first is None or last is None:
        raise NoEquivalent("ej", f"a range needs {lower} and {upper}")
    return first + (reading.word("ejm", "ge", "gt") == "gt"), last - (reading.word("eju", "le", "lt") == "lt")


def testing_job(reading: Reading, macros: Macros) -> dict[str, Any]:
    """Returns a job that tests a file or a variable. It exits with 0 for true and 1 for false."""
    words, test = Words(reading, macros), reading.text("ej")
    if test in ("ef", "nf") and (path := path_of(reading, "ejf")):
        line = f"[ {'! ' * (test == 'nf')}-e {words.word('ejf', path)} ]"
    elif name := MACRO.fullmatch(f"?{reading.text('ejv').strip('?')}?"):
        line = _variable_test(reading, words, test, f'"${macros.variable(reading, "ejv", name[1])}"')
    else:
        raise NoEquivalent("ej", f"the condition {quoted(test)} has no file or variable to test")
    reading.lose("ej", "a job tests the condition, and the run ends as a warning if it is false", changes_runs=False)
    return {"run": "\n".join([*words.guards("exit 2"), line]), "warn_codes": 1}


def _variable_test(reading: Reading, words: Words, test: str, value: str) -> str:
    if test in _TEXT_TESTS:
        return _TEXT_TESTS[test].format(value=value, text=words.word("ejt", reading.text("ejt")))
    if test[:1] == "v" and test[1:] in _COMPARISONS:
        return f"[ {value} -{test[1:]} {reading.number('eji') or 0} ]"
    if test not in ("vri", "vro"):
        raise NoEquivalent("ej", f"the condition {quoted(test)} has no equivalent")
    first, last = _bounds(reading, "ejs", "ejg")
    if test == "vri":
        return f"[ {value} -ge {first} ] && [ {value} -le {last} ]"
    return f"[ {value} -lt {first} ] || [ {value} -gt {last} ]"
