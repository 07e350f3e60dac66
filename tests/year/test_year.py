"""As many seeds as fit into about two minutes of CPU. `make year` plays 2,000."""

import pytest

from tests.year.cluster import postgresql_databases, sqlite_databases
from tests.year.draw import draw
from tests.year.trial import complaints_about

SEEDS, CHUNK = 50, 10
ADVICE = "`python -m tests.year SEED --shrink` cuts a seed's story down."


def failures(seeds, database):
    return {seed: found for seed in seeds if (found := complaints_about(draw(seed), database))}


@pytest.mark.parametrize("first", range(0, SEEDS, CHUNK))
def test_the_rules_hold_on_sqlite(first):
    with sqlite_databases() as database:
        assert not failures(range(first, first + CHUNK), database), ADVICE


def test_a_simulation_that_ends_in_an_outage():
    """Few seeds draw one."""
    with sqlite_databases() as database:
        assert not failures([884], database), ADVICE


def test_the_rules_hold_on_postgresql(postgres, virtual_time):
    with postgresql_databases(postgres) as database:
        assert not failures(range(SEEDS, SEEDS + 8), database), ADVICE
