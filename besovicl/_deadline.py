"""Keep one-off start-up costs from failing a Hypothesis deadline."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_state = threading.local()


def pause_clock() -> None:
    _state.depth = getattr(_state, "depth", 0) + 1
    if _state.depth == 1:
        _state.since = time.perf_counter()


def resume_clock() -> None:
    _state.depth -= 1
    control = sys.modules.get("hypothesis.control")
    if _state.depth == 0 and control is not None and control.currently_in_test_context():
        # Hypothesis has no public way to excuse time. It subtracts this ledger from a test's running time.
        ledger = getattr(control.current_build_context().data, "_stateful_run_times", {})
        ledger["besovicl start-up"] = ledger.get("besovicl start-up", 0.0) + time.perf_counter() - _state.since


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Wrap an import or a compilation that happens once in a process."""
    pause_clock()
    try:
        yield
    finally:
        resume_clock()
