"""What depends on a variable is not passed off as a constant."""

import pytest

from besovicl import InputError, optimize_rate
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        (r"\lambda_{k^2} + \frac kn", {"tune": "k"}, "in its subscript"),
        (r"\sigma_{nh} + h + \frac1{nh}", {"tune": "h"}, "in its subscript"),
        (r"\frac{\omega(1)}{n}", {}, "unknown speed"),
        (r"a_{2n} + \frac1n", {"define": "a_n = n^{-1/2}"}, "a_2n would be left a constant"),
        (r"\frac Bn", {"define": "2B = n"}, "B would be left a constant"),
        (r"\frac Nn", {"define": r"\log_2 N = n"}, "N would be left a constant"),
    ],
)
def test_it_is_refused(bound, options, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(bound, **options)


@pytest.mark.parametrize(
    ("bound", "options", "rate"),
    [
        (r"\lambda_{k^2} + \frac kn", {"tune": "k", "define": r"\lambda_j = j^{-2}"}, "n^(-4/5)"),
        (r"a_{n/2} + \frac1n", {"define": "a_n = n^{-1/2}"}, "1/sqrt(n)"),
        (r"\frac{D_{KL}}{K} + \frac Kn", {"tune": "K"}, "1/sqrt(n)"),
        (r"\frac{\omega(1)}{n}", {"define": r"\omega(x) = 2x"}, "1/n"),
    ],
)
def test_it_is_read(bound, options, rate):
    assert format_rate(optimize_rate(bound, **options).rate) == rate
