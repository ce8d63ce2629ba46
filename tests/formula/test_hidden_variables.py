"""What depends on a variable is not passed off as a constant."""

import pytest

from besovicl import InputError, check_claim, optimize_rate
from besovicl.rates import format_rate


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        (r"\lambda_{k^2} + \frac kn", {"tune": "k"}, "in its subscript"),
        (r"\sigma_{nh} + h + \frac1{nh}", {"tune": "h"}, "in its subscript"),
        (r"\frac{\omega(1)}{n}", {}, "unknown speed"),
        (r"a_{2n} + \frac1n", {"define": "a_n = n^{-1/2}"}, "a_2n would be left a constant"),
        (r"\frac Bn", {"define": "2B = n"}, "B would be left a constant"),
        (r"\frac Nn", {"define": r"\log_2 N = n"}, "N would be left a constant"),
    ],
)
def test_it_is_refused(bound, options, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(bound, **options)


@pytest.mark.parametrize(
    ("bound", "options", "rate"),
    [
        (r"\lambda_{k^2} + \frac kn", {"tune": "k", "define": r"\lambda_j = j^{-2}"}, "n^(-4/5)"),
        (r"a_{n/2} + \frac1n", {"define": "a_n = n^{-1/2}"}, "1/sqrt(n)"),
        (r"\frac{D_{KL}}{K} + \frac Kn", {"tune": "K"}, "1/sqrt(n)"),
        (r"\frac{\omega(1)}{n}", {"define": r"\omega(x) = 2x"}, "1/n"),
    ],
)
def test_it_is_read(bound, options, rate):
    assert format_rate(optimize_rate(bound, **options).rate) == rate


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"h R \le 1 + h^2 n", "before the bound"),
        (r"(h - L h^2) R \le 1 + h^2 n", "before the bound"),
        (r"\sum_{t=1}^n h r_t \le 1 + h^2 n", "before the bound"),
        (r"R - \frac1{nh} \le h^2 + \frac1{n^2 h}", "before the bound"),
        (r"\mathbb P(\sqrt{nh} R > \sqrt{nh^5} + \frac1{nh}) \le \delta", "before the bound"),
        (r"h^2 + \frac{\overbrace{B}^{\le \sqrt n}}{nh}", "caption"),
        (r"\underbrace{B^2}_{O(h^2)} + h^4 + \frac1{nh}", "caption"),
        (r"h^2 + \frac B{nh} \text{ where } (A, B) = (1, \sqrt n)", "may change the answer"),
        (r"h^2 + \frac B{nh} \text{ where } B \text{ is } \sqrt n", "with its sign"),
        (r"h^2 + \frac B{nh} \text{ where $B$ grows like $\sqrt n$}", "with its sign"),
        (r"h + \frac1{nh} \text{ by setting } h \text{ to } 1/n", "with its sign"),
    ],
)
def test_text_around_the_bound_that_changes_the_tuning_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(text, tune="h")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"\|\hat f_h - f\| \le h + \frac1{nh}", "taken as the bound"),
        (r"h \|x\| + \frac{A}{nh} \le h + \frac1{nh}", "best for the bound alone"),
        (r"h + \underbrace{\frac1{nh}}_{\le 1}", "The caption"),
        (r"h + \frac B{nh} \text{ where $B$ is independent of $n$}", "left out"),
        (r"h + \frac1{nh} \vee \frac3{nh}", "reaching over each +"),
    ],
)
def test_other_text_around_the_bound_is_listed(text, reading):
    result = optimize_rate(text, tune="h")
    assert format_rate(result.rate) == "1/sqrt(n)"
    assert any(reading in line for line in result.readings)


@pytest.mark.parametrize(
    ("bound", "define", "rate"),
    [
        (r"\frac1{\eta_1} + \sum_{t=1}^n \eta_t", r"\eta_t = h", "sqrt(n)"),
        (r"\frac1{\eta_1 n} + \eta_n", r"\eta_t = h/\sqrt t", "n^(-3/4)"),
        (r"h + \frac{\mu_k}{nh} + \mu_n", r"\mu_j = n/j^2", "1"),
        (r"\frac1{hn} + \eta_0 h + \eta_n", r"\eta_t = \eta_0/t", "1/sqrt(n)"),
    ],
)
def test_a_sequence_is_defined_at_a_fixed_index_too(bound, define, rate):
    assert format_rate(optimize_rate(bound, tune="h", define=define).rate) == rate


def test_a_factor_of_order_one_on_the_left_is_only_listed():
    assert format_rate(optimize_rate(r"(1 - h) R \le \frac1{nh} + h", tune="h").rate) == "1/sqrt(n)"


@pytest.mark.parametrize(
    "words",
    [
        r"\text{where } B \text{ grows linearly}",
        r"\text{where } B \text{ grows}",
        r"\text{where B depends on the sample size}",
        r"\text{with growing } B",
    ],
)
def test_words_that_let_a_constant_vary_are_refused(words):
    with pytest.raises(InputError, match="may make B vary"):
        optimize_rate(rf"h^2 + \frac{{B}}{{nh}} \quad {words}", tune="h")


@pytest.mark.parametrize(
    "words", [r"\text{where } B \text{ grows with } d", r"\text{as } n \text{ grows}", r"\text{where B does not grow}"]
)
def test_words_that_leave_a_constant_fixed_are_left_out(words):
    assert format_rate(optimize_rate(rf"h^2 + \frac{{B}}{{nh}} \quad {words}", tune="h").rate) == "n^(-2/3)"


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        (r"h^2 + \frac{B_1}{n} \text{ where } B_i = h^{-i}", "n^(-2/3)"),
        (r"h^2 + \frac{B_n}{nh}, \quad B_i = i^{1/2}", "n^(-1/3)"),
    ],
)
def test_a_remark_may_define_a_sequence(text, rate):
    assert format_rate(optimize_rate(text, tune="h").rate) == rate


def test_a_bare_equation_number_is_no_factor():
    assert format_rate(optimize_rate(r"h + \frac1{nh} \eqno 3.1", tune="h", exact=True).rate) == "2/sqrt(n)"


def test_a_remark_may_bound_an_unknown_function():
    text = r"h^2 + \frac{N(h)}{n}, \text{ where } N(h) \le 1/h"
    assert format_rate(optimize_rate(text, tune="h").rate) == "n^(-2/3)"
    assert check_claim(text, tune="h", claim=r"\Omega(n^{-2/3})").verdict == "inconclusive"


def test_an_upper_bound_is_not_put_into_a_condition_of_the_text():
    with pytest.raises(InputError, match="only an upper bound"):
        optimize_rate(r"h^2 + \frac{B}{n} \text{ subject to } B \le n^{1/4}", tune="h", define="B <= 1/h")


def test_words_that_hold_the_tuning_fixed_are_refused():
    with pytest.raises(InputError, match="keeps h from following n"):
        optimize_rate(r"h + \frac1{nh}, \text{ where } h \text{ does not depend on } n", tune="h")


@pytest.mark.parametrize(
    "words",
    [
        r"\text{where } B \text{ denotes } \sqrt n",
        r"\text{with } B \text{ of order } \sqrt n",
        r"\text{where } B \text{ stands for } 1/h",
        r"\text{where } h \text{ is bounded away from zero}",
    ],
)
def test_any_words_that_give_a_value_or_a_limit_are_refused(words):
    with pytest.raises(InputError, match="with its sign"):
        optimize_rate(rf"h + \frac{{B}}{{nh}} \quad {words}", tune="h")


def test_a_bare_bound_is_not_displaced_by_the_definition_of_its_step():
    text = r"\frac{1 + \sum_{k=1}^T \alpha_k^2}{\sum_{k=1}^T \alpha_k}, \quad \alpha_k = c/\sqrt k"
    assert format_rate(optimize_rate(text, tune="c", grow="T").rate) == "sqrt(log(T)/T)"


@pytest.mark.parametrize("scope", [r"\text{ for } x \ge n^{-1/4}", r"\text{ as } x \to \infty"])
def test_a_definition_is_not_used_outside_its_range(scope):
    with pytest.raises(InputError, match="limits where"):
        optimize_rate(r"\frac{N(h)}{n} + h, \text{ where } N(x) = 1/x" + scope, tune="h")


STEPS = r"\sum_{t=1}^T \eta_t \text{ where } \eta_t = 1/t"


@pytest.mark.parametrize(
    "scope",
    [
        r"\text{ for } t \le \sqrt T",
        r"\text{ for } t \le 10",
        r"\text{ for even } t",
        r"\text{ for } t \in S",
        r"\text{ for } t \ge 2, \quad \eta_1 = T",
    ],
)
def test_a_sequence_is_not_used_outside_its_range(scope):
    with pytest.raises(InputError, match="limits where"):
        optimize_rate(STEPS + scope, grow="T")


@pytest.mark.parametrize("scope", [r"t \ge 1", r"1 \le t \le T", r"t \in [T]", r"t = 1, \dots, T"])
def test_the_whole_range_of_a_sequence_may_be_stated(scope):
    assert format_rate(optimize_rate(STEPS + r"\text{ for } " + scope, grow="T").rate) == "log(T)"


def test_a_term_with_a_definition_of_its_own_is_not_summed_as_the_others():
    with pytest.raises(InputError, match="sets one term"):
        optimize_rate(r"\sum_{t=1}^T \eta_t", grow="T", define=[r"\eta_t = 1/t", r"\eta_1 = T"])


@pytest.mark.parametrize(
    "end",
    [
        r"n^{-1/2} \text{ where } h = c_n n^{-1/2}, \quad c_n \to \infty",
        r"M/n \text{ for some } M \to \infty",
        r"C n^{-1/2}, \quad C \to 0",
    ],
)
def test_a_factor_with_a_limit_is_no_constant_in_a_claim_or_a_tuning(end):
    with pytest.raises(InputError, match="The text says"):
        check_claim(r"h + \frac1{nh} \lesssim " + end, tune="h")
