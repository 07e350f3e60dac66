"""A change of calendar pairs each occurrence's old time with its new one."""

from datetime import date, timedelta
from random import Random

import pytest

from jobnet.definitions.schedules import schedule_of
from jobnet.planning.calendar_moves import follow
from jobnet.timing.instants import DAY, parse_time, parse_zone

ZONE = "Europe/Paris"
BEGINS, ENDS = (parse_time(each, parse_zone(ZONE)) for each in ("2027-03-10", "2027-04-20"))
NEAR = [date(2027, 3, 22) + timedelta(days) for days in range(16)]


@pytest.mark.parametrize(
    ("trigger", "day_starts", "occurrences"),
    [
        ({"nth_business_day": [-1], "time": ["22:00"]}, None, 1),
        ({"nth_business_day": [-1], "time": ["09:00", "26:30"]}, "05:00", 2),
        ({"cron": "30 2 28 * *", "if_closed": "next"}, None, 1),  # The clocks skip that time.
        ({"cron": "0 1,12 29 * *", "if_closed": "previous"}, "05:00", 2),
        ({"cron": "0 22 1 * *", "if_closed": "run", "shift": -2}, None, 1),
        ({"at": ["2027-03-30 08:00"], "if_closed": "next"}, None, 1),
    ],
)
def test_each_occurrence_fires_once_however_the_calendar_changes(trigger, day_starts, occurrences):
    def closing(random):
        closed = sorted(day.isoformat() for day in random.sample(NEAR, random.randint(1, 6)))
        return schedule_of(trigger | {"calendar": {"closed": closed}}, ZONE, day_starts)[0]

    for seed in range(25):
        random = Random(seed)
        schedule, since, made = closing(random), BEGINS, []
        for now in sorted(random.randrange(BEGINS + 10 * DAY, ENDS - 10 * DAY) for _ in range(6)):
            made += schedule.between(since, now)
            new = closing(random)
            followed = follow("t", schedule, new, now, lambda _, each, made=made: each in made, lambda _: False)
            made += followed.overdue
            schedule, since = new.without(followed.fired), now
        made += schedule.between(since, ENDS)
        assert len(made) == occurrences, seed
