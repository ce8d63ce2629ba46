"""Print timings. From the repository root: python -m tests.benchmarks [kernels simulate growth startup rates]"""

import importlib
import os
import platform
import sys
from importlib.metadata import version

TABLES = ["kernels", "simulate", "growth", "startup", "rates"]

if unknown := set(sys.argv[1:]) - set(TABLES):
    raise SystemExit(f"No table is called {unknown.pop()}. Choose from {', '.join(TABLES)}.")
libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
print(f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, {libraries}.")
print(f"Load average at the start: {os.getloadavg()[0]:.1f}.\n")
for name in sys.argv[1:] or TABLES:
    importlib.import_module(f"tests.benchmarks.{name}").main()
