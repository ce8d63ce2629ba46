"""What the relations need in order to hold together, and kept constants that pass through them."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from besovicl.rates.problem import model
from besovicl.rates.proof import attainment
from besovicl.rates.search import solution
from besovicl.rates.verification import UnconfirmedError
from tests.rates.checks import same


@pytest.mark.parametrize(
    "limits",
    [
        ["2^N <= n", "N >= log2(n) + 1"],
        ["N <= log(n)", "N >= log(n) + sqrt(log(n))"],
        ["N*log(N) <= n", "N >= 2*n/log(n)"],
    ],
)
def test_constraints_with_logarithms_that_contradict_by_a_constant_are_refused(limits):
    with pytest.raises(InputError, match="No tuning meets"):
        optimize_rate("1/N", tune="N", subject_to=limits)


@pytest.mark.parametrize(
    ("limits", "condition"),
    [
        (["N <= a*n", "N >= n"], "1 <= a"),
        (["2*T <= N", "N <= n"], "2*T <= n"),
        (["T <= N", "N*log(N) <= n"], "T*log(T) <= n"),
    ],
)
def test_what_the_constraints_need_is_stated(limits, condition):
    result = optimize_rate("1/N + N/n + 1/T", tune="N", grow="n,T", subject_to=limits)
    assert f"The constraints can be met only if {condition}, so that is assumed." in result.notes


def test_a_need_that_always_holds_is_not_stated():
    assert not optimize_rate("1/N + N/n", tune="N", subject_to=["d <= N", "N <= n"]).notes


@pytest.mark.parametrize("options", [{"tune": "N", "subject_to": "n <= N <= a*n"}, {"assume": "n^a >= n"}])
def test_parameters_at_which_the_relations_fail_are_left_out_of_a_verdict(options):
    found = check_claim("n^(-a) + 1/n" + " + 1/N" * ("tune" in options), claim="1/n", **options)
    assert found.verdict == "optimal"
    assert any("where a < 1" in note for note in found.notes)


@pytest.mark.parametrize(
    ("bound", "limits"),
    [("M + 1/n", ["max(N, M) >= n", "2*N <= n", "M >= 1"]), ("1/N + 1/M", ["2*N <= M", "M <= n", "N >= n"])],
)
def test_the_witness_asks_for_all_constraints_at_once(monkeypatch, bound, limits):
    monkeypatch.setattr(model, "hidden_limits", lambda translator, constraints: {})
    monkeypatch.setattr(attainment, "inequalities_to_rescale", lambda model, fast=(): [])
    monkeypatch.setattr(solution, "check_consistent", lambda translator, constraints: None)
    monkeypatch.setattr(solution, "conditions", lambda problem, domain, constraints: ())
    with pytest.raises(UnconfirmedError, match="at once"):
        optimize_rate(bound, tune="N,M", subject_to=limits)


@pytest.mark.parametrize(
    ("limits", "rate"),
    [(["M <= n + g*M"], "(1 - g)/n"), (["M + g*n <= n"], "1/((1 - g)*n)"), (["M <~ n - g*n"], "1/((1 - g)*n)")],
)
def test_like_terms_of_a_constraint_cancel(limits, rate):
    assert same(optimize_rate("1/M", tune="M", subject_to=limits, assume="g < 1", keep="g").rate, rate, g=0.5)


def test_a_kept_constant_is_followed_to_the_edge_of_its_range():
    found = check_claim("1/(n*h)", tune="h", subject_to="h <= 1 - g", assume="g < 1", keep="g", claim="1/n")
    assert found.verdict == "does-not-follow"
    assert "as g tends to 1" in found.counterexample.detail


def test_a_difference_in_an_order_relation_is_not_moved_across():
    with pytest.raises(InputError, match="may cancel"):
        optimize_rate("1/N", tune="N", grow="n,T", subject_to="N <~ n - T")


@pytest.mark.parametrize(("level", "verdict"), [("log2(n/sigma^2)/3", "optimal"), ("log2(n)/3", "inconclusive")])
def test_a_tuning_beside_an_exponential_is_held_to_a_kept_constant(level, verdict):
    options = {"tune": "J", "keep": "sigma", "claim": "(sigma^2/n)^(2/3)", "choice": {"J": level}}
    assert check_claim("4^(-J) + sigma^2*2^J/n", **options).verdict == verdict


def test_much_less_between_constants_is_refused():
    with pytest.raises(InputError, match="names no limit"):
        check_claim("n^(a - 1)", assume="a << 1", claim="1")


@pytest.mark.parametrize(("sign", "verdict"), [("<<", "inconclusive"), ("<~", "does-not-follow")])
def test_a_counterexample_respects_much_less(sign, verdict):
    assert check_claim("exp(2*T - n)", grow="n,T", assume=f"T {sign} n", claim="1").verdict == verdict


def test_a_logarithm_is_compared_with_zero():
    assert check_claim("m/n", grow="n,m", assume="log(m/n) <= 0", claim="1").verdict == "loose"


def test_a_whole_tuning_under_a_minimum_is_judged():
    options = {"tune": "M", "subject_to": "min(M/n, 1) <= 1/2", "choice": {"M": "n^2"}, "claim": "1/n^2"}
    assert check_claim("1/M + M/n^4", **options).verdict in ("does-not-follow", "inconclusive")


def test_a_strict_constraint_is_not_met_on_a_plateau():
    assert check_claim("h + 1/n^2", tune="h", subject_to="max(1, n*h) > 1", claim="1/n^2").verdict == "inconclusive"


@pytest.mark.parametrize(("size", "is_noted"), [("100*n", True), ("n", False)])
def test_a_tuning_that_meets_a_constraint_only_in_order_is_noted(size, is_noted):
    found = check_claim("1/N + N/n^3", tune="N", subject_to="N <= n", choice={"N": size}, claim="1/n")
    assert ("held to N <= n only up to a constant" in str(found)) == is_noted


def test_a_kept_constant_in_an_assumption_does_not_pass_unseen():
    found = check_claim("T", grow="n,T", assume="T <= a*n", keep="a", claim="n")
    assert found.verdict == "inconclusive"
    assert any("a factor in a" in note for note in found.notes)


def test_relations_that_no_values_satisfy_get_no_answer():
    options = {"tune": "N", "grow": "n,T", "subject_to": ["N <= max(n, T)", "N >= T + n"]}
    with pytest.raises(InputError, match="No values were found"):
        optimize_rate("1/N", **options)
    assert check_claim("1/N", claim="1/n", **options).verdict == "inconclusive"


@pytest.mark.parametrize("options", [{}, {"claim": "1"}])
def test_a_condition_that_the_reader_added_is_named_when_it_cannot_be_met(options):
    ask = check_claim if options else optimize_rate
    with pytest.raises(InputError, match=r"No tuning meets.*2\*k <= n is assumed"):
        ask(r"\log\binom{n}{k}/n + 1/k", tune="k", subject_to="k >= n - 10", **options)


@pytest.mark.parametrize("limit", ["N <~ n", "N <= n", "N ≍ n"])
def test_a_relation_is_shown_with_its_own_sign(limit):
    assert f"Given         {limit}\n" in str(optimize_rate("1/N", tune="N", subject_to=limit))
