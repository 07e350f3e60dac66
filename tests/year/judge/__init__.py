"""Holds a tenant's record against the manual. It imports nothing of jobnet.

A check yields complaints, each a few words that name its kind, and a sentence. It speaks only where the manual is
certain, so it tells what is *sure* from what is *possible*: a wait must end after a sure success, and may end only
after a possible one. A promise holds for a run only if each definition that the run may have had makes it.
"""

from tests.year.judge import (
    approvals,
    calendars,
    changes,
    children,
    commands,
    dates,
    deadlines,
    firings,
    limits,
    matching,
    reports,
    waits,
)
from tests.year.judge.history import History

CHECKS = (
    *(dates.once, dates.in_order, dates.blockers_are_kept, dates.unread_input_is_reported),
    *(dates.done_has_a_cause, dates.second_try, dates.blockers_have_a_cause),
    *(firings.on_the_clock, firings.as_next_said, firings.counts, firings.files, firings.signals, firings.followers),
    *(waits.end_when_they_should, waits.end_only_then, waits.nothing_is_left),
    *(waits.for_one_job, waits.for_the_first_event, waits.for_new_files, waits.only_on_its_days),
    *(limits.locks, limits.caps, limits.resources, limits.approvals, limits.starts, limits.runs_agree_with_the_log),
    *(limits.retries, limits.delays, commands.searches, commands.reruns_by_filter, commands.keys_find_their_runs),
    *(children.one_for_each_job, children.inherit, children.jobs_end_as_they_do, children.end_before_their_parents),
    *(children.obey_their_parents, children.are_continued, children.are_kept),
    *(matching.waits_end_by_their_signals, matching.signals_end_the_oldest_wait, matching.named_signals_fire_nothing),
    *(deadlines.verdicts, deadlines.are_listed, calendars.overdue_fire_at_once, calendars.what_ran_is_left_out),
    *(reports.agree, approvals.by_enough_members),
    *(changes.renames, changes.losses_are_refused, changes.force_cancels_only_delayed_runs),
    *(changes.delayed_runs_are_current, commands.filters, commands.nothing_to_recover),
    *(changes.overrides_end_with_their_subject, changes.second_resumes_change_nothing),
)


def judge(record, client):
    history = History(record, client)
    return [(kind, f"{record.tenant}: {sentence}") for check in CHECKS for kind, sentence in check(history)]
