"""The files that a trigger has fired for, so that each does so once.

A file is forgotten only long after the node that had it has stopped listing it. So one node's listing says nothing
about another's disk, and a share that is unmounted for a weekend does not make its files appear again.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from jobnet.timing.instants import DAY, Instant

GONE_FOR = 7 * DAY
GONE_FILES_REMEMBERED = 1000
"""However long ago they went."""


class KnownFile(NamedTuple):
    digest: str
    topic: str
    node: str
    gone_at: Instant | None = None


def digest_of(topic: str, path: str, signature: str) -> str:
    """It is stored, so it may never change."""
    return blake2b(f"{topic}\n{signature} {path}".encode(), digest_size=16).hexdigest()


class KnownFiles:
    """Of one trigger and topic."""

    def __init__(self, files: Iterable[KnownFile] = ()) -> None:
        self.present: dict[str, str] = {}
        """The node of each, by digest."""
        self.gone: OrderedDict[str, Instant] = OrderedDict()
        """Oldest first."""
        for file in sorted(files, key=lambda each: each.gone_at or 0):
            self.put(file)

    def __contains__(self, digest: str) -> bool:
        return digest in self.present or digest in self.gone

    def put(self, file: KnownFile) -> None:
        if file.gone_at is None:
            self.gone.pop(file.digest, None)
            self.present[file.digest] = file.node
        else:
            self.present.pop(file.digest, None)
            self.gone[file.digest] = file.gone_at

    def forget_old(self, now: Instant) -> Iterator[str]:
        while len(self.gone) > GONE_FILES_REMEMBERED and next(iter(self.gone.values())) < now - GONE_FOR:
            yield self.gone.popitem(last=False)[0]
