"""Says when a root jobnet starts: by its rules or its start condition, and beside an earlier run or not."""

import re
from contextlib import suppress
from datetime import date

from jobnet.definitions.compiler import compile_body
from jobnet.definitions.importers.jp1.catalog import EVENT_JOBS, Catalog, kind_of, start_condition
from jobnet.definitions.importers.jp1.events import event_of, minutes_of_timer
from jobnet.definitions.importers.jp1.jobs import NOTHING, Keys
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading, rule_values
from jobnet.definitions.importers.jp1.rules import Rules
from jobnet.definitions.importers.jp1.shell import Macros
from jobnet.definitions.importers.jp1.times import minute_of, rule_numbers, start_minutes
from jobnet.definitions.reader import read
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted
from jobnet.timing.instants import Instant, parse_date, parse_duration, parse_time, parse_zone, to_datetime


class Starts:
    def __init__(self, catalog: Catalog, timezone: str, registered: date) -> None:
        self._catalog, self._timezone, self._registered = catalog, timezone, registered

    def of(self, root: Reading, rules: Rules, macros: Macros) -> Keys:
        """Returns the jobnet's `overlap`, `late` and `triggers`."""
        root.skip(["ln", "de"])
        queues, overlaps = root.word("ms", "sch", "mlt") == "mlt", root.word("mp", "n", "y") == "y"
        overlap = "skip" if not queues else "allow" if overlaps else "hold_one"
        watching, start_within = _watching_rules(root), _start_within(root)
        triggers = {
            f"rule-{number}" + f"-{index}" * (len(some) > 1): {**trigger, "start_within": start_within}
            for number, some in rules.triggers.items()
            if number not in watching
            for index, trigger in enumerate(some, 1)
        }
        if (unit := start_condition(root.unit)) and watching:
            condition = Reading(unit, root.losses)
            queues = condition.word("cgs", "y", "n") == "y"
            for_events = "allow" if overlaps else "wait" if queues else "skip"
            if triggers and for_events != overlap:
                root.lose("ms", "its start condition and its other rules must share one overlap policy")
            overlap = for_events
            every = rules.triggers | rules.on_registration
            opens = self._first_time([each for number in watching for each in every.get(number, ())], rules)
            for name, keys in self._condition(condition, macros).items():
                triggers[name] = keys | self._period(root, opens, keys)
        elif unit and not unit.children:
            empty = Reading(unit, root.losses)
            empty.skip(["cm", "cond", "mcs", "cgs"])
            empty.finish()
        elif unit:
            why = "the start condition is left out, since no rule turns it on with both wc and wt"
            # That one of the two alone turns nothing on is unconfirmed.
            is_half_on = any(value != "no" for key in ("wc", "wt") for value in rule_values(root.unit, key).values())
            Reading(unit, root.losses).lose("ty", why, changes_runs=is_half_on)
        for number in sorted(rules.on_registration.keys() - watching) if triggers else ():
            why = f"rule {number} runs once, on the day of registration, and makes no trigger; submit that run"
            root.lose("sd", why, changes_runs=False)
        keys = {"overlap": overlap, "late": _late(root, rules.day_starts, bool(watching)), "triggers": triggers}
        return {key: value for key, value in keys.items() if value}

    def _condition(self, condition: Reading, macros: Macros) -> dict[str, Keys]:
        """Returns the triggers of a start condition."""
        mode = "all" if condition.word("cond", "and", "or") == "and" else "any"
        condition.word("mcs", "m", "w", "s")
        triggers: dict[str, Keys] = {}
        events, comments = [], [condition.text("cm")]
        for unit in condition.unit.children:
            reading = Reading(unit, condition.losses)
            comments.append(reading.text("cm"))
            # JP1 ignores these inside a start condition.
            reading.skip(["etm", "ets", "ha"])
            try:
                if kind_of(unit) not in EVENT_JOBS or unit.children:
                    raise NoEquivalent("ty", f"the type {quoted(reading.kind)} has no equivalent")
                if kind_of(unit) != "tmwj":
                    if (event := event_of(reading, self._catalog, macros, starts_run=True)) not in events:
                        events.append(event)
                elif mode == "all" and len(condition.unit.children) > 1:
                    raise NoEquivalent("ty", "a timer cannot be one of a set of events")
                else:
                    triggers[f"timer-{len(triggers) + 1}"] = {"every": f"{minutes_of_timer(reading)}m"}
            except NoEquivalent as fault:
                reading.lose_whole(fault.key, f"{fault.why}, so it is left out of the start condition")
            reading.finish()
        if not condition.unit.children:
            condition.lose("ty", "the start condition has no events, so its rules make no run")
        condition.finish()
        triggers |= {"start-condition": {"events": {mode: events}}} if events else {}
        description = "\n".join(filter(None, comments))
        return {name: keys | ({"description": description} if description else {}) for name, keys in triggers.items()}

    def _period(self, root: Reading, opens: Instant | None, trigger: Keys) -> Keys:
        """Returns `begins` and `ends` for a trigger of a watch. A timer first fires one interval after it `opens`."""
        period = {}
        if opens is not None:
            begins = to_datetime(opens + parse_duration(trigger.get("every", "0")), parse_zone(self._timezone))
            period["begins"] = f"{begins:%Y-%m-%d %H:%M}"
        # The rules have named an `ed` that is no date.
        with suppress(BadInput):
            period["ends"] = parse_date(root.unit.value("ed") or "").isoformat()
        return period

    def _first_time(self, triggers: list[Keys], rules: Rules) -> Instant | None:
        jobnet = {"triggers": {f"t{n}": each for n, each in enumerate(triggers)}, "jobs": {"main": NOTHING}}
        document = {"timezone": self._timezone, "day_starts": rules.day_starts, "calendars": rules.calendars}
        (body,) = read([document | {"jobnets": {"watch": jobnet}}]).jobnets.values()
        since = parse_time(self._registered.isoformat(), parse_zone(self._timezone)) - 1
        firings = [each.schedule.next_after(since, since) for each in compile_body(body).triggers.values()]
        return min((each.at for each in firings if each), default=None)


def _watching_rules(root: Reading) -> set[int]:
    """Returns the rules that start a watch for the start condition, in place of a run."""
    counts, times = root.by_rule("wc"), root.by_rule("wt")
    if not start_condition(root.unit):
        return set()
    rules = {each for each in rule_numbers(root.unit) if "no" not in (counts.get(each, "no"), times.get(each, "no"))}
    for key, values in (("wc", counts), ("wt", times)):
        if any(values[each] != "un" for each in rules):
            root.lose(key, "an events trigger watches at all times, and makes a run whenever its events come")
    return rules


def _start_within(root: Reading) -> str:
    days = root.text("cd")
    return "forever" if days == "un" else "1d" if days in ("", "no") else f"{root.number('cd', 1, 366) or 1}d"


def _late(root: Reading, day_starts: str | None, is_watching: bool) -> dict[str, str]:
    starts, late = start_minutes(root.unit, day_starts) or {1: 0}, {}
    for side, key in (("start", "sy"), ("end", "ey")):
        if not (values := root.by_rule(key)):
            continue
        minutes, *others = {_minutes_after(values.get(rule, ""), start, day_starts) for rule, start in starts.items()}
        if others or minutes is None or is_watching:
            root.lose(key, "late takes one span after the scheduled time, for all rules", changes_runs=False)
        else:
            late[side] = f"{minutes}m"
    if "end" not in late and (expected := root.number("fd", 1, 2879)):
        late["end"] = f"{expected}m"
    return late


def _minutes_after(time: str, start: int, day_starts: str | None) -> int | None:
    if found := re.fullmatch(r"[MUC]([0-9]{1,4})", time):
        return int(found[1])
    minute = minute_of(time, day_starts)
    return None if minute is None or minute < start else minute - start
