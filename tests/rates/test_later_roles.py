"""Symbols whose role or value is settled only after the bound is read: the accuracy, and those given in `at`."""

import math

import pytest
import scipy.optimize

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.rates import format_rate


def test_the_accuracy_shrinks_inside_an_integral():
    size = sample_complexity(r"\frac1{\sqrt n} \int_0^\epsilon \sqrt{\log(1/u)} du \le \epsilon^2")
    assert format_rate(size.rate) == "log(1/epsilon)/epsilon^2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\frac1n \sum_{k=1}^\infty k (1 - \epsilon)^k \le \epsilon", "may vary with epsilon"),
        (r"\sqrt{\frac{\log N(\epsilon)}{n}} \le \epsilon", "may vary with epsilon"),
        (r"O_\epsilon(1/n) \le \epsilon", "depend on epsilon in any way"),
        (r"R \lesssim_\epsilon \frac1n", "depend on epsilon in any way"),
    ],
)
def test_a_part_in_the_accuracy_is_no_constant(text, message):
    with pytest.raises(InputError, match=message):
        sample_complexity(text)


@pytest.mark.parametrize(
    ("bound", "at"),
    [
        ("exp(-T) + 1/n^2", {"T": r"\Theta(\log n)"}),
        ("n/T", {"T": "O(n^2)"}),
        ("T/n", {"T": r"\Omega(n^2)"}),
        ("n^(-s) + 1/T", {"s": "O(1)"}),
    ],
)
def test_an_order_is_no_value(bound, at):
    with pytest.raises(InputError, match="An order does not fix"):
        optimize_rate(bound, grow=["n", "T"], at=at)


def test_an_exact_order_ties_variables_up_to_a_constant():
    options = {"tune": "x", "grow": ["n", "T"], "at": {"T": r"\Theta(n)"}}
    assert format_rate(optimize_rate("x + T/x + n/x", **options).rate) == "sqrt(n)"
    assert check_claim("x + (T + n)/x <= 2*sqrt(2*n)", exact=True, **options).verdict == "inconclusive"


def test_a_value_may_not_empty_a_sum():
    text = r"h \sum_{k=2}^K \frac1k + \frac1{nh} + h^2"
    assert format_rate(optimize_rate(text, tune="h", at={"K": 2}).rate) == "1/sqrt(n)"
    with pytest.raises(InputError, match="is empty"):
        optimize_rate(text, tune="h", at={"K": 1})


@pytest.mark.parametrize("text", [r"R \lesssim_d h + \frac{d}{nh}", r"h + O_d(\frac{1}{nh})"])
def test_a_hidden_constant_may_not_depend_on_what_is_defined_to_grow(text):
    with pytest.raises(InputError, match="depend on n in any way"):
        optimize_rate(text, tune="h", define=r"d = \sqrt n")


def test_a_variable_may_be_tied_to_an_n_that_the_bound_lacks():
    assert format_rate(optimize_rate("h + 1/(m*h)", tune="h", grow=["n", "m"], at={"m": "n^2"}).rate) == "1/n"


@pytest.mark.parametrize("tie", ["n", "n - 1", "n - sqrt(n)"])
def test_a_tie_does_not_take_the_order_of_a_sum_to_zero(tie):
    text = r"\frac1{n^2} \sum_{t=1}^m \log\frac nt + \frac1{n^2}"  # The sum is about n.
    assert format_rate(optimize_rate(text, grow=["n", "m"], at={"m": tie}).rate) == "1/n"


def test_a_kept_logarithm_near_zero_leaves_the_rest_of_a_sum():
    result = check_claim(r"\sum_{t=1}^n \log\frac{Kn}{t}", claim="n*log(K)", keep="K", assume="K >= 1")
    assert result.verdict not in ("optimal", "loose")


@pytest.mark.parametrize(("p", "rate"), [(1, "log(n)"), ("1/2", "sqrt(n)")])
def test_a_number_settles_the_order_of_a_sum(p, rate):
    text = r"\sum_{k=1}^n k^{-p}"
    assert format_rate(optimize_rate(text, at={"p": p}).rate) == rate


@pytest.mark.parametrize(
    "text",
    [r"\int_1^n \frac{du}{\log u}", r"\int_{1/n}^1 \frac{du}{u^2 \log(1/u)}", r"\int_0^n \frac{du}{\sqrt u \log u}"],
)
def test_an_integral_through_a_pole_has_no_order(text):
    with pytest.raises(InputError, match="may vary with n"):
        optimize_rate(text)


def test_an_integral_beside_a_pole_has_one():
    assert format_rate(optimize_rate(r"\int_2^n \frac{du}{\log u}").rate) == "n/log(n)"


@pytest.mark.parametrize(("start", "is_listed"), [(0, True), (1, False)])
def test_a_first_term_without_a_value_is_listed(start, is_listed):
    readings = optimize_rate(rf"\sum_{{t={start}}}^n \frac1{{\sqrt t}}").readings
    assert any("has no value" in reading for reading in readings) == is_listed


@pytest.mark.parametrize("text", ["d*log(n/d)/n <= epsilon", "d*log(e*n/d)/n <= epsilon"])
def test_a_size_is_one_beyond_which_the_target_stays_met(text):
    shift = 1 if "e*n" in text else 0
    root = scipy.optimize.brentq(lambda n: 100 * (shift + math.log(n / 100)) / n - 0.1, 1e3, 1e5)
    found = sample_complexity(text, at={"epsilon": 0.1, "d": 100}).numerical
    assert found.choice["n"] == pytest.approx(root, rel=1e-5)


def test_a_range_may_be_written_downwards():
    assert format_rate(optimize_rate(r"\sum_{n \ge t \ge 1} t").rate) == "n^2"
    assert format_rate(optimize_rate(r"\sum_{n > t \ge 1} \frac1t").rate) == "log(n)"


def test_a_short_harmonic_sum_keeps_its_first_term():
    text = r"\frac1{n^3 h} + \sum_{t=n}^{(1+h)n} \frac1t"
    assert format_rate(optimize_rate(text, tune="h").rate) == "1/n"


@pytest.mark.parametrize("below", ["_{i,j=1}^2", "_{i+j=2}", r"_{(i,j) \in E}", r"_{1 \le i < j \le 3}"])
def test_a_second_index_does_not_leave_its_sum(below):
    with pytest.raises(InputError, match="which is tuned"):
        optimize_rate(rf"\frac1{{nh}} + \sum{below} h^j", tune="h")


def test_a_second_differential_is_no_factor():
    with pytest.raises(InputError, match="second differential"):
        optimize_rate(r"\frac1{nh} + h \int_{\mathbb R^2} K(x,y)\,dx\,dy", tune="h")
