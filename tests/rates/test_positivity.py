"""Parameters are positive. An answer says so where the assumptions say less."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("bound", "assume", "claim"),
    [
        ("n^(-1/2 - a)", "-1/4 <= a <= 1/4", "1/sqrt(n)"),
        ("(1 + a)^n", "-1 < a < 1", "Omega(1)"),
        ("n^(-a)", "a^2 <= 1", "1"),
        ("a/n + 1/n^2", "a + 1 >= 1", "Omega(1/n)"),
    ],
)
def test_a_claim_that_fails_at_or_below_zero_is_not_accepted(bound, assume, claim):
    result = check_claim(bound, assume=assume, claim=claim)
    assert result.verdict == "inconclusive" and "allows a <= 0" in result.detail
    assert check_claim(bound, assume=[assume, "a > 0"], claim=claim).verdict in ("optimal", "loose")


def test_a_refutation_stands():
    assert check_claim("n^a", assume="a > -1", claim="1").verdict == "does-not-follow"


@pytest.mark.parametrize(
    ("assume", "is_noted"),
    [
        (["a > -1"], True),
        (["0 <= b <= a"], True),
        (["a >= d - 1", "d >= 1"], True),
        (["a <= 1"], False),
        (["a >= 0"], False),
        (["a > d/2"], False),
        (["a > d - 1", "a > 1/2"], False),
    ],
)
def test_a_range_that_is_cut_gets_a_note(assume, is_noted):
    notes = optimize_rate("n^(-a)", assume=assume).notes
    assert any(note.startswith("a is taken to be positive") for note in notes) == is_noted


@pytest.mark.parametrize("assume", ["abs(a) <= 1", r"|a| \le 1", r"a \in \mathbb R"])
def test_a_symbol_of_either_sign_is_not_judged_as_positive(assume):
    assert check_claim("n^(-a)", assume=assume, claim="1").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        ("x > -1", "inconclusive"),
        (r"x \in [-1, 1]", "inconclusive"),
        (r"x \in \mathbb R", "inconclusive"),
        (r"x \in \mathbb Z", "inconclusive"),
        (r"x \in [0, 1]", "does-not-follow"),
    ],
)
def test_a_claim_that_a_negative_tuning_may_give_is_not_refuted(limits, verdict):
    assert check_claim(rf"\inf_{{{limits}}} e^x + e^{{-x}}/n \lesssim n^{{-1/2}}", tune="x").verdict == verdict


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [
        (r", \quad x \in \mathbb R", "inconclusive"),
        (r", \quad x \ne 0", "inconclusive"),
        (r"\text{ for some real } x", "inconclusive"),
        (r"\text{ where } x \text{ may be negative}", "inconclusive"),
        (r"\text{ where } x \text{ is a positive real}", "does-not-follow"),
        (r", \quad x \in \mathbb R_+", "does-not-follow"),
    ],
)
def test_a_remark_may_allow_a_negative_tuning(remark, verdict):
    assert check_claim(r"e^x + e^{-x}/n \lesssim n^{-1/2}" + remark, tune="x").verdict == verdict


def test_a_claim_for_every_real_parameter_is_not_shown_by_the_positive_ones():
    assert check_claim(r"h + n^{-a}/h \lesssim 1 \text{ for all } a \in \mathbb R", tune="h").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("log", "facts"), [("log(1 - a)", []), ("log(log(a))", ["a <= 2"]), ("log(a - b)", ["a <= 1"])]
)
def test_a_logarithm_that_is_negative_wherever_it_exists_is_not_taken_to_be_positive(log, facts):
    with pytest.raises(InputError, match="negative"):
        optimize_rate(f"h*{log} + 1/(n*h)", tune="h", assume=facts)


def test_the_count_of_iterations_keeps_its_sign():
    result = optimize_rate("log(epsilon)/log(1 - g)", shrink="epsilon", keep="g")
    assert format_rate(result.rate) == "-log(1/epsilon)/log(1 - g)"
