"""Parameters as variables, as many of them as a process can be started with.

Linux takes about 2 MiB of arguments and variables in all. Half of that is left for the commands that a job runs.
"""

import re
from collections.abc import Iterable
from typing import Any

from jobnet_worker import results
from jobnet_worker.runners.outcome import CannotRun
from jobnet_worker.work import Shell, Work, text_of, variable_of

VALUE_BYTES = 64 * 2**10
TOTAL_BYTES = 2**20
_OVERHEAD = 10
"""Besides a variable's name and value, the kernel counts the `=`, a NUL and a pointer."""


def bytes_of(variables: dict[str, str]) -> int:
    """The room that these variables take in a new process."""
    return _length("".join(variables) + "".join(variables.values())) + _OVERHEAD * len(variables)


def named_in(line: str) -> list[str]:
    """The parameters' variables that a command names, also without a `$`, as `printenv PARAM_DAY` does."""
    return re.findall(r"\bPARAM_\w+", line)


class ParamVariables:
    """One attempt's parameters, as the variables that it gets and those that it does not."""

    def __init__(self, params: dict[str, Any]) -> None:
        self._names = {variable_of(name): name for name in params if not results.is_result(name)}
        self.kept: dict[str, str] = {}
        self.left_out: dict[str, str] = {}
        """By variable, why a job does not get it."""
        self._unkept: dict[str, str] = {}
        """The same for the list of a `for_each` job's results, which is a parameter only if it could be kept."""
        for variable, name in self._names.items():
            if (text := _text_if_short(params[name])) is None:
                self.left_out[variable] = "it is over 64 KiB"
            else:
                self.kept[variable] = text
        for job, entry in results.by_job(params).items() if len(self._names) < len(params) else ():
            if isinstance(entry, str) and (variable := variable_of(job)) not in self._names:
                self._unkept[variable] = f"the result of job {job} {entry}"

    def fit_beside(self, other_bytes: int) -> None:
        """Leave out the largest, until the rest and the job's other variables are within the total."""
        excess = other_bytes + bytes_of(self.kept) - TOTAL_BYTES
        if excess <= 0:
            return
        sizes = [(bytes_of({variable: text}), variable) for variable, text in self.kept.items()]
        for size, variable in sorted(sizes, reverse=True):
            del self.kept[variable]
            self.left_out[variable] = "the job's variables are over 1 MiB in all, and it is among the largest"
            if (excess := excess - size) <= 0:
                break

    def require(self, variables: Iterable[str], work: Work) -> None:
        """Raises CannotRun if one of these was left out, since the job would go on with an empty value."""
        for variable in variables:
            if variable in self._unkept:
                raise CannotRun(f"${variable} is not set, since {self._unkept[variable]}.")
            if why := self.left_out.get(variable):
                advice = "Read it from the file $JOBNET_PARAMS" if isinstance(work, Shell) else "Take it as an argument"
                raise CannotRun(f"the parameter {self._names[variable]} is not in ${variable}, since {why}. {advice}.")


def _text_if_short(value: Any) -> str | None:
    """A list of megabytes is not written out, since its start already shows that it is too long."""
    count = 128
    while isinstance(value, list) and count < len(value):
        if len(text_of(value[:count])) > VALUE_BYTES:
            return None
        count *= 8
    text = text_of(value)
    return text if len(text) <= VALUE_BYTES and _length(text) <= VALUE_BYTES else None


def _length(text: str) -> int:
    return len(text.encode(errors="replace"))
