"""The messages between the leader and workers, as JSON. Times and durations are in microseconds."""

from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import field

from jobnet_worker import values
from jobnet_worker.runners import outcome
from jobnet_worker.work import WorkJson

VERSION = 1
WITHDRAWN = outcome.WITHDRAWN


class _Message(msgspec.Struct, omit_defaults=True):
    pass


class Order(_Message):
    attempt: str
    tenant: str
    jobnet: str
    job: str
    run: str
    scheduled_at: str
    business_date: str
    work: WorkJson
    params: dict[str, Any]
    lease: int
    timeout: int | None = None
    again: dict[str, Any] | None = None
    number: int = 1
    """Which attempt of its job this is."""
    grace: int = 5_000_000
    followed: bool = True
    """Whether another job may read its outputs."""
    generation: int = 0
    """It grows with each `node reload`."""
    traceparent: str | None = None
    ready_at: int | None = None
    """With a trace: since when the attempt has waited."""
    large: dict[str, str] = field(default_factory=dict)
    """For each parameter that the worker is to fetch, the id of its value."""
    bulk: str | None = None
    """For a long order, the id of a value that holds its `work` and `params`."""
    lapses_at: float = 0
    """After this second of the worker's monotonic clock, the attempt must not start."""
    stamp: int = 0
    """That of the pass which stored it, or of a later one. The worker keeps the highest."""
    gaps: list[tuple[int, int]] = field(default_factory=list)
    """The database has no stamp between these. They are those above the last that the leader has heard of the node."""
    result_wanted: bool = False
    """Whether a job follows it, or follows one that holds it."""
    idle_timeout: int | None = None
    dates: list[str] = field(default_factory=list)
    """The parameters that are expected to be dates."""
    token: str | None = None
    """For the API."""
    earlier: list[str] = field(default_factory=list)
    """For a task, the ids of the job's latest earlier attempts. One that was lost may have left a lock."""
    reports_load: bool = False
    """Whether the worker is to tell when the job's own code begins, since a rate may count from then."""


class Began(_Message):
    attempt: str
    at: int


class Loaded(_Message):
    """The job's own code has had a moment to make its call. It is sent only for an order with `reports_load`."""

    attempt: str
    at: int


class Result(_Message):
    attempt: str
    state: str
    at: int
    started_at: int | None = None
    exit_code: int | None = None
    detail: str | None = None
    outputs: dict[str, Any] = field(default_factory=dict)
    output: str = ""
    output_bytes: int | None = None
    """Before anything was cut. None if the process that had the output died."""
    retry_in: int | None = None
    again: dict[str, Any] | None = None
    may_retry: bool = True
    retry_after: str | None = None
    spacing: int | None = None
    """These five are those of its `Outcome`."""
    loaded_at: int | None = None
    """As in `Loaded`, which is not sent for a job that ends at once."""

    @classmethod
    def of(cls, attempt: str, ended: outcome.Outcome, at: int, started_at: int, output: str, size: int) -> "Result":
        how = ended.exit_code, ended.detail, ended.outputs, output, size
        after = ended.retry_in, ended.again, ended.may_retry, ended.retry_after, ended.spacing
        return cls(attempt, ended.state, at, started_at, *how, *after)


class Listing(_Message):
    node: str
    glob: str
    files: list[tuple[str, str, int]]
    """Each settled file's path, signature and time of arrival."""
    settle: int = 10_000_000


class Watch(NamedTuple):
    glob: str
    settle: int

    @property
    def key(self) -> str:
        return f"{self.settle} {self.glob}"

    @classmethod
    def of(cls, key: str) -> "Watch":
        settle, _, glob = key.partition(" ")
        return cls(glob, int(settle))


class Beat(_Message):
    node: str
    incarnation: str
    """`folder.start.random`: the state folder's id, and how many workers have started from it."""
    serial: int
    state: str
    """`up`, `stalled`, `unfit`, `stopping` or `gone`. From `stopping` on, what it does not hold will never start."""
    flags: dict[str, Any]
    held: dict[str, int | None]
    """Each attempt in its journal, with its start if known."""
    protocol: int = 1
    trusted: list[str] | None = None
    """The only tenants that it may serve, if it has secrets to keep apart."""
    monotonic: float = 0
    at: int | None = None
    """These are its two clocks as it sent this."""
    problem: str | None = None
    """Why it is `unfit`."""
    running: int = 0
    """How many of those that it holds are not known to have ended."""
    database: str = ""
    stamp: int = 0
    """The highest that it has seen of the database with that id."""
    loaded: dict[str, int] = field(default_factory=dict)
    """The time of each `Loaded` among those that it holds, in case that report was lost."""


class Directive(_Message):
    """The leader's whole will for a worker, so that the next one makes up for any that is lost."""

    cap: int
    watches: dict[str, str]
    """By the key of each `Watch`, a mark that changes when someone new waits for it."""
    stop: list[str]
    drop: list[str]
    tenants: list[str] | None = None
    """All of the cluster's, for a worker that names those that it trusts."""
    recall: list[str] = field(default_factory=list)
    """Attempts to give back if they have not begun."""
    mark: int = 0
    """That of the write which brought it."""
    database: str = ""
    stamp: int = 0
    """That database's id, and the stamp of the last pass which changed anything there."""
    gaps: list[tuple[int, int]] = field(default_factory=list)
    """As an order's."""


Report = Began | Loaded | Result | Listing
Message = Order | Report | Beat | Directive
M = TypeVar("M", bound=Message)

_KINDS: dict[str, type[Message]] = {
    kind.__name__: kind for kind in (Order, Began, Loaded, Result, Listing, Beat, Directive)
}
_READERS = {
    f'[{VERSION},"{name}"'[:8].encode(): msgspec.json.Decoder(tuple[int, str, kind]).decode  # type: ignore[valid-type]
    for name, kind in _KINDS.items()
}
"""By how a message begins."""


def encode(message: Message) -> str:
    write = values.dumps if isinstance(message, Order | Result) else msgspec.json.encode
    return write((VERSION, type(message).__name__, message)).decode()


def decode(text: str | bytes) -> Message:
    """Raises ValueError for anything but a whole message of this version. A newer sender's extra fields are ignored.

    A result's large outputs are left as their JSON.
    """
    data = text.encode() if isinstance(text, str) else text
    if (read := _READERS.get(data[:8])) and (len(data) <= values.LARGE_BYTES or not data.startswith(b'"Result"', 3)):
        try:
            message: Message = read(data)[2]
        except msgspec.DecodeError:
            pass
        else:
            return message
    try:
        version, name, fields = _read_by_field(data)
        if version != VERSION:
            raise ValueError(f"a message of protocol version {version}, not {VERSION}")
        return msgspec.convert(fields, _KINDS[name])
    except (KeyError, TypeError) as error:
        raise ValueError(f"not a message: {error!r}") from error


def _read_by_field(text: bytes) -> tuple[int, str, dict[str, Any]]:
    try:
        version, name, raw = msgspec.json.decode(text, type=tuple[int, str, dict[str, msgspec.Raw]])
    except msgspec.DecodeError:
        version, name, fields = values.loads(text)
        raw = {key: msgspec.Raw(values.dumps(each)) for key, each in dict(fields).items()}
    return version, name, {key: (values.load_packed if key == "outputs" else values.loads)(raw[key]) for key in raw}


def decode_as(kind: type[M], text: str | bytes) -> M:
    message = decode(text)
    if not isinstance(message, kind):
        raise ValueError(f"a {type(message).__name__} where a {kind.__name__} belongs")
    return message


def succeeds(newer: str, older: str) -> bool:
    """Whether an incarnation took over the other's state folder, which proves that one's jobs dead."""
    (folder, start, _), (older_folder, older_start, _) = newer.split("."), older.split(".")
    return folder == older_folder and int(start) > int(older_start)
