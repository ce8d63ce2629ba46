"""Targets that the text does not bear out, and least values against a numerical minimisation."""

import json

import pytest
import sympy
from scipy.optimize import minimize_scalar

from besovicl import check_claim, optimize_rate, sample_complexity
from besovicl._core.errors import InputError
from besovicl.formula.printing import format_rate
from besovicl.rates.complexity import check_size_claim
from besovicl.rates.request import Request


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (r"\frac1n + \epsilon \le \epsilon", {}, "at least that"),
        (r"\frac1n \ge \epsilon", {}, "from below"),
        (r"\Pr(X > \epsilon) \le \frac{1}{n\epsilon^2}", {}, "Give the target"),
        (r"\sqrt{n} \le \epsilon n", {"target": "epsilon"}, "cannot hold"),
        (r"R \le \epsilon n", {"target": "epsilon"}, "both sides"),
    ],
)
def test_a_doubtful_target_is_refused(text, options, cause):
    with pytest.raises(InputError, match=cause):
        sample_complexity(text, **options)


@pytest.mark.parametrize("text", [r"\frac1n + \epsilon \le 2\epsilon", r"\frac1n + 2\epsilon \lesssim \epsilon"])
def test_a_term_of_the_order_of_the_target_may_leave_room(text):
    assert format_rate(sample_complexity(text).rate) == "1/epsilon"


def test_an_accuracy_that_is_held_fixed_is_pointed_out():
    assert "name it in shrink" in str(sample_complexity(r"e^{-n\epsilon^2} \le \delta"))


def test_names_may_use_the_macros():
    result = sample_complexity(r"\dd/\size", solve_for=r"\size", grow=r"\dd", macros=r"\def\dd{d} \def\size{n}")
    assert format_rate(result.rate) == "d/epsilon"


@pytest.mark.parametrize(
    ("text", "options", "has_proviso"),
    [
        (r"x a + n \exp(-a^2 x/4)", {}, True),
        (r"\exp(a(e^x - 1) - n x)", {}, True),
        (r"\exp(-x (n - a) + x^2/2)", {}, True),
        (r"e^{-x a} \prod_{i=1}^n e^{x^2/8}", {}, False),
        (r"\frac{x}{n} - \frac{\log q}{x}", {"shrink": "q"}, False),
        (r"\frac{1}{x} + x \sum_{t=1}^n \|g_t\|^2", {"define": r"\|g_t\| \le a"}, False),
    ],
)
def test_the_least_value_is_that_of_a_numerical_search(text, options, has_proviso):
    result = optimize_rate(text, tune="x", exact=True, **options)
    values = {sympy.Symbol(name, positive=True): value for name, value in {"a": 2, "n": 9, "q": 0.1}.items()}
    bound = sympy.lambdify(sympy.Symbol("x", positive=True), result.bound.subs(values), "mpmath")
    search = minimize_scalar(lambda x: float(sympy.log(bound(x))), bounds=(1e-3, 10), options={"xatol": 1e-9})
    assert float(sympy.log(result.rate.subs(values))) == pytest.approx(search.fun, abs=1e-7)
    assert ("is allowed where" in str(result)) == has_proviso


def test_an_exponent_that_rises_from_the_start_has_no_least_value():
    with pytest.raises(InputError):
        optimize_rate(r"\exp(a(e^x - 1) - t x)", tune="x", assume="t < a", exact=True)


def test_assumed_signs_simplify_the_factor_of_a_loose_claim():
    bound = r"\frac{1}{x(1-g)n} + \frac{x}{(1-g)^3}"
    result = check_claim(bound, claim=r"\frac{4}{(1-g)^2\sqrt n}", tune="x", assume="g < 1", exact=True)
    assert result.factor == 2


def _size_claim(run_command, bound, claim, *options):
    return json.loads(run_command("rate", bound, "--solve-for", "n", "--claim", claim, *options, "--json")[1])


def test_a_target_met_at_one_alone_does_not_set_the_size(run_command):
    bound = "n^(1/n) <= 1 + epsilon"
    assert format_rate(sample_complexity(bound).rate) == "log(1/epsilon)/epsilon"
    assert _size_claim(run_command, bound, "n >= 1/epsilon")["verdict"] == "does-not-follow"


def test_the_accuracy_beside_a_growing_main_term_shrinks():
    assert format_rate(sample_complexity("d + d/n <= d + epsilon", grow="d").rate) == "d/epsilon"


@pytest.mark.parametrize(("tuning", "verdict"), [("h=5*epsilon", "inconclusive"), ("h=epsilon/2", "optimal")])
def test_a_tuning_must_leave_room_below_the_target(run_command, tuning, verdict):
    found = _size_claim(run_command, "h + 1/(n*h) <= epsilon", "O(epsilon^-2)", "--tune", "h", "--choice", tuning)
    assert found["verdict"] == verdict


def test_much_less_in_a_claim_gets_a_reading():
    assert any("≪" in reading for reading in check_claim("1/n", claim="R << 1/n").readings)


def test_a_refutation_by_constant_names_the_floor_that_it_rests_on():
    result = check_claim("N/n + log(N)/N", tune="N", subject_to="N >= 1", claim="sqrt(log(n)/n)", exact=True)
    assert any("log(N) counts as at least 1" in note for note in result.notes)


def test_ends_in_an_exponent_get_a_note():
    assert any("either term may lead" in note for note in optimize_rate("1/n + exp(-T)", grow="n,T").notes)
    assert any("in its range" in note for note in optimize_rate("exp(-N) + N/n + 1/sqrt(n)", tune="N").notes)
    assert not optimize_rate("1/n + 1/T", grow="n,T").notes


def test_the_logarithm_of_a_sum_with_an_exponential_stays_above_log_two():
    assert format_rate(optimize_rate("log(1 + exp(n/T))", grow="n,T").rate) == "1 + n/T"
    assert {case.rate == 1 for case in optimize_rate("log(1 + exp(h)) + n^(8 - a)/h", tune="h").cases} == {True, False}


def test_the_search_moves_along_an_equation():
    found = optimize_rate("1/x + 4/y + 9/z", tune="x,y,z", subject_to="x + y + z = n", at={"n": 6}).numerical
    assert found.value == pytest.approx((1 + 2 + 3) ** 2 / 6, rel=1e-6)  # Cauchy-Schwarz


@pytest.mark.parametrize(("limit", "best"), [("k < 5", 4), ("k <= 5", 5), ("k > 12", 13)])
def test_a_whole_number_keeps_to_a_strict_limit(limit, best):
    result = optimize_rate("k/n + 1/k", tune="k", subject_to=[r"k \in \mathbb N", limit], at={"n": 100})
    assert result.numerical.choice["k"] == best


def test_a_strict_target_that_is_only_equalled_is_refused():
    with pytest.raises(InputError, match="Constants may decide"):
        sample_complexity("max(epsilon, 1/n) < epsilon")


@pytest.mark.parametrize(("sign", "verdict"), [("<~", "inconclusive"), ("<=", "optimal")])
def test_an_order_sign_before_the_bound_hides_the_constant(sign, verdict):
    assert check_claim(f"R {sign} 1/h + h*n", tune="h", claim="R <= 2*sqrt(n)", exact=True).verdict == verdict


@pytest.mark.parametrize(
    ("bound", "claim", "exact", "others"),
    [
        ("n^(-a)", "Theta(1/n)", False, {"inconclusive"}),
        ("2*n^(-a)", "1/n", True, {"inconclusive"}),
        ("Õ(n^(-a))", "1/n", False, {"inconclusive"}),
        ("2*n^(-a)", "1/n", False, {"optimal", "loose"}),
    ],
)
def test_beside_a_refuted_case_the_others_claim_only_what_was_judged(bound, claim, exact, others):
    result = check_claim(bound, claim=claim, exact=exact)
    assert {case.verdict for case in result.cases} == {"does-not-follow", *others}


@pytest.mark.parametrize("target", ["1/M", "M^(-2)", "1 - M"])
def test_a_target_that_falls_as_its_symbol_rises_is_refused(target):
    with pytest.raises(InputError, match="Name M in grow"):
        sample_complexity("1/sqrt(n)", target=target)


def test_a_target_in_a_growing_variable():
    assert format_rate(sample_complexity("1/sqrt(n)", target="1/M", grow="M").rate) == "M^2"


def test_n_may_be_tuned_while_another_size_is_solved_for():
    assert format_rate(sample_complexity("1/n + n/m", tune="n", solve_for="m").rate) == "1/epsilon^2"


def test_the_order_of_a_sum_is_not_taken_at_a_small_size():
    result = optimize_rate(r"h + \frac1{nh}\sum_{j=1}^d \frac1j + \frac1n", tune="h", grow="n,d")
    assert format_rate(result.at(d=10).rate) == "1/sqrt(n)"
    with pytest.raises(InputError, match="needs a large d"):
        result.at(d=1)


@pytest.mark.parametrize(
    ("bound", "claim", "verdict"),
    [
        ("h + 1/(n*h) + epsilon - epsilon^2", "Omega(epsilon^(-3))", "inconclusive"),
        ("h + 1/(n*h) + epsilon - epsilon^2", "epsilon^(-2)", "inconclusive"),
        ("h + 1/(n*h) + epsilon - epsilon^2", "1/epsilon", "does-not-follow"),
        ("h + 1/(n*h) + epsilon - epsilon^2", "Omega(1/epsilon)", "loose"),
    ],
)
def test_a_size_for_a_multiple_of_the_target_is_only_necessary(bound, claim, verdict):
    request = Request(bound, "h", "n", (), (), (), (), (), None)
    assert check_size_claim(request, target="epsilon", solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


def test_a_size_is_taken_past_a_shift_that_divides():
    result = sample_complexity("1/(n - 50) <= epsilon", at={"epsilon": 0.1})
    assert format_rate(result.rate) == "1/epsilon"
    assert result.numerical.value == pytest.approx(60)


def test_an_edge_that_always_binds_leaves_one_case():
    result = optimize_rate("exp(-k) + k/n", tune="k", subject_to="k <= log(n)/2", exact=True)
    assert format_rate(result.rate) == "log(n)/(2*n) + 1/sqrt(n)"


def test_a_negative_logarithm_does_not_make_every_size_enough():
    with pytest.raises(InputError, match="is negative"):
        sample_complexity("h + log(delta)/(n*h)", tune="h", shrink="delta")


@pytest.mark.parametrize(
    ("bound", "facts", "claim", "verdict"),
    [
        ("1/sqrt(n*d)", [], "n >~ 1/(d*epsilon^2)", "optimal"),
        ("1/sqrt(n*d)", [], "n >~ 1/(d*epsilon)", "does-not-follow"),
        ("1/sqrt(n)", ["n >= d"], "n >~ 1/epsilon^2", "inconclusive"),
        ("1/sqrt(n)", ["n >= d"], "n >~ 1/epsilon", "does-not-follow"),
    ],
)
def test_a_sufficient_size_need_not_imply_what_is_assumed_of_the_size(bound, facts, claim, verdict):
    request = Request(bound, (), "n,d", (), facts, (), (), (), None)
    assert check_size_claim(request, target="epsilon", solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


def test_a_note_on_a_kept_constant_names_the_accuracy():
    notes = sample_complexity("d/n", keep="d").notes
    assert not any("target" in note for note in notes)


@pytest.mark.parametrize(("factor", "verdict"), [(1, "inconclusive"), (100, "optimal")])
def test_the_constant_of_a_size_counts_through_a_budget(factor, verdict):
    request = Request("exp(-k)", "k", "n", (), (), "k <= n/100", (), (), None)
    claim = f"n >= {factor}*log(1/epsilon)"
    assert check_size_claim(request, target="epsilon", solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


def test_a_strict_limit_may_rule_out_the_least_size():
    assert format_rate(sample_complexity("1/n <= epsilon", subject_to="n <= 1/epsilon").rate) == "1/epsilon"
    with pytest.raises(InputError, match="Constants may decide"):
        sample_complexity("1/n <= epsilon", subject_to="n < 1/epsilon")
