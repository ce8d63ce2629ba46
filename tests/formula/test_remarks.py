"""Every link of a remark, and every name of a list, is used or refused."""

import pytest
import sympy

from besovicl._core.errors import InputError
from besovicl.formula import parse_relations
from besovicl.rates.request import Request

g, h, n, L = sympy.symbols("g h n L", positive=True)
ONE, TWO, WITH_B = r"h + \frac{1}{nh}", r"h + g + \frac{1}{nhg}", r"h + \frac{B}{nh}"


def read(text, tune="h", subject_to=(), define=()):
    return Request(text, tune, "n", (), (), subject_to, (), define, None).read()


def limits(problem):
    return {(limit.left, limit.right) for limit in problem.subject_to}


@pytest.mark.parametrize(
    ("text", "subject_to"),
    [
        (TWO, r"h, g \le 1/n"),
        (TWO, r"1/n \ge h, g"),
        (TWO + r" \text{ for } h, g \le 1/n", ()),
        (TWO + r" \text{ for } h \text{ and } g \le 1/n", ()),
        (TWO + r", \quad h, g \in (0, 1/n]", ()),
        (r"\min_{h, g \le 1/n} " + TWO, ()),
        (r"\min_{0 < h, g \le 1/n} " + TWO, ()),
    ],
)
def test_a_limit_holds_for_each_name_of_a_list(text, subject_to):
    assert limits(read(text, "h,g", subject_to)) == {(h, 1 / n), (g, 1 / n)}


@pytest.mark.parametrize(
    ("text", "count"),
    [("0 < a, b < 1", 4), ("a <= n, b <= n", 2), ("1 <= a, b <= 1", 2), (r"0 < a \text{ and } b < 1", 2)],
)
def test_whole_statements_are_no_list(text, count):
    assert len(parse_relations(text)) == count


@pytest.mark.parametrize("text", [r"1 \le h, L \le n", r"h \le 1/n \text{ or } h \ge 1", r"h \lessapprox 1/n"])
def test_a_constraint_with_two_readings_is_refused(text):
    with pytest.raises(InputError, match=r"comma|not read|logarithms"):
        read(ONE, subject_to=text)


@pytest.mark.parametrize(
    "remark",
    [
        r"B = \sqrt n \ge 1",
        r"B := n^{1/2} \gg \log n",
        r"B = \sqrt n \in \mathbb N",
        r"B = \sqrt n \ne 1",
        r"B = \sqrt n = O(n)",
        r"1 \le B = \sqrt n",
        r"\sqrt n = B",
        r"B = \|u_n\| \asymp \sqrt n",
        r"B = \|w\|^2 \le \sqrt n",
        r"B = A^2, A = n^{1/4}",
        r"A = B = \sqrt n",
    ],
)
def test_a_chained_definition_stops_where_its_equations_do(remark):
    assert read(rf"{WITH_B} \text{{ where }} {remark}").bound == h + 1 / (h * sympy.sqrt(n))


def test_a_definition_keeps_its_constant_and_reaches_a_bound_on_the_left():
    found = read(WITH_B + r" \lesssim n^{-1/2} \text{ where } B = 4L \asymp L")
    assert (found.bound, found.assume) == (h + 4 * L / (n * h), ())


@pytest.mark.parametrize("remark", ["h = g = 1/n", "h, g = 1/n", r"g = h = 1/n \to 0", "1/n = h, g = 1/n = O(1)"])
def test_a_chained_tuning_sets_each_variable(remark):
    stated = read(rf"{TWO} \text{{ for }} {remark}", "h,g").stated_choice
    assert {name: str(value) for name, value in stated.items()} == {"h": "1/n", "g": "1/n"}


@pytest.mark.parametrize(
    ("remark", "limit"),
    [
        (r"\text{ for } h = \Omega(1/n)", (1 / n, h)),
        (r"\text{ for } h = o(1/n)", (h, 1 / n)),
        (r"\text{ since } h \le 1/n", (h, 1 / n)),
        (r"\text{ for } h \le h_0 = 1/n", (h, 1 / n)),
        (r", \quad nh = 1", (n * h, 1)),
        (r", \quad V \le nh \le 1", (n * h, 1)),
        (r"\text{ as } h \to \infty", (1, h)),
    ],
)
def test_a_limit_on_the_tuning_is_used_however_it_is_worded(remark, limit):
    assert limits(read(ONE + remark)) == {limit}


@pytest.mark.parametrize(
    "remark",
    [
        r"\text{ except when } h \le 1/n",
        r"\text{ in the case } h \le 1/n",
        r"\text{ for all } h, n \ge 1",
        r"\text{ for } h = 1, 2, 3",
        r"\text{ for } h \prec 1/n",
        r"\text{ for } nh \le \|u_n\|",
        r"\text{ where } B = n, B = \sqrt n",
        r"\text{ where } B = n \text{ or } B = 1",
    ],
)
def test_a_remark_that_matters_and_cannot_be_used_is_refused(remark):
    with pytest.raises(InputError, match=r"not read|may change the answer|comma|one at a time"):
        read(WITH_B + remark)


def test_a_name_in_a_limit_on_a_symbol_is_defined():
    (fact,) = read(WITH_B + r" \text{ where } B \le m = \sqrt n").assume
    assert fact.right == sympy.sqrt(n)


def test_a_definition_with_a_condition_is_refused():
    with pytest.raises(InputError, match="holds everywhere"):
        read(WITH_B, define=r"B = n \text{ for } d \le 2")


@pytest.mark.parametrize(
    ("end", "claim", "sign"),
    [
        (r"\gtrsim 1/n = O(1)", "1/n", ">~"),
        (r"\le 5/n = \Omega(n^{-2})", "5/n", "<="),
        (r"\lesssim 1/n = o(1)", "1/n", "<~"),
        (r"= \Omega(1/n) = 2/n", "2/n", ">~"),
        (r"\in O(1/n)", "O(1/n)", "="),
    ],
)
def test_an_order_in_a_chain_has_a_direction(end, claim, sign):
    found = read(f"{ONE} {end}")
    assert (str(found.claim), found.claim_sign) == (claim, sign)


def test_ends_that_stay_close_are_not_said_to_be_apart():
    assert "holds while" not in " ".join(map(str, read(r"\sum_{t=n}^{n+\sqrt n} \frac1t", ()).readings))
