"""A counterexample may not give a count, a norm or a growing variable a value that it cannot have."""

import pytest

from besovicl import check_claim, optimize_rate
from besovicl.rates import format_rate

REGRET = {"tune": "eta", "grow": "T"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (r"\frac{|\mathcal S|}{\eta} + \eta T |\mathcal A| \lesssim |\mathcal S||\mathcal A|\sqrt T", {"keep": "S,A"}),
        (r"\frac{\sum_{k=1}^K 1}{\eta} + \eta T \lesssim K \sqrt T", {"keep": "K"}),
        (r"\frac1\eta + \eta T |\mathcal A| \le 2 |\mathcal A| \sqrt T", {"exact": True}),
        (r"\frac{\#S}{\eta} + \eta T \le 2 \#S \sqrt T", {"exact": True}),
        (r"\frac{\|\beta\|_0}{\eta} + \eta T \le 2 \|\beta\|_0 \sqrt T", {"exact": True}),
        (r"\eta^d + \frac{d!}{T \eta} \lesssim T^{-1/2}", {}),
    ],
)
def test_a_count_is_at_least_one(text, options):
    assert check_claim(text, **REGRET, **options).verdict in ("loose", "inconclusive")


def test_a_count_may_still_grow():
    text = r"\frac{|\mathcal A|}{\eta} + \eta T \lesssim \sqrt T"
    assert check_claim(text, keep="A", **REGRET).verdict == "does-not-follow"


@pytest.mark.parametrize(
    ("other", "verdict"), [(r"\|x\|_1", "inconclusive"), (r"\|2x\|", "inconclusive"), (r"\|y\|", "does-not-follow")]
)
def test_norms_of_one_vector_are_related(other, verdict):
    text = rf"\frac{{\|x\|_2^2}}{{\eta}} + \eta T + {other} \sqrt T \le 3 {other} \sqrt T"
    assert check_claim(text, exact=True, **REGRET).verdict == verdict
    text = rf"\frac{{\|x\|_2^2}}{{\eta}} + \eta T \lesssim {other} \sqrt T"
    assert check_claim(text, keep="‖x‖_2", **REGRET).verdict == verdict


def test_a_value_of_a_function_is_no_free_constant():
    assert check_claim(r"\frac1\eta + \eta T \le \zeta(2) \sqrt T", exact=True, **REGRET).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("bound", "claim"), [("(10/T)^n", "1"), ("log(T)^(-n)", "2^(-n)"), ("n^(3 - log(log(T)))", "1")]
)
def test_a_growing_base_is_not_kept_small(bound, claim):
    assert check_claim(bound, claim=claim, grow=["n", "T"]).verdict in ("loose", "inconclusive")


def test_a_logarithm_may_vanish_at_the_edge_of_a_parameter():
    rates = {format_rate(case.rate) for case in optimize_rate("log(1 + a/n) + 1/n^2", assume="a >= 0").cases}
    assert rates == {"1/n", "1/n^2"}


def test_a_tuning_that_needs_constants_says_so():
    def notes(limit):
        return " ".join(optimize_rate("x + 1/n", tune="x", subject_to=limit).notes)

    assert "may need constant factors" in notes("exp(-x/n) <= 1/100")
    assert "may need constant factors" not in notes("x >= 1/sqrt(n)")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (r"\frac{\lambda_{\min}}{\eta} + \eta T \lambda_{\max} \le 2 \lambda_{\max} \sqrt T", {"exact": True}),
        (r"\frac{\mathbb P(A)}{\eta} + \eta T \lesssim \sqrt T", {"keep": r"\mathbb P(A)"}),
        (r"\frac{\|x\|^2}{\eta} + \eta T \lesssim R \sqrt T, \text{ where } \|x\| \le R", {"keep": "‖x‖"}),
        (r"\frac{\|x\|^2}{\eta} + \eta T \le 2 \sqrt T \text{ for a unit vector } x", {"exact": True}),
        (r"\frac p\eta + \eta T \le 2 \sqrt T \text{ with probability } 1 - p", {"exact": True}),
        (r"\frac d\eta + \eta T \lesssim d \sqrt T, \quad x \in \mathbb R^d", {"keep": "d"}),
        (r"\frac{\binom K2 + K}{\eta} + \eta T \lesssim K \sqrt T", {"keep": "K"}),
    ],
)
def test_what_the_text_says_of_a_constant_is_not_contradicted(text, options):
    assert check_claim(text, **REGRET, **options).verdict != "does-not-follow"


def test_a_remark_does_not_save_a_claim_that_fails_for_every_value():
    text = r"\frac{\|x\|^2}{\eta} + \eta T \le \|x\| \sqrt T \text{ for a unit vector } x"
    assert check_claim(text, exact=True, **REGRET).verdict == "does-not-follow"
