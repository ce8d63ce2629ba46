"""Words that are not read may not stand behind a verdict that they could turn round."""

import pytest

from besovicl import check_claim, optimize_rate

BOUND = r"h + \frac1{nh}"


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (r"\text{ is false}", "inconclusive"),
        (r"\text{ for no } h", "inconclusive"),
        (r"\text{ up to polynomial factors}", "inconclusive"),
        (r"\text{ for fixed } n", "inconclusive"),
        (r"\text{ for small } n", "inconclusive"),
        (r"\text{ for large } n", "does-not-follow"),
        (r"\text{ for odd } h", "does-not-follow"),
        (r"\text{ up to constants}", "does-not-follow"),
        (r"\text{ in the worst case}", "does-not-follow"),
    ],
)
def test_words_that_may_excuse_a_failure(words, verdict):
    assert check_claim(rf"{BOUND} \lesssim 1/n {words}", tune="h").verdict == verdict


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (r"\text{ for dyadic } h", "inconclusive"),
        (r"\text{ where } h \mid n", "inconclusive"),
        (r"\text{ where } h \text{ decays logarithmically}", "inconclusive"),
        (r"\text{ never holds}", "inconclusive"),
        (r"\text{ where } h \text{ is the bandwidth}", "optimal"),
        (r"\text{ for fixed } n", "optimal"),
    ],
)
def test_words_that_may_spoil_a_proof(words, verdict):
    assert check_claim(rf"{BOUND} \lesssim n^{{-1/2}} {words}", tune="h").verdict == verdict


def test_words_before_the_formula_are_listed():
    result = optimize_rate(rf"\text{{square root of }} {BOUND}", tune="h")
    assert "'square root of' before the formula is left out." in result.readings
