"""The latest time for a rerun, a file, a signal or an approval that still meets a deadline. It is found by playing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jobnet.engine.records import JOB_SUCCEEDED, JobnetKey, Phase
from jobnet.errors import BadInput
from jobnet.simulation.arrivals import Arrival, Supposition
from jobnet.simulation.lookahead import PLAYED_PAST_A_MISS, Coming
from jobnet.simulation.playback import Playback
from jobnet.timing.instants import DAY, HOUR, MINUTE, SECOND, Duration, Instant, format_time, parse_zone, to_instant
from jobnet.views import Awaited, Deadline, moment

WORK_IN_TROUBLE, WORK_ON_TRACK = 20_000, 5_000
"""The most runs and attempts that one answer plays again, by the state of the deadline whose turn it is."""
WORK_OF_A_START = 50
PLAYS_AT_RISK = 4
"""However large the night. Most searches take three."""
AWAITED_BY_A_DEADLINE = 20

Replay = Callable[[list[Coming], Callable[[Playback], None]], Playback]
"""Plays the same again for those deadlines, once the function has prepared it."""


def _step(now: Instant, due_at: Instant) -> Duration:
    return MINUTE if due_at - now > HOUR else SECOND


def latest_time(
    now: Instant, due_at: Instant, likely: Instant, meets: Callable[[Instant], bool], known: Instant | None = None
) -> Instant:
    """By a bisection that begins at `likely`. `known`, or else `now`, meets it. The time that it returns does too."""
    step = _step(now, due_at)
    good, bad, likely = (known or now) // step, due_at // step + 1, likely // step
    while bad - good > 1:
        middle = next((each for each in (likely, likely + 1) if good < each < bad), (good + bad) // 2)
        good, bad = (middle, bad) if meets(middle * step) else (good, middle)
    return max(now, good * step)


class _TooCostly(Exception):
    pass


class _Waiter(NamedTuple):
    jobnet: JobnetKey
    since: Instant
    run_id: str | None
    others: tuple[str, ...] = ()
    """The events that would do as well."""


def _coming(deadline: Deadline) -> Coming:
    return Coming(to_instant(deadline.due_at), (deadline.tenant, deadline.jobnet), str(deadline.business_date))


class MustComeBy:
    def __init__(self, playback: Playback, replay: Replay) -> None:
        """`playback` has been played as things stand."""
        self._playback, self._replay, self._now = playback, replay, playback.begins
        self._verdicts = playback.verdicts()
        self._cost = WORK_OF_A_START + playback.work.total()
        self._spent = self._budget = 0
        self._of_date: dict[str, list[Coming]] = defaultdict(list)
        self._awaited: dict[tuple[JobnetKey, str], dict[Arrival, _Waiter]] = {}
        self._come: set[Arrival] = set()
        self._played: dict[tuple[Arrival, Instant], dict[Coming, Instant | None]] = {}

    def fill(self, deadlines: list[Deadline]) -> list[Deadline]:
        """Gives each its `must_come_by`, those at risk first, for as long as that is cheap. Returns them."""
        if not (self._playback.arrivals.of_jobs or self._playback.facts.awaiting_events):
            return deadlines
        unmet = [each for each in deadlines if each.forecast or each.expected_at is None]
        unmet = [each for each in unmet if to_instant(each.due_at) > self._now - DAY]
        for each in map(_coming, unmet):
            self._of_date[each.business_date].append(each)
        for deadline in sorted(unmet, key=lambda each: ("at_risk", "missed", "on_track").index(each.state)):
            self._budget = WORK_ON_TRACK if deadline.state == "on_track" else WORK_IN_TROUBLE
            if deadline.state == "at_risk":
                self._budget = max(self._budget, PLAYS_AT_RISK * self._cost)
            coming, found = _coming(deadline), dict[Arrival, Awaited | None]()
            # A play in which one thing comes may bring to light what is awaited after it.
            while len(found) < AWAITED_BY_A_DEADLINE and (
                new := next((each for each in self._awaited_by(coming) if each[0] not in found), None)
            ):
                found[new[0]] = self._answer(deadline, *new)
            answers = (each for arrival, each in found.items() if each and arrival not in self._come)
            deadline.must_come_by = sorted(answers, key=lambda each: each.at or deadline.due_at)
        return deadlines

    def _awaited_by(self, deadline: Coming) -> Iterator[tuple[Arrival, _Waiter]]:
        for jobnet in self._verdicts.upstream(deadline.jobnet):
            yield from self._of(jobnet, deadline.business_date).items()

    def _of(self, jobnet: JobnetKey, day: str) -> dict[Arrival, _Waiter]:
        """What it has yet to get as a forecast begins, or as a simulation ends."""
        playback = self._playback
        if (jobnet, day) not in self._awaited:
            found = self._awaited[jobnet, day] = {}
            is_forecast, stored_id = bool(playback.expectations), self._verdicts.paths.stored_id
            if waits := list(playback.arrivals.of_triggers(jobnet, day)):
                runs = playback.facts.dates.runs((*jobnet, ""), day, AWAITED_BY_A_DEADLINE)
                if not any(stored_id(run) or not is_forecast for run in runs):
                    found |= {each.arrival: _Waiter(jobnet, each.since, None) for each in waits}
            for wait in playback.arrivals.of_jobs.get((jobnet, day), ()):
                has_come = not wait.goes_on if wait.phase == Phase.HELD else wait.job.phase in JOB_SUCCEEDED
                if has_come and not is_forecast:
                    self._come.update([wait.arrival] * (wait.job.met_by in (None, wait.event)))
                else:
                    found.setdefault(wait.arrival, _Waiter(jobnet, wait.since, stored_id(wait.run), wait.others))
        return self._awaited[jobnet, day]

    def _answer(self, deadline: Deadline, arrival: Arrival, waiter: _Waiter) -> Awaited | None:
        """None if the deadline is met without it."""
        zone, coming = parse_zone(str(deadline.due_at.tzinfo)), _coming(deadline)
        what = f"The {'approval of' if arrival.kind == 'approval' else arrival.kind} {arrival.name}"
        what += f", or else the {' or the '.join(waiter.others)}," * bool(waiter.others)
        at, too_late = None, False
        try:
            if arrival in self._come or (found := self._search(coming, arrival, waiter.since)) is None:
                return None
            at, too_late = found
        except _TooCostly:
            text = f"{what} is awaited. There is too much to play to tell by when it must come."
        else:
            if at is None:
                text = f"{what} is awaited, but its coming at once would not meet the deadline."
            else:
                verb = "had to come" if too_late or not self._playback.expectations else "must come"
                text = f"{what} {verb} by {format_time(at, zone)} (forecast)."
        return Awaited(arrival.kind, arrival.name, waiter.jobnet[1], waiter.run_id, moment(at, zone), too_late, text)

    def _search(self, deadline: Coming, arrival: Arrival, since: Instant) -> tuple[Instant | None, bool] | None:
        """The latest time, and whether it is too late."""
        now, due_at, step = self._now, deadline.due_at, _step(self._now, deadline.due_at)

        def points_to(at: Instant) -> Instant | None:
            """The latest time, if the success moves in step with the arrival."""
            succeeded_at = self._play(arrival, at)[deadline]
            return None if succeeded_at is None else at + due_at - succeeded_at

        def meets(at: Instant) -> bool:
            return (points_to(at) or 0) >= at

        if meets(beyond := max(now, due_at) + MINUTE):
            return None
        likely = points_to(beyond)
        if likely and (known := likely - likely % step) > now and meets(known):
            return latest_time(now, due_at, likely, meets, known), False
        if meets(now):
            return latest_time(now, due_at, likely or points_to(now) or now, meets), False
        # The past cannot be played, so it is told only if both plays point to the same time.
        return (likely - likely % SECOND if likely and since <= likely == points_to(now) else None), True

    def _play(self, arrival: Arrival, at: Instant) -> dict[Coming, Instant | None]:
        """When each deadline of its date has its success, if it comes then."""
        if (arrival, at) in self._played:
            return self._played[arrival, at]
        if self._spent + self._cost > self._budget:
            raise _TooCostly
        self._spent += self._cost
        wanted = [each for each in self._of_date[arrival.business_date] if each.jobnet[0] == arrival.tenant]
        jobnets = set(self._verdicts.upstream(*(each.jobnet for each in wanted)))
        last = max(at, *(each.due_at for each in wanted)) + PLAYED_PAST_A_MISS

        def success(playback: Playback, deadline: Coming) -> Instant | None:
            record = playback.facts.deadlines.record(deadline.jobnet, deadline.business_date)
            return record.succeeded_at if record else None

        def prepare(playback: Playback) -> None:
            playback.suppose(Supposition(arrival, at, jobnets))
            playback.is_done = lambda: playback.now > last or all(success(playback, each) for each in wanted)

        try:
            played = self._replay(wanted, prepare)
        except BadInput:  # It has used up the time that the API allows.
            self._spent += WORK_IN_TROUBLE + PLAYS_AT_RISK * self._cost
            raise _TooCostly from None
        self._come |= played.arrivals.unpaired
        for jobnet in jobnets:
            for wait in played.arrivals.of_jobs.get((jobnet, arrival.business_date), ()):
                self._of(jobnet, arrival.business_date).setdefault(
                    wait.arrival, _Waiter(jobnet, wait.since, None, wait.others)
                )
        return self._played.setdefault((arrival, at), {each: success(played, each) for each in wanted})
