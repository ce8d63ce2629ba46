"""Sums and integrals whose order is not that of the summand at one end."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from tests.rates.checks import same


@pytest.mark.parametrize(
    ("bound", "options", "rate"),
    [
        (r"\sum_{j=1}^n \log(n/j) + \frac1n", {}, "n"),
        (r"\sum_{j=1}^n \log((n+1)/j)", {}, "n"),
        (r"\sum_{j=1}^n \sum_{k=j}^n \frac1k + \log n", {}, "n"),
        (r"\sum_{j=n}^\infty \frac{\log(j/n)}{j^2} + \frac1{n^2}", {}, "1/n"),
        (r"\int_{1/n}^1 \frac{\log(nx)}{x^2} dx + \log n", {}, "n"),
        (r"\int_0^{\delta} \sqrt{d\log(\delta/x)} dx + \delta^2", {"shrink": "delta"}, "delta"),
        (r"\int_0^{\delta} \sqrt{\log(1 + 2/x)} dx", {"shrink": "delta"}, "delta*sqrt(log(1/delta))"),
        (r"\sum_{j=1}^n 2^{-j} \log(nj)", {}, "log(n)"),
        (r"\sum_{j=0}^n j 2^{-j} + \frac1n", {}, "1"),
        (r"\int_1^{1+1/n} \sqrt{x} dx", {}, "1/n"),
        (r"\frac1n \sum_{t=1}^n t^{-a}", {"keep": "a", "assume": "a > 1"}, "a/(n*(a - 1))"),
        (r"\binom{n}{K}", {"keep": "K"}, "(e*n/K)^K/sqrt(K)"),
        (r"\int_1^{n^{1/n}} x^2 dx", {}, "log(n)/n"),
        (r"\binom{n}{K}", {}, "n^K"),
    ],
)
def test_rates(bound, options, rate):
    assert same(optimize_rate(bound, **options).rate, rate)


@pytest.mark.parametrize(
    "part",
    [
        r"\sum_{j=1}^n 2^{j-n} \log(n/j)",
        r"\sum_{j=1}^n \log(1 + 1/j)/\sqrt{j}",
        r"\sum_{j=1}^n \log(1 + 1/j)/j",
        r"\int_1^{1+1/n} \log x \, dx",
        r"\int_0^{1/n} \log(nx) dx",
    ],
)
def test_what_has_no_simple_order_is_refused_or_left_whole(part):
    try:
        rate = optimize_rate(part).rate
    except InputError:
        return
    assert rate.is_Symbol and rate.name != "n"


@pytest.mark.parametrize(
    ("bound", "options", "assumed"),
    [
        (r"\int_h^1 x \, dx + \frac hn", {"tune": "h"}, "2*h <= 1"),
        (r"\int_h^1 \frac{dx}{x} + \frac hn", {"tune": "h"}, "2*h <= 1"),
        (r"\log\binom{n}{T}", {"grow": "n,T"}, "2*T <= n"),
    ],
)
def test_ends_that_may_meet_are_kept_apart_and_that_is_said(bound, options, assumed):
    assert assumed in " ".join(check_claim(bound, claim="n", **options).readings)


def test_a_sum_that_was_not_evaluated_shows_no_gap():
    assert check_claim(r"\sum_{j=1}^n e^{-j^2} + \frac1n", claim="Omega(1)").verdict in ("optimal", "inconclusive")


def test_a_raised_zero_on_an_index_is_a_power():
    assert str(optimize_rate(r"\sum_{k=1}^n k^0", exact=True).rate) == "n"
