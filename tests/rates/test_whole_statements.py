"""No part of a target, a claim or a tuning is passed over, and a certificate keeps the caveats of its result."""

import json

import pytest

from besovicl import check_claim, optimize_rate, sample_complexity
from besovicl._core.errors import InputError
from besovicl.rates import format_rate, save_certificate, verify_certificate
from besovicl.rates.complexity import check_size_claim
from besovicl.rates.request import Request

ONE, TWO = r"h + \frac{1}{nh}", r"h + g + \frac{1}{nhg}"


@pytest.mark.parametrize(
    ("text", "options", "size"),
    [
        (r"\frac1h + hn \le \epsilon n", {"tune": "h"}, "1/epsilon^2"),
        (ONE + r" \le \epsilon n^{-1/4}", {"tune": "h"}, "1/epsilon^4"),
        (r"h^2 + \frac{1}{nh} \le \epsilon h", {"tune": "h"}, "1/epsilon^3"),
        (ONE + r" \in O(\epsilon^2)", {"tune": "h"}, "1/epsilon^4"),
        (ONE + r" \le \epsilon \text{ with } h = n^{-1/3}", {"tune": "h"}, "1/epsilon^3"),
        (ONE + r" \lesssim n^{-1/2}", {"tune": "h"}, "1/epsilon^2"),
        (r"\epsilon^2 = \frac1n", {}, "1/epsilon^2"),
    ],
)
def test_the_target_is_the_one_that_the_text_states(text, options, size):
    assert format_rate(sample_complexity(text, **options).rate) == size


def test_epsilon_shrinks_beside_another_variable():
    assert format_rate(sample_complexity(r"1/n \le \epsilon/d", grow="d").rate) == "d/epsilon"


@pytest.mark.parametrize("end", [r"\le \epsilon^2 \|x_n\|^2", r"\le \epsilon + h", r"\in [0, \epsilon^2]"])
def test_a_target_that_cannot_be_used_is_not_replaced(end):
    with pytest.raises(InputError, match=r"target|define"):
        sample_complexity(f"{ONE} {end}", tune="h")


@pytest.mark.parametrize(
    ("bound", "claim", "verdict"),
    [
        ("e^{-n}", r"n \ge \frac12 \log(1/\epsilon)", "inconclusive"),
        ("e^{-n}", r"n \ge \log(1/\epsilon)", "optimal"),
        ("e^{-n/2}", r"n \gtrsim \log(1/\epsilon)", "optimal"),
        ("5/n", r"(1 + o(1))/\epsilon", "inconclusive"),
        ("5/n", r"5(1 + o(1))/\epsilon", "optimal"),
    ],
)
def test_the_constant_of_a_size_counts_where_it_is_claimed(bound, claim, verdict):
    request = Request(bound + r" \le \epsilon", (), "n", (), (), (), (), (), None)
    assert check_size_claim(request, target=None, solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


def test_a_given_claim_is_not_compared_with_itself():
    assert check_claim(r"\frac{\log n}{n} = O(1/n)", claim="1/n").verdict == "does-not-follow"
    with pytest.raises(InputError, match="compared with itself"):
        check_claim(r"\frac{L}{\sqrt n} \lesssim \frac1n", claim="1/n")


@pytest.mark.parametrize(
    ("text", "choice"), [(TWO, {"h": "g = 1/n"}), (TWO + r" \text{ for } g = 1/n", {"h": "n^(-1/3)"})]
)
def test_all_of_a_tuning_is_judged(text, choice):
    result = check_claim(text, tune="h,g", claim="n^(-1/3)", choice=choice)
    assert (result.verdict, format_rate(result.choice["g"])) == ("does-not-follow", "1/n")


@pytest.mark.parametrize(
    "options",
    [
        {"claim": r"n^{-1/2} \text{ for } h = 1/n"},
        {"claim": r"nR \lesssim n^{-1/2}"},
        {"claim": "n^(-1/2)", "choice": {"h": "1/n = O(n^(-1/2))"}},
    ],
)
def test_a_claim_or_a_tuning_that_says_more_than_one_formula_is_refused(options):
    with pytest.raises(InputError, match="Give"):
        check_claim(ONE, tune="h", **options)


def test_a_name_that_a_remark_lets_vary_is_no_constant_in_a_claim():
    with pytest.raises(InputError, match="Give that in define"):
        check_claim(ONE + r" \text{ where } m = \sqrt n", tune="h", claim="m/n")


def test_a_stated_tuning_that_is_not_used_gets_a_note():
    assert "was not used" in " ".join(optimize_rate(ONE + r" \text{ for } h = 1/n", tune="h").notes)


@pytest.mark.parametrize(("size", "verdict"), [(4, "inconclusive"), (400, "optimal")])
def test_a_verdict_at_one_size_needs_its_tuning_to_be_allowed(size, verdict):
    result = check_claim("1/(h*n) + h <= 2/sqrt(n)", tune="h", subject_to="h <= 1/10", exact=True, at={"n": size})
    assert result.verdict == verdict


@pytest.mark.parametrize(
    ("bound", "caveat"), [(r"h + \tilde O(\frac{1}{nh})", "up_to_logs"), ("(1 - h)^n", "upper_bound_only")]
)
def test_a_certificate_keeps_its_caveat(tmp_path, bound, caveat):
    path = tmp_path / "rate.json"
    save_certificate(optimize_rate(bound, tune="h", subject_to="h <= 1/2"), path)
    found = verify_certificate(path)
    assert (found.valid, found.caveats) == (True, (caveat,))
    assert "optimal" not in str(found)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"caveats": ["other"]}))
    assert not verify_certificate(path).valid


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\arg\min_h \left(h^2 + \frac1{nh}\right) \asymp n^{-1/3}", "argmin is a tuning"),
        (r"h^2 + \frac1{nh} \text{ for } h \text{ at least } n^{-1/4}", "with its sign"),
        (r"\widehat O\left(h^2 + \frac1{nh}\right)", "Authors differ"),
    ],
)
def test_text_that_only_looks_like_a_bound_and_its_claim_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        optimize_rate(text, tune="h")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"h + \frac1{nh} \tag{since $h \ge 1$}", "tag is left out"),
        (r"\frac1h + \frac hn, \quad h \in \{2, 4, \dots, n\}", "whole of its range"),
    ],
)
def test_what_is_passed_over_is_listed(text, reading):
    assert any(reading in item for item in optimize_rate(text, tune="h").readings)


@pytest.mark.parametrize(("words", "verdict"), [("and", "optimal"), ("but not", "does-not-follow")])
def test_logarithms_are_ignored_only_where_the_words_say_so(words, verdict):
    text = rf"h + \frac{{\log n}}{{nh}} \lesssim n^{{-1/2}} \text{{ up to constants {words} log factors}}"
    assert check_claim(text, tune="h").verdict == verdict


@pytest.mark.parametrize(
    ("bound", "grow", "verdict"),
    [("n*epsilon^3", "n", "inconclusive"), ("n/m", "m", "inconclusive"), ("n*epsilon^4", "n", "loose")],
)
def test_a_size_above_the_least_must_reach_the_target_itself(bound, grow, verdict):
    request = Request(f"1/sqrt(n) + {bound}", (), grow, (), (), (), (), (), None)
    found = check_size_claim(request, target="epsilon", solve_for="n", claim="epsilon^(-3)", choice={}, at={})
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("bound", "has_weights"), [("h + 1/(n*h)", True), ("(h + 1/(n*h))^2", False), ("h + 1/(n*h) - 1/n", False)]
)
def test_the_weights_of_an_inner_sum_are_not_shown_as_a_lower_bound(bound, has_weights):
    assert ("Any tuning" in str(optimize_rate(bound, tune="h", exact=True))) is has_weights


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"\log_{10}(1/\epsilon)", "inconclusive"),
        (r"\frac12\log(1/\epsilon) + 1", "inconclusive"),
        (r"\log_2(1/\epsilon)", "optimal"),
        (r"n \gtrsim \log_{10}(1/\epsilon)", "optimal"),
    ],
)
def test_a_size_in_an_exponent_is_held_to_its_constant_however_that_is_written(claim, verdict):
    request = Request("exp(-n)", (), "n", (), (), (), (), (), None)
    assert check_size_claim(request, target="epsilon", solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


@pytest.mark.parametrize("words", [r", \quad n \gg 1", r"\text{ for large } n", r"\text{ for } n \ge n_0"])
def test_a_claim_for_large_sizes_is_not_refuted_at_a_small_one(words):
    chain = ONE + r"+ \frac{100}{n} \le \frac{%d}{\sqrt n}"
    assert check_claim(chain % 3, tune="h", exact=True).verdict == "does-not-follow"
    assert check_claim(chain % 3 + words, tune="h", exact=True).verdict == "inconclusive"
    assert check_claim(chain % 1 + words, tune="h", exact=True).verdict == "does-not-follow"


@pytest.mark.parametrize(("assume", "verdict"), [([], "inconclusive"), (["t > mu"], "optimal")])
def test_a_claim_that_needs_a_condition_waits_for_it(assume, verdict):
    bound, claim = "exp(-l*(t - mu) + l^2/2)", "exp(-(t - mu)^2/2)"
    assert check_claim(bound, claim=claim, tune="l", assume=assume, exact=True).verdict == verdict


@pytest.mark.parametrize(("assume", "is_noted"), [("d <= n", True), ("d^2 <= n", False)])
def test_a_logarithm_of_the_rate_that_may_vanish_is_noted(assume, is_noted):
    notes = optimize_rate("exp(-N) + N*d/n", tune="N", grow="n,d", assume=assume).notes
    assert any("counts as at least 1" in note for note in notes) is is_noted


@pytest.mark.parametrize(
    ("label", "claimed"),
    [("R^2", "R"), ("R", "2R"), (r"\frac{R_n}{n}", "R_n"), (r"\|\hat f - f\|^2", r"\|\hat f - f\|")],
)
def test_a_claim_about_another_quantity_than_the_bound_is_refused(label, claimed):
    with pytest.raises(InputError, match="not the bound or a name for it"):
        check_claim(rf"{label} \le {ONE}", claim=rf"{claimed} \lesssim n^{{-1/2}}", tune="h")
    assert check_claim(rf"{label} \le {ONE}", claim=rf"{label} \lesssim n^{{-1/2}}", tune="h").verdict == "optimal"


@pytest.mark.parametrize("words", [r"\quad (\text{up to logs})", r"\tag{up to log factors}"])
def test_logarithms_are_ignored_in_brackets_and_tags_too(words):
    bound = r"h + \frac{\log n}{nh}"
    assert check_claim(rf"{bound} \lesssim n^{{-1/2}} {words}", tune="h").verdict == "optimal"
    assert check_claim(bound, claim=r"n^{-1/2} \quad (\text{up to logs})", tune="h").verdict == "optimal"
    with pytest.raises(InputError, match="Write the factor out"):
        check_claim(rf"{bound} \lesssim n^{{-1/2}} {words.replace('log', 'iterated log')}", tune="h")


def test_a_condition_in_brackets_is_used():
    chain = r"h^d + \frac{1}{nh} \lesssim n^{-1/2} \quad (\text{when } d = 1)"
    assert check_claim(chain, tune="h").verdict == "optimal"


@pytest.mark.parametrize("fraction", [r"\frac1\m", r"\dfrac{1}\m", r"\frac\one{nh}"])
def test_a_macro_with_no_braces_is_a_whole_argument_of_a_fraction(fraction):
    macros = r"\newcommand{\m}{nh} \newcommand{\one}{1 + 1/n}"
    assert format_rate(optimize_rate("h + " + fraction, tune="h", macros=macros).rate) == "1/sqrt(n)"


@pytest.mark.parametrize(("factor", "verdict"), [("5", "inconclusive"), ("1/5", "loose")])
def test_a_claimed_size_may_not_take_a_rising_term_past_the_target(factor, verdict):
    request = Request("1/n + n*epsilon^3 <= epsilon", (), "n", (), (), (), (), (), None)
    found = check_size_claim(request, target=None, solve_for="n", claim=f"n = ({factor})/epsilon^2", choice={}, at={})
    assert found.verdict == verdict
