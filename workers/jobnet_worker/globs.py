"""Many globs against one look at the disk. They mean what they do in Python's `glob`, with `recursive=True`.

Each folder is listed once. A pattern is then tried only on the names that share its fixed start or end, so thousands
of globs on one large folder cost no more than their sum.
"""

import fnmatch
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

_WILD = re.compile(r"[*?[]")
_FIXED_END = re.compile(r"[^*?\]]*\Z")


class _Folder:
    def __init__(self, path: str) -> None:
        try:
            with os.scandir(path) as found:
                self.entries = {entry.name: entry for entry in found}
        except OSError:
            self.entries = {}

    @cached_property
    def _forwards(self) -> list[str]:
        return sorted(self.entries)

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(name[::-1] for name in self.entries)

    def matching(self, part: str) -> list[str]:
        start, end = _WILD.split(part, maxsplit=1)[0], _FIXED_END.findall(part)[0][::-1]
        by_start, by_end = _range(self._forwards, start), _range(self._backwards, end)
        if len(by_start) <= len(by_end):
            names = [self._forwards[index] for index in by_start]
        else:
            names = [self._backwards[index][::-1] for index in by_end]
        return [name for name in fnmatch.filter(names, part) if part.startswith(".") or not name.startswith(".")]


def _range(names: list[str], start: str) -> range:
    return range(bisect_left(names, start), bisect_left(names, start + "\U0010ffff"))


class Snapshot:
    def __init__(self) -> None:
        self._folders: dict[str, _Folder] = {}
        self._below: dict[str, list[str]] = {}

    def _folder(self, path: str) -> _Folder:
        if path not in self._folders:
            self._folders[path] = _Folder(path)
        return self._folders[path]

    def expand(self, pattern: str, workdir: str) -> list[str]:
        """The paths that may match. Those that end in a fixed name need not exist."""
        paths = ["/" if pattern.startswith("/") else workdir]
        parts = [part for part in pattern.split("/") if part]
        if parts[-1:] == ["**"]:
            parts.append("*")
        for part in parts:
            if part == "**":
                paths = [each for path in paths for each in self._with_subfolders(path)]
            elif _WILD.search(part):
                paths = [os.path.join(path, name) for path in paths for name in self._folder(path).matching(part)]
            else:
                paths = [os.path.join(path, part) for path in paths]
        return sorted(set(paths))

    def _with_subfolders(self, top: str) -> list[str]:
        if top not in self._below:
            found = self._below[top] = [top]
            for path in found:
                entries = self._folder(path).entries.values()
                found += [entry.path for entry in entries if entry.name[0] != "." and os.path.isdir(entry)]
        return self._below[top]

    def contents(self, top: str) -> Iterator[os.DirEntry[str]]:
        """All that is in a folder, at any depth, hidden or not. Links are not followed."""
        folders = [top]
        for path in folders:
            for entry in self._folder(path).entries.values():
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
