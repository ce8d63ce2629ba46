import pytest

from besovicl._core.errors import InputError
from besovicl.rates import check_claim, format_rate, optimize_rate
from tests.rates.checks import same

BOUND = "N^(-2*s) + N*log(N)/n"
POWER, BEST = "n^(-2*s/(2*s+1))", "(log(n)/n)^(2*s/(2*s+1))"


def judge(claim, bound=BOUND, tune="N", **options):
    return check_claim(bound, claim=claim, tune=tune, **options)


def shown(result):
    return set(map(format_rate, result.terms))


def test_the_three_verdicts():
    assert judge(f"C*{BEST}").verdict == "optimal"
    loose = judge(f"{POWER}*log(n)")
    assert loose.verdict == "loose" and same(loose.factor, "log(n)^(1/(2*s+1))")
    wrong = judge(POWER)
    assert wrong.verdict == "does-not-follow" and shown(wrong) == {"N^(-2*s)", "N*log(N)/n"}


def test_a_true_rate_does_not_follow_from_the_wrong_tuning():
    result = judge(BEST, choice={"N": "n^(1/(2*s+1))"})
    assert result.verdict == "does-not-follow" and shown(result) == {"N*log(N)/n"}
    assert "The best tuning gives the claim in order" in result.detail


def test_a_tuning_that_breaks_a_constraint():
    result = judge("n^(-2/3)", "N^(-2) + N/n", choice={"N": "n^(1/3)"}, subject_to="N <= n^(1/4)")
    assert result.verdict == "does-not-follow" and shown(result) == {"N <= n^(1/4)"}


def test_the_constant_in_an_exponent_matters():
    verdicts = [judge("log(n)/n", "exp(-N) + N/n", choice={"N": f"{c}*log(n)"}).verdict for c in (0.9, 1, 3)]
    assert verdicts == ["does-not-follow", "optimal", "optimal"]


def test_variables_left_out_of_the_tuning_are_tuned():
    bound = "1/(eta*T) + eta*T/n + eta"
    verdicts = [judge("n^(-1/2)", bound, "eta,T", choice={"T": steps}).verdict for steps in ("n", "sqrt(n)")]
    assert verdicts == ["optimal", "does-not-follow"]


def test_the_verdict_by_case_and_the_worst_overall():
    result = judge("n^(-1/2)", "N^(-2*s) + N/n")
    by_case = {format_rate(case.condition): case.verdict for case in result.cases}
    assert by_case == {"2*s > 1": "loose", "2*s = 1": "optimal", "2*s < 1": "does-not-follow"}
    assert result.verdict == "does-not-follow"


@pytest.mark.parametrize(
    ("assume", "verdict"), [([], "does-not-follow"), ("T >= n", "does-not-follow"), ("T >= n^2", "optimal")]
)
def test_a_second_variable_needs_an_assumption(assume, verdict):
    assert judge(BEST, f"{BOUND} + N^2*log(N)/T", grow="n,T", assume=assume).verdict == verdict


def test_polylog_leaves_only_the_logs_open():
    assert [judge(f"{power}*polylog(n)").verdict for power in (POWER, "n^(-1)")] == ["optimal", "does-not-follow"]


@pytest.mark.parametrize(
    ("bound", "claim", "assume", "verdict"),
    [
        ("1/n + log(T)*polylog(T)/T", "1/n + polylog(T)/T", [], "optimal"),
        ("1/n + log(T)^7/T", "max(1/n, polylog(T)/T)", [], "optimal"),
        ("(1/n + log(T)^7/T)/n", "(1/n + polylog(T)/T)/n", [], "optimal"),
        ("log(n)/n + log(T)/T", "polylog(n, T)*(1/n + 1/T)", [], "optimal"),
        ("log(n)/sqrt(n*T)", "sqrt(polylog(n)/(n*T))", [], "optimal"),
        ("log(n)/n + log(T)/T", "1/n + polylog(T)/T", [], "does-not-follow"),
        ("1/n + 1/sqrt(T)", "1/n + polylog(T)/T", [], "does-not-follow"),
        ("1/n + log(T)/T", "log(n)/n + polylog(T)/T", [], "loose"),
        ("1/n + log(T)/T", "1/n + polylog(T)/sqrt(T)", [], "loose"),
        ("log(n)/T", "polylog(T)/T", [], "does-not-follow"),
        # Both of these are true, so neither may be refuted.
        ("log(n)/T", "polylog(T)/T", ["n <= T"], "inconclusive"),
        ("log(T)/sqrt(n*T)", "1/n + polylog(T)/T", [], "inconclusive"),
    ],
)
def test_polylog_opens_the_logs_of_its_own_term(bound, claim, assume, verdict):
    assert check_claim(bound, claim=claim, grow="n,T", assume=assume).verdict == verdict


def test_kept_constants():
    verdicts = [
        judge(f"K^({power})*n^(2/3)", "K*N + n/sqrt(N)", keep="K", assume="K >= 2").verdict for power in ("1/3", 1, 0)
    ]
    assert verdicts == ["optimal", "loose", "does-not-follow"]


def test_without_a_proved_optimum_the_verdict_is_inconclusive():
    assert judge("n^(-1/2)", "exp(-N^2) + exp(N)/n", choice={"N": "log(n)/2"}).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("claim", "choice", "message"),
    [
        ("N/n", {}, "tuning variable"),
        ("n^(-z)", {}, "'z' is in the claim"),
        ("0", {}, "positive"),
        ("1/polylog(n)", {}, "factor of whole terms"),
        ("polylog(log(n))/n", {}, "takes growing variables"),
        (BEST, {"s": "n"}, "not named in tune"),
        (BEST, {"N": "2*N"}, "circle"),
        (BEST, "N=n", "must map"),
    ],
)
def test_refusals(claim, choice, message):
    with pytest.raises(InputError, match=message):
        judge(claim, choice=choice)


@pytest.mark.parametrize(("level", "verdict"), [("log2(n)", "optimal"), ("log(n)", "does-not-follow")])
def test_a_rounded_resolution_level(level, verdict):
    assert judge(POWER, "2^(-2*J*s) + 2^J/n", "J", choice={"J": f"floor({level}/(2*s+1))"}).verdict == verdict


@pytest.mark.parametrize("tuning", ["O(log(n))", r"N \asymp \log n"])
def test_a_tuning_in_an_exponent_needs_its_constant(tuning):
    with pytest.raises(InputError, match="constant in its tuning matters"):
        judge("log(n)/n", "exp(-2*N) + N/n", choice={"N": tuning})


def test_a_claim_in_another_variable_is_refused():
    with pytest.raises(InputError, match="'T' is in the claim but not in the bound"):
        judge("log(T)/sqrt(T)")


def test_a_claim_is_not_refuted_by_an_upper_bound_on_a_contraction():
    assert judge("2^(-n)", "(1 - eta)^n", "eta", subject_to="eta <= 1/2").verdict == "inconclusive"
    assert judge("1/n", "(1 - eta)^n + eta", "eta").verdict == "does-not-follow"
    assert judge("log(n)/n", "(1 - eta)^n + eta", "eta").verdict == "optimal"


def test_a_rate_says_when_it_is_only_an_upper_bound_on_a_contraction():
    steep = optimize_rate("(1 - h)^n", tune="h", subject_to="h <= 1/2")
    assert steep.upper_bound_only and "optimal" not in str(steep)
    assert not optimize_rate("(1 - h)^n + h", tune="h").upper_bound_only


def test_a_lower_claim_is_not_proved_from_an_upper_bound_on_a_contraction():
    assert check_claim("(1 - n^(-1/4))^n", claim="Omega(exp(-n^(3/4)))").verdict == "inconclusive"
    assert check_claim("(1 - n^(-2/3))^n", claim="Omega(exp(-n^(1/2)))").verdict == "loose"


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        ("1/N + N/n", {"claim": "Theta(n^(-1/2))"}, "optimal"),
        ("1/N + N/n", {"claim": "Theta(n^(-1/3))"}, "does-not-follow"),
        ("1/N + N/n", {"claim": r"\tilde\Theta(n^{-1/3})"}, "does-not-follow"),
        ("1/N + N/n", {"claim": "Theta(n^(-1/3))", "choice": {"N": "n^(1/3)"}}, "loose"),
        ("1/N + N/n ≍ n^(-1/4)", {"choice": {"N": "n^(1/3)"}}, "does-not-follow"),
        ("1/N + N/n ≍ n^(-1/4)", {}, "loose"),  # It is true at a tuning that the chain need not state.
    ],
)
def test_an_exact_order_is_judged_from_both_sides(bound, options, verdict):
    found = check_claim(bound, tune="N", **options)
    assert found.verdict == verdict and (found.counterexample is not None) == (verdict == "does-not-follow")


@pytest.mark.parametrize(
    ("bound", "options", "sentence"),
    [
        ("log(a)/N + N/n", {"assume": "a >= 1"}, "log(a) is taken to be positive"),
        ("1/N + N/n", {"grow": "n,T", "subject_to": "T <= N <= n"}, "only if T <= n"),
        ("1/N + N/n", {"choice": {"N": "O(sqrt(n))"}}, "read as an exact order"),
        ("1/N + N/n", {"choice": {"N": "log(a)*sqrt(n)"}, "assume": "a >= 1"}, "log(a) is taken to be positive"),
    ],
)
def test_a_verdict_states_what_it_takes_for_granted(bound, options, sentence):
    assert sentence in str(judge("1", bound, **options))


def test_a_convergent_sum_is_not_supposed_to_grow():
    total = r"\sum_{j=1}^n e^{-j^2}"
    assert check_claim(rf"\frac1n {total}", claim="1/n").verdict in ("inconclusive", "optimal")
    assert check_claim(rf"\frac1n {total}", claim=rf"\frac1{{n^2}} {total}").verdict == "does-not-follow"


def test_a_kept_constant_may_be_large_unless_assumed_small():
    verdicts = [judge("n^(-1/2)", "K/N + N/n", keep="K", assume=assume).verdict for assume in ([], "K <= 1")]
    assert verdicts == ["does-not-follow", "loose"]


def test_an_equality_in_a_chain():
    assert "read as an upper bound" in str(check_claim("1/N + N/n = n^(-1/3)", tune="N"))
    chains = [f"1/N + N/n = {claim}" for claim in ("n^(-1/3)", "O(n^(-1/3))", "1/n + O(n^(-1/3))")]
    verdicts = [check_claim(chain, tune="N", choice={"N": "sqrt(n)"}).verdict for chain in chains]
    assert verdicts == ["does-not-follow", "loose", "loose"]


def test_a_variable_that_was_taken_as_a_constant_is_pointed_out():
    options = {"claim": "n^(-2/3)", "tune": "N"}
    shown = str(check_claim("N^(-2) + N/n + N^2/T", **options))
    assert "tuned N; growing n; positive constant T" in shown and "If T grows, add it to --grow" in shown
    with pytest.raises(InputError, match="If T is not a constant"):
        check_claim("N^(-2) + N/n + N^2/T", assume="T >= n^(4/3)", **options)
