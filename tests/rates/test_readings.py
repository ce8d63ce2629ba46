"""Conventions and replacements may not decide an answer silently."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from tests.rates.checks import same


def test_the_floor_on_the_logarithm_of_a_tuning_variable_is_stated():
    result = optimize_rate("log(1/h) + 1/n", tune="h", subject_to="h <= 1")
    assert any("log(1/h) counts as at least 1" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"claim": "log(n/k)/n"}, "log(n/k) counts as at least 1"),
        ({"claim": "log(1/n)/n"}, "read as its absolute value"),
        ({"claim": "1", "choice": {"N": "log(n/k)"}}, "log(n/k) counts as at least 1"),
    ],
)
def test_the_logarithms_of_a_claim_and_a_tuning_have_their_notes(options, note):
    assert note in str(check_claim("1/n + 1/N + N/n^3", tune="N", grow="n,k", assume="k <= n", **options))


def test_a_tuning_that_takes_a_logarithm_to_zero_is_not_refuted_by_the_floor():
    found = check_claim("1/log(N) + n*log(N)", tune="N", choice={"N": "1 + 1/sqrt(n)"}, claim="sqrt(n)")
    assert found.verdict == "inconclusive"


def test_a_logarithm_under_a_maximum_does_not_limit_its_argument():
    assert same(optimize_rate("h*max(1, log(h)) + 1/(n*h)", tune="h").rate, "n^(-1/2)")


def test_a_contraction_in_a_difference_is_not_replaced():
    assert same(optimize_rate("((1 - 1/n)^n - exp(-1))^2 + 1/n^3").rate, "1/n^2")
    with pytest.raises(InputError, match="cannot stand for"):
        optimize_rate("(1 - 1/n)^m + (a - 2)*exp(-m/n) + 1/n^3", grow="n,m", assume="a = 1")


def test_the_ceiling_of_zero_is_zero():
    assert same(optimize_rate("ceil((a - 2)*n)/n + 1/n^2", assume="a = 2").rate, "1/n^2")


@pytest.mark.parametrize(
    ("bound", "limits"),
    [
        ("min(1/N, N/n) + n^(-1/4)", []),
        ("log(N)/n + log(n)/n", ["N >= n", "N <= n^2"]),
        ("1/N + N/n + n^(-1/4)", ["N/(n^(2/3) + N) <= 1/2"]),
        ("1/log(log(N)) + 1/log(log(n)) + N/n", []),
    ],
)
def test_a_range_whose_ends_are_not_known_is_left_out(bound, limits):
    assert not optimize_rate(bound, tune="N", subject_to=limits).ranges


def test_a_hidden_constant_that_sets_a_power_is_noted():
    assert "hidden constant in J <~ log(n)" in str(optimize_rate("2^(-J) + J/n", tune="J", subject_to="J <~ log(n)"))
