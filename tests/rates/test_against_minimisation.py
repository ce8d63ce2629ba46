import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from besovicl.formula import parse_bound
from besovicl.rates import optimize_rate
from tests.rates.checks import agrees

PARAMETERS = {"s": "3/2", "d": 3, "alpha": 2, "beta": "1/2", "a": 2, "b": "1/2", "c": 3, "q": "1/2", "r": "3/4"}
PARAMETERS |= {"mu": "1/2", "L": 2, "K": 5, "kappa": 2, "gamma": "1/3", "sigma": 1}
LITERATURE = [
    (r"h^\beta + \sqrt{\frac{\log(1/h)}{nh^d}} + \frac{\log(1/h)}{n h^d}", "h", []),
    (r"(k/n)^{\alpha/d} + \sqrt{\frac{d\log n}{k}}", "k", ["log(n) <= k <= n"]),
    (r"\exp(-2a/h^{r}) + \frac{1}{n h^{2\beta+1}}", "h", []),
    (r"h^{2s} + \frac{h^{\beta-1}}{n} e^{2\gamma/h^\beta}", "h", ["h <= 1"]),
    (r"e^{-2aN^r} + \frac{e^{2bN^r}}{n}", "N", []),
    (r"e^{-N} + e^{-\sqrt N} + N/n", "N", []),
    (r"2^{-Js} + \sqrt{\frac{J 2^{Jd}}{n}}", "J", []),
    (r"N^{-N} + N/n", "N", ["2 <= N"]),
    (r"\frac{r}{\eta}\exp(-a\eta n) + c\eta", "eta", ["eta <= 1/L"]),
    (r"(1-\eta\mu)^n + \eta", "eta", []),
    (r"\frac{\ln K}{\eta} + \frac{\eta K n}{p} + p n", "eta,p", ["p <= 1"]),
    (r"n\Delta + \frac{K}{\Delta}\log\left(\frac{n\Delta^2}{K}\right)", "Delta", []),
    (r"\epsilon + \sqrt{\frac{d\log(1+2/\epsilon)}{n}}", "epsilon", []),
    (r"\epsilon\log(1/\epsilon) + \frac{e^{c/\epsilon}}{\sqrt{n}}(1+\epsilon^{-d/2})", "epsilon", []),
    (r"(NM)^{-4\beta/d} + \frac{N^2M^2\log(NM)\log n}{n}", "N,M", ["1 <= N", "1 <= M"]),
    (r"\lambda^{\min(2r,2)} + \frac{1}{n\lambda^{1/a}}", "lambda", []),
    (r"\sqrt{\frac{m}{n}} + \frac{n}{m}e^{-cm^{\gamma}}", "m", ["1 <= m <= n"]),
    (r"\exp(-cn\min\{t^2,t\}) + t", "t", []),
    (r"N^{-2s} + \frac{N\,\mathrm{polylog}(N)}{n}", "N", []),
    (r"h^s + \sqrt{\frac{\log\log n}{nh}}", "h", []),
    ("(N - 1)^(-2*s) + N/(n - N)", "N", ["2 <= N <= n/2"]),
    ("log(N)^(-s) + N/n", "N", []),
    ("N^(-2*s) + N/n", "N", ["N^5*log(N) <= n"]),
    ("exp(-b*N) + N/n", "N", ["N <= log(n)"]),
    ("1/x^a + 1/y^b", "x,y", ["x + y <= n"]),
]
TWO_VARIABLES = [
    (r"\frac{k\log(em/k)}{n} + k^{1-2/q}", "k", ["1 <= k <= m"]),
    (r"\min\left\{k^{-2\alpha} + \frac{k+\log m}{n}, \frac{m}{n}\right\}", "k", ["1 <= k"]),
    (r"h^{2\beta} + \frac{1}{n m h} + \frac1n + m^{-2\beta}", "h", []),
    (r"\lambda^{2r} + \frac{\lambda^{-\gamma}}{n} + \frac{\log(1/\lambda)}{m}", "lambda", ["lambda <= 1"]),
    (r"h^{2s} + e^{2/h^2}(1/n+1/m)", "h", []),
    (r"e^{-cN} + N/n + N^2/m", "N", []),
]


@pytest.mark.parametrize(("bound", "tune", "limits"), LITERATURE)
def test_typical_bounds(bound, tune, limits):
    result = optimize_rate(bound, tune=tune, subject_to=limits)
    assert result.certificate.verify()
    assert agrees(result, PARAMETERS)


@pytest.mark.parametrize(("bound", "tune", "limits"), TWO_VARIABLES)
def test_typical_bounds_in_two_variables(bound, tune, limits):
    result = optimize_rate(bound, tune=tune, grow="n,m", subject_to=limits, assume=["q < 2"])
    assert result.certificate.verify()
    assert all(agrees(result, PARAMETERS, {"m": power}) for power in (0.1, 0.7, 3))


def test_the_numerical_check_finds_a_tuning_that_is_worse_by_a_log():
    result = optimize_rate("N^(-2) + N*log(N)/n", tune="N")
    worse = dataclasses.replace(result, rate=parse_bound("n^(-2/3)*log(n)"), choice={"N": parse_bound("n^(1/3)")})
    assert agrees(result)
    assert not agrees(worse)


@st.composite
def bounds(draw):
    names = ["x", "y", "z"][: draw(st.integers(1, 3))]
    powers, some = st.sampled_from(["1/3", "1/2", "1", "3/2", "2", "3"]), st.sets(st.sampled_from(names))

    def product(variables):
        return "*".join(f"{name}^({draw(powers)})" for name in sorted(variables))

    def logs(name):
        return f"*log({draw(st.sampled_from([name, 'n']))})^{draw(st.integers(0, 3))}"

    terms = [f"{name}^(-{draw(powers)}){logs(name)}" for name in names]
    terms += [f"{product({name} | draw(some))}{logs(name)}/n^({draw(powers)})" for name in names]
    limits = [f"1 <= {name}" for name in names]
    if limited := draw(some):
        limits.append(f"{product(limited)} <= sqrt(n)")
    return " + ".join(terms), names, limits


@given(bounds())
def test_random_bounds(drawn):
    bound, tune, limits = drawn
    result = optimize_rate(bound, tune=tune, subject_to=limits)
    assert result.certificate.verify()
    assert agrees(result)
