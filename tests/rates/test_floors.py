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


@pytest.mark.parametrize("limits", [["N*log(n/N) <= 1"], ["N*log(n/N) <= sqrt(n)", "N <= n"]])
def test_a_constraint_is_met_where_its_logarithm_is_zero(limits):
    with pytest.raises(InputError, match="is 0 does better"):
        optimize_rate("1/N + 1/n^2", tune="N", subject_to=limits)


def test_a_floor_in_a_relation_is_stated():
    limited = optimize_rate("1/N", tune="N", subject_to=["N*log(n/N) <= sqrt(n)", "N <= n/2"])
    assert format_rate(limited.rate) == "log(n)/sqrt(n)"
    assumed = optimize_rate("1/n + 1/m", grow="n,m", assume="m^2*log(m/n) <= n")
    assert any("log(m/n) counts as at least 1" in note for note in assumed.notes)
