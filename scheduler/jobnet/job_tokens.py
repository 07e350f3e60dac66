"""The token of an attempt with `api: true`. It says where its secret is stored, which is in that attempt's record."""

import re
from typing import NamedTuple

NO_ACCESS = (
    "A job does not get its worker's access to the cluster. Give it `api: true`, on a worker that has JOBNET_URL."
)
ONLY_SOME = "A job's token can read, submit, signal, schedule and cancel, and nothing else."
_PREFIX = "jobnet_job_"


class JobToken(NamedTuple):
    run: str
    job: str
    secret: str

    def __str__(self) -> str:
        return f"{_PREFIX}{self.run}_{self.job.encode().hex()}_{self.secret}"

    @classmethod
    def read(cls, text: str) -> "JobToken | None":
        """None for any other kind of token."""
        found = re.fullmatch(rf"{_PREFIX}([0-9a-f]+)_((?:(?!00)[0-9a-f]{{2}})+)_([0-9a-f]+)", text)
        return cls(found[1], bytes.fromhex(found[2]).decode(errors="replace"), found[3]) if found else None
