"""Seeded simulation: random definitions, commands and faults, on a virtual clock.

The engine, the leader's pass and recovery, the SQL, the Lua, the client, and the worker's notes, claim and heartbeat
are the real ones. Redis, Celery's delivery and the jobs themselves are stand-ins. A seed replays exactly.
"""
