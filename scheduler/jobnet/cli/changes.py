"""Printing what an `apply` or a `rollback` did or would do."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any

from jobnet.cli.printing import clock, complain, say, table

if TYPE_CHECKING:
    from jobnet.client.operations.changes import Change, Move
    from jobnet.definitions.differences import Difference

CHANGES_LISTED = 200
MOVES_LISTED = 3


def warn_about(changes: "list[Change]") -> None:
    sentences = []
    for each in changes:
        sentences += [f"{each.jobnet}: {note}" for note in (*each.broken, *each.notes)]
        sentences += [f"{each.jobnet}: {_moved(move)}" for move in each.tonight[:MOVES_LISTED]]
        if len(each.tonight) > MOVES_LISTED:
            sentences.append(
                f"{each.jobnet}: More of tonight's firings change; `jobnet next {each.jobnet}` lists them."
            )
    for sentence in sentences[:CHANGES_LISTED]:
        complain(sentence)
    if len(sentences) > CHANGES_LISTED:
        complain(f"... and {len(sentences) - CHANGES_LISTED:,} more; --json has them.")


def _moved(move: "Move") -> str:
    which = f"of {clock(move.at)} (trigger {move.trigger}, business date {move.business_date})"
    if move.moved_to is None:
        return f"This drops the firing {which}."
    if move.already_fired:
        return f"The firing {which} has been made, and with this that date fires again at {clock(move.moved_to)}."
    return f"This moves the firing {which} to {clock(move.moved_to)}."


def print_changes(changes: "list[Change]", dry_run: bool = False) -> None:
    listed = changes if len(changes) <= CHANGES_LISTED else [each for each in changes if each.change != "unchanged"]
    if listed:
        table(
            ("tenant", "jobnet", "change", "version", "next firing"),
            [(each.tenant, each.jobnet, each.change, each.version, each.next_at) for each in listed[:CHANGES_LISTED]],
        )
    previewed = [each for each in listed[:CHANGES_LISTED] if each.keys or each.appearing or each.going]
    for each in previewed:
        _print_preview(each)
    if previewed:
        print()
    counts = ", ".join(f"{count:,} {change}" for change, count in Counter(each.change for each in changes).items())
    summary = counts or "The input has no jobnets, and no stored jobnet follows a calendar of it"
    say(f"{summary}.{' This was a dry run: nothing is stored.' if dry_run else ''}")


def _print_preview(change: "Change") -> None:
    print()
    say(f"{change.jobnet}:")
    print_differences(change.keys, "  ")
    firings = [*(("goes", each) for each in change.going), *(("appears", each) for each in change.appearing)]
    for verb, each in sorted(firings, key=lambda pair: pair[1].at.timestamp()):
        say(f"  {verb:7}  {each.at:%a} {clock(each.at)}  {each.trigger}, for {each.business_date}")
    if change.more_firings:
        say("  ... and more firings of the next seven days may differ.")


def print_differences(differences: "list[Difference]", indent: str = "") -> None:
    for each in differences:
        if each.change == "added":
            say(f"{indent}+ {each.key}: {_shown(each.after)}")
        elif each.change == "removed":
            say(f"{indent}- {each.key}: {_shown(each.before)}")
        else:
            say(f"{indent}~ {each.key}: {_shown(each.before)} -> {_shown(each.after)}")


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
