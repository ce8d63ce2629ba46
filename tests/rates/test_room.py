"""Relations whose sides agree to first order, so that their constants set the rate."""

import contextlib

import pytest

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.rates import format_rate
from besovicl.rates.problem import model
from besovicl.rates.proof import attainment
from besovicl.rates.verification import UnconfirmedError
from tests.rates.checks import same


@pytest.mark.parametrize(
    ("bound", "tune", "limits", "rate"),
    [
        ("1/N + N/n", "N", ["N^2 + n <= n + 1"], "1"),
        ("1/N + N/n", "N", ["N + n <= n + n^(1/4)"], "n^(-1/4)"),
        ("h + 1/(n*h)", "h", ["1 + h <= 1 + 1/n"], "1"),
        ("h + 1/(n*h)", "h", ["exp(h) <= 1 + 1/n"], "1"),
        ("h + 1/(n*h)", "h", ["sqrt(1 + h) <= 1 + 1/n"], "1"),
        ("h + 1/(n*h)", "h", ["1/(1 + h) >= 1 - 1/n"], "1"),
        ("1/N + 1/M", "N,M", ["N + M <= n", "N >= n - sqrt(n)"], "n^(-1/2)"),
        ("1/N + 1/M", "N,M", ["N + M <= n + 1", "N >= n"], "1"),
        ("1/N + 1/M", "N,M", ["N + M <= n", "N >= n/2"], "1/n"),
    ],
)
def test_the_room_that_constraints_leave(bound, tune, limits, rate):
    assert same(optimize_rate(bound, tune=tune, subject_to=limits).rate, rate)


def test_constraints_that_leave_no_room_are_refused():
    with pytest.raises(InputError, match="leave no room for M"):
        optimize_rate("1/N + 1/M", tune="N,M", subject_to=["N + M <= n", "N >= n"])


def test_room_of_unknown_order_is_refused():
    options = {"tune": "N", "grow": "n,T", "subject_to": "N + T <= n"}
    with pytest.raises(InputError, match="the room for N"):
        optimize_rate("1/N", **options)
    assert same(optimize_rate("1/N", assume="2*T <= n", **options).rate, "1/n")


def test_the_witness_sees_a_constraint_broken_past_its_first_precision(monkeypatch):
    monkeypatch.setattr(model, "hidden_limits", lambda translator, constraints: {})
    monkeypatch.setattr(attainment, "inequalities_to_rescale", lambda model, fast=(): [])
    with pytest.raises(UnconfirmedError, match="the tuning breaks"):
        optimize_rate("h + 1/(n*h)", tune="h", subject_to="sqrt(1 + h) <= 1 + 1/n")


def test_an_assumption_keeps_what_is_left_once_its_sides_cancel():
    assert check_claim("T", grow="n,T", assume="T + n <= n + sqrt(n)", claim="sqrt(n)").verdict == "loose"


def test_a_constant_cannot_follow_a_growing_variable():
    with pytest.raises(InputError, match="cannot hold with the others"):
        check_claim("1/log(1/g)", assume=["g <= 1 - 1/n", "g >= 1 - 2/n"], claim="1")
    assert same(optimize_rate("n^a + n", assume="a <= 1 - 1/n").rate, "n")


@pytest.mark.parametrize(
    ("bound", "tune", "limits", "rate"),
    [
        ("M + 1/n", "N,M", ["max(N, M) >= n", "2*N <= n"], "n"),
        ("M + 1/n", "N,M", ["N^2 + M^2 >= n", "4*N^2 <= n"], "sqrt(n)"),
        ("1/M", "N,M", ["min(N, M) <= n", "N >= 2*n", "M <= n^2"], "1/n"),
        ("1/M", "N,M", ["N + N^2 + M <= 2 + 1/n", "N >= 1"], "n"),
        ("1/h", "h", ["(1 + h)*(1 + 2*h) = 1 + 1/n"], "n"),
        ("1/h", "h", ["(1 + h)*(1 + 2*h) <= 1 + 1/log(log(n))"], "log(log(n))"),
        ("1/N + 1/n^3", "N,M", ["N <= M", "M*(1 + 1/n) <= N + 1"], "1/n"),
    ],
)
def test_constraints_that_hold_only_one_at_a_time_give_no_wrong_rate(bound, tune, limits, rate):
    assert check_claim(bound, tune=tune, subject_to=limits, claim=rate).verdict in ("optimal", "inconclusive")


@pytest.mark.parametrize(
    ("limits", "rate"),
    [(["max(N, M) >= n", "N <= n"], "1/n"), (["N + M = n", "M >= 1"], "1"), (["a*N + b*M <= n", "M >= 1"], "1")],
)
def test_constraints_that_a_rescaling_meets_keep_their_rate(limits, rate):
    assert same(optimize_rate("M + 1/N", tune="N,M", subject_to=limits).rate, rate)


@pytest.mark.parametrize("facts", [["T >= 2*n", "T <= n"], ["T >= n^2", "T <= n"], ["2*log(T) <= log(n)", "T >= n"]])
def test_contradictory_assumptions_prove_nothing(facts):
    with pytest.raises(InputError, match=r"cannot hold|stop"):
        check_claim("T", grow="n,T", assume=facts, claim="1")


@pytest.mark.parametrize("limits", [["N <= 2^(1/n)"], ["log(N) <= 1/n"], ["N <= M", "M <= 1 + 1/n"]])
def test_a_logarithm_that_is_forced_towards_zero_is_refused(limits):
    with pytest.raises(InputError, match="towards 1"):
        optimize_rate("1/log(N) + M", tune="N,M", subject_to=["N > 1", "M >= 1", *limits])


def test_a_target_that_is_in_the_bound_is_reached_with_its_constant():
    options = {"solve_for": "n", "target": "epsilon"}
    assert same(sample_complexity("epsilon*(1 - epsilon) + 1/n", **options).rate, "epsilon^(-2)")
    assert any("constant multiple" in note for note in sample_complexity("2*epsilon + 1/n", **options).notes)


@pytest.mark.parametrize(
    "limits",
    [["N < n", "N >= n"], ["N + 1 <= n", "N >= n"], ["2*N <= M", "M <= n", "N >= n"], ["N = n", "N = 2*n"]],
)
def test_constraints_that_contradict_in_their_constants_are_refused(limits):
    with pytest.raises(InputError, match="cannot hold"):
        optimize_rate("1/N + N/n + 1/M + M/n", tune="N,M", subject_to=limits)


def test_a_tie_may_not_break_what_a_replacement_needs():
    with pytest.raises(InputError, match="break the assumption"):
        check_claim("(1 - T/n)^(2*n)", grow="n,T", at={"T": "3*n"}, claim="1")


def test_an_exponential_that_levels_off_gives_no_wrong_rate():
    assert check_claim("1/h", tune="h", subject_to="exp(h) + h <= 1 + 1/log(n)", claim="1").verdict == "inconclusive"


def test_a_shift_of_an_exponent_respects_the_other_constraints():
    limits = ["2^N + 2^M >= 2^n", "N + 1 <= n"]
    assert check_claim("M + 1/n", tune="N,M", subject_to=limits, claim="1/n").verdict == "inconclusive"


def test_the_floor_on_a_logarithm_between_constraints_is_stated():
    result = optimize_rate("1/h", tune="h,k", subject_to=["h*log(k) <= 3", "k >= 1 + 1/n"])
    assert any("log(k) counts as at least 1" in note for note in result.notes)


def test_a_tuned_base_gets_no_floor():
    # The rate is 1/n, at k = 1 + 1/n. A floor on log k would make it 1.
    with pytest.raises(InputError, match="may come near 1"):
        optimize_rate("1/h", tune="h,k", subject_to=["k^h <= 3", "k >= 1 + 1/n"])


def test_a_trial_tuning_that_divides_by_zero_is_passed_over():
    with contextlib.suppress(InputError):
        assert optimize_rate("h + 1/n^2", tune="h,k", subject_to=["h*log(k) >= 1/n", "k <= 1 + 1/n"]).notes


def test_symbolic_powers_contradict_one_another_by_their_constants():
    bound = {"bound": "1/N + N/n", "tune": "N"}
    with pytest.raises(InputError, match="No tuning meets"):
        optimize_rate(**bound, subject_to=["2*N <= n^a", "N >= n^a"], assume="a < 1/2")
    assert optimize_rate(**bound, subject_to=["N <= 2*n^a", "N >= n^a"], assume="a < 1/2").rate.free_symbols


@pytest.mark.parametrize("limit", ["m*exp(N) <= n", "2^N <= n/m"])
def test_the_room_in_an_exponent_is_not_taken_to_be_at_least_one(limit):
    options = {"tune": "N", "grow": "n,m", "subject_to": limit, "claim": "1"}
    with pytest.raises(InputError, match="may tend to 0"):
        check_claim("1/N + N/n", assume="m < n", **options)
    assert check_claim("1/N + N/n", assume="3*m <= n", **options).verdict == "loose"


def test_the_witness_does_not_lean_on_a_limit_that_the_tuning_meets_only_in_order():
    result = optimize_rate("x + 1/n", tune=["x", "y"], subject_to=["x + y >= 1", "y <= 1 - 1/sqrt(n)"])
    assert format_rate(result.rate) == "1/sqrt(n)"


def test_constraints_that_one_case_can_meet_are_not_called_impossible():
    with pytest.raises(InputError, match="Where a = 1"):
        optimize_rate("1/M", tune=["N", "M"], subject_to=["N + M <= 2*n", "N >= n^a"], assume="a >= 1")


@pytest.mark.parametrize(
    ("bound", "options"),
    [
        ("1/sqrt(n)", {"claim": "log(T/n)"}),
        ("h + 1/(n*h)", {"tune": "h", "claim": "1/sqrt(n)", "choice": {"h": "log(T/n)/sqrt(n)"}}),
    ],
)
def test_a_logarithm_of_a_claim_or_a_tuning_is_not_forced_towards_zero(bound, options):
    with pytest.raises(InputError, match="towards 1"):
        check_claim(bound, grow="n,T", assume="T = n + 1", **options)


def test_a_logarithm_of_a_sample_size_problem_is_not_forced_towards_zero():
    with pytest.raises(InputError, match="towards 1"):
        sample_complexity("log(T/m)/n", solve_for="n", grow="T,m", assume="T = m + 1")


def test_a_logarithm_that_an_equation_makes_zero_is_refused():
    with pytest.raises(InputError, match="makes it 0"):
        optimize_rate("log(T/n) + 1/n", grow="n,T", assume="T = n")


@pytest.mark.parametrize(
    ("claim", "limit", "verdict"),
    [
        ("n^{-4/5}", r"nh^5 \to 0", "inconclusive"),
        ("n^{-4/5}", r"nh^5 \to \infty", "inconclusive"),
        ("n^{-4/5}", r"h = o(n^{-1/5})", "inconclusive"),
        ("n^{-4/5}", r"nh \to \infty", "optimal"),
        ("n^{-1/2}", r"nh^5 \to 0", "loose"),
        ("n^{-9/10}", r"nh^5 \to 0", "does-not-follow"),
    ],
)
def test_a_claim_may_not_need_a_tuning_at_the_edge_of_a_limit(claim, limit, verdict):
    assert check_claim(rf"h^4 + \frac1{{nh}} \lesssim {claim} \text{{ if }} {limit}", tune="h").verdict == verdict


def test_a_difference_in_a_constraint_is_not_settled_by_itself():
    with pytest.raises(InputError, match="may cancel"):
        optimize_rate("1/N", tune="N", subject_to="max(N, 2*N - n) <= n")
