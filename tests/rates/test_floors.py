"""A logarithm counts as at least 1 in an order. No refutation rests on that, and a stated floor replaces it."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        ("log(n*delta) + log(1/delta)", {"shrink": "delta", "claim": "log(n)"}, "inconclusive"),
        ("log(n*delta) + 2*log(1/delta)", {"shrink": "delta", "claim": "log(n)"}, "does-not-follow"),
        ("log(N) + 1/(n*N)", {"tune": "N", "claim": "1/n"}, "inconclusive"),
        ("log(N) + 1/(n*N)", {"tune": "N", "claim": "1/n^2"}, "does-not-follow"),
    ],
)
def test_a_refutation_stands_with_true_logarithms(bound, options, verdict):
    assert check_claim(bound, **options).verdict == verdict


@pytest.mark.parametrize("bound", ["log(max(1, h)) + h + 1/(n*h)", "h + max(0, log(h)) + 1/(n*h)"])
def test_a_logarithm_with_a_floor_of_zero_does_not_count_as_one(bound):
    with pytest.raises(InputError, match="witnesses disagree"):
        optimize_rate(bound, tune="h")


def test_a_floor_of_zero_that_is_not_reached():
    assert format_rate(optimize_rate(r"h + \sqrt{\log_+(1/h)/(nh)}", tune="h").rate) == "(log(n)/n)^(1/3)"
