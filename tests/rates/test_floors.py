"""A logarithm counts as at least 1 in an order. No refutation rests on that, and a stated floor replaces it."""

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.checker.question import Answer, Question
from besovicl.checker.witness import DisagreementError, Witness, sample_courses
from besovicl.formula import Relation
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        ("log(n*delta) + log(1/delta)", {"shrink": "delta", "claim": "log(n)"}, "inconclusive"),
        ("log(n*delta) + 2*log(1/delta)", {"shrink": "delta", "claim": "log(n)"}, "does-not-follow"),
        ("log(N) + 1/(n*N)", {"tune": "N", "claim": "1/n"}, "inconclusive"),
        ("log(N) + 1/(n*N)", {"tune": "N", "claim": "1/n^2"}, "does-not-follow"),
    ],
)
def test_a_refutation_stands_with_true_logarithms(bound, options, verdict):
    assert check_claim(bound, **options).verdict == verdict


@pytest.mark.parametrize("bound", ["log(max(1, h)) + h + 1/(n*h)", "h + max(0, log(h)) + 1/(n*h)"])
def test_a_logarithm_with_a_floor_of_zero_does_not_count_as_one(bound):
    with pytest.raises(InputError, match="witnesses disagree"):
        optimize_rate(bound, tune="h")


def test_a_floor_of_zero_that_is_not_reached():
    assert format_rate(optimize_rate(r"h + \sqrt{\log_+(1/h)/(nh)}", tune="h").rate) == "(log(n)/n)^(1/3)"


@pytest.mark.parametrize("limits", [["N*log(n/N) <= 1"], ["N*log(n/N) <= sqrt(n)", "N <= n"]])
def test_a_constraint_is_met_where_its_logarithm_is_zero(limits):
    with pytest.raises(InputError, match="is 0 does better"):
        optimize_rate("1/N + 1/n^2", tune="N", subject_to=limits)


def test_a_floor_in_a_relation_is_stated():
    limited = optimize_rate("1/N", tune="N", subject_to=["N*log(n/N) <= sqrt(n)", "N <= n/2"])
    assert format_rate(limited.rate) == "log(n)/sqrt(n)"
    assumed = optimize_rate("1/n + 1/m", grow="n,m", assume="m^2*log(m/n) <= n")
    assert any("log(m/n) counts as at least 1" in note for note in assumed.notes)


def test_a_pole_at_the_edge_of_the_sizes_is_not_blamed_on_the_input():
    with pytest.raises(InputError, match="no tuning was proved to attain"):
        sample_complexity("exp(2/log(n)) - 1")


@pytest.mark.parametrize(
    ("tune", "limit", "rate"),
    [
        ("h", "log(h)^2 >= log(n)^2", "1"),
        ("h", "log(h)^2 >= log(n)^2/4", "1/sqrt(n)"),
        ("h", "log(h)^2 = log(n)^2/4", "1/sqrt(n)"),
        ("h", "log(n)/log(h)^2 <= 1/log(n)", "1"),
        ("h,g", "log(h)*log(g) >= 1", "1/sqrt(n)"),
    ],
)
def test_a_logarithm_that_is_squared_may_be_negative(tune, limit, rate):
    try:
        found = format_rate(optimize_rate("h + 1/(n*h)", tune=tune, subject_to=limit).rate)
    except InputError as refusal:
        assert "No tuning meets" not in str(refusal)
    else:
        assert found == rate


def test_the_witness_tries_the_other_sign_of_a_logarithm():
    h, n = sympy.symbols("h n", positive=True)
    limit = Relation(sympy.log(n) ** 2, "<=", sympy.log(h) ** 2)
    question = Question(h + 1 / (n * h), (h,), (n,), subject_to=(limit,))
    with pytest.raises(DisagreementError, match="has the other sign"):
        Witness().confirm_answer(Answer(sympy.true, n, {h: n}), sample_courses(question, sympy.true, []))


@pytest.mark.parametrize(
    ("bound", "tune", "limits", "verdict"),
    [
        ("log(x/y)^2 + x/n + 1/y", "x,y", [], "inconclusive"),
        ("log(x/y) + x/n + 1/y", "x,y", ["x >= y"], "inconclusive"),
        ("log(x/y) + x/n + 1/y", "x,y", ["x >= 2*y"], "does-not-follow"),
        ("x*log(n/x)/n + 1/x", "x", ["x <= n"], "inconclusive"),
        ("x*log(n/x)/n + 1/x", "x", ["x <= n/2"], "does-not-follow"),
        ("x*log(x)/n + 1/x", "x", [], "does-not-follow"),
    ],
)
def test_no_claim_is_refuted_that_holds_where_a_logarithm_is_zero(bound, tune, limits, verdict):
    assert check_claim(bound, tune=tune, subject_to=limits, claim="1/sqrt(n)").verdict == verdict


@pytest.mark.parametrize("argument", ["(1 + exp(h))/2", "exp(h) + h", "log2(2 + h)", "a + h"])
def test_an_argument_that_is_one_at_zero_has_its_true_logarithm(argument):
    try:
        result = optimize_rate(f"log({argument}) + a/(n*h)", tune="h", assume="a >= 1").at(a=1)
    except InputError as refusal:
        assert "close to 1" in str(refusal)
    else:
        assert format_rate(result.rate) == "1/sqrt(n)"


@pytest.mark.parametrize("option", ["assume", "subject_to"])
def test_a_typed_logarithm_starts_no_cases(option):
    limit = "n >= m*log(100/delta)" if option == "assume" else "h + 1/n >= m*log(100/delta)/n"
    result = check_claim("h + 1/(n*h) + m/n", tune="h", grow="n,m", claim="1 + m/n", **{option: limit})
    assert [case.condition for case in result.cases] == [True]


@pytest.mark.parametrize(
    ("bound", "options", "size"),
    [
        ("3*h", {"tune": "h", "subject_to": "h >= 1/log(n)"}, "exp(3/epsilon)"),
        ("1/(log(n) + log(log(n)))", {}, "epsilon*exp(1/epsilon)"),
    ],
)
def test_a_size_is_found_beyond_the_pole_of_its_bound(bound, options, size):
    assert format_rate(sample_complexity(bound, **options).rate) == size


@pytest.mark.parametrize(
    ("bound", "claim"),
    [
        ("log(e + log(T)*log(n)/n)", "log(e + log(T)/n)"),
        ("log(e + n/log(T))", "log(e + n/(log(T)*log(n)))"),
        ("log(e + log(T)*log(log(n))/log(n))", "log(e + log(T)/log(n))"),
    ],
)
def test_a_logarithm_is_not_absorbed_by_a_variable_that_cancels(bound, claim):
    assert check_claim(bound, grow="n,T", claim=claim).verdict in ("does-not-follow", "inconclusive")


def test_a_tuning_that_is_at_most_two_need_not_have_a_negative_logarithm():
    with pytest.raises(InputError, match="may come near 1"):
        optimize_rate("exp(-n*log(N)) + 1/log(log(log(n)))", tune="N", subject_to="N <= 2")


@pytest.mark.parametrize(
    ("bound", "limits", "claim", "verdict"),
    [
        ("1/N", ["N*log(1/N) <= 1/n"], "1", "inconclusive"),
        ("1/N", ["N*log(1/N) <= 1/n", "N <= 1/2"], "1", "does-not-follow"),
        ("N/n", ["N >= n*log(N)", "N > 1"], "1/n", "inconclusive"),
        ("N", ["N/log(N) >= n"], "1", "inconclusive"),
        ("1/N", ["N*log(N) <= n"], "1/n", "does-not-follow"),
        ("log(N) + 1/(n*log(N))", ["N > 1"], "1/sqrt(n)", "inconclusive"),
        ("log(N) + 1/(n*log(N))", ["N >= 2"], "1/sqrt(n)", "does-not-follow"),
        ("log(n/min(N, n)) + N/n^2", [], "1/n", "inconclusive"),
        ("log(ceil(N/n)) + 1/N", [], "1/n", "inconclusive"),
        ("sqrt(N*log(N)/n + 1/N)", [], "n^(-1/4)", "does-not-follow"),
    ],
)
def test_a_refutation_stands_where_a_tuned_logarithm_is_small(bound, limits, claim, verdict):
    assert check_claim(bound, tune="N", subject_to=limits, claim=claim).verdict == verdict


@pytest.mark.parametrize(("limits", "verdict"), [([], "inconclusive"), (["N <= n/2"], "does-not-follow")])
def test_a_negative_logarithm_may_lift_a_constraint(limits, verdict):
    limits = ["N*(3 + log(n/N)) <= sqrt(n)", *limits]  # Met at N = n^(3/2).
    assert check_claim("1/N + N/n^3", claim="n^(-3/2)", tune="N", subject_to=limits).verdict == verdict


def test_a_constraint_that_small_values_meet_does_not_refute_them():
    assert check_claim("h + 1/(n*h)", claim="n^(-1/2)", tune="h", subject_to="log(h) <= n*h").verdict == "inconclusive"


@pytest.mark.parametrize("limit", ["x*log(a) >= -1", "x*log(a) >= -log(n)", "x*(a - 1) >= -1"])
def test_a_constraint_against_a_negative_number_binds_where_its_factor_is_negative(limit):
    def verdict(fact):
        return check_claim("1/x + x/n", claim="n^(-1/2)", tune="x", subject_to=limit, assume=fact).verdict

    assert verdict([]) not in ("optimal", "loose")
    assert verdict("a > 1") == "optimal"


def test_a_constraint_that_fails_at_the_edge_may_be_met_inside():
    limits = ["n*h*log(1/h) >= a*n^(3/4)", "h <= 1"]
    result = check_claim("h + 1/(n*h)", claim="n^(-1/2)", tune="h", subject_to=limits, assume="a >= 0")
    assert result.verdict not in ("optimal", "loose")


def test_no_parameters_are_left_out_on_the_strength_of_a_floor():
    limits = ["x*log(x/n) <= sqrt(n)", "x >= n^a"]  # Met by x = n at a = 1.
    assert check_claim("x", claim="sqrt(n)", tune="x", subject_to=limits).verdict == "inconclusive"


def test_a_cap_above_one_leaves_a_logarithm_positive():
    assert optimize_rate("1/log(N) + 1/n", tune="N", subject_to="N <= 100").rate == 1


@pytest.mark.parametrize("log", ["log(1/h)", "log(2/h)", "max(0, log(1/h))"])
def test_no_rate_passes_over_a_constant_tuning_that_a_vanishing_logarithm_allows(log):
    limit = f"h*{log} <= 1/n"  # Met where the logarithm is 0, and there the bound has order 1.
    with pytest.raises(InputError, match="is 0 does better"):
        optimize_rate("h + 1/(n*h)", tune="h", subject_to=limit)
    assert check_claim("h + 1/(n*h)", claim="Omega(log(n))", tune="h", subject_to=limit).verdict == "inconclusive"
    assert str(optimize_rate("h + 1/(n*h)", tune="h", subject_to=[limit, "h <= 1/2"]).rate) == "log(n)"


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        ("1/log(T/n)", {"grow": "n,T", "assume": "T >= n + 1", "claim": "1"}, "inconclusive"),
        ("1/log(T/n)", {"grow": "n,T", "assume": "T >= 2*n", "claim": "1"}, "loose"),
        ("1/(1 + T*log(n/d))", {"grow": "n,d,T", "assume": "d <= n", "claim": "1/T"}, "inconclusive"),
        ("log(e*n/d)", {"grow": "n,d", "assume": "d <= n", "claim": "log(n/d)"}, "inconclusive"),
        ("log(n/d)", {"grow": "n,d", "assume": "d <= n", "claim": "Omega(1)"}, "inconclusive"),
        ("m", {"grow": "n,d,m,T", "assume": ["d < n", "m*log(n/d) <= T"], "claim": "T"}, "inconclusive"),
        ("h + log(n/d)/h", {"tune": "h", "grow": "n,d", "assume": "d <= n", "claim": "sqrt(log(n/d))"}, "optimal"),
        ("(1 + log(T/n))^2", {"grow": "n,T", "claim": "log(T)^2"}, "inconclusive"),
        ("(1 + log(T/n))^2", {"grow": "n,T", "assume": "n <= T", "claim": "log(T)^2"}, "loose"),
        ("log(n) + log(T/n)", {"grow": "n,T", "claim": "Omega(log(n))"}, "inconclusive"),
        ("1/log(b) + n*h", {"tune": "b,h", "subject_to": "b <= 1 + h", "claim": "1"}, "inconclusive"),
        ("1/log(b) + n*h", {"tune": "b,h", "subject_to": "b <= 1 + h", "claim": "Omega(sqrt(n))"}, "inconclusive"),
        ("1/log(b) + 1/n", {"tune": "b", "subject_to": "b <= n", "claim": "1/log(n)"}, "optimal"),
        ("1/log(N) + n*log(N)", {"tune": "N", "claim": "Omega(n)"}, "inconclusive"),
        ("N^(-2) + N*log(N)/n", {"tune": "N", "claim": "Omega((log(n)/n)^(2/3))"}, "optimal"),
    ],
)
def test_a_claim_holds_with_true_logarithms(bound, options, verdict):
    assert check_claim(bound, **options).verdict == verdict


def test_facts_between_logarithms_do_not_argue_in_a_circle():
    result = optimize_rate("1/m", grow="n,m", assume=["m <= n", "log(m) >= sqrt(log(n))"])
    assert format_rate(result.rate) == "1/m"


def test_a_claim_that_is_zero_in_one_case_is_not_judged_there():
    assert "The claim is 0" in check_claim("1/n", claim="a/n", assume="a >= 0").detail


def test_the_logarithm_of_an_exponential_in_a_tuning_has_no_floor():
    bound = "exp(-n/(h*T))/(n*T) + sqrt(T)*log(3 + n/T)/(n*h^2) + h*n*T*log(n) + 1/n^2"
    notes = optimize_rate(bound, tune="h", grow="n,T", subject_to="h <= T").notes
    assert not any(note.startswith("log(exp(") for note in notes)


def test_a_strict_limit_does_not_hide_the_zero_of_a_logarithm():
    with pytest.raises(InputError, match="near 0 does better"):
        optimize_rate("1/N", tune="N", subject_to=["N*log(n/N) <= sqrt(n)", "N < n"])


def test_a_sum_with_a_small_exponent_may_tend_to_one():
    assert format_rate(optimize_rate("log(exp(h) + 1/n) + 1/(n*h)", tune="h").rate) == "1/sqrt(n)"
