"""All that passes through Redis: keys, Lua and versioned messages.

An attempt starts at most once:

1. The leader commits the attempt, stores its *order*, and pushes only its id onto the node's queue.
2. A slot pops the id, makes an entry for it in the node's journal, which fails if there is one, and claims the order.
3. The claim refuses an order of another Redis *life* or worker *incarnation*, and one whose run does not hold its lock.
4. The entry stays until the leader has committed the result and removed the order.

So any message may be lost, doubled or late: the leader offers again whatever a heartbeat does not list, and the worker
reports again whatever the leader has not told it to drop.
"""
