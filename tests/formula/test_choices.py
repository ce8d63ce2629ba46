"""Readings that could silently change an answer: each is stated, or else refused."""

import pytest
import sympy

from besovicl import InputError, check_claim, optimize_rate
from besovicl.formula import Source
from besovicl.formula.spelling import spelled
from besovicl.rates.complexity import check_size_claim
from besovicl.rates.request import Request
from tests.formula.test_pasted import problem
from tests.rates.checks import same

h, n = sympy.symbols("h n", positive=True)
TRADE_OFF = h + 1 / (n * h)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"R \le h + \frac{1}{nh} \le 2h", "h+1/(nh) is taken as the bound"),
        (r"h + \frac{1}{nh} \le \frac{2}{nh}", "h+1/(nh) is taken as the bound"),
        (r"\mathbb P\left(|X| > h + \frac{1}{nh}\right) \le \delta", "stated probability"),
        (r"\Pr_S\Big[\forall f: R(f) \le h + \frac{1}{nh}\Big] \ge 1 - \delta", "stated probability"),
        (r"h + \frac{1}{n^2 h} \\ n", "read as a factor"),
        (r"h + \frac{1}{nh} \lesssim n^{-2/3} \le 1", "n^{-2/3}, which stands between"),
        (r"h + \frac{1}{nh} \ll 1", "read as ≲"),
        (r"h + \frac{1}{nh} \quad \text{so } h \ge 1", "left out"),
        (r"\&#124;x_n\&#124; &lt; h + \frac{1}{nh} &lt; 1", "taken as the bound"),
    ],
)
def test_the_bound_is_found_and_the_choice_is_stated(text, said):
    found = problem(text)
    assert (found.bound, found.subject_to) == (TRADE_OFF, ())
    assert any(said in str(reading) for reading in found.readings)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"h + \frac{\mathrm{bias}^2}{nh}", "The word bias"),
        (r"h + \frac{dP}{dQ} \frac{1}{nh}", "((dP)/(dQ)) is read as a positive constant"),
        (r"h + \frac{D_{hl}}{nh}", "may depend on h"),
        (r"h + \frac1n \int_h^1 u^{-2} du", "2*h <= 1 is assumed"),
        (r"\frac1h + h \sum_k \|g_k\|^2 + \frac1n", "may grow with n"),
        (r"\frac1h + h \sum_{i=1}^n (b_i - a_i)^2", "may grow with n"),
    ],
)
def test_what_is_taken_for_granted_is_stated(text, said):
    assert any(said in str(reading) for reading in problem(text).readings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"h + \frac{d_h}{n}", "in its subscript"),
        (r"\frac hn + \lambda_{h+1}", "in its subscript"),
        (r"h + \frac{\mathrm dR}{\mathrm dh} \frac1n", "which is tuned"),
        (r"\Pr[R \le h + \frac{1}{nh}] \le \delta", "which is tuned"),
        (r"\frac1n + \sum_{t=1}^n h_t", "'h_t = h'"),
        (r"\frac1h + h \sum_{i=1}^n (b_i - a_i)^3", "may vary with n"),
        (r"h + \frac{1}{nh} + \cdots", "dots"),
    ],
)
def test_what_may_depend_on_the_tuning_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        problem(text)


@pytest.mark.parametrize(
    ("text", "options", "bound"),
    [
        (r"\frac hn + \lambda_{h+1}", {"define": r"\lambda_j = j^{-2}"}, "h/n + (h + 1)^(-2)"),
        (r"\frac hn + \frac{C_h}{h}", {"keep": "C_h"}, "h/n + `C_h`/h"),
        (r"\frac{d+1}{dn} + h", {}, "(d + 1)/(d*n) + h"),
        (r"h + \frac{\log^{O(1)} n}{nh}", {}, "h + polylog(n)/(n*h)"),
        ("1/h + h * sum_{i=1}^n i", {}, "1/h + h*n*(n + 1)/2"),
        ("1/n + int_0^h x dx", {}, "1/n + h^2/2"),
        (r"h + \hat\E / n", {"macros": r"\newcommand{\E}{\ensuremath{\mathbf{a}}}"}, "h + a_hat/n"),
    ],
)
def test_spellings_of_one_bound(text, options, bound):
    expected = problem(bound, keep=options.get("keep", ())).bound
    assert sympy.expand(problem(text, **options).bound - expected) == 0


def test_two_fractions_are_never_spelled_alike():
    texts = [r"\frac{a}{b}c", r"\frac{a}{bc}", "a/bc", r"a/\frac{b}{c}", "a/b/c"]
    assert len({spelled(Source(text, latex=True)) for text in texts}) == len(texts)


@pytest.mark.parametrize("ending", [r"\ge R", r"= \mathrm{MSE}", r"\le \epsilon/2"])
def test_a_name_at_the_end_of_a_chain_is_no_claim(ending):
    with pytest.raises(InputError, match="not a rate"):
        check_claim(rf"h + \frac{{1}}{{nh}} {ending}", tune="h")


@pytest.mark.parametrize(
    ("bound", "choice", "verdict"),
    [
        ("J^2 + 1/(n*J)", {"J": r"n J^3 \asymp 1"}, "optimal"),
        ("J^2 + 1/(n*J)", {"J^2": "1/(n*J)"}, "optimal"),
        ("J^2 + 1/(n*J)", {"J": "J^2 = n^(-1/3)"}, "does-not-follow"),
        ("2^(-2*J) + 2^J/n", {"J": r"2^J \asymp n^{1/3}"}, "optimal"),
        ("2^(-2*J) + 2^J/n", {"J": r"2^{2J} \sim n"}, "does-not-follow"),
    ],
)
def test_a_tuning_may_be_an_equation(bound, choice, verdict):
    assert check_claim(bound, tune="J", claim="n^(-2/3)", choice=choice).verdict == verdict


@pytest.mark.parametrize(
    ("bound", "tuning", "message"),
    [("exp(-2^J) + 2^J/n", r"2^J \asymp \log n", "constant"), ("1/J + J/n", r"J \log J = n", "cannot be solved")],
)
def test_an_equation_that_does_not_fix_the_tuning(bound, tuning, message):
    with pytest.raises(InputError, match=message):
        check_claim(bound, tune="J", claim="1", choice={"J": tuning})


@pytest.mark.parametrize(("power", "verdict"), [(1, "does-not-follow"), (2, "optimal"), (3, "loose")])
def test_a_size_that_is_said_to_be_enough(power, verdict):
    request = Request("1/h + h/n", "h", "n", (), (), (), (), (), None)
    claim = rf"n \gtrsim \epsilon^{{-{power}}}"
    assert check_size_claim(request, target=None, solve_for="n", claim=claim, choice={}, at={}).verdict == verdict


def test_hoeffdings_exponent():
    result = optimize_rate(r"\exp(-\lambda t + n \lambda^2 (b-a)^2 / 8)", tune="lambda", exact=True)
    assert same(result.rate, "exp(-2*t^2/(n*(b - a)^2))")


@pytest.mark.parametrize(
    "text",
    [
        *["1/O(n)", "1/sqrt(O(n))", "1/(1 + O(n))", "O(n)^(a - 1)", "1/n + O(n)/O(n)", r"\Omega(1/n)"],
        *["n*(1 + o(1))^n", "n*log(1 + o(1))", "n*(2 + o(1))^log(n)", "polylog(n)/polylog(n)/n"],
        *["1/n + O(n) - O(n)", "n*O(n) - n^2 + n", "Theta(n + 1) - n"],
    ],
)
def test_a_hidden_constant_neither_cancels_nor_divides(text):
    with pytest.raises(InputError, match=r"hides a constant|cannot divide|lower bound|cannot cancel"):
        problem(text, tune=())


@pytest.mark.parametrize(
    ("text", "bound"), [("1/Theta(n)", 1 / n), ("1/(1 - O(1/n))", 1 / (1 - 1 / n)), ("(1 + o(1))^2/n", 1 / n)]
)
def test_a_hidden_constant_that_does_no_harm(text, bound):
    assert problem(text, tune=()).bound == bound
