"""Does the in-context risk fall at the rate that the theorem promises?"""

import numpy as np

import besovicl as bi

basis = bi.BSplineBasis(degree=2)
tasks = bi.TaskFamily(bi.BesovPrior(basis, alpha=1, log_power=0, depth=12), bi.Uniform())
n = 10 ** np.arange(3, 8)

best = np.min([bi.exact_risk(basis.at(level), tasks, n=n).value for level in range(2, 10)], axis=0)
print(f"measured exponent: {np.polyfit(np.log(n), np.log(best), 1)[0]:.3f}")
print("derived rate:", bi.icl_rate("besov").at(alpha=1, d=1).regimes[-1].rate)
