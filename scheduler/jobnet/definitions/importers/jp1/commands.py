"""Turns a job that runs a command into a `run` job, with a script that does what JP1 did around the command."""

import re
import shlex
from typing import Any

from jobnet.definitions.exit_codes import HIGHEST
from jobnet.definitions.importers.background import awaiting_background
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.shell import MACRO, Macros, Words

WINDOWS = re.compile(r"^(?:[A-Za-z]:|\\)\\|\.(?:exe|bat|cmd|ps1|vbs)$", re.IGNORECASE)
WINDOWS_JOB = "a Windows job has no equivalent"
_NOT_FOUND = 127
_LONGEST_COMMAND = 1023
_VARIABLE = re.compile(r"\$\{?[A-Za-z_]")
_JP1_VARIABLE = re.compile(r"\$\{?((?:AJS|JP1)\w+)")


def code_range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def command_job(reading: Reading, macros: Macros, *, is_judged: bool) -> dict[str, Any]:
    """Returns the job's keys. One that `is_judged` by a judgment job must keep its exit code."""
    words = Words(reading, macros)
    verdict = reading.word("jd", "cod", "nm", "ab", "exf", "mdf")
    failing, warning = reading.number("tho") or 0, reading.number("wth")
    if verdict != "cod":
        failing, warning = HIGHEST * (verdict == "nm"), None
    failing = min(failing, HIGHEST)
    normal = failing if warning is None else min(warning, failing)
    if is_judged and normal:
        why = "its exit code is kept for a judgment job, so one that is normal and not 0 ends as a warning"
        reading.lose("tho" if verdict == "cod" else "jd", why, changes_runs=False)
        normal = 0
    if is_judged and verdict in ("ab", "exf", "mdf"):
        reading.lose("jd", "the judgment job that follows sees only 0 or 1, and not the command's exit code")
    # A job that could not start has failed, whichever codes count as a warning.
    fail = "kill $$" if normal < failing == HIGHEST else f"exit {HIGHEST}"

    keys, before = _surroundings(reading, words, fail)
    body, program = _body(reading, words)
    if program and (verdict != "cod" or failing >= _NOT_FOUND):
        before.append(f'command -v -- {program} >/dev/null || {{ echo "The program is missing" >&2; {fail}; }}')
    lines = _judged(reading, words, verdict, normal, body)
    if normal < failing:
        keys["warn_codes"] = code_range(normal + 1, failing)
    if reading.word("jty", "q", "n") == "n":
        keys["queueless"] = True
    return {"run": "\n".join([*words.guards(fail), *before, *lines]), **keys, **_retries(reading, verdict)}


def path_of(reading: Reading, key: str) -> str:
    """Returns a path, which is taken to the letter."""
    if _VARIABLE.search(path := reading.text(key)):
        reading.lose(key, "the variable in its path is not expanded")
    return path


def _body(reading: Reading, words: Words) -> tuple[str, str]:
    """Returns the commands, and the word that names the program, if there is one."""
    text, program, arguments = reading.text("te").strip(), path_of(reading, "sc"), reading.text("prm")
    if WINDOWS.search(program):
        raise NoEquivalent("sc", WINDOWS_JOB)
    if not program.strip() and (arguments or not text):
        raise NoEquivalent("sc", "it names no program")
    for key, value in (("te", text), ("prm", arguments)):
        if found := _JP1_VARIABLE.search(value):
            reading.lose(key, f"nothing sets JP1's variable {found[1]}")
        if "&" in (start := value[:_LONGEST_COMMAND]) and awaiting_background(start, "sh") != start:
            reading.lose(key, "what it starts in the background with & is stopped when the job ends")
    word = program and words.word("sc", program)
    arguments = words.command("prm", arguments, after=f"{text}\n{shlex.quote(program)} ")
    call = f"{word} {arguments}".strip()
    return "\n".join(filter(None, (words.command("te", text), call))), word


def _surroundings(reading: Reading, words: Words, fail: str) -> tuple[dict[str, Any], list[str]]:
    """Returns the keys and the lines that set the job's folder, variables and streams."""
    keys: dict[str, Any] = {}
    lines, folder, variables = [], path_of(reading, "wkp"), path_of(reading, "ev")
    if MACRO.search(variables) or (MACRO.search(folder) and variables and not variables.startswith("/")):
        raise NoEquivalent("ev", "the path of env_file cannot depend on a macro variable")
    if MACRO.search(folder):
        lines.append(f"cd -- {words.word('wkp', folder)} || {fail}")
    elif folder.strip():
        keys["cwd"] = folder
    if variables.strip():
        keys["env_file"] = variables
    env = {}
    for name, equals, value in (each.partition("=") for each in reading.all("env")):
        if _VARIABLE.search(value):
            reading.lose("env", f"the variable in the value of {name} is not expanded")
        is_scripted = MACRO.search(value) or (name == "PATH" and "$" in value)
        if (
            not (name and equals)
            or MACRO.search(name)
            or (is_scripted and not re.fullmatch(r"[A-Za-z_]\w*", name, re.A))
        ):
            reading.lose("env", "expected NAME=value")
        elif is_scripted:
            lines.append(f"export {name}={words.word('env', value)}")
        else:
            env[name] = value
    if streams := _streams(reading, words):
        lines.append(f"command exec {streams} || {fail}")
    return keys | ({"env": env} if env else {}), lines


def _streams(reading: Reading, words: Words) -> str:
    paths = {key: path_of(reading, key) for key in ("si", "so", "se")}
    out, errors = (">>" if reading.word(key, "new", "add") == "add" else ">" for key in ("soa", "sea"))
    # Two openings of one file would overwrite each other, and the wish to keep what it holds wins.
    is_shared = paths["so"] == paths["se"]
    signs = {"si": "<", "so": max(out, errors) if is_shared else out, "se": f"2{errors}"}
    return " ".join(
        "2>&1" if key == "se" and is_shared else signs[key] + words.word(key, path)
        for key, path in paths.items()
        if path
    )


def _judged(reading: Reading, words: Words, verdict: str, normal: int, body: str) -> list[str]:
    """Returns the lines that run the commands and exit with 0 if JP1 would say that they ended normally."""
    apart, file = ["(", body, ")"], path_of(reading, "jdf")
    if verdict in ("exf", "mdf") and not file:
        raise NoEquivalent("jdf", "it names no file to judge the job by")
    if verdict == "exf":
        return [*apart, f"[ -e {words.word('jdf', file)} ]"]
    if verdict == "mdf":
        return [
            f"jp1_file={words.word('jdf', file)}; jp1_was=$(mktemp) || exit {HIGHEST}; trap 'rm -f \"$jp1_was\"' EXIT",
            'touch -r "$jp1_file" "$jp1_was" 2>/dev/null || touch -t 197001020000 "$jp1_was"',
            *apart,
            '[ -e "$jp1_file" ] && { [ "$jp1_file" -nt "$jp1_was" ] || [ "$jp1_file" -ot "$jp1_was" ]; }',
        ]
    if verdict == "ab" or normal == HIGHEST:
        return [*apart, f"exit {int(verdict == 'ab')}"]
    return [*apart, f"code=$?; [ $code -le {normal} ] || exit $code"] if normal else [body]


def _retries(reading: Reading, verdict: str) -> dict[str, Any]:
    count, pause = reading.number("rec", 1, 12) or 1, reading.number("rei", 1, 10) or 1
    first, last = reading.number("rjs") or 1, min(reading.number("rje") or HIGHEST, HIGHEST)
    if reading.word("abr", "n", "y") == "n":
        return {}
    if verdict != "cod" or first > last:
        reading.lose("abr", "retries need jd=cod, and an exit code up to 255 between rjs and rje")
        return {}
    return {"retries": count, "retry_delay": f"{pause}m", "retry_on": code_range(first, last)}
