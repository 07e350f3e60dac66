"""From an order to its result: the runner for the job's kind, and what may be stored of its outcome."""

import os
from contextlib import suppress
from functools import cache, partial

from jobnet_worker import tracing
from jobnet_worker.journal import clock
from jobnet_worker.node import NodeConfig
from jobnet_worker.protocol.messages import Order, Result
from jobnet_worker.runners import fitness, rate_limit, shell
from jobnet_worker.runners.capture import Capture
from jobnet_worker.runners.environment import Account, Environment
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.interpreter import Lost
from jobnet_worker.runners.interpreters import Interpreters
from jobnet_worker.runners.kill_timer import KillTimer
from jobnet_worker.runners.outcome import OVER_LIMIT, CannotRun, Outcome, compact_text, within_limits
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.runners.watch import Interrupted, Watch
from jobnet_worker.slot_link import SlotLink
from jobnet_worker.work import Http, Shell, Task, Work, work_of

DETAIL_LENGTH = 500


class JobRunner:
    """One for each slot process."""

    def __init__(self, config: NodeConfig, slot: SlotLink, index: int = 0) -> None:
        self._config, self._slot = config, slot
        self._account = cache(partial(Account, config))
        self._interpreters = Interpreters(config, slot.guard_holds, index)
        self._kill_timer: KillTimer | None = None

    def tidy(self) -> None:
        """For an idle slot: end the Python processes that it has not needed for long."""
        self._interpreters.tidy()

    def close(self) -> None:
        """End the Python processes. Later jobs get fresh ones."""
        self._interpreters.close()
        tracing.flush()

    def run(self, order: Order, started_at: int) -> Result:
        """Raises NodeUnfit if the node is why the job cannot start, and only while none of the job's code has run."""
        return tracing.attempt(tracing.trace_of(order), self._result, order, started_at)

    def _result(self, trace: tracing.Trace, order: Order, started_at: int) -> Result:
        if self._kill_timer is None:
            try:
                self._kill_timer = KillTimer()
            except OSError as error:
                fitness.probe(self._config)
                return Result(order.attempt, "error", clock(), started_at, detail=f"It could not be started: {error}")
            Group.lead_session()
        watch = Watch(order, started_at, self._slot, self._kill_timer, self._config.forward_output)
        try:
            outcome = self._run(order, watch, trace)
        except Interrupted as stop:
            outcome = Outcome(stop.state, detail=str(stop))
        except (CannotRun, OSError, ValueError) as error:
            if not watch.job_began and fitness.may_be_the_nodes_fault(error):
                fitness.probe(self._config)
            if watch.job_began and isinstance(error, OSError):
                outcome = Outcome("unknown", detail=f"Its worker failed after it had started: {error}")
            else:
                outcome = Outcome("error", detail=f"It could not be started: {error}")
        finally:
            self._kill_timer.cancel()
        ended_at, capture = clock(), watch.capture
        capture.end()
        outcome = _fit_to_store(outcome, capture)
        self._interpreters.tidy()
        result = Result.of(order.attempt, outcome, ended_at, started_at, capture.text(), capture.total)
        result.loaded_at = watch.load_by(ended_at)
        return result

    def _run(self, order: Order, watch: Watch, trace: tracing.Trace) -> Outcome:
        work, config = work_of(order.work), self._config
        try:
            account = self._account(config.user_of(order.tenant))
        except KeyError:
            os.close(os.open(os.devnull, os.O_RDONLY))  # With no descriptor to spare, every user seems to be missing.
            raise CannotRun(f"this node has no user {config.user_of(order.tenant)}") from None
        environment = Environment(config, account, order, work)
        if traceparent := trace.get("parent"):
            environment.of_attempt["TRACEPARENT"] = traceparent
        if isinstance(work, Http):
            work = work.changed(headers=environment.revealed(work.headers))
        if environment.secrets:
            watch.capture.hide(environment.secrets)
        if isinstance(work, Shell):
            return shell.run(work, order.params, environment, config, watch, self._slot.guard_holds)
        request = request_for(order, work, environment, trace)
        take_turn = partial(rate_limit.take_turn, config.folder, work.task) if isinstance(work, Task) else None
        try:
            return self._interpreters.get(environment, not isinstance(work, Http)).ask(request, watch, take_turn)
        except Lost as lost:
            if isinstance(work, Task) and work.runs_here:
                # A fresh process tells the app's result backend and hooks, as Celery's main process would.
                watch.follow_another_group()
                request.lost = [lost.outcome.detail, lost.hard_limit, lost.has_lock]
                with suppress(Lost, Interrupted, OSError):
                    self._interpreters.get(environment, True).ask(request, watch, take_turn)
            return lost.outcome


def request_for(order: Order, work: Work, environment: Environment, trace: tracing.Trace) -> Request:
    about = (
        order.again,
        order.followed,
        trace,
        order.result_wanted,
        order.dates,
        order.earlier,
        order.reports_load or None,
    )
    return Request(work.as_json, order.attempt, order.params, environment.of_attempt, *about)


def _fit_to_store(outcome: Outcome, capture: Capture) -> Outcome:
    if outcome.outputs:
        # A list may have megabytes, so each value is written out once, for both its size and the search for secrets.
        texts = {name: compact_text(value) for name, value in outcome.outputs.items()}
        if within_limits(texts):
            outcome.outputs = {
                capture.clean(name): capture.clean_value(value, texts[name]) for name, value in outcome.outputs.items()
            }
        else:
            outcome = Outcome("error", outcome.exit_code, OVER_LIMIT)
    if outcome.again and capture.clean(str(outcome.again)) != str(outcome.again):
        outcome = Outcome(
            "error", detail="It asked for a retry with a secret among the arguments, which is never stored."
        )
    outcome.detail = outcome.detail and capture.clean(outcome.detail)[:DETAIL_LENGTH]
    return outcome
