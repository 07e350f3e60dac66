"""All that passes through Redis: keys, Lua and versioned messages.

An attempt starts at most once:

1. The leader commits the attempt, stores its *order*, and pushes only its id onto the node's queue.
2. A slot pops the id, makes an entry for it in the node's journal, which fails if there is one, and claims the order.
3. The claim refuses an order for another worker *incarnation*, and one whose run does not hold its lock.
4. The entry stays until the leader has committed the result and removed the order.

So any message may be lost, doubled or late: the leader offers again whatever a heartbeat does not list, and the worker
reports again whatever the leader has not told it to drop.

Redis may also go back to any earlier state, by a restart, a failover or a reload, and bring back old orders:

5. Each write of the leader raises a *mark* in Redis. A worker keeps the mark of the write that let it drop an entry,
   and claims nothing from a Redis whose mark is lower.
6. An order *lapses* within seconds, by its worker's monotonic clock. Until then only that worker can give it back.
7. After that the leader may withdraw an order that Redis lists as unclaimed, if Redis is in the same *life* as when it
   was first offered. A life lasts while some scheduler's WATCH, which no snapshot holds, shows that nothing was lost.
"""
