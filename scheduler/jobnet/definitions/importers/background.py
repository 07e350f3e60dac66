"""Cron lets a command's background processes go on. jobnet ends them with their job, so the job must wait."""

import re

_TEXT = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*|\$\(\([^()]*\)\)""")
_AMPERSAND = re.compile(r"(?<![&<>|;])&(?!&)")
_IN_ANOTHER_SHELL = re.compile(r"""(?:sh|su)\b.*\s-\w*c\s+["'].*(?<![&<>|])&[\s"']""")


def awaiting_background(command: str, shell: str) -> str:
    """The command, changed if need be so that it ends only when all its work has."""
    code = _TEXT.sub(lambda text: (" " if text[0].startswith("#") else "_") * len(text[0]), command).rstrip()
    found = [each.start() for each in _AMPERSAND.finditer(code)]
    if shell.endswith(("bash", "zsh")):
        # To /bin/sh, `work &> log` is `work &` and then `> log`.
        found = [at for at in found if not code.startswith("&>", at)]
    inside = _IN_ANOTHER_SHELL.search(command)
    if found == [len(code) - 1] and not inside:
        return command[: found[0]].rstrip()
    if inside or (found and re.search(r"[(`|]|\bdisown\b", code)):
        # `wait` knows only the shell's own children. Every descendant holds this pipe open, and so keeps `cat` alive.
        return f"{{ {command}\n}} 9>&1 | cat"
    return f"{command}\ncode=$?; wait; exit $code" if found else command
