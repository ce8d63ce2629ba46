"""Text that has a tempting wrong reading. Each is read as its author meant it, or refused."""

import pytest
import sympy

from besovicl._core.errors import InputError
from besovicl.formula.printing import format_rate
from besovicl.rates.request import Request

h, n, L, C = sympy.symbols("h n L C", positive=True)
TRADE = r"h + \frac{1}{nh}"


def read(text, keep=()):
    return Request(text, "h", "n", (), (), (), keep, (), None).read()


def readings(problem):
    return " ".join(map(str, problem.readings))


@pytest.mark.parametrize(
    "text",
    [
        TRADE + " (3)",
        TRADE + r" \ \ ( 1 2 )",
        TRADE + r" \hspace{5pt} (4.10)",
        TRADE + r" \quad [7]",
        f"$${TRADE}$$ (5)",
        r"\frac{1}{nh} + h (3)",
        r"h + h^{-1} n^{-1} (3)",
        "h + 1/(n*h) (2.1)",
    ],
)
def test_the_number_of_an_equation_is_no_factor(text):
    problem = read(text)
    assert problem.bound == h + 1 / (n * h)
    assert "number of the equation" in readings(problem)
    assert "read as a factor" not in readings(problem)


@pytest.mark.parametrize(
    ("end", "factor"),
    [(r"\cdot (3)", 3), ("(0.5)", sympy.S.Half), (r"\log (2)", sympy.log(2)), (r"\log^{2} (3)", sympy.log(3) ** 2)],
)
def test_a_last_bracket_that_is_a_factor_or_an_argument_stays(end, factor):
    assert read(f"{TRADE} {end}").bound == h + factor / (n * h)


@pytest.mark.parametrize(("written", "name"), [("const", "const"), ("n o i s e", "noise"), ("OPT", "OPT")])
def test_a_common_word_is_not_a_product_of_its_letters(written, name):
    problem = read(rf"{written} \cdot {TRADE}")
    assert problem.bound == sympy.Symbol(name, positive=True) * h + 1 / (n * h)
    assert f"The word {name}" in readings(problem)


def test_a_superscript_that_may_be_an_index_is_listed():
    assert "w^n is read as a power" in readings(read(TRADE + " + w^n"))
    assert "power" not in readings(read(TRADE + r" + \rho^n + C^n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRADE + r" + L^n_k", "power or an index"),
        (r"\frac1h + \sum_{t=1}^n h + h t", "how far"),
        (r"h + \frac{\operatorname{tr} A (A + h I)^{-1}}{n}", "depends on h"),
        (r"\min_h (h + 1/n) + \min_h \frac{1}{nh}", "two minima"),
        (r"\frac{1}{\min_h (h + n/h)}", "subtracted or divides"),
        (r"n - \min_h (h + n/h)", "subtracted or divides"),
        (r"\|u\|^2 \le h \|u\| + \frac{1}{nh}", "in the bound too"),
        (r"R \le R/2 + " + TRADE, "in the bound too"),
        (TRADE + r" \quad \text{for } h \le \|u_n\|", "cannot be read"),
        (r"h + \frac{B}{nh} \quad \text{where } B \le 1/h", "define or in subject_to"),
    ],
)
def test_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_label_that_is_also_a_constant_can_be_kept():
    assert read(r"L \le L h + \frac{1}{nh}", keep="L").bound == L * h + 1 / (n * h)


@pytest.mark.parametrize(
    ("remark", "limits"),
    [
        (r", \quad nh^4 \ge 1", [(1, n * h**4)]),
        (r", \quad |h| < 1/L", [(h, 1 / L)]),
        (r"\quad \text{if } h L n \le 1", [(h * L * n, 1)]),
        (r"\quad \text{provided } C \le nh^4", [(C, n * h**4)]),
        (r"\quad \text{as } nh^4 \to \infty", [(1, n * h**4)]),
        (r"\quad (nh^3 \to 0)", [(n * h**3, 1)]),
        (r"\quad \text{as } h \to 0", [(h, 1)]),
        (r", \quad V \le h^2", []),
        (r"\quad \text{for all } |x - y| \le h", []),
    ],
)
def test_a_remark_limits_the_tuning_only_if_it_is_about_the_tuning(remark, limits):
    assert [(limit.left, limit.right) for limit in read(f"{TRADE} {remark}").subject_to] == limits


def test_a_definition_may_be_written_from_right_to_left():
    assert read(r"h + \frac{B}{n} \quad \text{where } h^{-1} =: B").bound == h + 1 / (n * h)


def test_a_function_stays_inside_its_integral_over_a_measure():
    assert format_rate(read(r"\int h f \, d\mu + \frac{1}{nh}").bound) == "(∫ fdμ)*h + 1/(h*n)"


def test_braces_may_fill_the_brackets_of_a_minimum():
    assert read(r"\min\left({h, L}\right) + \frac{1}{nh}").bound == sympy.Min(h, L) + 1 / (n * h)


def test_lessapprox_hides_logarithms():
    assert read(TRADE + r" \lessapprox n^{-1/2}").soft
    assert not read(TRADE + r" \lesssim n^{-1/2}").soft
