"""The names of things in Redis, and the Lua that both sides share."""

TASK = "jobnet.job"
QUEUELESS_TASK = "jobnet.queueless"
SILENCE_SECONDS = 15

LIFE = """
local function life(ns)
  local run_id = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') or ''
  local history = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)') or ''
  return run_id .. '-' .. history .. '-' .. (redis.call('GET', ns .. 'life') or '')
end
"""
"""The key survives a restore and `run_id` survives a flush, so neither is enough alone."""


def queue_of(node: str) -> str:
    return f"node.{node}"


class Keys:
    def __init__(self, namespace: str) -> None:
        self.prefix = f"{namespace}:"
        self.lease = f"{namespace}:lease"
        self.database = f"{namespace}:database"
        self.reports = f"{namespace}:reports"
        self.wake = f"{namespace}:wake"
        self.beats = f"{namespace}:beats"

    def lock(self, tenant: str, jobnet: str) -> str:
        return f"{self.prefix}lock:{tenant}:{jobnet}"

    def queue(self, node: str) -> str:
        return self.prefix + queue_of(node)

    def control(self, incarnation: str) -> str:
        return f"{self.prefix}control:{incarnation}"

    def output(self, attempt: str) -> str:
        return f"{self.prefix}output:{attempt}"
