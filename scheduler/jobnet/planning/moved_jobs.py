"""The jobs that a change of calendar would double or drop, by moving a date of their `only_on` across today."""

from collections.abc import Callable, Iterator
from datetime import date

from jobnet.definitions.compiled import Definition, Job
from jobnet.engine.graph.left_out import is_left_out
from jobnet.timing.instants import Instant
from jobnet.timing.moves import moved


def moved_jobs(former: Definition, new: Definition, now: Instant, has_run: Callable[[date], bool]) -> list[str]:
    """Returns a sentence for each, to follow the jobnet's name. `has_run` is whether a business date has a run."""
    found: dict[str, None] = {}
    today, formers = new.own.day.date_at(now), _jobs(former)
    for key, job in _jobs(new).items():
        for was, to in _moves(formers[key], job, today) if key in formers else ():
            move = f"the date of the job {job.name} moves from {was} to {to}"
            if has_run(was):
                if to >= today and not has_run(to):
                    found[f"{move}, so it would run on both. Bypass it with `override --date {to} --bypass`."] = None
            elif was >= today and (to < today or has_run(to)) and is_left_out(job, was.isoformat()):
                found[f"{move}, which has left it out, so it would run on neither. Run it with `rerun --only`."] = None
    return list(found)


def _jobs(definition: Definition) -> dict[tuple[int, str], Job]:
    plans = enumerate((definition.own, *definition.plans))
    return {(number, job.name): job for number, plan in plans for job in plan.every_job() if job.only_on}


def _moves(former: Job, job: Job, today: date) -> Iterator[tuple[date, date]]:
    """Yields each former and new date near today, unless the job was to run on the new one anyway."""
    for old, new in zip(former.only_on, job.only_on, strict=False):
        for to, sources in moved(old, new, today):
            for days in ((was.business_date, to.business_date) for was in sources.values() if was and to):
                is_near = (min(days) - today).days <= 1 and max(days) >= today
                if is_near and is_left_out(former, days[1].isoformat()):
                    yield days
