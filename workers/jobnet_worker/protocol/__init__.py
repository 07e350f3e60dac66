"""All that passes through Redis: keys, Lua and versioned messages.

An attempt starts at most once:

1. The leader commits the attempt, stores its *order*, and pushes only its id onto the node's Celery queue.
2. The worker writes a note of the id in its state folder, which fails if there is one, and then claims the order.
3. The claim refuses an order of another Redis *life* or worker *incarnation*, and one whose run does not hold its lock.
4. The note stays until the leader has committed the result and removed the order.

So any message may be lost, doubled or late: the leader offers again whatever a heartbeat does not list, and the worker
reports again whatever the leader has not told it to drop.
"""
