"""Whole tuning steps, and arbitrary text."""

import contextlib
import pickle

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import log, sqrt

from besovicl._core.errors import InputError
from besovicl.formula import Vocabulary, parse_function, parse_relations, read_formula, split_chains
from besovicl.formula.printing import format_rate, latex_rate
from besovicl.rates.optimize import solve
from besovicl.rates.problem.reading import read_problem

h, n, s, L = sympy.symbols("h n s L", positive=True)


def problem(text, **options):
    roles = {"tune": "h", "grow": "n", "shrink": (), "assume": (), "subject_to": (), "keep": ()}
    return read_problem(text, **roles | options)


@pytest.mark.parametrize(
    ("text", "claim", "sign"),
    [
        (r"R(h) \le \frac1h + \frac hn", None, ""),
        (r"R \le \|u_h\| + h \le \frac1h + \frac hn \lesssim n^{-1/2}", "n^{-1/2}", "<~"),
        (r"\frac1h + \frac hn \ge 2/\sqrt n", r"2/\sqrt{n}", ">="),
        (r"R \le \frac1h + \frac hn = 2 n^{-1/2} \le 3 n^{-1/2} =: r_n", "3 n^{-1/2}", "<="),
        (r"R \le \frac1h + \frac hn = \phi(h)", None, ""),
        (r"\text{if } h \cdot h \cdot h \cdot h \cdot h \cdot h > 0, \quad R \le \frac1h + \frac hn \to 0", None, ""),
    ],
)
def test_the_bound_and_the_claim_of_a_chain(text, claim, sign):
    found = problem(text)
    assert (found.bound, found.claim and str(found.claim), found.claim_sign) == (1 / h + h / n, claim, sign)


@pytest.mark.parametrize("members", [r"\{1, 2, 3\}", r"\{1, n, n^2, \dots\}"])
def test_a_set_of_tunings_that_fills_no_range_is_refused(members):
    with pytest.raises(InputError, match="cannot be read"):
        problem(rf"\frac1h + \frac hn, \quad h \in {members}")


def test_a_grid_is_not_one_of_whole_numbers():
    assert not problem(r"h + \frac{1}{nh}, \quad h \in \{1/n, 2/n, \dots, 1\}").integers
    assert problem(r"h + \frac{n}{h}, \quad h \in \{1, 2, \dots, n\}").integers


def test_a_lower_bound_is_refused():
    with pytest.raises(InputError, match="upper bound"):
        problem(r"R \ge \frac1h + \frac hn")


@pytest.mark.parametrize(
    ("text", "options", "rate"),
    [
        (r"\frac1h + \frac hn \quad \text{for all } h \in (0, n^{1/4}]", {}, n ** -sympy.Rational(1, 4)),
        (r"\min_{h \le n^{1/4}} \frac1h + \frac hn", {}, n ** -sympy.Rational(1, 4)),
        (r"\frac1h + \frac{B h}{n}, \text{ where } B = \sqrt n", {}, n ** -sympy.Rational(1, 4)),
        (r"\frac1h + \frac{t h}{n}, \quad t = 0, \dots, 5", {}, 1 / sqrt(n)),
        (r"\frac1h + \frac{h}{n^3}, \quad h = 1, \dots, n", {}, 1 / n),
        (r"\frac1h + \frac{h}{n^3} \text{ for } h = 1, 2, \ldots, n", {}, 1 / n),
        (r"\frac1h + \frac{h}{n^3}, \quad h = 1, 2, \dots", {}, n ** -sympy.Rational(3, 2)),
        (r"h + \frac{1}{n^3 h}, \quad h \in \{1/2, 1/4, \dots, 1/n\}", {}, 1 / n),
        (r"h + \frac{1}{n^3 h}, \quad h \in \{1, 1/2, \dots\}", {}, n ** -sympy.Rational(3, 2)),
        (r"\frac1h + \frac{h}{n^3}, \quad h = n, \dots, 1", {}, 1 / n),
        (r"\frac1h + h \sum_{t=1}^n \frac1t", {}, sqrt(log(n))),
        (r"\frac{f(x_0) - f^\star}{hn} + h", {}, 1 / sqrt(n)),
        (r"\sum_{j>h} j^{-2s} + \frac hn", {}, n ** (1 / (2 * s) - 1)),
        (r"h + \frac{\dof(h)}{n}", {"define": r"\dof(x) = 1/x", "macros": r"\DeclareMathOperator{\dof}{df}"}, n**-0.5),
    ],
)
def test_rates_of_pasted_steps(text, options, rate):
    found = pickle.loads(pickle.dumps(problem(text, **options)))
    assert sympy.simplify(sympy.log(solve(found).rate / rate).expand(force=True)) == 0


@pytest.mark.parametrize(
    ("text", "options", "rate"),
    [
        (r"\frac1h + \sum_{t=1}^n h\|g_t\|^2", {}, "sqrt((∑_{t=1}^n‖g_t‖^2))"),
        (r"\frac1h + h \|u_n\|", {"grow": r"\|u_n\|"}, "sqrt(‖u_n‖)"),
        (r"\frac1h + \frac{h C(d)}{n} d", {"keep": "d"}, "sqrt(C(d)*d/n)"),
    ],
)
def test_a_part_that_matters_stays_in_the_rate(text, options, rate):
    assert format_rate(solve(problem(text, **options)).rate) == rate


def test_a_stated_tuning_and_an_unused_definition():
    found = problem(r"\frac1h + \frac hn \quad \text{for } h \asymp \sqrt n", define="B = 1")
    assert ({name: str(value) for name, value in found.stated_choice.items()}, found.subject_to) == (
        {"h": r"O(\sqrt{n})"},
        (),
    )
    assert "matches nothing" in str(found.readings[-1])


def test_intervals_are_relations():
    relations = parse_relations(r"h \in (0, 1/L], s \in [2, \infty)")
    assert [(item.left, item.sign, item.right) for item in relations] == [(0, "<", h), (h, "<=", 1 / L), (2, "<=", s)]


@pytest.mark.parametrize("text", ["1/2x", r"\log 2x", "f(x)", "O(x)", r"\|x\|", "x, 1", r"x \text{ for } x < 1"])
def test_a_density_leaves_nothing_to_a_choice(text):
    with pytest.raises(InputError):
        parse_function(text, ["x"])


PIECES = (
    r"h n t x f 0 1 2 + - / ^ _ ( ) [ ] { } { } , . | \| ' * ! = \le \in $ & \\ % #1 ` ² ̂ Σ \quad \frac \over \sqrt "
    r"\binom \log \min \sum \int \infty d \left \right \mathcal \mathbb{E} \hat \text for \underbrace \underset O o "
    r"\begin{array} \end{array} \def \newcommand \let \a \b \top _{t=1}^n _0^h \sup \nabla \{ \} \langle \rangle"
)
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12).map(" ".join)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(TEXTS | TEXTS.map(lambda text: text.replace(" ", "")) | st.text(max_size=20), TEXTS, TEXTS)
def test_any_text_is_read_or_refused(text, macros, define):
    with contextlib.suppress(InputError):
        assert latex_rate(problem(f"h/n + {text}", macros=rf"\def\a#1{{{macros}}}").bound)
    with contextlib.suppress(InputError):
        assert format_rate(problem("h/n + f(h) + x", define=[f"f(x) = {text}", f"{define} = 1"]).bound)
    with contextlib.suppress(InputError):
        for side in split_chains(text, latex=True)[0].sides:
            assert isinstance(read_formula(side, Vocabulary(keep_parts=True, orders=False)).expression, sympy.Expr)
