"""Constants that the text states in a relation, a target or a claim, and that an order would lose."""

import json

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.checker.question import Answer, Question
from besovicl.checker.witness import DisagreementError, Witness, sample_courses
from besovicl.formula import Relation


@pytest.mark.parametrize(
    ("assume", "verdict"),
    [
        (r"\log d \le (1/2 + o(1)) \log n", "inconclusive"),
        (r"\log d \sim \log(n)/2", "inconclusive"),
        (r"\log d \le \frac12 \log n + O(1)", "inconclusive"),
        (r"\log d \le \log(n)/2", "loose"),
        (r"\log d = O(\log n)", "does-not-follow"),
        (r"d \sim 2n", "does-not-follow"),
    ],
)
def test_a_counterexample_keeps_to_the_constant_of_an_assumption(assume, verdict):
    assert check_claim("h + d/(n*h)", tune="h", grow="n,d", assume=assume, claim="n^(-1/8)").verdict == verdict


def test_a_limit_of_a_ratio_in_an_exponent_refutes_nothing():
    text = r"R \le 2^d e^{-n} \lesssim e^{-n/2} \quad\text{as } d/n \to 1/2"
    assert check_claim(text, grow="n,d").verdict == "inconclusive"


@pytest.mark.parametrize("limit", [r"N \le \frac12 \log n + O(1)", r"N \le (1 + o(1)) \log(n)/2"])
def test_a_constraint_may_not_lose_a_constant_that_sets_a_power(limit):
    with pytest.raises(InputError, match="may set a power"):
        optimize_rate("exp(-N) + N/n", tune="N", subject_to=limit)


def test_a_limit_of_the_tuning_is_listed_as_weakened():
    result = optimize_rate(r"h + \frac{1}{nh} \quad\text{as } nh^2 \to 0", tune="h")
    assert any("stay constant" in reading for reading in result.readings)


@pytest.mark.parametrize(("assume", "is_reached"), [("delta < epsilon", False), ("delta <= epsilon/2", True)])
def test_an_assumption_may_use_up_the_target(run_command, assume, is_reached):
    options = ("--shrink", "delta", "--assume", assume, "--target", "epsilon", "--claim", "O(1/epsilon)", "--json")
    of_claim = json.loads(run_command("rate", "1/n + delta", *options)[1])["notes"]
    of_size = sample_complexity("1/n + delta", shrink="delta", assume=assume, target="epsilon").notes
    for notes in (of_claim, of_size):
        assert any("constant multiple" in note for note in notes) != is_reached


@pytest.mark.parametrize("bound", ["exp(-x*t + n*x^2/2)", "x + 1/(n*x)"])
@pytest.mark.parametrize(("assume", "constants"), [("a >= 0.99", "ignored"), ("a > 1", "exact")])
def test_a_closed_form_needs_the_sign_of_its_edge(bound, assume, constants):
    assert optimize_rate(bound, tune="x", subject_to="x <= a - 1", assume=assume, exact=True).constants == constants


@pytest.mark.parametrize(("bound", "verdict"), [("max(h, 4/(n*h))", "inconclusive"), ("h + 1/(4*n*h)", "optimal")])
def test_a_leading_constant_must_be_shown(bound, verdict):
    assert check_claim(bound, tune="h", claim="(1 + o(1))/sqrt(n)").verdict == verdict


def test_a_constraint_may_bring_a_threshold_into_an_exponent():
    result = optimize_rate("exp(-N) + 1/n", tune="N", subject_to="N <= T", grow="n,T")
    assert any("either term may lead" in note for note in result.notes)


@pytest.mark.parametrize(
    ("bound", "options", "cause"),
    [
        ("(log(a) + log(1/a))*n + 1/n", {}, "cannot all be positive"),
        ("(log(a) + log(b))*n + 1/n", {"assume": "a*b = 1"}, "cannot all be positive"),
        ("log(n + 1) + log(1/n)", {}, "may cancel"),
        ("log(n) + log(delta) + 1", {"shrink": "delta"}, "may cancel"),
    ],
)
def test_logarithms_that_may_cancel_are_refused(bound, options, cause):
    with pytest.raises(InputError, match=cause):
        optimize_rate(bound, **options)


def test_only_the_end_that_a_logarithm_sets_has_a_free_power():
    ends = optimize_rate("log(N)/log(n) + n/N", tune="N").ranges["N"]
    assert (str(ends.lower), str(ends.upper)) == ("n", "n**c_any")
    assert not optimize_rate("log(N)/log(n) + n/N + N/n^3", tune="N").ranges


def test_a_value_at_a_jump_gets_a_warning():
    found = optimize_rate("floor(N)/n + 1/N", tune="N", subject_to="N >= 1", at={"n": 100}).numerical
    assert any("jump" in warning for warning in found.warnings)


@pytest.mark.parametrize("bound", ["exp(-h*log(1/n) + h^2)", "exp(-h*log(d/n) + h^2)", "h + log(d/n)/(n*h)"])
def test_a_logarithm_that_turns_negative_gives_no_closed_form(bound):
    assert optimize_rate(bound, tune="h", exact=True).constants == "ignored"


@pytest.mark.parametrize(
    ("bound", "claim", "verdict"),
    [
        ("h + log(4)/(n*h)", "sqrt(8*log(2)/n)", "optimal"),
        ("h + log(6)/(n*h)", "2*sqrt((log(2) + log(3))/n)", "optimal"),
        ("h + log(4)/(n*h)", "sqrt(8*log(3)/n)", "loose"),
        ("h + a/(n*h)", "(a + 1)/sqrt(n)", "loose"),
    ],
)
def test_a_constant_may_be_spelled_in_another_way(bound, claim, verdict):
    assert check_claim(bound, tune="h", claim=claim, exact=True).verdict == verdict


@pytest.mark.parametrize("claim", ["(a + 1)/sqrt(n)", "max(2*sqrt(a/n), 1/n)"])
def test_a_claim_is_loose_only_if_it_is_seen_to_be_larger(claim):
    result = check_claim("h + a/(n*h)", tune="h", claim=claim, assume="a = 1", exact=True)
    assert result.verdict in ("optimal", "inconclusive")


@pytest.mark.parametrize(
    ("part", "verdict"),
    [(r"\Gamma(3/2)", "inconclusive"), (r"\mathbb P(A)", "inconclusive"), (r"\|w\|", "does-not-follow")],
)
def test_a_counterexample_may_choose_a_norm_but_not_a_fixed_part(part, verdict):
    assert check_claim(rf"h + \frac{{{part}}}{{nh}}", tune="h", claim="2/sqrt(n)", exact=True).verdict == verdict


def test_a_fixed_part_counts_for_an_order_only_in_an_exponent():
    assert check_claim(r"n^{\Gamma(1) - 2}", claim="1/n").verdict == "inconclusive"
    assert check_claim(r"\Gamma(1)/n", claim="1/n^2").verdict == "does-not-follow"


def test_a_term_that_decays_from_above_the_target_is_not_passed_over():
    with pytest.raises(InputError, match="Constants may decide"):
        sample_complexity("1/n + 2*epsilon*exp(-n/K) <= epsilon", grow="K")


@pytest.mark.parametrize(
    ("bound", "limit", "values", "rate"),
    [
        ("h + 1/n^2", "exp(-n*h) <= 5*a", {"a": "1/100"}, "1/n"),
        ("h + 1/n^2", "exp(-n*h) <= 5*a", {"a": "1/4"}, "n**(-2)"),
        ("h + 1/n^2", "exp(-n*h) <= a + b", {"a": "1/3", "b": "1/3"}, "1/n"),
        ("h + 1/n^3", "2*exp(-n*h^2) <= a", {"a": "1/2"}, "1/sqrt(n)"),
        ("h/n + 1/n^2", "2^(-h) <= 10*a", {"a": "1/20"}, "1/n"),
        ("1/h + 1/n", "exp(h) <= 100*a", {"a": "1/200"}, "None"),
        ("1/h + h/n", "h^(a - 1) <= b", {"a": "1", "b": "1/2"}, "None"),
        ("1/h + h/n", "h^(a - 1) <= b", {"a": "1", "b": "2"}, "1/sqrt(n)"),
    ],
)
def test_the_constant_of_a_constraint_sets_the_case(bound, limit, values, rate):
    cases = optimize_rate(bound, tune="h", subject_to=limit).cases
    point = {sympy.Symbol(name, positive=True): sympy.Rational(value) for name, value in values.items()}
    assert [str(case.rate) for case in cases if case.condition.subs(point)] == [rate]


def test_the_witness_tries_extreme_constants_of_a_constraint():
    h, n, a = sympy.symbols("h n a", positive=True)
    question = Question(h + n**-2, (h,), (n,), subject_to=(Relation(sympy.exp(-n * h), "<=", 100 * a),))
    with pytest.raises(DisagreementError, match="a = 1/200"):
        Witness().confirm_answer(Answer(sympy.true, n**-2, {h: n**-2}), sample_courses(question, sympy.true, []))


@pytest.mark.parametrize(
    "text",
    [
        r"h + \frac1{nh} \le \frac{0.1}{\sqrt n} \text{ for } h \asymp n^{-1/2}",
        r"h + \frac{1 + 1 \vee 2}{nh} \le 3/\sqrt n",
    ],
)
def test_a_constant_that_cannot_be_judged_is_not_confirmed(text):
    assert check_claim(text, tune="h", exact=True).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("bound", "assume"), [("exp(-h/(1 + m)) + h/n", "m >= n"), ("exp(-h*(n - m) + h^2*n/2)", "n <= m")]
)
def test_a_closed_form_needs_a_point_at_which_its_tuning_is_positive(bound, assume):
    with pytest.raises(InputError, match="positive at no point"):
        optimize_rate(bound, tune="h", grow="n,m", assume=assume)


def test_a_closed_form_is_checked_where_its_proviso_holds():
    result = optimize_rate("exp(-h*(t - 100*m) + h^2*n/2)", tune="h", exact=True)
    assert [check.status for check in result.checks] == ["holds", "holds"]


@pytest.mark.parametrize(
    ("text", "define", "verdict"),
    [
        ("R < h + B/(n*h)", (), "inconclusive"),
        ("h + A/(n*h)", "A < B", "inconclusive"),
        ("R <= h + B/(n*h)", (), "does-not-follow"),
    ],
)
def test_a_strict_claim_may_follow_from_an_earlier_strict_step(text, define, verdict):
    assert check_claim(text, tune="h", define=define, claim="R < 2*sqrt(B/n)", exact=True).verdict == verdict


@pytest.mark.parametrize(("extra", "assume"), [("log(n/10)", "n <= 5"), ("log(log(n))", "n >= 2")])
def test_a_logarithm_that_may_be_negative_adds_nothing_to_a_claim(extra, assume):
    result = check_claim("1/h + h*n", tune="h", claim=f"2*sqrt(n) + {extra}", assume=assume, exact=True)
    assert result.verdict in ("inconclusive", "does-not-follow")


@pytest.mark.parametrize(("remark", "verdict"), [(r"all } n \ge 1", "inconclusive"), (r"all large } n", "loose")])
def test_a_claim_for_every_size_is_not_shown_far_out(remark, verdict):
    text = r"h^2 + \frac{100}{nh} \le 50 n^{-2/3} \quad \text{for " + remark  # False at n = 1.
    assert check_claim(text, tune="h", subject_to="h <= 1/10", exact=True).verdict == verdict


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [(r"C \le 1", "inconclusive"), (r"C \in (0, 1)", "inconclusive"), ("C > 0", "optimal"), (r"C < \infty", "optimal")],
)
def test_a_limit_on_the_constant_of_a_claim_is_not_ignored(remark, verdict):
    text = r"h + \frac1{nh} \le C n^{-1/2} \quad \text{where } " + remark
    assert check_claim(text, tune="h", exact=True).verdict == verdict


@pytest.mark.parametrize(("claim", "verdict"), [("n^(-5)", "inconclusive"), ("n^(-2*T)", "does-not-follow")])
def test_a_refutation_does_not_keep_a_growing_exponent_small(claim, verdict):
    assert check_claim("n^(-T)", grow=["n", "T"], claim=claim).verdict == verdict


def test_a_range_beside_an_exponential_starts_where_the_terms_meet():
    result = optimize_rate("exp(-N) + n^(-3)", tune="N")
    assert result.ranges["N"].lower.expand() == result.choice["N"] == 3 * sympy.log(*result.grow)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("1/sqrt(n) + C/n", "inconclusive"), ("1/sqrt(n + c)", "inconclusive"), ("C*(1/sqrt(n) + 1/n)", "optimal")],
)
def test_a_free_constant_on_a_lower_term_leaves_the_leading_one_stated(claim, verdict):
    assert check_claim("h + 1/(n*h)", claim=claim, tune="h", exact=True).verdict == verdict


def test_a_contraction_may_be_far_below_its_exponential_at_another_tuning():
    bound = "h*(1 - h)^n*exp(h*n) + 1/(n*h)"  # Of order 1/n at h = 1/2.
    assert optimize_rate(bound, tune="h").upper_bound_only
    assert sample_complexity(bound, tune="h").upper_bound_only
    assert check_claim(bound, claim="1/n", tune="h").verdict == "inconclusive"
    assert check_claim(bound, claim="Omega(1/sqrt(n))", tune="h").verdict == "inconclusive"
    assert not optimize_rate("(1 - h)^n + h", tune="h").upper_bound_only


@pytest.mark.parametrize(
    "text", [r"\min_h h + \frac1{nh} \sim \frac3{\sqrt n}", r"h + \frac1{nh} \le C/\sqrt n \text{ for all } C > 1"]
)
def test_a_constant_that_is_not_free_is_not_passed_over(text):
    assert check_claim(text, tune="h", exact=True).verdict == "inconclusive"


def test_a_shift_beside_a_logarithm_is_no_better_size():
    assert sample_complexity("1/(log(n) + 5) <= epsilon").rate == sympy.exp(1 / sympy.Symbol("epsilon", positive=True))


def test_a_size_at_which_the_bound_is_negative_is_no_better():
    d, epsilon = sympy.symbols("d epsilon", positive=True)
    assert sample_complexity("1/log(n/d)", grow="d").rate == d * sympy.exp(1 / epsilon)


@pytest.mark.parametrize(
    "text",
    [
        "1/sqrt(n) + 5/n <= 1/sqrt(n) + (1 + o(1))/n",
        "log(n) + sqrt(log(n)) <= log(n) + 1 + o(1)",
        "exp(1/n) = 1 + 2/n + o(1/n)",
        "log(n) + 2*log(log(n)) <= log(n) + (1 + o(1))*log(log(n))",
        "1/n = (2 + o(1))/n",
        "3/n + 1/n^2 <= (2 + o(1))/n + O(1/n^2)",
    ],
)
def test_a_false_expansion_with_a_little_o_does_not_hold(text):
    assert check_claim(text).verdict in ("inconclusive", "does-not-follow")


def test_a_little_o_leaves_the_excess_unknown():
    assert optimize_rate("1 + o(1) + h + 1/(n*h)", tune="h").excess is None


def test_a_closed_form_is_not_given_under_contradictory_assumptions():
    with pytest.raises(InputError):
        optimize_rate("h + 1/(n*h)", tune="h", exact=True, assume=["n >= 10", "n <= 5"])


CHERNOFF = "exp(-x*n + x^2*n)"


@pytest.mark.parametrize("limit", ["x*log(a) <= 1", "x <= log(a)", "x*log(T/n) >= 1", "x - 1 >= 0", "log(x) >= 0"])
def test_no_closed_form_has_an_edge_of_unknown_sign(limit):
    with pytest.raises(InputError):
        optimize_rate(CHERNOFF, tune="x", subject_to=limit, grow=["n", "T"] if "T" in limit else "n")


def test_a_number_cuts_off_a_chernoff_exponent():
    options = {"tune": "x", "subject_to": "x <= 1/4"}
    assert str(optimize_rate(CHERNOFF, **options).rate) == "exp(-3*n/16)"
    assert check_claim(CHERNOFF, claim="exp(-n/4)", exact=True, **options).verdict == "does-not-follow"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"h + \lceil n/2 \rceil/h \le \sqrt{2(n+1)}", "inconclusive"),
        (r"h + \lceil n/2 \rceil/h \le \sqrt{2n}", "does-not-follow"),
        (r"h + \frac{n+1}{n^2h} \le 2/\sqrt n \text{ up to lower-order terms}", "inconclusive"),
        (r"h + \frac{n+1}{n^2h} \le 2/\sqrt n \text{ almost surely}", "does-not-follow"),
        (r"h + \frac1{nh} + 100h^2 \le 3/\sqrt n \text{ for } n \ge 100", "inconclusive"),
        (r"h + \frac{\sigma^2}{nh} \le C/\sqrt n \text{ for a universal constant } C", "inconclusive"),
        (r"h + \frac{\sigma^2}{nh} \le C\sigma/\sqrt n \text{ for a universal constant } C", "optimal"),
        (r"h + \frac{\sigma^2}{nh} \le C/\sqrt n \text{ where } C \text{ does not depend on } n", "optimal"),
    ],
)
def test_a_verdict_on_constants_respects_whole_sizes_and_words(text, verdict):
    assert check_claim(text, tune="h", exact=True).verdict == verdict


@pytest.mark.parametrize(("claim", "verdict"), [("1/10", "inconclusive"), ("1/100", "does-not-follow")])
def test_a_claim_that_holds_at_the_given_size_is_not_refuted_at_another(claim, verdict):
    assert check_claim("h + 1/(n*h)", claim=claim, tune="h", exact=True, at={"n": 10000}).verdict == verdict


def test_a_claim_under_a_condition_says_which_tuning_is_judged():
    result = check_claim(r"h + \frac1{nh} \lesssim n^{-1/2} \text{ whenever } h \le 1", tune="h")
    assert "The claim is judged at the best tuning that meets 'h ≤ 1', and not at every one." in result.readings


@pytest.mark.parametrize(
    ("text", "choice", "fact"),
    [
        ("exp(-x*(t - mu) + x^2/2) <= exp(-(t - mu)^2/2)", {"x": "t - mu"}, "t > mu"),
        ("exp(-x*t + mu*(exp(x) - 1)) <= exp(t - mu - t*log(t/mu))", {"x": "log(t/mu)"}, "t > mu"),
        ("x + (10 - a)^2/(n*x) <= 2*abs(10 - a)/sqrt(n)", {"x": "(10 - a)/sqrt(n)"}, "a < 10"),
        ("x + abs(a - b)/(n*x) <= 2*sqrt((a - b)/n)", {}, "a > b"),
    ],
)
def test_a_tuning_or_a_root_must_be_positive(text, choice, fact):
    assert check_claim(text, tune="x", choice=choice, exact=True).verdict == "inconclusive"
    assert check_claim(text, tune="x", choice=choice, exact=True, assume=fact).verdict == "optimal"


@pytest.mark.parametrize(("claim", "is_noted"), [("log(n)", True), ("sqrt(n)", False)])
def test_an_optimum_that_is_only_an_order_says_so(claim, is_noted):
    result = check_claim("1/h + h*n", claim=claim, tune="h", exact=True)
    assert result.verdict == "does-not-follow"
    assert any("without their constants" in note for note in result.notes) == is_noted
