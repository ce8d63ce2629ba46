"""CPU time to solve the reference bounds."""

import statistics
import time

from besovicl.rates import optimize_rate
from tests.rates.checks import REFERENCE, options


def main():
    seconds = []
    for case in REFERENCE:
        for form in ("bound", "latex"):
            start = time.process_time()
            optimize_rate(case[form], **options(case))
            seconds.append(time.process_time() - start)
            print(f"{case['id']:<22}{form:<7}{seconds[-1]:.3f} s")
    print(f"median {statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s")
