"""What happens in the process that does a run."""

import importlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from besovicl.sweeps.store import dumps, loads


class Outcome(NamedTuple):
    """A result as JSON, or an error. It is all text, which crosses between processes whatever the run raised."""

    result: str | None
    error: str = ""
    traceback: str = ""

    @classmethod
    def of_error(cls, error: BaseException, advice: str = "") -> "Outcome":
        return cls(None, f"{type(error).__name__}: {error}{advice}", "".join(traceback.format_exception(error)))


def limit_blas() -> AbstractContextManager[Any]:
    """Give BLAS one thread, because it rounds differently with more. Used in a `with`, the limit is lifted after."""
    importlib.import_module("scipy.linalg")  # SciPy has its own BLAS, and only a loaded one can be limited.
    limit: AbstractContextManager[Any] = threadpool_limits(1, user_api="blas")
    return limit


def attempt(function: Callable[..., Any], configuration: str) -> Outcome:
    """Call the function on a configuration given as JSON."""
    try:
        # A run never lifts the limit, which may be process-wide: another run may be under way in this process.
        limit_blas()
        return Outcome(dumps(function(**loads(configuration))))
    except (Exception, SystemExit) as error:
        return Outcome.of_error(error)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and exit when the parent does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
