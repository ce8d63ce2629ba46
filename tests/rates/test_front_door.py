"""Chains, definitions, constants and inverted bounds."""

import numpy as np
import pytest
import scipy.optimize
import sympy

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from tests.rates.checks import same

REGRET = {"bound": "D/eta + eta*T*G^2", "tune": "eta", "grow": "T"}


@pytest.mark.parametrize(
    ("chain", "verdict"),
    [
        (r"R \le \frac1h + \frac hn \lesssim n^{-1/2}", "optimal"),
        (r"R \le \frac1h + \frac hn \lesssim \frac1n", "does-not-follow"),
        (r"R \le \frac1h + \frac{h \log^3 n}{n} = \tilde O(n^{-1/2})", "optimal"),
        (r"\frac1h + \frac hn \gtrsim \frac1n", "loose"),
        (r"\frac1h + \frac hn \gtrsim n^{-1/3}", "does-not-follow"),
    ],
)
def test_the_last_link_of_a_chain_is_the_claim(chain, verdict):
    assert check_claim(chain, tune="h").verdict == verdict


@pytest.mark.parametrize("tuning", [r"h \asymp n^{%s}", r"h \sim n^{%s}", r"\Theta(n^{%s})", "h ≍ n^(%s)"])
def test_a_tuning_written_as_an_order(tuning):
    verdicts = [
        check_claim("1/h + h/n", tune="h", claim="n^(-1/2)", choice={"h": tuning % power}).verdict
        for power in ("1/2", "1/3")
    ]
    assert verdicts == ["optimal", "does-not-follow"]


def test_definitions_macros_and_soft_orders_are_listed():
    result = optimize_rate(
        r"\tilde O(\lam^{2} + \frac{\Neff(\lam)}{n} \|f\|^2)",
        tune="lambda",
        macros=r"\newcommand{\lam}{\lambda}\def\Neff{\mathcal N}",
        define=[r"\mathcal N(\lambda) = \lambda^{-p}"],
    )
    assert same(result.rate, "n^(-2/(p + 2))") and result.up_to_logs
    assert all(reading in str(result) for reading in result.readings) and len(result.readings) >= 2
    assert "up to logarithms" in str(result)


def test_an_irreducible_term_and_the_excess():
    result = optimize_rate("sigma^2 + h + 1/(n*h)", tune="h")
    assert result.rate == 1 and same(result.excess.rate, "n^(-1/2)") and "swamps" in str(result)
    assert optimize_rate("h + 1/(n*h) + 1/n", tune="h").excess is None
    assert check_claim("sigma^2 + h + 1/(n*h)", tune="h", claim="sigma^2 + 1/n").verdict == "does-not-follow"


def test_ignored_constants_are_named():
    right, wrong = (check_claim(**REGRET, claim=claim) for claim in ("G*sqrt(D*T)/100", "G*D*sqrt(T)"))
    assert right.verdict == wrong.verdict == "optimal"
    assert "ignored" in str(right) and "different power" not in str(right)
    assert "different power of D." in str(wrong)


@pytest.mark.parametrize(
    ("bound", "options", "function"),
    [
        ("3/x + 5*x*n", {}, lambda x: 3 / x + 5 * x * 50),
        ("2*x^(2*s) + 7/(n*x^3) + 1/n", {"at": {"s": "3/2"}}, lambda x: 2 * x**3 + 7 / (50 * x**3) + 1 / 50),
        ("4*sqrt(x^2 + log(n)/(n*x))", {}, lambda x: 4 * np.sqrt(x**2 + np.log(50) / (50 * x))),
        ("2*exp(-x*n/10 + x^2*n/2)", {}, lambda x: 2 * np.exp(-5 * x + 25 * x**2)),
        ("exp(-x*n/10)*exp(3*(exp(x) - 1 - x))", {}, lambda x: np.exp(-5 * x + 3 * (np.exp(x) - 1 - x))),
        ("exp(-x*n/10 + x^2/(2*(1 - x/3)))", {}, lambda x: np.exp(-5 * x + x**2 / (2 * (1 - x / 3)))),
        ("1/x + x*n/1000", {"subject_to": "x <= 2.9*sqrt(50/n)"}, lambda x: 1 / x + x / 20),
        ("exp(-x*n/10 + x^2/2)", {"subject_to": "x <= 2.9"}, lambda x: np.exp(-5 * x + x**2 / 2)),
    ],
)
def test_exact_optima_match_a_numerical_search(bound, options, function):
    result = optimize_rate(bound, tune="x", exact=True, **options)
    best = scipy.optimize.minimize_scalar(function, bounds=(1e-3, 2.9), method="bounded", options={"xatol": 1e-10})
    size = {result.grow[0]: 50}
    assert result.constants == "exact" and result.certificate.verify()
    assert (float(result.rate.subs(size)), float(result.choice["x"].subs(size))) == pytest.approx(
        (best.fun, best.x), rel=1e-5
    )


def test_a_budget_and_a_leading_constant():
    budget = optimize_rate("4/N + 1/D", tune="N,D", subject_to="N*D <= n", exact=True)
    assert same(budget.rate, "4/sqrt(n)") and same(budget.choice["N"], "2*sqrt(n)")
    leading = optimize_rate("1/N + N*log(N)/n + 1/N^2", tune="N", exact=True)
    assert leading.constants == "leading" and same(leading.rate, "sqrt(2*log(n)/n)")


def test_a_constraint_of_the_order_of_the_tuning_changes_the_constant():
    asked = {"bound": "1/h + h*n", "tune": "h", "subject_to": "h <= c/sqrt(n)", "exact": True}
    least = optimize_rate(**asked).rate
    assert same(least, "5*sqrt(n)/2", c=sympy.S.Half) and same(least, "2*sqrt(n)", c=sympy.Integer(3))
    assert check_claim(**asked, claim="2*sqrt(n)").verdict == "does-not-follow"
    assert check_claim(**asked, claim="2*sqrt(n)", choice={"h": "1/sqrt(n)"}).verdict == "inconclusive"


def test_a_constant_that_the_weights_leave_open_is_not_invented():
    bound = "1/N + N/n + N^3/n^2"
    result = optimize_rate(bound, tune="N", exact=True)
    assert result.constants == "ignored" and "not determined" in str(result)
    assert check_claim(bound, tune="N", claim="2/sqrt(n)", exact=True).verdict == "inconclusive"


def test_a_chernoff_bound_needs_nothing_to_grow():
    assert same(optimize_rate("exp(-l*u + l^2*v/2)", tune="l").rate, "exp(-u^2/(2*v))")
    verdicts = [
        check_claim("exp(-l*u + l^2*v/2)", tune="l", claim=f"exp(-u^2/({k}*v))", exact=True).verdict for k in (1, 2, 4)
    ]
    assert verdicts == ["does-not-follow", "optimal", "loose"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"claim": "2*G*sqrt(D*T)"}, "optimal"),
        ({"claim": "G*sqrt(D*T)/50"}, "does-not-follow"),
        ({"claim": "2*G*D*sqrt(T)"}, "does-not-follow"),
        ({"claim": "3*G*sqrt(D*T)"}, "loose"),
        ({"claim": "(D + G^2)*sqrt(T)", "choice": {"eta": "1/sqrt(T)"}}, "loose"),
        ({"claim": "2*G*sqrt(D*T)", "choice": {"eta": "sqrt(D/T)/(2*G)"}}, "does-not-follow"),
        ({"bound": "D/eta + eta*T*G^2 >= 2*G*sqrt(D*T)"}, "optimal"),
        ({"bound": "D/eta + eta*T*G^2 >= 3*G*sqrt(D*T)"}, "does-not-follow"),
        ({"bound": "D/eta + eta*T*G^2 >= G*sqrt(D*T)"}, "loose"),
    ],
)
def test_claims_with_their_constants(options, verdict):
    result = check_claim(**REGRET | options, exact=True)
    assert result.verdict == verdict and (result.counterexample is not None) == (verdict == "does-not-follow")


@pytest.mark.parametrize(
    ("bound", "options", "least"),
    [
        ("h^(2*s) + 1/(n*h^d)", {"tune": "h", "target": "epsilon^2"}, "epsilon^(-(2*s + d)/s)"),
        ("d*exp(-T) + d*T^3/N", {"tune": "T", "solve_for": "N", "grow": "d"}, "d*log(d/epsilon)^3/epsilon"),
        (r"\frac{1}{\eta T} + \eta \le \delta", {"tune": "eta", "solve_for": "T"}, "delta^(-2)"),
        ("exp(-n/kappa)", {"grow": "kappa"}, "kappa*log(1/epsilon)"),
        ("sqrt(log(n)/n)", {}, "log(1/epsilon)/epsilon^2"),
    ],
)
def test_sample_complexity(bound, options, least):
    result = sample_complexity(bound, **options)
    assert same(result.rate, least) and f"Least {result.goal.variable}" in str(result)


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [("sigma + 1/n", {}, "irreducible"), ("1/n", {"target": "0.1"}, "tends to 0"), ("1/T", {}, "does not appear")],
)
def test_sample_complexity_refusals(bound, options, message):
    with pytest.raises(InputError, match=message):
        sample_complexity(bound, **options)
