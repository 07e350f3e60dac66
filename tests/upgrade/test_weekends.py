"""A calendar that the first release stored keeps its weekend until its file is applied again."""

import json

from jobnet.definitions.compiler import compile_body
from jobnet.store import schema
from tests.upgrade.recordings import FIRST_RELEASE


def test_a_stored_calendar_fires_as_before_until_it_is_applied_again(released, request, tmp_path):
    # As if the release had been given Egypt, whose weekend is Friday and Saturday.
    with released.write() as connection:
        run = connection.exec_driver_sql
        run("""UPDATE jobnet_versions SET body = replace(body, '"FR"', '"EG"')""")
        [(body,)] = run("SELECT body FROM jobnet_versions WHERE jobnet = 'late-night'")
        [trigger] = compile_body(json.loads(body)).triggers.values()
        run(f"UPDATE jobnet_triggers SET timing = '{trigger.timing}' WHERE jobnet = 'late-night'")
    schema.prepare(released, upgrade=True)
    upgraded = request.getfixturevalue("rig")
    upgraded.jump("12:00")
    client = upgraded.client

    def coming():
        return [each.business_date.strftime("%a") for each in client.next("late-night", count=4)]

    assert coming() == ["Mon", "Tue", "Thu", "Fri"]
    cursor = "SELECT id, next_at FROM jobnet_triggers WHERE jobnet = 'late-night'"
    before = upgraded.sql(cursor)
    [change] = client.apply(client.export("late-night"))
    assert (change.change, upgraded.sql(cursor)) == ("unchanged", before)

    # On Friday morning the stored next time is Friday's, which the country's weekend closes.
    upgraded.play("2027-08-06 09:00")
    path = tmp_path / "jobs.yaml"
    path.write_text((FIRST_RELEASE / "jobs.yaml").read_text().replace("holidays: FR", "holidays: EG"))
    client.apply(path)
    assert coming() == ["Sun", "Mon", "Tue", "Wed"]
    upgraded.play("2027-08-09 02:00")
    assert upgraded.times("late-night")[-2:] == ["06 01:00", "09 01:00"]
