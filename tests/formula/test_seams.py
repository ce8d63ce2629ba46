"""Where one statement of a display ends and the next begins, and which of them holds the bound."""

import pytest

from besovicl import InputError, check_claim, optimize_rate, sample_complexity
from besovicl.rates import format_rate

BOUND = r"h^2 + \frac1{nh}"


@pytest.mark.parametrize("seam", [r"\impliedby", r"\Longleftarrow", r"\because", r"\hspace{1cm}", r"\ \ \ \ ", "~~~"])
def test_a_remark_does_not_replace_the_claim(seam):
    result = check_claim(rf"{BOUND} \lesssim n^{{-1}} {seam} h = n^{{-1/3}}", tune="h")
    assert (format_rate(result.claim), result.verdict) == ("1/n", "does-not-follow")


@pytest.mark.parametrize(
    "text",
    [
        BOUND + r" \lesssim n^{-1} \mid h = n^{-1/3}",
        BOUND + r" \lesssim n^{-1} \; h = n^{-1/3}",
        BOUND + r" \lesssim n^{-1} \; n \ge 2",
        "h^2 + 1/(n*h) <~ 1/n @ h = n^(-1/3)",
        "h^2 + 1/(n*h) <~ n^(-1)   h = n^(-1/3)",
    ],
)
def test_an_unclear_seam_is_refused(text):
    with pytest.raises(InputError, match="start a remark"):
        check_claim(text, tune="h")


def test_a_thin_space_in_a_middle_side_is_no_seam():
    assert check_claim(r"h + \frac1{nh} \le 2\,h = 2n^{-1/2}", tune="h").verdict == "optimal"


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        (r"R \le \sqrt V \text{ where } V = " + BOUND, "n^(-1/3)"),
        (r"R \le B + V, \quad B = h^2, \quad V = \frac1{nh}", "n^(-2/3)"),
        (rf"R = {BOUND}, \quad R^2 \lesssim n^{{-1}}", "n^(-4/3)"),
        (BOUND + r" && \text{(since $h \le n^{-1/2}$)}", "1/sqrt(n)"),
    ],
)
def test_a_definition_is_not_taken_for_the_bound(text, rate):
    assert format_rate(optimize_rate(text, tune="h").rate) == rate


def test_a_definition_of_a_step_size_is_not_taken_for_the_bound():
    size = sample_complexity(r"\frac1T + hT \le \epsilon, \quad h = T/N", tune="T", solve_for="N")
    assert format_rate(size.rate) == "1/epsilon^3"


@pytest.mark.parametrize(
    ("remark", "message"),
    [(r"M = 1/h, \quad M \le n^{1/4}", "limit the tuning together"), (r"\text{fails when } h \le 1/n", "is not read")],
)
def test_a_remark_that_is_no_plain_condition_is_refused(remark, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(rf"{BOUND}, \quad {remark}", tune="h")


@pytest.mark.parametrize("steps", [r"nh \in \mathbb N", r"h \in \{1, 1/2, \dots, 1/n\}"])
def test_a_constant_is_not_confirmed_between_the_steps_of_a_grid(steps):
    result = check_claim(rf"h + \frac1{{nh}} \le 2/\sqrt n, \quad {steps}", tune="h", exact=True)
    assert result.verdict == "inconclusive"
    assert any("to steps" in note for note in result.notes)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"n^{-1/3} \text{ for sufficiently small } \delta > 0", "inconclusive"),
        (r"n^{-1/3} \text{ for } \delta \text{ small enough}", "inconclusive"),
        (r"n^{-1/3}, \quad \exists \delta > 0", "inconclusive"),
        (r"n^{-1/3} \text{ for } \delta > 0", "does-not-follow"),
        (r"n^{-2/3} \text{ for some } \delta > 0", "does-not-follow"),
    ],
)
def test_one_value_does_not_refute_a_claim_for_some_value(claim, verdict):
    assert check_claim(rf"h + \frac{{n^\delta}}{{nh}} \lesssim {claim}", tune="h").verdict == verdict


@pytest.mark.parametrize(
    "words",
    [
        r"\text{if } h \le 1/n \text{ does not hold}",
        r"\text{if } h \le 1/n \text{ fails}",
        r"\text{up to a single log factor}",
        r"\text{up to a factor of } 2",
    ],
)
def test_words_that_change_the_statement_are_refused(words):
    with pytest.raises(InputError, match="is not read"):
        check_claim(rf"{BOUND} \lesssim n^{{-2/3}} \quad {words}", tune="h")


@pytest.mark.parametrize(("words", "verdict"), [("eventually", "does-not-follow"), ("up to constants", "optimal")])
def test_words_after_a_claim_with_its_constant(words, verdict):
    text = rf"h + \frac1{{nh}} \le \frac1{{\sqrt n}} \text{{ {words}}}"
    assert check_claim(text, tune="h", exact=True).verdict == verdict


def test_a_tail_that_is_taken_for_the_bound_is_listed():
    result = optimize_rate(r"P(R > \sqrt{\log(n)/n}) \le 2/n^2")
    assert any("For the threshold inside it" in reading for reading in result.readings)


@pytest.mark.parametrize(
    "text", [r"\epsilon \ge 1/\sqrt n", r"\epsilon^2 \ge 1/n", r"\frac1n \|X\beta\|^2 \le 1/\sqrt n"]
)
def test_a_size_with_the_accuracy_first_or_the_size_in_the_label(text):
    assert format_rate(sample_complexity(text).rate) == "1/epsilon^2"


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        (r"P(R > h + \frac{\log(1/\delta)}{nh}) \le \delta = 1/n", "sqrt(log(n)/n)"),
        (r"P(\forall h \ge n^{-1/4}: R \le h + \frac1{nh}) \ge 1 - \delta", "n^(-1/4)"),
        (r"P(\exists h \in [n^{-1/4}, 1]: R > h + \frac1{nh}) \le \delta", "n^(-1/4)"),
    ],
)
def test_what_is_said_in_a_probability_or_of_its_level_counts(text, rate):
    assert format_rate(optimize_rate(text, tune="h").rate) == rate


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (r"P(R > h + \frac t{nh}) \le e^{-t} = 1/n", {}, "stops a variable"),
        (r"n^{-1/4} \le h \le h + \frac1{nh}", {}, "limits a tuned variable"),
        (r"h + \frac1{nh} =: r^2", {"claim": r"r \lesssim n^{-1/2}"}, "not the bound or a name"),
        (r"h + \frac1{nh} \lesssim n^{-1/2} \text{ for arbitrary } h \le 1", {}, "for all h"),
        (r"h + \frac1{nh} \lesssim n^{-1/2} \text{ for no } h \le 1", {}, "is not read"),
        (r"h^s + \frac1{nh} \lesssim n^{-1/2}", {"at": {"s": "oo"}}, "must be finite"),
    ],
)
def test_a_statement_that_would_be_lost_is_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        check_claim(text, tune="h", **({"claim": "1"} if "\\lesssim" not in text else {}) | options)


def test_a_range_that_is_left_out_refutes_nothing():
    text = r"h^s + \frac1{nh} \lesssim n^{-1/2} \text{ whenever } s \in \{1, 2, 3\}"
    assert check_claim(text, tune="h").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("label", "claim", "reading"),
    [(r"\mathrm{MSE}", r"\mathrm{RMSE} \lesssim 1", "same as MSE"), (r"\mathbb E[h R]", "1", "for the bound alone")],
)
def test_a_doubtful_left_side_is_listed(label, claim, reading):
    result = check_claim(rf"{label} \le {BOUND}", tune="h", claim=claim)
    assert any(reading in line for line in result.readings)


@pytest.mark.parametrize(
    "remark",
    [
        r"\text{ pick } h = n^{-1/2}",
        r"\text{ bandwidth } h = n^{-1/2}",
        r"\text{ where } h_n = n^{-1/2}",
        r"\text{ where $h$ is chosen so that } h^2 \le 1/n",
    ],
)
def test_a_tuning_after_any_words_counts(remark):
    assert check_claim(rf"{BOUND} \lesssim n^{{-2/3}}, {remark}", tune="h").verdict == "does-not-follow"


@pytest.mark.parametrize("remark", [r"\text{ where } d_n = \sqrt n", r"\text{ where } d(n) = \sqrt n"])
def test_a_constant_that_a_remark_makes_a_sequence_is_refused(remark):
    with pytest.raises(InputError, match=r"may change the answer|left a constant"):
        optimize_rate(rf"h + \frac d{{nh}}, {remark}", tune="h")


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [
        (r"\text{ for integer } d > 1", "inconclusive"),
        (r", \quad d \in \mathbb N, d > 1", "inconclusive"),
        (r", \quad d > 1", "does-not-follow"),
    ],
)
def test_a_whole_parameter_is_not_refuted_at_a_fraction(remark, verdict):
    assert check_claim(rf"h^d + \frac1{{nh}} \lesssim n^{{-2/3}} {remark}", tune="h").verdict == verdict


@pytest.mark.parametrize(
    ("words", "verdict"), [("for fixed } d", "inconclusive"), ("for large } n", "does-not-follow")]
)
def test_a_variable_that_the_text_fixes_refutes_nothing(words, verdict):
    assert check_claim(r"\frac dn \lesssim \frac1n \text{ " + words, grow="n,d").verdict == verdict


def test_a_target_with_the_size_in_it_is_not_taken_for_the_bound():
    size = sample_complexity(r"\sqrt{KT} \le \epsilon T", solve_for="T", grow="K")
    assert format_rate(size.rate) == "K/epsilon^2"


def test_a_tuning_that_is_chosen_so_that_an_equation_holds():
    text = BOUND + r" \lesssim n^{-2/3} \text{ choosing $h$ so that $nh^4 = 1$}"
    assert check_claim(text, tune="h").verdict == "does-not-follow"


@pytest.mark.parametrize("words", [r"\text{ for fixed } h", r"\text{ for } h \text{ above } n^{-1/4}"])
def test_a_limit_in_words_on_the_tuning_is_refused(words):
    with pytest.raises(InputError, match=r"for all h|is not read"):
        check_claim(rf"{BOUND} \lesssim n^{{-2/3}} {words}", tune="h")


def test_a_row_continues_the_bound_and_not_the_remark_beside_it():
    text = BOUND + r" && \text{if } h \le 1 \\ & + \frac1{nh^2}"
    assert format_rate(optimize_rate(text, tune="h").rate) == "1/sqrt(n)"


def test_a_limit_on_the_tuning_with_an_index_is_refused():
    with pytest.raises(InputError, match="may change the answer"):
        optimize_rate(BOUND + r" \text{ as } n h_n^4 \to \infty", tune="h")


def test_a_footnote_is_listed():
    assert any("footnote" in line for line in optimize_rate(BOUND + r"\footnote{if $h \ge 1$}", tune="h").readings)


@pytest.mark.parametrize(
    "remark",
    [
        r"\text{ provided } \log n = o(nh^4)",
        r"\text{ if } n = \tilde\Omega(h^{-4})",
        r"\text{ supposing } h \ge n^{-1/4}",
        r"\text{ without assuming } h \ge n^{-1/4}",
    ],
)
def test_a_condition_that_cannot_be_used_is_not_left_out(remark):
    with pytest.raises(InputError, match=r"may change the answer|is not read"):
        check_claim(rf"{BOUND} \lesssim n^{{-2/3}} {remark}", tune="h")


def test_an_order_with_the_tuning_on_its_right_is_a_condition():
    assert format_rate(optimize_rate(BOUND + r", \log n = O(nh^4)", tune="h").rate) == "sqrt(log(n)/n)"


def test_the_number_of_an_equation_holds_no_symbol_of_its_formula():
    assert format_rate(optimize_rate(BOUND + r"\quad (2a)", tune="h").rate) == "n^(-2/3)"
    with pytest.raises(InputError, match="could be a factor"):
        optimize_rate(BOUND + r"\quad (2n)", tune="h")
