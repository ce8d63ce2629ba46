import numpy as np
import pytest
from scipy.integrate import trapezoid

import besovicl as bi
from besovicl.icl import gram_concentration
from besovicl.icl.concentration import bernstein_bound


def test_two_steps_have_a_binomial_closed_form():
    """With K of n points in the left half, the deviation is |2 K / n - 1|, whose mean square is 1 / n."""
    found = gram_concentration(bi.BSplineBasis(degree=0).at(1), bi.Uniform(), n=50, repeats=1500)
    assert abs(found.value - 1 / 50) < 4 * found.standard_error < 0.004
    assert found.order == pytest.approx(np.log(4) / 25 + (np.log(4) / 25) ** 2)


@pytest.mark.parametrize(("size", "n", "leverage"), [(2, 50, 2), (30, 5, 900), (100, 10**9, 100)])
def test_the_bound_integrates_bernsteins_tail(size, n, leverage):
    t = np.geomspace(1e-9, 1e6, 200_001)
    tail = np.minimum(1, 2 * size * np.exp(-n * t**2 / (2 * leverage * (1 + t / 3))))
    assert bernstein_bound(size, n, leverage) == pytest.approx(trapezoid(2 * t * tail, t), rel=1e-5)


def test_refuses_a_singular_gram_matrix_and_endless_work():
    with pytest.raises(bi.InputError, match="singular"):
        gram_concentration(bi.BSplineBasis().at(3), bi.Sample([0.1, 0.2]), n=10)
    with pytest.raises(bi.LimitError):
        gram_concentration(bi.BSplineBasis().at(3), bi.Uniform(), n=10**12)
