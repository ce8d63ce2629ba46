"""A tuned variable under a varying exponent or in a logarithm, and what may be said of its range."""

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.rates.exact import optimum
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
    with pytest.raises(InputError, match="no tuning was proved"):
        sample_complexity("min(2/log(n), 3/log(n))", target="epsilon")


def test_the_pole_of_a_sub_gamma_exponent_is_stated_and_not_crossed():
    bound, options = "exp(-l*t + l^2/(2*(1 - l)))", {"tune": "l", "exact": True}
    best = optimize_rate(bound, **options)
    assert any("below 1, the pole" in note for note in best.notes)
    assert sympy.N(best.choice["l"].subs(dict.fromkeys(best.rate.free_symbols, 5))) < 1
    assert check_claim(bound, claim="exp(-2*t - 2)", choice={"l": "2"}, **options).verdict == "inconclusive"


@pytest.mark.parametrize("term", ["1/log(N)", "log(N)/n^(1/4)"])
def test_a_logarithm_that_leads_gets_no_constant_from_the_smaller_terms(term, monkeypatch):
    bound = f"1/N + N/n + {term}"
    assert optimize_rate(bound, tune="N", exact=True).constants == "ignored"
    monkeypatch.setattr(optimum, "_check_powers_lead", lambda *_: None)
    with pytest.raises(InputError, match="witnesses disagree"):
        optimize_rate(bound, tune="N", exact=True)


def test_a_smaller_term_in_a_logarithm_leaves_the_leading_constant():
    assert optimize_rate("1/N + N/n + log(N)/n", tune="N", exact=True).constants == "leading"


def test_a_refusal_gives_a_least_value_with_its_condition():
    with pytest.raises(InputError, match="allowed where 1 < t"):
        check_claim("exp(-l*t + exp(l) - 1)", claim="exp(-t)", tune="l")


def test_a_tuning_that_is_only_an_order_is_not_held_to_a_constant():
    options = {"tune": "N", "claim": "1/n", "subject_to": "N <= n/2"}
    assert check_claim("1/(n - N) + 1/N", choice={"N": "Theta(n)"}, **options).verdict == "inconclusive"
    assert check_claim("1/(n - N) + 1/N", choice={"N": "n"}, **options).verdict == "does-not-follow"
    with pytest.raises(InputError, match="subtracted term"):
        check_claim("h^2 - 2*h/sqrt(n) + 1/n + 1/n^2", claim="1/n^2", tune="h", choice={"h": "Theta(1/sqrt(n))"})
