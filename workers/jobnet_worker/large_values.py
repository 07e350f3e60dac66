"""The large values that an order only refers to."""

from collections.abc import Callable

from jobnet_worker import values
from jobnet_worker.protocol.messages import Order

KEPT_BYTES = 32 * 2**20


class LargeValues:
    """A slot keeps those of its last order that had any, since the next job of that run mostly needs them too."""

    def __init__(self, fetch: Callable[[str], bytes | None]) -> None:
        self._fetch = fetch
        self._kept: dict[str, bytes] = {}

    def fill_in(self, order: Order) -> bool:
        """Returns False if Redis has lost one."""
        if order.bulk:
            if (bulk := self._fetch(order.bulk)) is None:
                return False
            order.work, order.params = values.loads(bulk)
        before, self._kept, room = self._kept, {}, KEPT_BYTES
        for name, value_id in order.large.items():
            if (text := before.get(value_id) or self._fetch(value_id)) is None:
                return False
            order.params[name] = values.loads(text)
            if len(text) <= room:
                self._kept[value_id], room = text, room - len(text)
        return True

    def forget(self) -> None:
        self._kept = {}
