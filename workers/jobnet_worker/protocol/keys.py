"""The names of things in Redis, and the Lua that both sides share. Each script gets all its keys in `KEYS`."""

PROTOCOL = 2
"""How orders reach a worker. A leader gives no work to a node with another number, and such a node takes none."""
SILENCE_SECONDS = 15

LIFE = """
local function life(key)
  local run_id = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') or ''
  local history = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)') or ''
  return run_id .. '-' .. history .. '-' .. (redis.call('GET', key) or '')
end
"""
"""The key survives a restore and `run_id` survives a flush, so neither is enough alone."""

MILLISECONDS = """
local function milliseconds()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
"""


class Keys:
    def __init__(self, namespace: str) -> None:
        self._prefix = f"{namespace}:"
        self.lease = f"{namespace}:lease"
        self.life = f"{namespace}:life"
        self.database = f"{namespace}:database"
        self.orders = f"{namespace}:orders"
        self.taken = f"{namespace}:taken"
        self.holders = f"{namespace}:holders"
        """For each lock, the run that holds it."""
        self.reports = f"{namespace}:reports"
        self.wake = f"{namespace}:wake"
        self.beats = f"{namespace}:beats"

    def queue(self, node: str, queueless: bool = False) -> str:
        return f"{self._prefix}{'queueless' if queueless else 'queue'}:{node}"

    def control(self, incarnation: str) -> str:
        return f"{self._prefix}control:{incarnation}"

    def output(self, attempt: str) -> str:
        return f"{self._prefix}output:{attempt}"
