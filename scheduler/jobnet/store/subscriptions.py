"""Which topics triggers await, as the leader asks at the end of each run."""

from sqlalchemy import Connection, bindparam, func, select

from jobnet.store import direct, rows, tables

READ_AT_ONCE = 2000
"""A tenant with more subscriptions is asked about topic by topic, and as many answers are kept."""

_NONE: set[str] = set()
_topics = tables.subscriptions.c
_OF_TENANT = select(_topics.topic).where(_topics.tenant == bindparam("tenant"))
_FIRST = _OF_TENANT.order_by(_topics.topic).limit(bindparam("limit"))
_ONE = _OF_TENANT.where(_topics.topic == bindparam("topic")).limit(1)
_FILES = (
    select(_topics.tenant, rows.TOPIC, func.sum(_topics.trigger_id % 1_000_003))
    .where(_topics.topic >= "file:", _topics.topic < "file;")
    .group_by(_topics.tenant, rows.TOPIC)
)


class Subscriptions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._all_of: dict[str, set[str] | None] = {}
        self._answers: dict[str, dict[str, bool]] = {}
        self.files = sorted((tenant, topic, int(mark)) for tenant, topic, mark in connection.execute(_FILES))

    def reload(self, tenant: str) -> None:
        self._all_of.pop(tenant, None)
        self._answers.pop(tenant, None)
        found = self._connection.execute(_FILES.where(_topics.tenant == tenant))
        own = sorted((tenant, topic, int(mark)) for _, topic, mark in found)
        if own != [each for each in self.files if each[0] == tenant]:
            self.files = sorted([each for each in self.files if each[0] != tenant] + own)

    def has(self, tenant: str, topic: str) -> bool:
        return self._all_of.get(tenant) != _NONE and self._find(tenant, topic)

    @direct.query
    def _find(self, tenant: str, topic: str) -> bool:
        if tenant not in self._all_of:
            found = direct.fetch(self._connection, _FIRST, tenant=tenant, limit=READ_AT_ONCE)
            self._all_of[tenant] = {each for (each,) in found} if len(found) < READ_AT_ONCE else None
        if (topics := self._all_of[tenant]) is not None:
            return rows.short_key(topic) in topics
        answers = self._answers.setdefault(tenant, {})
        if topic not in answers:
            if len(answers) >= READ_AT_ONCE:
                answers.clear()
            answers[topic] = bool(direct.fetch(self._connection, _ONE, tenant=tenant, topic=rows.short_key(topic)))
        return answers[topic]
