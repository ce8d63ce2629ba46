"""Kept constants that a logarithm or an exponential hides, and tunings that are not positive."""

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate
from besovicl.checker.question import Answer, Question
from besovicl.checker.witness import DisagreementError, Witness, sample_courses
from besovicl.rates import format_rate
from tests.rates.checks import same

STALLED = [
    ("N/n", ["N*log(N) >= K"], "K/(n*log(K))"),
    ("N/n + sqrt(log(K/N))/n", ["N <= 1"], "sqrt(log(K))/n"),
    ("N/(n*log(N)) + K/(N*n)", [], "sqrt(K/log(K))/n"),
    ("1/(n*N)", ["exp(N) <= K"], "1/(n*log(K))"),
    ("exp(N)/(K*n) + 1/(N*n)", [], "1/(n*log(K))"),
]


@pytest.mark.parametrize(("bound", "limits", "rate"), STALLED)
def test_a_logarithm_that_kept_constants_alone_set_is_refused_and_the_advice_works(bound, limits, rate):
    options = {"tune": "N", "subject_to": limits, "assume": "K >= 3"}
    with pytest.raises(InputError, match="name that in grow"):
        optimize_rate(bound, keep="K", **options)
    assert check_claim(bound, claim=rate, keep="K", **options).verdict == "inconclusive"
    assert same(optimize_rate(bound, grow=["n", "K"], **options).rate, rate)


@pytest.mark.parametrize(
    ("bound", "rate"),
    [("K*log(N)/n", "K/n"), ("log((n + K)/n)*(N + 1/N)", "K/n"), ("N*log(N)/n + K/N", "sqrt(K*log(n)/n)")],
)
def test_a_logarithm_that_hides_nothing_keeps_its_rate(bound, rate):
    result = optimize_rate(bound, tune="N", keep="K")
    assert same(result.rate, rate)
    assert not any("not followed" in note for note in result.notes)


def test_a_logarithm_that_may_hide_a_kept_constant_is_noted():
    result = optimize_rate("log(K*T/n)^(1/10)/n", grow=["n", "T"], assume="T >= n", keep="K")
    assert any("Logarithms of K are not followed" in note for note in result.notes)


@pytest.mark.parametrize("argument", ["K + 1/n", "K*n/(n + 1)"])
def test_a_logarithm_that_tends_to_that_of_a_kept_constant_is_refused(argument):
    with pytest.raises(InputError, match="depends on K"):
        optimize_rate(f"log({argument})^(1/10)/n", keep="K", assume="K > 2")


def test_a_logarithm_that_the_tuning_takes_to_that_of_a_kept_constant_is_refused():
    with pytest.raises(InputError, match="name that in grow"):
        optimize_rate("log(K + h)^(1/10)*(h + 1/(n*h))", tune="h", keep="K", assume="K > 2")


def test_a_lower_bound_in_a_refusal_leaves_kept_constants_open():
    with pytest.raises(InputError, match="up to factors in K"):
        optimize_rate("1/(n*log(N)) + N/(K*n)", tune="N", keep="K")


def test_a_minimum_with_zero_is_no_tuning():
    result = optimize_rate("exp(N)/n + 1/N + 1/M", tune=["N", "M"], subject_to="N >= M + log(n)/2")
    assert result.choice["M"].subs(result.grow[0], 10**9) > 0


def test_the_witness_rejects_a_tuning_of_zero():
    n, m = sympy.symbols("n m", positive=True)
    question = Question(1 / m + m / n, tune=(m,), grow=(n,))
    answer = Answer(sympy.true, 1 / sympy.sqrt(n), {m: sympy.Min(0, sympy.sqrt(n), evaluate=False)})
    with pytest.raises(DisagreementError, match="not positive"):
        Witness().confirm_answer(answer, sample_courses(question, sympy.true, []))


def test_a_constant_that_is_tied_to_a_kept_one_is_noted():
    notes = optimize_rate("h*d + K/(n*h)", tune="h", keep="K", assume="d = K^2").notes
    assert any("ties d to K" in note for note in notes)


@pytest.mark.parametrize(
    ("bound", "assume", "claim"),
    [
        ("log(K)/n", "K >= 2", "K^(1/100)/n"),
        ("log(K)^10/n", "K >= 2", "K^(1/10)/n"),
        ("K^(1/10)/n", "K >= 2", "Omega(log(K)^10/n)"),
        ("K/n", "K <= 2^64", "1/n"),
        ("min(K, 10^30)/n", "K >= 2", "1/n"),
    ],
)
def test_a_factor_that_only_rises_at_first_refutes_nothing(bound, assume, claim):
    assert check_claim(bound, keep="K", assume=assume, claim=claim).verdict == "inconclusive"


@pytest.mark.parametrize(("bound", "assume"), [("log(K)/n", "K >= 2"), ("1/((1 - K)*n)", "K < 1")])
def test_an_unbounded_factor_refutes(bound, assume):
    assert check_claim(bound, keep="K", assume=assume, claim="1/n").verdict == "does-not-follow"


def test_a_threshold_says_that_it_lacks_the_kept_constants():
    assert (
        "Thresholds and regimes do not follow the kept constants."
        in optimize_rate("K/T + 1/n", grow="n,T", keep="K").notes
    )


@pytest.mark.parametrize("bound", ["log(1 + K*n) - log(1 + n)", "log(1 + K*exp(n)) - log(1 + exp(n))"])
def test_a_logarithm_that_tends_to_log_k_is_not_taken_for_k(bound):
    with pytest.raises(InputError):
        optimize_rate(bound, keep="K", assume=["K >= 2", "K <= L"])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"h + \frac d{nh} \le C_d n^{-1/2}", "inconclusive"),
        (r"h + \frac d{nh} \le C(d) n^{-1/2}", "inconclusive"),
        (r"h + \frac d{nh\,d!} \lesssim n^{-1/2}", "inconclusive"),
        (r"h + \frac d{nh} \le C n^{-1/2}", "does-not-follow"),
    ],
)
def test_a_counterexample_holds_nothing_fixed_that_depends_on_the_kept_constant(text, verdict):
    assert check_claim(text, tune="h", keep="d", assume="d >= 1").verdict == verdict


@pytest.mark.parametrize(("assume", "is_noted"), [("K > 2", True), ("K <= 9", False)])
def test_room_that_vanishes_at_the_edge_of_a_kept_constant_is_noted(assume, is_noted):
    result = optimize_rate("1/(n*y) + 1/(n*x)", tune="x,y", keep="K", assume=assume, subject_to="x + y <= K")
    assert any("may leave less room" in note for note in result.notes) == is_noted


def test_a_kept_shift_beside_a_logarithm_comes_out_as_a_factor():
    result = optimize_rate("exp(-N)", tune="N", subject_to="N <= log(n) - K", keep="K")
    assert format_rate(result.rate) == "exp(K)/n"


@pytest.mark.parametrize("term", ["K*exp(-T/n)", "K/log(2 + T/n)"])
def test_a_factor_that_may_stay_bounded_does_not_outweigh_a_kept_constant(term):
    assert check_claim(f"{term} + 1", claim="1", grow="n,T", keep="K").verdict not in ("optimal", "loose")
    assert check_claim(f"{term} + 1", claim="1", grow="n,T", keep="K", assume="T >= n^2").verdict == "optimal"
