"""Finding runs by the values of their parameters, for `runs`, the console, and judging what a success makes good."""

from collections.abc import Iterator, Mapping

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.error_search import having_error
from jobnet.definitions.compiled import Definition
from jobnet.definitions.params import Params, text_of, texts_of
from jobnet.engine.records import Run
from jobnet.store.listing import Filter
from jobnet.store.param_search import Default, Wanted

MOST_IN_A_READ = 1000


class RunSearch:
    def __init__(self, context: Context, connection: store.Connection) -> None:
        self._context, self._connection = context, connection
        self._wanted: dict[object, Wanted] = {}

    def params_of(self, run: Run) -> dict[str, str]:
        """As users see them: those of its jobnet, trigger and submission together, as text."""
        definition = self._context.definition(self._connection, run.version)
        return texts_of(run.params_in(definition) if definition else run.params or {})

    def runs(self, where: Filter, params: Mapping[str, str], expected: int, error: str = "") -> Iterator[Run]:
        """Yields the runs that have these values, in the filter's order. It reads about `expected` at a time.

        With `error`, they are those that have failed or are failing with a job that said so.
        """
        if not error.strip():
            return self._with_params(where, params, expected)
        asked = {*where.states} - {"late"}
        among = where._replace(states=["error"], late=where.late or "late" in where.states)
        failed = self._with_params(among, params, MOST_IN_A_READ)
        fitting = (run for run in failed if not asked or asked & {"error", run.state})
        return having_error(self._connection, fitting, error.strip())

    def _with_params(self, where: Filter, params: Mapping[str, str], expected: int) -> Iterator[Run]:
        connection, count = self._connection, min(expected, MOST_IN_A_READ)
        wanted = [self._with_defaults(where, Wanted(*each)) for each in params.items()]
        while True:
            if wanted:
                found = store.param_search.candidates(connection, where, wanted, count)
            else:
                found = store.listing.positions(connection, where, count)
            for run in store.listing.in_order(connection, [run_id for _, run_id in found]):
                if not params or self._has(run, params):
                    yield run
            if len(found) < count:
                return
            where, count = where._replace(start=found[-1]), min(2 * count, MOST_IN_A_READ)

    def _has(self, run: Run, params: Mapping[str, str]) -> bool:
        definition = self._context.definition(self._connection, run.version)
        wanted = texts_of(definition.typed(dict(params))) if definition else params
        return wanted.items() <= self.params_of(run).items()

    def _with_defaults(self, where: Filter, wanted: Wanted) -> Wanted:
        if (key := (wanted, where.jobnets and tuple(where.jobnets))) not in self._wanted:
            defaults = []
            for version, jobnet in store.param_search.versions_naming(self._connection, where, wanted).items():
                if (definition := self._context.definition(self._connection, version)) is None:
                    continue
                if any(_gives(definition, plan.params, wanted) for plan in (definition.own, *definition.plans)):
                    defaults.append(Default(version, jobnet, None))
                elif names := [t.name for t in definition.triggers.values() if _gives(definition, t.params, wanted)]:
                    defaults.append(Default(version, jobnet, names))
            self._wanted[key] = wanted._replace(defaults=defaults)
        return self._wanted[key]


def _gives(definition: Definition, params: Params, wanted: Wanted) -> bool:
    name = wanted.name
    return name in params and text_of(definition.typed(params)[name]) == text_of(
        definition.typed({name: wanted.value})[name]
    )
