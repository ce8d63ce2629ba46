"""Inputs on which orders of magnitude mislead, each with its right answer."""

import pytest
import sympy

from besovicl._core.errors import InputError
from besovicl.rates import check_claim, format_rate, optimize_rate
from tests.rates.checks import same

FOLLOWS, FALSE = {"optimal", "loose"}, {"does-not-follow"}
OPTIMAL = {"optimal"}
CONDITION = {"grow": "kappa", "shrink": "epsilon"}
HALF = {"tune": "h", "subject_to": "h <= 1/2"}


def each_rate(*rows):
    return pytest.mark.parametrize(("bound", "options", "rate"), rows)


def each_claim(*rows):
    return pytest.mark.parametrize(("bound", "options", "claim", "verdicts"), rows)


def has_rate(bound, options, rate):
    found = optimize_rate(bound, **options).rate
    assert same(found, rate), format_rate(found)
    return True


def verdict(bound, options, claim):
    return check_claim(bound, claim=claim, **options).verdict


@each_rate(
    ("log(1/epsilon)/log((kappa+1)/(kappa-1))", CONDITION, "kappa*log(1/epsilon)"),
    ("log(epsilon)/log(1 - 1/sqrt(kappa))", CONDITION, "sqrt(kappa)*log(1/epsilon)"),
    ("log(1/(1-h)) + 1/(n*h)", HALF, "n^(-1/2)"),
    ("1/(n*h) - log(1-h)", HALF, "n^(-1/2)"),
    ("log((N+1)/N) + N/n", {"tune": "N"}, "n^(-1/2)"),
    ("log(n/(n-N)) + 1/N", {"tune": "N", "subject_to": "N <= n/2"}, "n^(-1/2)"),
    ("1/log((n+m)/(n-m))", {"grow": "n,m", "assume": "2*m <= n"}, "n/m"),
    ("log(sqrt(n^2+1)/n)", {}, "1/n^2"),
    ("log(n^(1/n))", {}, "log(n)/n"),
    ("log(log(n+1)/log(n))", {}, "1/(n*log(n))"),
    ("log((1+1/n)^a*(1+1/n^2)^b)", {}, "1/n"),
    ("log(max(1+1/n, 1+1/n^2))", {}, "1/n"),
    ("log(n/(n+1))^2", {}, "1/n^2"),
    ("log((2*n+1)/n)/n", {}, "1/n"),
    ("log(1 + h^2) + 1/(n*h)", {"tune": "h"}, "n^(-2/3)"),
    ("log(1 + n^(-a))", {}, "n^(-a)"),
    ("-1/log(1 - epsilon^2)", {"shrink": "epsilon"}, "epsilon^(-2)"),
    ("(1 - log(n)/n)^n", {}, "1/n"),
    ("(1 + n^(-1/3))^n", {}, "exp(n^(2/3) - n^(1/3)/2)"),
)
def test_a_log_whose_argument_tends_to_one(bound, options, rate):
    assert has_rate(bound, options, rate)


@each_rate(
    ("log(n+1) - log(n)", {}, "1/n"),
    ("sqrt(n+1) - sqrt(n)", {}, "n^(-1/2)"),
    ("1/n - 1/(n+1)", {}, "1/n^2"),
    ("(1+1/n)^a - 1", {}, "1/n"),
    ("1 - (1-1/n^2)^n", {}, "1/n"),
    ("1/n - log(1 + 1/n)", {}, "1/n^2"),
    ("log(1 + 1/n) - 1/n + 1/(2*n^2)", {}, "1/n^3"),
    ("exp(h) - 1 - h", {"shrink": "h"}, "h^2"),
    ("(1-n)*(1-m)", {"grow": "n,m"}, "n*m"),
    ("(h + 1/(n*h))/(1 - sqrt(h*log(n)))", {"tune": "h", "subject_to": "h*log(n) <= 1/2"}, "n^(-1/2)"),
    ("1/(n*(1 - sqrt(h*log(n))))", {"shrink": "h", "assume": "h*log(n) <= 1/2"}, "1/n"),
    ("1/(n-N-M) + 1/N + 1/M", {"tune": "N,M", "subject_to": "N + M <= n/2"}, "1/n"),
)
def test_differences(bound, options, rate):
    assert has_rate(bound, options, rate)


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        ("1/log(ceil(n)/n) + 1/N + N/n", {}, "close to 1"),
        ("1/log(N) + N/n", {"subject_to": "N <= 1 + 1/n"}, "towards 1"),
        ("1/(n-N) + 1/N", {"subject_to": "N <= n"}, "may cancel"),
        ("1/(n-N) + 1/N", {"subject_to": "2*N <~ n"}, "may cancel"),
        ("1/(1-N) + N/n", {"subject_to": "N >= 2"}, "may cancel|negative"),
        ("1/N", {"subject_to": "log(N) <~ log(n)"}, "constants in the constraint"),
        ("log(1 + 1/n) - 1/n + 1/n^9 + 1/(N*n^9) + N/n^10", {}, "may cancel|negative"),
        ("exp(-N)", {"subject_to": "N <~ log(n)"}, "constants in the constraint"),
    ],
)
def test_what_orders_cannot_settle_is_refused(bound, options, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(bound, tune="N", **options)


@pytest.mark.parametrize(
    ("constraints", "rate"),
    [
        ("log(N) <= log(n)/4", "n^(-1/4)"),
        ("log(N)/log(n) <= 1/4", "n^(-1/4)"),
        ("log(N) >= 3*log(n)/4", "n^(-1/4)"),
        ("-log(N) <= -3*log(n)/4", "n^(-1/4)"),
        ("log(N)^2 <= log(n)^2/16", "n^(-1/4)"),
        ("ceil(log2(N)) <= log2(n)/4", "n^(-1/4)"),
        ("log(N) + log(log(N)) <= log(n)/4", "log(n)/n^(1/4)"),
        ("log(log(N)) <= log(log(n))/2", "exp(-sqrt(log(n)))"),
    ],
)
def test_a_constant_in_a_constraint_on_a_log(constraints, rate):
    assert has_rate("1/N + N/n", {"tune": "N", "subject_to": constraints}, rate)


@each_rate(
    ("1/N", {"tune": "N", "subject_to": "log(N) <= log(n)/2"}, "n^(-1/2)"),
    ("h", {"tune": "h", "subject_to": "-log(h) <= log(n)/2"}, "n^(-1/2)"),
    ("h", {"tune": "h", "subject_to": "log(h)^2 <= n"}, "exp(-sqrt(n))"),
    ("1/N + 1/M", {"tune": "N,M", "subject_to": "log(N) + log(M) <= log(n)/2"}, "n^(-1/4)"),
    ("1/N + N/n", {"tune": "N,M", "subject_to": ["log(N) <= M", "M <= log(n)/4"]}, "n^(-1/4)"),
    ("exp(-N)", {"tune": "N,M", "subject_to": ["N <= 2*M", "5*M <= log(n)"]}, "n^(-2/5)"),
    ("exp(-N) + exp(-M)", {"tune": "N,M", "subject_to": "N + M <= log(n)"}, "n^(-1/2)"),
    ("2^(-2*J) + 2^J/n", {"tune": "J", "subject_to": "J <= log(n)/10 + 1"}, "n^(-log(2)/5)"),
    ("2^(-2*J) + 2^J/n", {"tune": "J", "subject_to": "J <= floor(log2(n)/4)"}, "n^(-1/2)"),
    (
        "N",
        {"tune": "N,T", "grow": "d", "shrink": "eps", "subject_to": ["d*exp(-T) + d*T^3/N <= eps", "1 <= N"]},
        "d*log(d/eps)^3/eps",
    ),
)
def test_a_constraint_that_limits_the_tuning_through_a_log_or_an_exponent(bound, options, rate):
    assert has_rate(bound, options, rate)


def test_a_constraint_that_must_bind_is_put_in():
    sizes = {"grow": "N,d", "shrink": "q"}
    found = optimize_rate("exp(-T) + sqrt(d*h*T) + q*sqrt(T)", tune="T,h", subject_to="T <= N*h", **sizes)
    assert found.rate == optimize_rate("exp(-T) + sqrt(d/N)*T + q*sqrt(T)", tune="T", **sizes).rate
    assert [format_rate(relation) for relation in found.binding] == ["T <= N*h"]


def test_seven_asymptotic_variables():
    bound = "L*D/(eta*T) + eta*sigma^2/(M*K) + eta^2*K*zeta^2"
    options = {"tune": "eta", "grow": "L,D,T,sigma,M,K,zeta", "subject_to": "eta <= 1/(L*K)"}
    assert has_rate(bound, options, "sigma*sqrt(L*D/(T*M*K)) + (K*(L*D*zeta/T)^2)^(1/3) + L^2*D*K/T")


@pytest.mark.parametrize(
    "assumption", ["n >= log(1/delta)", "n >= log(2/delta)", "n >= ceil(log(1/delta))", "log(delta) >= -n"]
)
def test_a_constant_in_an_assumption_on_a_log(assumption):
    options = {"shrink": "delta", "assume": assumption}
    assert verdict("exp(-n)", options, "delta") in FOLLOWS
    assert verdict("exp(-n)", options, "delta^2") in FALSE


@each_claim(
    ("p*exp(-n)", {"grow": "n,p", "assume": "log(p) <= n/2"}, "1", FOLLOWS),
    ("p^3*exp(-n)", {"grow": "n,p", "assume": "log(p) <= n/2"}, "1", FALSE),
    ("p/sqrt(n)", {"grow": "n,p", "assume": "log(p) <= log(n)/2"}, "1", FOLLOWS),
    ("exp(-n*t^2/2)", {"shrink": "t,delta", "assume": "n >= 2*log(1/delta)/t^2"}, "delta", FOLLOWS),
    ("exp(-n)", {"grow": "n,m", "assume": "2*m <= n"}, "exp(-2*m)", FOLLOWS),
    ("exp(-n)", {"grow": "n,m", "assume": "2*m <= n"}, "exp(-3*m)", FALSE),
    ("exp(-n)", {"grow": "n,m", "assume": "m <= 2*n"}, "exp(-m)", FALSE),
    ("exp(-sqrt(n))", {"grow": "n,m", "assume": "4*m^2 <= n"}, "exp(-2*m)", FOLLOWS),
    ("exp(-sqrt(n))", {"grow": "n,m", "assume": "4*m^2 <= n"}, "exp(-3*m)", FALSE),
    ("exp(-m*n)", {"grow": "n,m", "assume": "m >= 10"}, "exp(-10*n)", FOLLOWS),
    ("1/log((n+1)/n)", {}, "1", FALSE),
)
def test_a_constant_that_sets_a_power_in_a_claim(bound, options, claim, verdicts):
    assert verdict(bound, options, claim) in verdicts


@pytest.mark.parametrize(
    ("bound", "constraint", "tuning", "claim", "verdicts"),
    [
        ("1/(n-N) + 1/N", "N <= n/2", "n - 1", "1/n", FALSE),
        ("1/(n-N) + 1/N", "N <= n/2", "n", "1/n", FALSE),
        ("1/(n-N) + 1/N", "N <= n/2", "n/2", "1/n", OPTIMAL),
        ("1/(n-N) + 1/N", "N <= n/2", "3*n/4", "1/n", OPTIMAL),
        ("1/(n*log(n/N)) + 1/N", "N <= n/2", "n - 1", "1/n", FALSE | {"inconclusive"}),
        ("1/N + N/n", "log(N) <= log(n)/4", "n^(1/3)", "n^(-1/4)", FALSE),
        ("exp(-N) + N/n", "N <= log(n)/2", "log(n)", "n^(-1/2)", FALSE),
        ("exp(-N) + N/n", "N <= log(n)/2", "ceil(log(n)/2)", "n^(-1/2)", OPTIMAL),
    ],
)
def test_a_tuning_that_breaks_a_constraint_by_a_constant(bound, constraint, tuning, claim, verdicts):
    assert verdict(bound, {"tune": "N", "subject_to": constraint, "choice": {"N": tuning}}, claim) in verdicts


def test_a_tuning_keeps_the_sides_of_a_difference_apart():
    tuning = optimize_rate("1/(n-N) + 1/N + N/m", tune="N", grow="n,m", subject_to="N <= n/2").choice["N"]
    assert format_rate(tuning) == "min(n/2, sqrt(m))"


@each_claim(
    ("2^(-N) + 3^N/n", {"tune": "N"}, "n^(-log(2)/log(6))", OPTIMAL),
    ("rho^n", {"assume": "rho <= 1/2"}, "2^(-n)", FOLLOWS),
    ("rho^n", {"assume": "rho <= 0.51"}, "2^(-n)", FALSE),
    ("((kappa-1)/(kappa+1))^n", {"assume": "kappa > 1"}, "exp(-n/kappa)", FOLLOWS),
    ("((kappa-1)/(kappa+1))^n", {"assume": "kappa > 1"}, "exp(-2*n/kappa)", FOLLOWS),
    ("n^(-floor(s))", {"assume": "s >= 1"}, "1/n", FOLLOWS),
    ("n^(-floor(s))", {}, "1/n", FALSE),
    ("n^(-floor(2*s))", {}, "n^(-2*floor(s))", FOLLOWS),
    ("n^(-s^(1/3))", {"assume": "s >= 8"}, "1/n^2", FOLLOWS),
    ("n^(-log(d+1))", {"assume": "d >= 55"}, "1/n^4", FOLLOWS),
    ("n^(-sqrt(6))", {}, "n^(-sqrt(2)*sqrt(3))", OPTIMAL),
    (
        "g^H + g^(-H)/n + (k*g)^H/n",
        {"tune": "H", "assume": ["g < 1", "k*g^2 > 1"]},
        "n^(log(g)/log(k))",
        OPTIMAL,
    ),
    # Nothing is known of a sine, so the case sin(s) > 2 cannot be ruled out. It has no point, and refutes nothing.
    ("n^(sin(s) - 2)", {}, "1", {"inconclusive"}),
)
def test_functions_of_parameters(bound, options, claim, verdicts):
    assert verdict(bound, options, claim) in verdicts


@pytest.mark.parametrize(
    "factor", ["1 + 1/(1-g)^a", "(2 - g^a)*sqrt(1 - g^2)", "1 - log(g)", "(exp(g) - 1 - g)*(1 - 2^(-g))"]
)
def test_the_sign_of_a_constant(factor):
    assert verdict(f"1/h + h/n*({factor})", {"tune": "h", "assume": "g < 1"}, "n^(-1/2)") == "optimal"


def test_the_sign_of_a_log_in_an_exponent():
    rate = optimize_rate("rho^min(n, m)", grow="n,m").at(rho="1/2").rate
    n, m = sympy.symbols("n m", positive=True)
    assert rate.subs({n: 10, m: 20}) == sympy.Rational(1, 2**10) + sympy.Rational(1, 2**20)


@each_rate(
    ("h + sqrt(log((3/h)^d)/n)", {"tune": "h", "keep": "d"}, "sqrt(d*log(n)/n)"),
    ("h + sqrt(log((1 + 2/h)^d/delta)/n)", {"tune": "h", "keep": "d"}, "sqrt(d*log(n)/n)"),
    ("h^d + log(h^(-d))/(n*h^d)", {"tune": "h", "keep": "d"}, "sqrt(log(n)/n)"),
    ("(1 - 1/K)^N + N/n", {"tune": "N", "keep": "K", "assume": "K >= 2"}, "-log(n)/(n*log(1 - 1/K))"),
    ("(2*K)^K/n", {"keep": "K"}, "(2*K)^K/n"),
    ("log(n^d*m)", {"grow": "n,m", "keep": "d"}, "d*log(n) + log(m)"),
    ("1/N + log(K^N)/n", {"tune": "N", "keep": "K", "assume": "K > 1"}, "sqrt(log(K)/n)"),
)
def test_a_kept_constant_inside_a_log(bound, options, rate):
    assert has_rate(bound, options, rate)


@each_claim(
    ("O(1/n) + 1/n^2", {}, "Omega(1/n)", {"inconclusive"}),
    ("O(1/n) + 1/n^2", {}, "Theta(1/n)", {"inconclusive"}),
    ("B + 1/n^2", {"define": "B <= 1/n"}, "Omega(1/n)", {"inconclusive"}),
    ("O(1/n) + 1/n^2", {}, "Omega(1)", FALSE),
    ("Theta(1/n) + 1/n^2", {}, "Omega(1/n)", OPTIMAL),
)
def test_no_lower_bound_follows_from_an_upper_one(bound, options, claim, verdicts):
    assert verdict(bound, options, claim) in verdicts


def test_the_floor_on_the_logarithm_of_a_quotient_is_stated():
    assert any("at least 1" in note for note in optimize_rate("1/log(n/T)", grow="n,T", assume="T + 1 <= n").notes)
    assert not optimize_rate("1/log(n*T)", grow="n,T").notes
    assert any("at least 1" in note for note in optimize_rate("log(h + 1/2)^2 + 1/n", tune="h").notes)


def test_a_sign_that_an_assumption_needs_is_stated():
    result = check_claim("T/n", grow="n,T", assume=["log(a)*T <= n", "a >= 1"], claim="1")
    assert "log(a) is taken to be positive." in result.notes


def test_a_floor_that_may_be_zero_is_refused():
    assert has_rate("1/floor(n/T)", {"grow": "n,T", "assume": "T <= n"}, "T/n")
    with pytest.raises(InputError, match="it may be 0"):
        optimize_rate("1/floor(n/(2*T))", grow="n,T", assume="T <= n")


@each_claim(
    ("1/n", {}, "Theta(1)/sqrt(n)", FALSE),
    ("1/n", {}, "1/Theta(sqrt(n))", FALSE),
    ("1/n", {}, "1/Theta(n)", OPTIMAL),
    ("1/n", {}, r"R \asymp n^{-1/2}", FALSE),
    ("N/n", {"tune": "N", "grow": "n,T", "subject_to": ["T <= N", "N <= n"]}, "Omega(T^2/n^2)", {"loose"}),
    (r"1/h + h n = 3\sqrt{n}", {"tune": "h", "choice": {"h": "1/sqrt(n)"}, "exact": True}, None, {"inconclusive"}),
    ("1/log(N) + N/n", {"tune": "N", "choice": {"N": "exp(1/n)"}}, "1", {"does-not-follow", "inconclusive"}),
)
def test_both_halves_of_a_claim(bound, options, claim, verdicts):
    assert verdict(bound, options, claim) in verdicts


def test_an_order_inside_a_claim_is_not_taken_for_a_constant():
    with pytest.raises(InputError, match="not read as an order"):
        check_claim("1/n", claim=r"\Omega(1)/n^2")


@pytest.mark.parametrize("options", [{"claim": "B"}, {"choice": {"N": "B"}}, {"subject_to": "N <= B"}])
def test_an_upper_bound_is_put_into_the_bound_only(options):
    with pytest.raises(InputError, match="only an upper bound"):
        check_claim("1/N + N/n + B/n^3", tune="N", define="B <= n", **{"claim": "n^(-1/2)"} | options)


def test_a_kept_constant_that_may_be_lost_is_stated():
    with pytest.raises(InputError, match="depends on K"):
        optimize_rate("exp(K*T/n)", grow="n,T", assume="T <= n", keep="K")
    assert any("such as 2^K" in note for note in optimize_rate("(1/N + N/n)^K", tune="N", keep="K").notes)
    unattained = optimize_rate("exp(-N) + M/n + 1/M", tune="N,M", keep="K", subject_to="N <= K*M")
    assert any("only a lower bound" in note for note in unattained.notes)
    assert not optimize_rate("K/N + N/n", tune="N", keep="K").notes


@each_claim(
    ("1/n", {}, r"R \sim n^{-1/2}", FALSE),
    ("1/n", {}, "at least n^(-1/2)", FALSE),
    ("1/n", {}, r"\Theta(1/n) + O(1/\sqrt n)", {"loose"}),
)
def test_the_sense_of_a_claim(bound, options, claim, verdicts):
    assert verdict(bound, options, claim) in verdicts
