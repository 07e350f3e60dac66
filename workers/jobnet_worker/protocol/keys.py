"""The names of things in Redis. Each script gets all its keys in `KEYS`."""

PROTOCOL = 3
"""How orders reach a worker. A leader gives no work to a node with another number, and such a node takes none."""
SILENCE_SECONDS = 15
LONG_REPORT = 16 * 2**10
"""A longer report waits in a hash, and the list of reports has only its name. So the leader can pace its reading."""


class Keys:
    def __init__(self, namespace: str) -> None:
        self._prefix = f"{namespace}:"
        self.lease = f"{namespace}:lease"
        self.life = f"{namespace}:life"
        self.mark = f"{namespace}:mark"
        self.database = f"{namespace}:database"
        self.stamps = f"{namespace}:stamps"
        """What Redis has seen of a database's passes."""
        self.orders = f"{namespace}:orders"
        self.values = f"{namespace}:values"
        """The large values that orders refer to."""
        self.taken = f"{namespace}:taken"
        self.holders = f"{namespace}:holders"
        """For each lock, the run that holds it."""
        self.reports = f"{namespace}:reports"
        self.long_reports = f"{namespace}:long-reports"
        self.wake = f"{namespace}:wake"
        self.beats = f"{namespace}:beats"

    def queue(self, node: str, queueless: bool = False) -> str:
        return f"{self._prefix}{'queueless' if queueless else 'queue'}:{node}"

    def presence(self, token: str) -> str:
        """The channel that a scheduler listens on for as long as its process lives."""
        return f"{self._prefix}presence:{token}"

    def control(self, incarnation: str) -> str:
        return f"{self._prefix}control:{incarnation}"

    def output(self, attempt: str) -> str:
        return f"{self._prefix}output:{attempt}"
