"""Answers that rest on a constant: main terms in targets and claims, values at one size, and exact values."""

import math

import pytest
from scipy.optimize import brentq, minimize_scalar

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("text", "options", "size"),
    [
        (r"\frac{n+1}{n} \le 1+\epsilon", {}, "1/epsilon"),
        (r"1 + \frac1n \le 1 + O(\epsilon)", {}, "1/epsilon"),
        (r"\sigma^2 \cdot (1+d/n) \le (1+\epsilon)\sigma^2", {"grow": "d"}, "d/epsilon"),
        (r"(1+O(1/\sqrt n)) \mathrm{OPT} \le (1+\epsilon)\mathrm{OPT}", {}, "1/epsilon^2"),
        (r"\frac{1}{1-2^{-n}}", {"target": r"1+\epsilon"}, "log(1/epsilon)"),
        (r"\log(2+1/n) \le \log(2+\epsilon)", {}, "1/epsilon"),
        (r"\frac{d}{d+n} \le 1-\epsilon", {"grow": "d", "shrink": "epsilon"}, "d*epsilon + 1"),
        (r"d e^{1/n} \le d+1", {"grow": "d"}, "d"),
        (r"\frac dn \le 1+\epsilon", {"grow": "d", "shrink": "epsilon"}, "d"),
        (r"\frac{2}{\log n} \le \frac1d", {"grow": "d"}, "exp(2*d)"),
        (r"O(e^{-n})", {}, "log(1/epsilon)"),
    ],
)
def test_the_target_is_reached_with_its_main_term(text, options, size):
    assert format_rate(sample_complexity(text, **options).rate) == size


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (r"O(1+1/n) \le 1+\epsilon", {}, "Constants may decide"),
        (r"\epsilon e^{1/n} \le \epsilon", {}, "Constants may decide"),
        (r"2 + 1/n \le 1+\epsilon", {}, "irreducible"),
        (r"h + \frac1{nh} \le \epsilon", {"tune": "h", "subject_to": "h >= epsilon"}, "Constants may decide"),
        (r"O(1/\log n)", {}, "hidden"),
        (r"R \lesssim \frac1{\log n} \le \epsilon", {}, "hidden"),
        (r"\frac{a}{\log n}", {"define": r"a \asymp 1"}, "hidden"),
        (r"\frac1{\log n}", {"target": r"O(\epsilon)"}, "hidden"),
        (r"\frac1n", {"grow": "d"}, "'d' is named in grow"),
    ],
)
def test_a_size_that_a_constant_leaves_open_is_refused(text, options, cause):
    with pytest.raises(InputError, match=cause):
        sample_complexity(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "verdict"),
    [
        (r"e^{1/\sqrt n} \le 1+O(1/n)", {}, "does-not-follow"),
        (r"e^{1/n} \le 1+O(1/n)", {}, "optimal"),
        (r"e^{-1/\sqrt n} \le 1+O(1/n)", {}, "loose"),
        (r"e^{-1/\sqrt n} = 1+O(1/n)", {}, "does-not-follow"),
        (r"\frac1n + n^{-3/2} \le \frac1n+O(n^{-2})", {}, "does-not-follow"),
        (r"\frac1{n+1} = \frac1n+O(n^{-2})", {}, "optimal"),
        (r"O(1/n) \le \frac1n+O(n^{-2})", {}, "inconclusive"),
        (r"\sigma^2+h+\frac1{nh} \le \sigma^2+O(1/n)", {"tune": "h"}, "does-not-follow"),
        (r"\sigma^2+h+\frac1{nh} \lesssim \sigma^2+1/n", {"tune": "h"}, "optimal"),
        (r"h+\frac1{nh}+\frac1n \le \frac2{\sqrt n}+O(1/n)", {"tune": "h"}, "optimal"),
        (r"h+\frac1{nh}+\frac1n \le \frac1{\sqrt n}+O(1/n)", {"tune": "h"}, "does-not-follow"),
        (r"1 + \sqrt{n/T}", {"claim": "1 + n/T", "grow": "n,T"}, "loose"),
        (r"\min_{k\in\mathbb N} k+n/k = 2\sqrt n+O(1/n)", {"tune": "k", "choice": {"k": "sqrt(n)"}}, "inconclusive"),
        (r"2 + \frac1n", {"claim": "1 + o(1)"}, "does-not-follow"),
        (r"\tilde\Theta(1/n)", {"claim": r"\Omega(\log n/n)"}, "inconclusive"),
        (r"\tilde O(1/n)", {"claim": "O(1/n)"}, "inconclusive"),
        (r"\tilde O(1/n)", {"claim": "O(n^{-1/2})"}, "loose"),
        (r"\frac{\log n}{n}+\tilde O(n^{-2})", {"claim": "O(1/n)"}, "does-not-follow"),
        (r"h+\frac1{nh} = \Theta(n^{-1/3})", {"tune": "h"}, "does-not-follow"),
        (r"\min_h (h+\frac1{nh}) \asymp n^{-1/3}", {"tune": "h"}, "does-not-follow"),
        (r"\frac1n+\frac1{n^2} \asymp n^{-1/2}", {}, "does-not-follow"),
        (r"\frac1n+\frac1{n^2} \asymp n^{-1}", {}, "optimal"),
    ],
)
def test_a_claim_is_judged_as_it_is_written(text, options, verdict):
    result = check_claim(text, **options)
    assert result.verdict == verdict
    assert (result.counterexample is not None) == (verdict == "does-not-follow")


@pytest.mark.parametrize("text", [r"R_n \le 1/n", r"\sqrt n \hat\sigma \le \log n"])
def test_a_label_is_not_a_bound(text):
    with pytest.raises(InputError, match="Give a claim"):
        check_claim(text)


@pytest.mark.parametrize(
    ("text", "options", "verdict"),
    [
        (r"\frac2n", {"claim": r"\frac{1+o(1)}{n}"}, "does-not-follow"),
        (r"\frac1n + \frac1{n^2}", {"claim": r"\frac{1+o(1)}{n}"}, "optimal"),
        (r"\frac1h + hn < 2\sqrt n", {"tune": "h"}, "does-not-follow"),
        (r"\frac1h + hn < 3\sqrt n", {"tune": "h"}, "loose"),
        (r"\min_{k\in\mathbb N} k+\frac nk \le 2\sqrt n", {"tune": "k"}, "inconclusive"),
        (r"n m+e^{-m}", {"tune": "m", "claim": r"n\log(1/n)+n"}, "inconclusive"),
        (r"h + \frac1{nh} \le 2/\sqrt n", {"tune": "h", "subject_to": "h < 1/sqrt(n)"}, "inconclusive"),
        (r"\log(n/T) \le n/T", {"grow": "n,T"}, "loose"),
        (r"O(1/n)", {"claim": "1/n"}, "inconclusive"),
    ],
)
def test_a_claim_with_its_constant(text, options, verdict):
    assert check_claim(text, exact=True, **options).verdict == verdict


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (r"x+\frac1{nx}", {"subject_to": r"x \lesssim 1/(2\sqrt n)"}, "up to a constant"),
        (r"\min_{x\in\mathbb N} x+\frac nx", {}, "whole number"),
        (r"\min_{x=1,\dots,n} x+\frac nx", {}, "whole number"),
        (r"x+\frac nx \text{ where } x \text{ is an integer}", {}, "whole number"),
        (r"n x+e^{-x}", {}, "fails in the limit"),
    ],
)
def test_a_closed_form_that_may_not_apply_is_not_given(text, options, reason):
    result = optimize_rate(text, tune="x", exact=True, **options)
    assert result.constants == "ignored" and reason in result.notes[-1]


def test_a_constraint_with_room_to_spare_may_hide_its_constant():
    assert format_rate(optimize_rate("h + 1/(n*h)", tune="h", subject_to="h <~ 1", exact=True).rate) == "2/sqrt(n)"


@pytest.mark.parametrize(
    ("text", "n", "function", "ends"),
    [
        ("x - log(x)/n", 1e4, lambda x: x - math.log(x) / 1e4, (1e-6, 0.5)),
        ("log(1/(1 - x)) + 1/(n*x)", 1e4, lambda x: -math.log(1 - x) + 1e-4 / x, (1e-6, 0.5)),
        ("log((x + 1)/x) + x/n", 1e4, lambda x: math.log1p(1 / x) + x / 1e4, (1, 1e4)),
        ("x*log(x)/(5*n) + 1/x", 2, lambda x: x * math.log(x) / 10 + 1 / x, (1, 10)),
        ("exp(-x*n + x^2/(1 - x))", 10, lambda x: math.exp(-10 * x + x * x / (1 - x)), (0.1, 0.9)),
    ],
)
def test_numerical_values_are_those_of_the_bound_as_typed(text, n, function, ends):
    limits = ["x <= 1/2"] if ends[1] == 0.5 else []
    found = optimize_rate(text, tune="x", subject_to=limits, at={"n": n}).numerical
    assert found.value == pytest.approx(minimize_scalar(function, bounds=ends, options={"xatol": 1e-10}).fun)


def test_the_search_reaches_far_from_the_asymptotic_tuning():
    assert optimize_rate("10^6*h^(1/10) + 1/(n*h^(1/10))", tune="h", at={"n": 100}).numerical.value == pytest.approx(
        200
    )
    assert sample_complexity("100/n^(1/10)", at={"epsilon": 0.1}).numerical.value == pytest.approx(1e30)


def test_a_logarithm_that_vanishes_is_passed_over_with_a_warning():
    found = sample_complexity("log(n)/n", at={"epsilon": 0.1}).numerical
    assert found.value == pytest.approx(brentq(lambda n: math.log(n) / n - 0.1, 3, 1000))
    assert "n = 1 gives" in found.warnings[0]


def test_a_whole_number_is_rounded():
    found = optimize_rate(r"\min_{k\in\mathbb N} k+\frac nk", tune="k", at={"n": 7}).numerical
    assert (found.choice["k"], found.value) == pytest.approx((3, 3 + 7 / 3))


@pytest.mark.parametrize(
    ("text", "n", "warning"),
    [
        ("h + 1/n", 10, "does not rise as h tends to 0"),
        ("O(h) + 1/(n*h)", 10, "taken as 1"),
        ("log((h + 1)/h) + h/n", 1e60, "not reliable"),
    ],
)
def test_numbers_that_need_care_have_a_warning(text, n, warning):
    assert warning in " ".join(optimize_rate(text, tune="h", at={"n": n}).numerical.warnings)


def test_a_target_that_no_size_reaches_has_a_warning():
    found = sample_complexity("1/n + 5*delta", shrink="delta", at={"epsilon": 0.1, "delta": 0.05}).numerical
    assert "No tuning was found that meets" in found.warnings[-1]


@pytest.mark.parametrize(("bound", "claim"), [("T^n", "n"), ("log(T/n) + 1/n", "1/n"), ("n^n/T", "T^n")])
def test_an_order_is_no_value_where_its_constant_sets_a_power(bound, claim):
    with pytest.raises(InputError, match="does not fix T"):
        check_claim(bound, claim=claim, grow="n,T", at={"T": "Theta(n)"})
