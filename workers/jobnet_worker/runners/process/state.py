"""What a job can change in its process, and putting it back before the next one.

The state is read as one flat mapping. Each key is a function that writes that piece back, with its first arguments; the
value is its last argument, and None where the piece is absent. What an import changes is added to the state to go back
to, even in the middle of a job, since a module is never imported twice.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal.getsignal` makes enums, at ten times the cost.
import importlib._bootstrap
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

State = dict[tuple[Any, ...], Any]

_SIGNALS = sorted(map(int, signal.valid_signals()))
_TIMERS = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)
_ENCODING = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_DJANGOS_ACTIVE = ("django.utils.timezone", "django.utils.translation.trans_real")
"""Each keeps what is active in `_active`, which older releases of asgiref hold outside the context variables."""
_OWN_THEIR_THREADS = ("sentry_sdk", "opentelemetry", "ddtrace", "newrelic", "elasticapm", "pymongo", "psycopg_pool")
"""These start a thread or task when first used, which serves the whole process and runs none of the job's code."""


class ProcessState:
    def __init__(self, folder: str | None, set_up: bool) -> None:
        """`set_up` says that an app has been loaded, and with it what programs do once."""
        self._folder, self._set_up = folder or os.getcwd(), set_up
        self._folder_resolved = os.getcwd()
        self._started_with = dict(os.environb)
        self._of_job: dict[str, str] = {}
        self._environment: dict[bytes, bytes | None] = dict(os.environb)
        """What it was started with, and the job's own variables over that."""
        self._changed_variables: State = {}
        self._importing = False
        self._set_by_imports: dict[ContextVar[Any], Any] = {}
        """The context variables that imports have set within a job's own context."""
        self._modules = len(sys.modules)
        self._handlers: list[Any] = []
        self._of_handlers: State = {}
        self._putenv = os.putenv
        self._encoded_environ: dict[bytes, bytes] = os.environb._data  # type: ignore[attr-defined]
        self._note_variables()
        self._note_imports()
        self._clean = self._read()
        self._threads = set(threading.enumerate())

    def job_starts(self, variables: dict[str, str]) -> None:
        """Its variables take the place of the last job's. Most are the same, and writing one is slow."""
        if (self._set_folder,) not in self._clean:
            # By name, since a deployment may have replaced the folder or moved a link to it.
            os.chdir(self._folder)
            self._folder_resolved = os.getcwd()
        before = self._of_job
        for name in before.keys() - variables.keys():
            self._lay_variable(os.fsencode(name), self._started_with.get(os.fsencode(name)))
        for name, value in variables.items():
            if value != before.get(name):
                self._lay_variable(name.encode(*_ENCODING), value.encode(*_ENCODING))
        self._of_job = variables
        self._modules = len(sys.modules)

    def function_starts(self) -> None:
        self._modules = len(sys.modules)

    def restore(self) -> bool:
        """False if something of the job stays, so that the process must not run another."""
        while self._set_by_imports:
            variable, value = self._set_by_imports.popitem()
            variable.set(value)
        for thread in threading.enumerate():
            if thread not in self._threads and not _is_shared(thread):
                return False
        try:
            if (found := self._read()) == self._clean:
                return True
            if not self._set_up and len(sys.modules) > self._modules:
                # It set a library up, as `django.setup()` does. The library would not do again what is undone here.
                return False
            for _ in range(2):  # A handler that was taken off its logger is only seen once it is back.
                for key, value in _changes(found, self._clean).items():
                    key[0](*key[1:], value)
                if (found := self._read()) == self._clean:
                    return True
        except Exception:  # Such as a folder that it removed. Its outcome must not be lost for that.
            pass
        return False

    def _read(self) -> State:
        umask = os.umask(0o077)
        os.umask(umask)
        state: State = {
            (os.umask,): umask,
            (signal.pthread_sigmask, signal.SIG_SETMASK): _signal.pthread_sigmask(signal.SIG_BLOCK, ()),
            (_cannot_be_undone, "environ"): id(os.environ),
            (setattr, sys, "stdin"): sys.stdin,
            (setattr, sys, "stdout"): sys.stdout,
            (setattr, sys, "stderr"): sys.stderr,
            (_cannot_be_undone, "streams"): _streams(),
            **self._changed_variables,
            **self._read_handlers(),
        }
        if (folder := _folder()) != self._folder_resolved:
            state[self._set_folder,] = folder
        for timer in _TIMERS:
            if signal.getitimer(timer)[0]:
                state[_clear_timer, timer] = True
        if "logging" in sys.modules:
            _read_logging(sys.modules["logging"], state)
        if "django" in sys.modules:
            for name in _DJANGOS_ACTIVE:
                active = getattr(sys.modules.get(name), "_active", None)
                if (value := getattr(active, "value", None)) is not None:
                    state[_set_active, active] = value
        return state

    def _read_handlers(self) -> State:
        """There are some sixty signals, and their handlers seldom change, so the last answer is kept."""
        if (handlers := list(map(_signal.getsignal, _SIGNALS))) != self._handlers:
            self._handlers = handlers
            self._of_handlers = {
                (_set_handler, number): handlers[at] for at, number in enumerate(_SIGNALS) if handlers[at]
            }
        return self._of_handlers

    def _set_folder(self, folder: str | None) -> None:
        os.chdir(folder or self._folder_resolved)

    def _note_variables(self) -> None:
        """`os.environ` writes through these two functions, and a job may also call them itself."""
        putenv, unsetenv = os.putenv, os.unsetenv

        def note(name: bytes, value: bytes | None) -> None:
            if value == self._environment.get(name):
                self._changed_variables.pop((self._set_variable, name), None)
            else:
                self._changed_variables[self._set_variable, name] = [value]

        def put(name: Any, value: Any, /) -> None:
            putenv(name, value)
            note(os.fsencode(name), os.fsencode(value))

        def unset(name: Any, /) -> None:
            unsetenv(name)
            note(os.fsencode(name), None)

        os.putenv, os.unsetenv = put, unset

    def _lay_variable(self, name: bytes, value: bytes | None) -> None:
        self._environment[name] = value
        key = self._set_variable, name
        self._clean.pop(key, None)
        if value is None:
            self._set_variable(name, None)
        else:
            # This is what a write to `os.environb` comes to, which is several times slower.
            self._putenv(name, value)
            self._encoded_environ[name] = value
            self._changed_variables.pop(key, None)

    def _set_variable(self, name: bytes, changed: list[bytes | None] | None) -> None:
        value = changed[0] if changed else self._environment.get(name)
        if value is None:
            os.environb.pop(name, None)
            os.unsetenv(name)
        else:
            os.environb[name] = value
        if name == b"TZ":
            time.tzset()

    def _note_imports(self) -> None:
        """Python has no hook for the end of an import. Every way to import a new module goes through this function."""
        bootstrap: Any = importlib._bootstrap
        load = bootstrap._find_and_load

        def load_and_keep(name: str, *rest: Any) -> Any:
            if name in sys.modules or self._importing or threading.current_thread() is not threading.main_thread():
                return load(name, *rest)
            with self._keeping():
                return load(name, *rest)

        bootstrap._find_and_load = load_and_keep

    @contextmanager
    def _keeping(self) -> Iterator[None]:
        before, threads, context = self._read(), set(threading.enumerate()), copy_context()
        self._importing = True
        try:
            yield
        finally:
            self._importing = False
        self._threads |= set(threading.enumerate()) - threads
        self._set_by_imports.update(each for each in copy_context().items() if context.get(each[0]) is not each[1])
        for key, value in _changes(before, self._read()).items():
            if value is None:
                self._clean.pop(key, None)
            else:
                self._clean[key] = value


def _changes(old: State, new: State) -> State:
    return {key: new.get(key) for key in {**old, **new} if old.get(key) != new.get(key)}


def _is_shared(thread: threading.Thread) -> bool:
    code = getattr(thread, "_target", None) or type(thread)
    return thread.daemon and serves_the_process(getattr(code, "__module__", None))


def serves_the_process(module: object) -> bool:
    """Whether a thread or task that runs this module's code is no job's."""
    return str(module).partition(".")[0] in _OWN_THEIR_THREADS


def _set_active(active: Any, value: Any) -> None:
    if value is None:
        del active.value
    else:
        active.value = value


def _folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "(removed)"


def _streams() -> list[Any] | str:
    streams: Any = (sys.__stdin__, sys.__stdout__, sys.__stderr__)
    try:
        return [(os.fstat(each.fileno()).st_ino, each.encoding, each.errors, each.line_buffering) for each in streams]
    except (OSError, ValueError):
        return "closed"


def _cannot_be_undone(*_: object) -> None:
    pass


def _set_handler(number: int, handler: Any) -> None:
    _signal.signal(number, handler or _signal.SIG_DFL)


def _clear_timer(timer: int, _: object) -> None:
    signal.setitimer(timer, 0)


def _read_logging(logging: Any, state: State) -> None:
    root = logging.root
    state[_call_if_set, logging.setLogRecordFactory] = logging.getLogRecordFactory()
    state[_call_if_set, logging.setLoggerClass] = logging.getLoggerClass()
    state[_call_if_set, logging.disable] = root.manager.disable
    for logger in (root, *root.manager.loggerDict.values()):
        if not isinstance(logger, logging.Logger):
            continue
        if logger.level or logger.disabled or not logger.propagate:
            state[_set_logger, logger] = logger.level, logger.disabled, logger.propagate
        for each in logger.filters:
            state[_set_member, logger, "filters", id(each)] = each
        for handler in logger.handlers:
            if type(handler) is not logging.NullHandler:
                state[_set_member, logger, "handlers", id(handler)] = handler
                stream = handler.stream if type(handler) is logging.StreamHandler else None
                state[_set_log_handler, handler] = handler.level, handler.formatter, list(handler.filters), stream


def _call_if_set(setter: Any, value: Any) -> None:
    if value is not None:
        setter(value)


def _set_logger(logger: Any, values: tuple[int, bool, bool] | None) -> None:
    level, logger.disabled, logger.propagate = values or (0, False, True)
    logger.setLevel(level)


def _set_member(logger: Any, attribute: str, identity: int, member: object) -> None:
    members = getattr(logger, attribute)
    members[:] = [each for each in members if id(each) != identity] + ([] if member is None else [member])


def _set_log_handler(handler: Any, values: tuple[Any, ...] | None) -> None:
    if values:
        handler.level, handler.formatter, handler.filters[:], stream = values
        if stream:
            handler.stream = stream
