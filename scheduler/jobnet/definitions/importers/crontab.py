"""Turns each line of a crontab into a jobnet."""

import os.path
import re
from pathlib import PurePosixPath
from typing import Any, Literal

from jobnet.definitions.importers.background import awaiting_background
from jobnet.definitions.importers.draft import Draft
from jobnet.errors import BadInput
from jobnet.timing.instants import parse_zone

Cron = Literal["debian", "cronie"]
"""cronie honours CRON_TZ and RANDOM_DELAY. To Debian's cron they are variables like any other."""

_HEADING = [
    "Imported from a crontab. As under cron, runs may overlap, and times that pass in an outage are not made up for.",
    "A run that finds no free slot waits for one, so give the node --jobnets for all that must run at once.",
    "Jobs run as the worker's user, with the worker's variables (PATH too) except those set here.",
]
_VARIABLE = re.compile(r"""(?P<quote>["']?)(?P<name>[^\s="'@*\d][^\s="']*)(?P=quote)\s*=\s*(?P<value>.*)""")
# cronie's leading dash only keeps a job out of the system log.
_JOB = re.compile(r"-?(?P<schedule>@\S+|[\d*~]\S*(?:\s+\S+){4})\s+(?P<rest>\S.*)")
_USER_AND_COMMAND = re.compile(r"(\w[\w.@-]*\$?)\s+(\S.*)")
_MAIL_VARIABLES = {"MAILTO", "MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING"}
_SECRET_NAME = re.compile(r"PASSW|SECRET|TOKEN|_KEY$|_PWD$", re.IGNORECASE)
_CRONIE_VARIABLES = ("CRON_TZ", "RANDOM_DELAY")
_STOCK_COMMENTS: dict[str, Cron] = {
    "# Edit this file to introduce tasks to be run by cron.": "debian",
    "# /etc/crontab: system-wide crontab": "debian",
    "# For details see man 4 crontabs": "cronie",
}
_DAMAGED = "\N{REPLACEMENT CHARACTER}"


def import_crontab(text: str, *, source: str, system: bool, timezone: str, cron: Cron | None = None) -> Draft:
    """`system` says that a user's name precedes each command. Without `cron`, the file's stock comments may tell it."""
    cron = cron or next((each for comment, each in _STOCK_COMMENTS.items() if comment in text), None)
    draft = Draft(_HEADING, timezone)
    variables: dict[str, str] = {}
    comments: list[str] = []
    for number, written in enumerate(re.split(r"\r{0,2}\n|\r", text), 1):
        line, origin = written.lstrip(), f"{source}, line {number}"
        if line.startswith("#"):
            comments.append(line[1:].removeprefix(" "))
        elif not line:
            draft.comment(comments)
            comments = []
        elif variable := _VARIABLE.fullmatch(line):
            name, value = variable["name"], _unquoted(variable["value"])
            if _DAMAGED in line:
                raise BadInput(f"{origin}: this line is not UTF-8; convert the file, for example with iconv")
            if cron is None and name in _CRONIE_VARIABLES and value.lstrip("0") not in ("", timezone):
                raise BadInput(
                    f"{origin}: cronie (Red Hat, Fedora, SUSE, Arch) honours {name}, and the cron of Debian and Ubuntu "
                    "ignores it; say which one ran this file, with --cron cronie or --cron debian"
                )
            variables[name] = value
            if note := _variable_note(name, value, cron):
                draft.notes.append(f"{origin}: {note}")
        else:
            try:
                name, jobnet, notes = _jobnet(line, variables, system, cron)
                draft.add(origin, name, jobnet, comments, notes)
            except BadInput as error:
                draft.leave_out(origin, str(error), [*comments, line])
            comments = []
    draft.comment(comments)
    if draft.names and not system:
        draft.notes.append(f"{source}: jobs run as the worker's user, so start the worker as this crontab's owner")
    return draft


def installed_cron() -> Cron | None:
    """This machine's, if it has exactly one."""
    debian = os.path.exists("/var/lib/dpkg/info/cron.list") and os.path.exists("/usr/sbin/cron")
    cronie = os.path.exists("/usr/bin/cronnext")
    return None if debian == cronie else "debian" if debian else "cronie"


def _unquoted(value: str) -> str:
    value = value.rstrip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _variable_note(name: str, value: str, cron: Cron | None) -> str | None:
    if name in _CRONIE_VARIABLES and cron == "debian":
        return f"Debian's cron ignores {name}, so it moves no time here either"
    if name == "PATH" and "$" in value:
        return "cron does not expand $ in PATH, so those folders were never searched, and are left out"
    if name in _MAIL_VARIABLES:
        return f"{name} has no effect: output is kept for `jobnet logs`, not mailed, and `notify` reports failures"
    if value and _SECRET_NAME.search(name):
        return f"{name} will be stored with the definition; if it is a secret, write {{secret: {name}}} as its value"
    return None


def _jobnet(
    line: str, variables: dict[str, str], system: bool, cron: Cron | None
) -> tuple[str, dict[str, Any], list[str]]:
    if _DAMAGED in line:
        raise BadInput("this line is not UTF-8")
    match = _JOB.fullmatch(line)
    if not match:
        raise BadInput("this is neither NAME=value nor five time fields and a command")
    settings = {name: variables[name] for name in _CRONIE_VARIABLES if name in variables and cron == "cronie"}
    trigger = _trigger(" ".join(match["schedule"].split()), settings)

    rest, notes = match["rest"], []
    folder = variables.get("HOME") or (None if system else "~")
    if system:
        user_and_command = _USER_AND_COMMAND.fullmatch(rest)
        if not user_and_command:
            raise BadInput("a system crontab has a user and then a command; for a user's crontab, omit --system")
        user, rest = user_and_command.groups()
        folder = folder or _home_of(user)
        notes.append(_user_note(user, folder))
    elif (first_word := rest.split()[0]) in ("root", "nobody", "www-data"):
        notes.append(f"{first_word!r} was read as a command; if it is a user, import again with --system")

    command, stdin = _command_and_input(rest)
    env = {name: value for name, value in variables.items() if name not in settings}
    if "$" in env.get("PATH", ""):
        env["PATH"] = ":".join(each for each in env["PATH"].split(":") if "$" not in each) or "/usr/bin:/bin"
    awaited = awaiting_background(command, variables.get("SHELL", "/bin/sh"))
    if awaited != command:
        notes.append("it put work in the background with &; the job now lasts until that work ends")
    job = {"run": awaited, "stdin": stdin, "shell": variables.get("SHELL"), "cwd": folder, "env": env}
    jobs = {"main": {key: value for key, value in job.items() if value or key == "run"}}
    return _name_for(command), {"overlap": "allow", "triggers": {"schedule": trigger}, "jobs": jobs}, notes


def _trigger(schedule: str, variables: dict[str, str]) -> dict[str, Any]:
    if schedule.lower() == "@reboot":
        raise BadInput("no trigger equals @reboot; run `jobnet submit` from a start-up script instead")
    trigger: dict[str, Any] = {"cron": schedule}
    if zone := variables.get("CRON_TZ"):
        trigger["timezone"] = parse_zone(zone).key
    if minutes := variables.get("RANDOM_DELAY", "").lstrip("0"):
        trigger["jitter"] = f"{minutes}m"
    # Cron starts every line whatever else is running, and none for the time in which it was down.
    return trigger | {"start_within": "forever", "catch_up": False}


def _home_of(user: str) -> str | None:
    folder = os.path.expanduser(f"~{user}") if user.isprintable() else ""
    return folder if os.path.isabs(folder) and os.path.isdir(folder) else None


def _user_note(user: str, folder: str | None) -> str:
    rights = "fewer" if user == "root" else "more"
    note = f"ran as user {user}, and will run as the worker's user, who may have {rights} privileges"
    return note if folder else f"{note}; {user} has no home folder on this machine, so set `cwd` if it matters"


def _command_and_input(text: str) -> tuple[str, str]:
    """The first bare % ends the command, and each further one ends a line of its standard input."""
    unescaped = re.sub(r"\\.|%", lambda match: {"%": "\n", r"\%": "%"}.get(match[0], match[0]), text)
    command, _, stdin = unescaped.partition("\n")
    if not command.rstrip().endswith("\\"):
        command = command.rstrip(" \t")
    return command, stdin.removesuffix("\n") + "\n" if stdin else ""


_PREPARATIONS = {"cd", ".", "source", "export", "sleep", "umask", "set", "test", "[", "[[", "command", "if"}
_WRAPPERS = re.compile(
    r"env|exec|nice|ionice|nohup|time|timeout|flock|chronic|sudo|then|bundle|(ba|da|z)?sh|(python|php)[\d.]*|perl|ruby|node"
)
_TAKES_A_VERB = {"manage", "artisan", "console", "rake", "rails", "make", "git", "docker", "systemctl", "run-parts"}


def _name_for(command: str) -> str:
    """After the program that does the work: `cd /srv && nice python manage.py clean` is `manage-clean`."""
    steps = [step.split() for step in re.split(r"&&|\|\||[;|]", re.sub(r"""["'(){}]""", " ", command[:1000]))]
    steps = [step for step in steps if step]
    work = [step for step in steps if step[0] not in _PREPARATIONS and step[0] not in ("echo", "fi")]
    for step in work + steps:
        words = [PurePosixPath(word).name for word in step if not re.search(r"^[-\d\[\]<>#]|=|\.lock$", word)]
        words = [word for word in words if word and word not in _PREPARATIONS and not _WRAPPERS.fullmatch(word)]
        if words:
            program = re.sub(r"\.(sh|bash|py|php|pl|rb|js)$", "", words[0])
            return "-".join([program, *words[1:2]] if program in _TAKES_A_VERB else [program])
    return "job"
