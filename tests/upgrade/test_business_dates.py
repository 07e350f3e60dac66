"""Bare dates in periods became business dates."""

from jobnet.store import schema


def test_a_stored_run_keeps_the_plan_that_it_ran_under(released, request):
    """The plan begins on the 4th, and the release chose it by the time alone."""
    with released.write() as connection:
        connection.exec_driver_sql("UPDATE jobnet_runs SET business_date = '2027-08-04' WHERE jobnet = 'planned'")
    schema.prepare(released, upgrade=True)
    client = request.getfixturevalue("rig").client
    assert {run.plan for run in client.runs("planned")} == {None}
    assert client.submit("planned", business_date="2027-08-04").plan == "summer"
