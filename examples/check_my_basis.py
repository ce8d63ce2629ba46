"""Does the theorem apply to my basis? Step functions do once they are scaled to unit norm."""

import numpy as np

import besovicl as bi


def steps(points, level):
    cell = np.minimum(np.floor(points * 2**level), 2**level - 1)
    return cell == np.arange(2**level)


def scaled_steps(points, level):
    return 2 ** (level / 2) * steps(points, level)


for design in (steps, scaled_steps):
    basis = bi.CustomBasis(design)
    report = bi.check_assumptions(basis, bi.Uniform(), bi.BesovPrior(basis, alpha=0.5), levels=6)
    print(f"{design.__name__}: {report.status}. {report.check('1, Gram').detail}")
print("rate:", report.rate)
