"""A tuned variable under a varying exponent or in a logarithm, and what may be said of its range."""

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from tests.rates.checks import same


@pytest.mark.parametrize("limits", [[], ["h <= 1"]])
def test_a_base_below_one_is_not_read_as_one_above(limits):
    # At h = exp(-log(n)^2) the bound is log(n)^2/n, so the rate is not 1.
    with pytest.raises(InputError, match="Cannot handle"):
        optimize_rate("h^(1/log(n)) + log(1/h)/n", tune="h", subject_to=limits)


def test_a_base_on_no_known_side_of_one_is_refused():
    with pytest.raises(InputError, match="may come near 1"):
        optimize_rate("h^(1/log(n)) + 1/(n*h^(1/log(n)))", tune="h")


def test_a_power_that_levels_off_below_one_keeps_its_rate():
    assert same(optimize_rate("N^(-N) + N/n", tune="N").rate, "log(n)/(n*log(log(n)))")


@pytest.mark.parametrize(
    ("bound", "tune", "limit"), [("1/N + 1/M", "N,M", "N*log(M) <= n"), ("1 + N^(1/log(n))", "N", "N >= 1")]
)
def test_a_range_that_would_be_too_wide_is_left_out(bound, tune, limit):
    assert "N" not in optimize_rate(bound, tune=tune, subject_to=limit).ranges


def test_a_minimum_with_no_value_at_a_candidate_is_no_crash():
    with pytest.raises(InputError, match="none was proved"):
        sample_complexity("min(2/log(n), 3/log(n))", target="epsilon")


def test_the_pole_of_a_sub_gamma_exponent_is_stated_and_not_crossed():
    bound, options = "exp(-l*t + l^2/(2*(1 - l)))", {"tune": "l", "exact": True}
    best = optimize_rate(bound, **options)
    assert any("below 1, the pole" in note for note in best.notes)
    assert sympy.N(best.choice["l"].subs(dict.fromkeys(best.rate.free_symbols, 5))) < 1
    assert check_claim(bound, claim="exp(-2*t - 2)", choice={"l": "2"}, **options).verdict == "inconclusive"
