"""What a document's jobnets can refer to, and what their defaults and calendars add to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jobnet import limits
from jobnet.definitions.problems import Place
from jobnet.definitions.rates import Limit
from jobnet.definitions.schedules import calendar_of
from jobnet.errors import BadInput
from jobnet.timing.calendars import UnknownCategory
from jobnet.timing.hints import listed
from jobnet.timing.instants import FIRST_YEAR, LAST_YEAR

Keys = dict[str, Any]

_GROWTH = 8 * limits.FILE_BYTES
_FILE_OPTIONS = ("division", "date_format", "encoding", "where")


class Growth:
    """Defaults, calendars and includes are copied into each body that uses them, so a small file can store a lot."""

    def __init__(self) -> None:
        self._total = 0
        self._sizes: dict[int, tuple[object, int]] = {}

    def add(self, shared: object, place: Place) -> None:
        if id(shared) not in self._sizes:
            self._sizes[id(shared)] = (shared, len(repr(shared)))
        self._total += self._sizes[id(shared)][1]
        if self._total > _GROWTH:
            place.report(
                "with defaults, calendars and includes written out, the definitions are over the limit of"
                f" {_GROWTH // 2**20} MiB; apply them in parts"
            )
            place.problems.raise_any()


@dataclass(slots=True)
class Scope:
    folder: Path | None
    """Where calendar files are looked for; None if they may not be read."""
    zone: str = "UTC"
    day_starts: str | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    calendars: Mapping[str, Keys | None] = field(default_factory=dict)
    resources: Mapping[str, Limit] = field(default_factory=dict)
    growth: Growth = field(default_factory=Growth)
    calendar_files: list[str] = field(default_factory=list)
    """For people: a line on what each file that was read gave."""
    advice_on_stored: str = ""
    """For a name that may be stored, where that cannot be looked up."""
    _files: dict[str, Keys] = field(default_factory=dict)

    def find_calendar(self, written: str | Keys, place: Place) -> Keys | None:
        if not isinstance(written, str):
            return self.normalize_calendar(written, place)
        if written not in self.calendars:
            advice = place.hint(written, self.calendars) or self.advice_on_stored
            place.report(f"there is no calendar {written}{advice}")
        return self.calendars.get(written)

    def normalize_calendar(self, written: Keys | None, place: Place) -> Keys | None:
        """The calendar with its file's dates in place of the file."""
        if written is None or None in written.values():
            return None
        keys = dict(written)
        if isinstance(keys.get("where"), dict) and None in keys["where"].values():
            return None
        for key, needed in (("categories", "holidays"), *((option, "file") for option in _FILE_OPTIONS)):
            if key in keys and needed not in keys:
                place.report(f"{key} needs {needed} beside it", key)
                return None
        if len(keys.get("weekend", ())) == 7 and not keys.get("open"):
            place.report("the calendar has no open day", "weekend")
        try:
            if "file" in keys:
                if "dates" in keys:
                    raise BadInput("a calendar takes file or dates, not both")
                options = {key: keys.pop(key) for key in (*_FILE_OPTIONS, "years") if key in keys}
                from_file = self._read(keys.pop("file"), options)
                # What the calendar lists as closed wins over a working day of its file.
                if worked := set(from_file["open"]) - set(keys.get("closed", ())):
                    keys["open"] = sorted(worked.union(keys.get("open", ())))
                keys |= {"dates": from_file["dates"], "years": from_file["years"]}
        except BadInput as error:
            place.report(error, "file")
            return None
        try:
            if "holidays" in keys:
                calendar_of({key: keys[key] for key in ("holidays", "categories") if key in keys})
        except BadInput as error:
            place.report(error, "categories" if isinstance(error, UnknownCategory) else "holidays")
            return None
        return keys

    def _read(self, file: str, options: Keys) -> Keys:
        if self.folder is None:
            raise BadInput("a calendar file cannot be read here; apply with the jobnet command, or list its dates")
        key = repr((file, options))
        if key not in self._files:
            from jobnet.definitions.calendar_files import read_calendar_file

            found = read_calendar_file(self.folder / file, **options)
            dates = {day.isoformat(): name for day, name in found.closed.items() if FIRST_YEAR <= day.year <= LAST_YEAR}
            opened = [day.isoformat() for day in found.opened if FIRST_YEAR <= day.year <= LAST_YEAR]
            if not dates and not opened:
                raise BadInput(f"the calendar file {file} holds no dates")
            years = options.get("years") or [max(found.years[0], FIRST_YEAR), min(found.years[1], LAST_YEAR)]
            self._files[key] = {"dates": dates, "open": opened, "years": years}
            self.calendar_files.append(_summary(file, options, self._files[key], found.names_lost))
        return self._files[key]


def _summary(file: str, options: Keys, found: Keys, names_lost: bool) -> str:
    choices = [options["division"]] if "division" in options else []
    if isinstance(options.get("where"), dict):
        choices += [value for values in options["where"].values() for value in values]
    counts = [(len(found["dates"]), "closed"), *([(len(found["open"]), "working")] if found["open"] else [])]
    days = " and ".join(f"{count:,} {kind} day{'s' * (count != 1)}" for count, kind in counts)
    years = " to ".join(map(str, dict.fromkeys(found["years"])))
    chosen = f" ({', '.join(choices)})" if choices else ""
    advice = " Its names are not in UTF-8: set `encoding` to keep them." if names_lost else ""
    return f"{file}{chosen}: {days}, for {years}.{advice}"


class Kinds:
    """The kinds of job or of trigger, and the keys that only some of them take."""

    def __init__(
        self, noun: str, kinds: Mapping[str, Any], keys: Mapping[str, Any], fits: Mapping[str, tuple[str, ...]]
    ) -> None:
        self._noun = noun
        self._kinds = kinds
        self._fits = fits
        self._rank = {key: index for index, key in enumerate(keys)}.__getitem__

    def merge(self, written: Keys, scope: Scope, place: Place) -> tuple[str, Keys] | None:
        """The kind, and the keys with the defaults that fit it."""
        defaults = scope.defaults.get(self._noun) or {}
        kinds = [key for key in written if key in self._kinds] or [key for key in defaults if key in self._kinds]
        if len(kinds) != 1:
            if None not in written.values():
                wanted = f"only one of {listed(kinds)}" if kinds else f"one of {listed(self._kinds, 'or')}"
                place.report(f"the {self._noun} {place.path[-1]} needs {wanted}")
            return None
        kind = kinds[0]
        for key, value in written.items():
            if key in self._fits and kind not in self._fits[key] and value is not None:
                fitting = listed(self._fits[key], "or")
                place.report(f"{key} does not go with {kind}; it is for a {self._noun} with {fitting}", key)
        if not defaults:
            return kind, written
        scope.growth.add(defaults, place)
        keys = {
            key: value
            for key, value in defaults.items()
            if key == kind or (key not in self._kinds and kind in self._fits.get(key, (kind,)))
        } | written
        return kind, {key: keys[key] for key in sorted(keys, key=self._rank)}
