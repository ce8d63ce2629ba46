"""How soon the command line answers, refuses, and stops on Ctrl-C. Each run is a new process."""

import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from timing import print_table, seconds, show_time

RUNS = 5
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
    elapsed, done = seconds(lambda: subprocess.run(command(arguments), env=environment, capture_output=True))
    if done.returncode != status:
        raise SystemExit(f"besovicl {arguments} exited {done.returncode}, not {status}:\n{done.stderr.decode()}")
    return elapsed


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
    if process.returncode != 130 or b"Traceback" in errors:
        raise SystemExit(f"Ctrl-C after {delay} s gave exit status {process.returncode}:\n{errors.decode()}")
    return elapsed


def row(work, elapsed, target):
    return [work, show_time(elapsed), f"{target} s, {'met' if elapsed <= target else '**missed**'}"]


def rows():
    for arguments, status, target in ANSWERS:
        run(arguments, status)  # fills the caches
        elapsed = statistics.median(run(arguments, status) for _ in range(RUNS))
        yield row(f"`besovicl {arguments}`" + (", refused" if status else ""), elapsed, target)
    with tempfile.TemporaryDirectory() as empty:
        yield row("`besovicl check`, with an empty Numba cache", run("check", 0, NUMBA_CACHE_DIR=empty), 30)
    yield row(f"Ctrl-C during `besovicl {LONG_WORK}`, worst of 5", max(map(stopping_time, range(1, 6))), 2)


def main():
    print_table(["Command", "Time", "Target"], rows())


if __name__ == "__main__":
    main()
