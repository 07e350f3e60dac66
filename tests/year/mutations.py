"""Each function puts one fault into the running process, to show that the year finds it.

`patch` is `setattr`, or pytest's `monkeypatch.setattr` to have it undone.
"""

from importlib import import_module

from jobnet.client.implementations import scheduling
from jobnet.client.implementations.losses import Losses
from jobnet.client.implementations.moved_firings import MovedFirings
from jobnet.definitions.params import text_of
from jobnet.engine.dates import ledger, once, waits
from jobnet.engine.graph import matches, votes
from jobnet.engine.inputs import event_triggers, file_triggers, intake
from jobnet.engine.jobs import flow, resources, signals
from jobnet.engine.records import DateOutcome, Phase
from jobnet.engine.runs import children, repeats
from jobnet.engine.timetable import cursors, due
from jobnet.planning import calendar_moves
from jobnet.store import overrides, pruning, renaming, runs, tables


def _taker_ignores(patch, is_ignored):
    taker = once.taker

    def blind_taker(record, *arguments):
        return taker(record._replace(entries=[each for each in record.entries if not is_ignored(each)]), *arguments)

    patch(once, "taker", blind_taker)


def without_partly_done(patch=setattr):
    """A run that failed leaves its date free, whatever work it has done."""
    _taker_ignores(patch, lambda entry: entry.outcome == DateOutcome.PARTLY_DONE)


def without_locked_runs_before_once(patch=setattr):
    """A run with a lock value takes its date only if the jobnet had `once` at the time."""
    _taker_ignores(patch, lambda entry: entry.lock and entry.origin and entry.mode == "any")


def without_time_in_force(patch=setattr):
    """A firing is due although its trigger was applied after it."""
    times = due.Stretch.times
    patch(due.Stretch, "times", lambda stretch, *period: times(stretch._replace(begins=due.DAWN), *period))


def without_count(patch=setattr):
    """A trigger is due although its `count` is used up."""
    times = due.Stretch.times
    patch(due.Stretch, "times", lambda stretch, *period: times(stretch._replace(projection=None), *period))


def without_long_runs(patch=setattr):
    """A busy date remembers only the runs that were scheduled last."""
    patch(ledger, "_telling", lambda entries: sorted(entries, key=lambda entry: entry.scheduled_at)[-12:])


def without_pruned_successes(patch=setattr):
    """A success ends a wait only while its run is stored."""
    is_recent = waits._is_recent

    def is_stored_and_recent(ledger, timetable, record, successes, until):
        made = [each for each in record.having(DateOutcome.SUCCEEDED) if each.origin]
        is_pruned = made and not any(each.source in ledger._runs or ledger._facts.run(each.source) for each in made)
        return not is_pruned and is_recent(ledger, timetable, record, successes, until)

    patch(waits, "_is_recent", is_stored_and_recent)


def without_sparing(patch=setattr):
    """Pruning deletes a failed run that later dates wait for."""
    patch(pruning, "awaits_rerun", lambda record, run_id: False)


def without_file_times(patch=setattr):
    """A file's date is the one on which it is seen."""
    offer = event_triggers.offer
    patch(event_triggers, "offer", lambda state, cursor, event, came_at=None: offer(state, cursor, event))


def without_unread_alert(patch=setattr):
    """Nobody is told of a file whose run is skipped as `done`."""

    def drop(state, run, why, is_missed=False):
        repeats.lifecycle.drop(state, run, repeats.RunState.SKIPPED, repeats.Reason.DONE, why)

    patch(repeats, "drop", drop)


def without_files_of_a_pause(patch=setattr):
    """A file that was written in a pause never fires."""
    take = file_triggers._Listing._take

    def take_unless_paused(listing, digest, path, appeared):
        if not cursors.gap_over(listing._cursor.gaps, appeared, appeared):
            take(listing, digest, path, appeared)

    patch(file_triggers._Listing, "_take", take_unless_paused)


def without_renamed_events(patch=setattr):
    """What follows a jobnet still listens for its former name."""
    patch(renaming.Renaming, "_carry_events", lambda *_: None)


def without_renamed_overrides(patch=setattr):
    """Overrides stay with a jobnet's former name."""
    patch(renaming, "_MOVED_WHOLE", [table for table in renaming._MOVED_WHOLE if table is not tables.overrides])


def without_guarded_parameters(patch=setattr):
    """A parameter is dropped although something sets it."""
    patch(Losses, "_of_parameters", lambda *_: ())


def without_cancelled_delays(patch=setattr):
    """A deleted jobnet keeps its delayed runs."""
    patch(runs, "jobnets_with_delayed", lambda *_: set())


def without_current_version(patch=setattr):
    """A delayed run keeps the definition that it was submitted with."""
    patch(intake, "_take_current_version", lambda *_: None)


def without_overdue_firings(patch=setattr):
    """A firing that a calendar moves into the past is never made."""
    patch(MovedFirings, "store", lambda *_: None)


def without_fired_occurrences(patch=setattr):
    """An occurrence that has a run fires again on its new day."""
    patch(calendar_moves, "_with", lambda old, *_: old.fired)


def without_reason_filter(patch=setattr):
    """A command to many runs goes to those of any reason."""
    live = runs.live
    patch(runs, "live", lambda on, tenant, jobnet, state, _, *others: live(on, tenant, jobnet, state, None, *others))


def without_former_children(patch=setattr):
    """A job that is rerun does not find the child that it has made."""
    patch(children, "_place", lambda state, *_: state.ids.attempt())


def without_failed_children(patch=setattr):
    """A job succeeds although its child has failed."""
    end = children._end
    patch(children, "_end", lambda state, active, job, _, *why: end(state, active, job, Phase.FINISHED, *why))


def without_cancelled_children(patch=setattr):
    """A cancel does not reach the run's children."""
    for module in ("jobnet.engine.runs.children", "jobnet.engine.memory.children"):
        patch(import_module(module), "must_cancel", lambda *_: False)


def without_shared_values(patch=setattr):
    """A limit for each value holds only within one run."""
    keys_of = resources.keys_of

    def keys_of_its_run(state, active, *others, **keys):
        return [(*key[:2], key[2] and key[2] + active.run.id) for key in keys_of(state, active, *others, **keys)]

    patch(resources, "keys_of", keys_of_its_run)


def without_used_signals(patch=setattr):
    """A signal that has ended a wait is kept for the next."""
    patch(signals, "use", lambda *_: None)


def without_early_signals(patch=setattr):
    """A signal that comes before its wait is lost."""
    patch(signals, "take_early", lambda *_: None)


def without_spelled_signals(patch=setattr):
    """A signal's values are compared as they were typed, whatever the jobnet expects."""
    patch(matches, "spelling", lambda kind, value: text_of(value))


def without_whole_delays(patch=setattr):
    """A job's delay ends a minute early."""
    wait_until = flow._wait_until

    def wait_less(state, active, job, at, what):
        wait_until(state, active, job, at - 60_000_000 * ("delay" in what), what)

    patch(flow, "_wait_until", wait_less)


def without_second_approver(patch=setattr):
    """One member's word is always enough."""
    count = votes.count
    patch(votes, "count", lambda *arguments: count(*arguments)._replace(missing=[]))


def without_ended_windows(patch=setattr):
    """A schedule that is deleted leaves its windows."""
    patch(overrides, "windows_of", lambda *_: [])


def without_ended_overrides(patch=setattr):
    """A schedule that is deleted leaves its overrides."""
    patch(scheduling, "end_overrides", lambda *_: ([], []))


MUTATIONS = {
    name.removeprefix("without_").replace("_", "-"): each
    for name, each in list(vars().items())
    if name.startswith("without_")
}
