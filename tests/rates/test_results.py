import dataclasses
import json

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import parse_bound
from besovicl.rates import format_rate, latex_rate, optimize_rate, sample_complexity
from tests.rates.checks import same

TWO_SIZES = "N^(-2*alpha/d) + N*log(N)/n + N^2*log(N)/T"


@pytest.fixture(scope="module")
def two_sizes():
    return optimize_rate(TWO_SIZES, tune="N", grow="n,T")


def test_threshold_with_its_log_and_the_terms_on_each_side(two_sizes):
    (threshold,) = two_sizes.thresholds
    assert same(threshold.value, "n*(n/log(n))^(d/(2*alpha + d))")
    assert [format_rate(regime.terms[-1]) for regime in two_sizes.regimes] == ["N^2*log(N)/T", "N*log(N)/n"]
    assert same(two_sizes.at(alpha=1, d=2, T="n").rate, "(log(n)/n)^(1/3)")
    assert json.loads(json.dumps(two_sizes.to_dict()))["evidence"] == "proof"


def test_sympy_input():
    N, n = sympy.symbols("N n")
    assert same(optimize_rate(N**-2 + 0.5 * N / n, tune=[N], grow=[n], subject_to=[N >= 2]).rate, "n^(-2/3)")


def test_cases_and_ranges():
    rough, smooth = optimize_rate("h^(4*s) + 1/(n^2*h^d) + 1/n", tune="h").cases
    assert (format_rate(rough.condition), format_rate(smooth.condition)) == ("d >= 4*s", "d < 4*s")
    assert not rough.ranges
    assert same(smooth.ranges["h"].lower, "n^(-1/d)") and same(smooth.ranges["h"].upper, "n^(-1/(4*s))")


def test_a_range_next_to_an_exponential_keeps_its_constant():
    span = optimize_rate("exp(-N/4) + N/n^2 + 1/n", tune="N").ranges["N"]
    assert same(span.lower, "4*log(n)") and same(span.upper, "4*n")


def test_only_a_constraint_that_sets_the_rate_binds():
    result = optimize_rate("N^(-2) + N/n", tune="N", subject_to=["2 <= N", "N <= n^(1/4)"])
    assert same(result.rate, "n^(-1/2)")
    assert list(map(format_rate, result.binding)) == ["N <= n^(1/4)"]


def test_a_constraint_keeps_its_constant_next_to_an_exponential():
    assert same(optimize_rate("exp(-N) + N/n", tune="N", subject_to="N <= log(n)/2").rate, "n^(-1/2)")
    result = optimize_rate("exp(-mu*eta*T) + eta/n", tune="eta", grow="T,n", subject_to="eta <= 1/L")
    assert same(result.rate, "exp(-mu*T/L) + log(n*T)/(n*T)")


def test_no_false_optimum_where_a_log_vanishes():
    result = optimize_rate("N^(-2*s)*log(N)^(2*s*(d-1)) + N/n", tune="N", assume="d >= 1")
    assert same(result.rate, "(log(n)^(d-1)/n)^(2*s/(2*s+1))")


def test_six_variables():
    names = [f"h{index}" for index in range(1, 7)]
    result = optimize_rate(" + ".join(f"{name}^2" for name in names) + f" + 1/(n*{'*'.join(names)})", tune=names)
    assert same(result.rate, "n^(-1/4)")


@pytest.mark.parametrize(
    "change",
    [
        {"rate": "n^(-2*s/(2*s+1))"},
        {"rate": "n^(-2*s/(2*s+1))*log(n)"},
        {"choice": "n^(1/(2*s+1))"},
        {"rate": "n^(-2*s/(2*s+1))*log(n)", "choice": "n^(1/(2*s+1))"},
        {"bound": "N^(-2*s) + N/n"},
    ],
)
def test_a_tampered_certificate_is_rejected(change):
    certificate = optimize_rate("N^(-2*s) + N*log(N)/n", tune="N").certificate
    fields = {
        name: {"N": parse_bound(text)} if name == "choice" else parse_bound(text) for name, text in change.items()
    }
    assert not dataclasses.replace(certificate, **fields).verify()


def test_tampered_weights_are_rejected():
    certificate = optimize_rate("N^(-2) + N/n", tune="N").certificate
    (weights,) = certificate.weights
    assert sorted(weights.terms.values()) == [sympy.Rational(1, 3), sympy.Rational(2, 3)]
    even = dataclasses.replace(weights, terms=dict.fromkeys(weights.terms, sympy.S.Half))
    assert not any(dataclasses.replace(certificate, weights=listed).verify() for listed in [(even,), ()])


def test_verifying_does_not_search(monkeypatch, two_sizes):
    monkeypatch.delattr("besovicl.rates.search.solution.eliminate")
    monkeypatch.delattr("besovicl.rates.search.solution.candidates")
    assert two_sizes.certificate.verify()


def test_numerical_tuning_matches_a_fine_grid(two_sizes):
    found = two_sizes.at(alpha=1, d=2, n=1e6, T=1e6).numerical
    N = np.linspace(2, 500, 500_000)
    values = 1 / N + N * np.log(N) / 1e6 + N**2 * np.log(N) / 1e6
    assert (found.choice["N"], found.value) == pytest.approx((N[values.argmin()], values.min()), rel=1e-4)
    assert found.value < found.asymptotic_value and not found.warnings


def test_numerical_tuning_on_a_budget_matches_the_closed_form():
    found = optimize_rate("4/N + 1/D", tune="N,D", subject_to="N*D <= n").at(n=1e8).numerical
    assert dict(found.choice) == pytest.approx({"N": 2e4, "D": 5e3}, rel=1e-4)


def test_warning_when_the_asymptotic_tuning_is_infeasible():
    found = optimize_rate("N^(-2) + N/n", tune="N", subject_to="10 <= N").at(n=100).numerical
    assert found.choice["N"] == pytest.approx(10)
    assert found.warnings == ("The asymptotic tuning breaks 10 <= N at this size.",)


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        ("sin(N) + N/n", {}, r"term sin\(N\)"),
        ("1/N - N/n", {}, "difference may cancel"),
        ("(-2)^(-N) + N/n", {}, "negative"),
        ("exp(-N^2) + exp(N)/n", {}, r"term in exp\(N"),
        ("N/n", {}, "nothing in the bound was seen to stop it"),
        ("1/M + M/n", {}, "'N' does not appear"),
        ("1/N + N/n", {"subject_to": "n <= N <= sqrt(n)"}, "No tuning meets"),
        ("1/N + N/n", {"subject_to": "2 <= N <= 1"}, "No tuning meets both"),
        ("N^(-s) + N/n", {"assume": "2 < s < 1"}, "cannot hold"),
        ("N^(-s) + N/n", {"at": {"n": 100}}, "needs a number for s"),
        ("N^(-s) + N/n", {"at": {"s": 1}, "assume": "s > 2"}, "break the assumption"),
        ("1/N + N/n", {"at": {"N": 3}}, "tuning variable"),
    ],
)
def test_refusals(bound, options, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(bound, tune="N", **options)


def test_limits():
    with pytest.raises(LimitError, match="200 terms"):
        optimize_rate("*".join(f"(1 + N^{2**index})" for index in range(8)) + "/n", tune="N")
    with pytest.raises(LimitError, match="limit is 6"):
        optimize_rate("a*b*c*f*g*h*k/n", tune=list("abcfghk"))


SHAPES = ["({}+{})", "({}-{})", "({}*{})", "({}/{})", "({})^(-{})", "log({})*{}", "exp(-{})*{}", "min({},{})"]
formulas = st.recursive(
    st.sampled_from(["N", "n", "s", "2", "0"]),
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), parts, parts),
    max_leaves=5,
)


@settings(max_examples=100)
@given(formulas)
def test_any_formula_is_certified_or_refused(formula):
    try:
        assert optimize_rate(f"{formula} + 1/N + N/n", tune="N").certificate.verify()
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    "text", ["(log(n)/n)^(2*s/(2*s + 1))", "n^(-1/3)*log(n)^2", "min(1/n, exp(-c*T))", "(n*epsilon^2)^(1/(2*s + 2))"]
)
def test_latex_reads_back(text):
    assert same(parse_bound(latex_rate(parse_bound(text))), text)


def test_a_common_power_is_printed_once():
    result = optimize_rate("N^(-2*s) + N^2*log(N)/n", tune="N")
    assert format_rate(result.choice["N"]) == "(n/log(n))^(1/(2*(s + 1)))"


@pytest.mark.parametrize(
    ("bound", "edges", "rates"),
    [
        ("k^-2 + (k + log(p))/n", ["exp(n^(1/3))"], ["n^(-2/3)", "log(p)/n"]),
        ("min(k^-2 + k/n + log(p)/n, p/n)", ["n^(1/3)", "exp(n^(1/3))"], ["p/n", "n^(-2/3)", "log(p)/n"]),
        ("k^-2 + k/n + exp(-p) + p/n", ["log(n)", "n^(1/3)"], ["exp(-p)", "n^(-2/3)", "p/n"]),
        ("k/n + log(n)^2/(k*n) + log(p)/n", ["n"], ["log(n)/n", "log(p)/n"]),
    ],
)
def test_regimes_that_change_on_a_scale_other_than_a_power(bound, edges, rates):
    result = optimize_rate(bound, tune="k", grow="n,p")
    assert [format_rate(item.value) for item in result.thresholds] == edges
    assert [format_rate(item.rate) for item in result.regimes] == rates


def test_regimes_of_a_sparse_model():
    result = optimize_rate("k*log(e*p/k)/n + 1/k", tune="k", grow="n,p", subject_to="1 <= k <= p")
    assert [format_rate(item.value) for item in result.thresholds] == ["sqrt(n)", "exp(n)"]


@pytest.mark.parametrize(
    ("bound", "options", "rate"),
    [
        ("h^2 + 1/(n*(e^epsilon - 1)^2*h^2)", {"shrink": "epsilon"}, "1/(epsilon*sqrt(n))"),
        ("h^2 + 1/(n*(e^epsilon - 1)^2*h^2)", {}, "1/sqrt(n)"),
        ("h/(1 - 2^(-2*s)) + 1/(n*(1 - e^(-h)))", {}, "1/sqrt(n)"),
        ("h/log(1/delta) + (d + log(2/delta))/(n*h)", {}, "1/sqrt(n)"),
        ("C*sqrt((1 - h)^n + h)", {}, "sqrt(log(n)/n)"),
        ("h + 1/(n*h)", {"subject_to": "h = O(1)"}, "1/sqrt(n)"),
    ],
)
def test_common_factors_need_no_assumption(bound, options, rate):
    result = optimize_rate(bound, tune="h", **options)
    assert len(result.cases) == 1 and same(result.rate, rate) and result.certificate.verify()


def test_a_negative_factor_is_named():
    refusals = [case.refusal or "" for case in optimize_rate("1/N + N/(n*(1 - gamma))", tune="N").cases]
    assert any("negative for these parameters" in refusal for refusal in refusals)


@pytest.mark.parametrize(
    ("part", "text", "latex"),
    [
        (r"\mathbb E|X|", "(𝔼|X|)^2", r"\left(\mathbb{E}|X|\right)^{2}"),
        (r"\mathbb E(X-\mu)", "(𝔼(X-μ))^2", r"\left(\mathbb{E}(X-\mu)\right)^{2}"),
        (r"\|x\|_1", "‖x‖_1^2", r"\|x\|_1^{2}"),
    ],
)
def test_a_power_of_an_expectation_keeps_its_brackets(part, text, latex):
    result = optimize_rate(rf"({part})^2/n", exact=True)
    assert format_rate(result.rate) == f"{text}/n"
    assert latex_rate(result.rate, result.notation) == rf"\frac{{{latex}}}{{n}}"


def test_a_size_that_misses_the_target_is_not_said_to_meet_it():
    warnings = sample_complexity("1/n + n*epsilon^3 <= epsilon", at={"epsilon": 0.5}).numerical.warnings
    assert any(warning.startswith("No tuning was found") for warning in warnings)
    assert not any("meets the target" in warning for warning in warnings)


@pytest.mark.parametrize(("tie", "is_noted"), [("1/n", True), ("n^2", False)])
def test_a_tie_that_turns_a_variable_round_is_noted(tie, is_noted):
    notes = optimize_rate("1/n + 1/T", grow="n,T", at={"T": tie}).notes
    assert any("opposite way" in note for note in notes) == is_noted


def test_a_rate_says_that_a_definition_made_its_bound_larger():
    assert any("smaller order" in note for note in optimize_rate("B/n", define="B <= 1").notes)


def test_a_logarithm_does_not_take_in_the_next_factor():
    assert latex_rate(parse_bound("log(d)*sqrt(K/n)")) == r"\left(\log d\right) \, \sqrt{\frac{K}{n}}"


@pytest.mark.parametrize(
    ("bound", "thresholds"),
    [
        ("exp(-T/n) + T/sqrt(n)", ["sqrt(n)"]),
        ("exp(n/T)/T + 1/n^2", ["n^2"]),
        ("exp(-n/T) + sqrt(T)/n", ["n/log(n)", "n^2"]),
    ],
)
def test_terms_may_cross_where_an_exponent_is_small(bound, thresholds):
    assert [format_rate(item.value) for item in optimize_rate(bound, grow="n,T").thresholds] == thresholds


def test_regimes_are_left_out_where_a_term_leads_only_near_the_turn_of_an_exponential():
    bound = "n^2/T^2*exp(-sqrt(T/n)) + sqrt(n/T)*exp(n/T)/log(n)"
    assert optimize_rate(bound, grow="n,T").regimes == ()


@pytest.mark.parametrize(("size", "is_flat"), [(100, False), (2e30, True)])
def test_a_tuning_that_floating_point_cannot_pin_down_gets_a_warning(size, is_flat):
    warnings = optimize_rate("1 + h^2 + 1/(n*h)", tune="h", at={"n": size}).numerical.warnings
    assert any("barely changes" in warning for warning in warnings) == is_flat


@pytest.mark.parametrize("limit", ["exp(h) <= 1 + 1/n", "1 - h >= 1 - 1/n"])
def test_a_numerical_tuning_meets_a_constraint_whose_sides_nearly_agree(limit):
    result = optimize_rate("1/h", tune="h", subject_to=limit)
    assert result.at(n=1e9).numerical.choice["h"] == pytest.approx(1e-9, rel=1e-4)
    assert any("not reliable" in warning for warning in result.at(n=1e20).numerical.warnings)
