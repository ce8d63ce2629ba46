"""How soon the command line answers, refuses, and stops on Ctrl-C. Each run is a new process."""

import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.timing import print_table, seconds, show_time

RUNS = 3
ANSWERS = [
    ("--help", 0, 0.3),
    ('rate "N^(-2*alpha/d) + N*log(N)/n" --tune N', 0, 2),
    ("check", 0, 3),
    ('check --dim 12 --max-level 20 --density "1 + x1*x12"', 2, 2),
    ("check --degree 500", 2, 2),
]  # arguments, exit status, target in seconds
LONG_WORK = 'check --dim 2 --degree 5 --max-level 9 --density "1 + x1*x2"'


def command(arguments):
    return [sys.executable, "-m", "besovicl", *shlex.split(arguments)]


def run(arguments, status, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # an installed package has its bytecode
    before = os.times()
    elapsed, done = seconds(lambda: subprocess.run(command(arguments), env=environment, capture_output=True))
    if done.returncode != status:
        raise SystemExit(f"besovicl {arguments} exited {done.returncode}, not {status}:\n{done.stderr.decode()}")
    after = os.times()
    return elapsed, after.children_user + after.children_system - before.children_user - before.children_system


def stopping_time(delay):
    with subprocess.Popen(
        command(LONG_WORK),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores the signal
    ) as process:
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        elapsed, (_, errors) = seconds(process.communicate)
    if process.returncode not in (130, -signal.SIGINT) or b"Traceback" in errors:  # a shell shows both as 130
        raise SystemExit(f"Ctrl-C after {delay} s gave exit status {process.returncode}:\n{errors.decode()}")
    return elapsed


def row(work, target, elapsed, processor=None):
    verdict = f"{target} s, {'met' if elapsed <= target else '**missed**'}"
    return [work, show_time(elapsed), show_time(processor) if processor else "", verdict]


def rows():
    for arguments, status, target in ANSWERS:
        run(arguments, status)  # fills the caches
        times = map(statistics.median, zip(*(run(arguments, status) for _ in range(RUNS)), strict=True))
        yield row(f"`besovicl {arguments}`" + (", refused" if status else ""), target, *times)
    with tempfile.TemporaryDirectory() as empty:
        yield row("`besovicl check`, with an empty Numba cache", 30, *run("check", 0, NUMBA_CACHE_DIR=empty))
    yield row(f"Ctrl-C during `besovicl {LONG_WORK}`, worst of 5", 2, max(map(stopping_time, range(1, 6))))


def main():
    print_table(["Command", "Time", "CPU time", "Target"], rows())
