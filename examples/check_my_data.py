"""Does the theorem apply to my inputs? Skewed columns leave a corner empty, and ranks fill it."""

import numpy as np

import besovicl as bi

inputs = np.random.default_rng(0).lognormal(size=(2000, 2))  # or bi.Sample.from_file(path, columns=[...], scale=...)
basis = bi.BSplineBasis(degree=2, dim=2)

for scale in ("minmax", "rank"):
    report = bi.check_assumptions(basis, bi.Sample(inputs, scale=scale), bi.BesovPrior(basis, alpha=1))
    gram = report.check("1, Gram")
    print(f"{scale}: {report.status}. {gram.witness or gram.detail}")
print("rate:", report.rate)
