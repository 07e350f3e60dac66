"""The test of a tenant's year: jobnet's rules against one another, and against change.

A seed draws a story (`draw`, `draw_definitions`). The real client, leader and SQL play it on a virtual clock (`player`,
`names`, `repair`, `cluster`) and leave a `record`, which the `judge` holds against the manual. The story is then played
in another way that must change no outcome (`twins`). A story that fails is cut down to a few lines (`shrink`).
"""
