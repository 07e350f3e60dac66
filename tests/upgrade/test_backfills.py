"""The first release could backfill a firing that its scheduler had yet to make."""

from jobnet.store import schema


def test_such_a_firing_is_not_made_again_after_the_upgrade(released, request):
    with released.write() as connection:
        run = connection.exec_driver_sql
        [(first, last)] = run(
            "SELECT min(scheduled_at), max(scheduled_at) FROM jobnet_runs WHERE jobnet = 'backfilled'"
        )
        # As if no scheduler had looked since before the backfilled period.
        back = f"since = {first}, next_at = {first}, due_at = {first}, last_at = NULL"
        run(f"UPDATE jobnet_triggers SET {back} WHERE jobnet = 'backfilled'")
    schema.prepare(released, upgrade=True)
    upgraded = request.getfixturevalue("rig")
    upgraded.jump("12:00")
    upgraded.play("12:00")
    counts = dict(upgraded.sql("SELECT scheduled_at, count(*) FROM jobnet_runs WHERE jobnet = 'backfilled' GROUP BY 1"))
    assert max(counts) > last and set(counts.values()) == {1}
