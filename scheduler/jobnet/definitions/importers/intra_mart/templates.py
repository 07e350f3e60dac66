"""Makes the keys of a job from the user's command or URL, in which `{id}` stands for the id of an intra-mart job."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from jobnet.definitions.names import check_text
from jobnet.errors import BadInput

_ID = "{id}"
_ESCAPE_OR_VARIABLE = r"\\. | \$\{\w+\} | \$\([\w\ ./~$-]*\) | \$\w++(?!\Z)"
_IN_DOUBLE_QUOTES = rf"""(?: {_ESCAPE_OR_VARIABLE} | [^"\\`$] )*+"""
_BEFORE_AN_ID = re.compile(
    rf"""(?: {_ESCAPE_OR_VARIABLE} | '[^']*' | "{_IN_DOUBLE_QUOTES}" | (?<=\w)\# | (?!<<|\(\()[^'"\\`$\#] )*+
    (?: (?P<single>'[^']*) | (?P<double>"{_IN_DOUBLE_QUOTES}) )?""",
    re.VERBOSE | re.DOTALL,
)
"""Shell text after which it is certain whether quotes are open, and which ones."""
_SECOND_SHELL = re.compile(r"\b(ssh|su|eval|runuser)\b|sh\s+(-\S+\s+)*-\w*c\b|\|\s*\S*sh\b")
_CURL = (
    # A redirect, as to a sign-in page, is to fail here as it does in an `http` job.
    "curl --silent --show-error --fail --globoff --location --max-redirs 0 "
    """--header 'Content-Type: application/json' --data-binary "@$JOBNET_PARAMS" """
)

Params = Mapping[str, str]


class Command:
    """A shell line."""

    def __init__(self, template: str) -> None:
        self._template = template
        self._parts = _split("--command", template)
        self._open_quotes = []
        for count in range(1, len(self._parts)):
            if not (before := _BEFORE_AN_ID.fullmatch(_ID.join(self._parts[:count]))):
                raise BadInput(
                    "--command: an id cannot be quoted safely there; put {id} before any comment, here-document "
                    "or substitution, and not directly after a backslash or a variable"
                )
            self._open_quotes.append(before.lastgroup)
        try:
            shlex.split(template)
        except ValueError:
            raise BadInput("--command: a quote is not closed") from None

    def takes_params(self, *, from_triggers: bool) -> bool:
        """Says whether its jobs get the run's parameters. If not, they hold their own."""
        return True

    def job(self, job_id: str, fixed: Params | None) -> dict[str, Any]:
        if _SECOND_SHELL.search(self._template) and not re.fullmatch(r"[\w.:@-]+", job_id):
            raise BadInput("its id is not safe in a command that passes it to a second shell")
        spellings = {
            None: "'" + job_id.replace("'", r"'\''") + "'",
            "single": job_id.replace("'", r"'\''"),
            "double": re.sub(r'[$`"\\]', r"\\\g<0>", job_id),
        }
        rest = (spellings[quotes] + part for quotes, part in zip(self._open_quotes, self._parts[1:], strict=True))
        return {"run": self._parts[0] + "".join(rest)}


class Url:
    """An address to which a job posts its parameters as JSON."""

    def __init__(self, template: str) -> None:
        self._parts = _split("--url", template.strip())
        with suppress(ValueError):
            url = urlsplit(template.strip())
            fits = url.scheme in ("http", "https") and url.hostname and url.port != 0
            if fits and _ID not in url.netloc + url.fragment and not re.search(r"%\w?\{id\}|\s", template.strip()):
                return
        raise BadInput("--url: expected an http:// or https:// address with {id} in its path or query, and no space")

    def takes_params(self, *, from_triggers: bool) -> bool:
        """Says whether its jobs get the run's parameters. The body of an `http` job is the same for every trigger."""
        return from_triggers

    def job(self, job_id: str, fixed: Params | None) -> dict[str, Any]:
        if not job_id.strip("."):
            raise BadInput("its id would lead to another path of the URL")
        url = quote(job_id, safe="").join(self._parts)
        return {"run": _CURL + shlex.quote(url)} if fixed is None else {"http": url, "json": dict(fixed)}


def _split(option: str, template: str) -> list[str]:
    if _ID not in check_text(template):
        raise BadInput(f"{option} needs {_ID}, which stands for the id of the job")
    return template.split(_ID)
