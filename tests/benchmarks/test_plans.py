"""PostgreSQL reads a jobnet's runs from that jobnet's index, even where another has nearly all of them."""

from sqlalchemy import event

from jobnet.store import tables
from tests.faults.scenes import single

RUNS = 20_000


def runs_read(plan):
    own = plan.get("Relation Name") == "jobnet_runs"
    rows = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"] if own else 0
    return rows + sum(map(runs_read, plan.get("Plans", ())))


def test_lists_do_not_walk_the_history_of_another_jobnet(cluster):
    client, database = cluster.client, cluster.client.backend.database
    cluster.apply({name: single(run="true") for name in ("old", "small")})
    client.submit("old")
    changed = {"id": "'copy-' || n", "scheduled_at": "scheduled_at - n", "state": "'finished'", "ended_at": "1"}
    copy = ", ".join(changed.get(column.name, column.name) for column in tables.runs.c)
    with database.write() as connection:
        into = f"jobnet_runs ({', '.join(tables.runs.c.keys())})"
        connection.exec_driver_sql(f"INSERT INTO {into} SELECT {copy} FROM jobnet_runs, generate_series(1, {RUNS}) n")
        connection.exec_driver_sql("ANALYZE jobnet_runs")
    cluster.apply({"large": single(run="true") | {"was": "old"}})

    asked = []

    def note(connection, cursor, statement, values, *_):
        if statement.startswith("SELECT") and "FROM jobnet_runs" in statement:
            asked.append((statement, values))

    event.listen(database.engine, "before_cursor_execute", note)
    assert (len(client.runs("large")), len(client.runs("small")), len(client.list())) == (50, 0, 2)
    event.remove(database.engine, "before_cursor_execute", note)
    assert len(asked) >= 3
    with database.read() as connection:
        for statement, values in asked:
            [found] = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", values).scalar()
            assert runs_read(found["Plan"]) < 1000, statement
