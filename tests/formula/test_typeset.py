"""Text that TeX prints in one way and that could be meant in another."""

import pytest

from besovicl import InputError, optimize_rate
from besovicl.formula import Macros, Vocabulary, parse_bound, parse_relations, read_formula
from besovicl.manuscripts.files import read_preamble
from besovicl.rates import format_rate


def listed(text):
    return " ".join(map(str, read_formula(text).readings))


@pytest.mark.parametrize("text", [r"\frac{2e-1}{n}", r"h^{2e+1}\cdot n"])
def test_a_number_that_may_hold_e_is_refused(text):
    with pytest.raises(InputError, match="the number e"):
        read_formula(text)


def test_scientific_notation_is_listed_in_latex_only():
    assert "4·10^(-8)" in listed(r"\frac{4e-8}{n}")
    assert not listed("2e-1/n")


@pytest.mark.parametrize(("base", "is_listed"), [("nh", True), (r"n\cdot h", True), (r"\hat L", False), ("n", False)])
def test_braces_around_a_raised_product_are_listed(base, is_listed):
    assert ("read as brackets" in listed(rf"\frac1{{{{{base}}}^2}}")) == is_listed


def test_a_double_factorial():
    assert [parse_bound(text) for text in ("3!!", "6!!", "(3!)!")] == [3, 48, 720]


@pytest.mark.parametrize(("start", "is_listed"), [("1,2,4", True), ("1,2,3", False)])
def test_a_grid_whose_steps_grow_is_listed(start, is_listed):
    vocabulary = Vocabulary(["k", "n"])
    parse_relations(rf"k\in\{{{start},\dots,n\}}", vocabulary)
    assert any("grid" in str(reading) for reading in vocabulary.readings) == is_listed


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        (r"h + \frac{\mathsf{N}}{nh} + \frac{N}{n^2}", "two fonts"),
        (r"\mathscr N h + \frac{\mathcal N}{nh}", "two fonts"),
        ("2^{-2h} + d2^{h}/n", "one name or a product"),
    ],
)
def test_symbols_that_would_merge_are_refused(bound, cause):
    with pytest.raises(InputError, match=cause):
        optimize_rate(bound, tune="h")


CHANGES = [
    r"\expandafter\def\csname m\endcsname{n^2}",
    r"\appto\m{^2}",
    r"\csdef{m}{n^2}",
    r"\LetLtxMacro{\m}{\other}",
    r"\newcommand{\setter}{\def\m{n^2}}\setter",
    r"\AtBeginDocument{\def\m{n^2}}\def\m{n^3}",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_macro_changed_in_a_way_that_is_not_followed_is_refused(tmp_path, change):
    file = tmp_path / "preamble.tex"
    file.write_text(r"\def\m{n}" + change)
    for text in (file.read_text(), read_preamble(file)):
        with pytest.raises(InputError, match="is not known"):
            Macros.from_preamble(text).expand(r"\m")


def test_a_later_plain_definition_settles_a_macro():
    assert Macros.from_preamble(r"\def\m{n}\appto\m{^2}\def\m{k}").expand(r"\m") == "k"


def test_a_definition_in_inline_mathematics_is_local():
    with pytest.raises(InputError, match="is not known"):
        Macros.from_preamble(r"\def\m{n} $\def\m{k} x$").expand(r"\m")
    assert Macros.from_preamble(r"\def\m{n} $x$ \def\m{k}").expand(r"\m") == "k"


def test_a_small_calligraphic_o_is_a_little_o():
    result = optimize_rate(r"h + \frac{1}{nh} = {\scriptstyle\mathcal{O}}(n^{-1/2})", tune="h")
    assert any(note.startswith("The chain ends in o(") for note in result.notes)


@pytest.mark.parametrize("rows", [r"h>0\\ nh^2\le 1", r"nh^2\le 1\\ h>0", r"h>0,\\ nh^2\le 1"])
def test_each_row_under_a_minimum_is_a_condition(rows):
    assert str(optimize_rate(rf"\inf_{{\substack{{{rows}}}}} h^2+\frac1{{nh}}", tune="h").rate) == "1/sqrt(n)"


@pytest.mark.parametrize("text", [r"h>0\land nh^2\le1", r"h>0\ \ nh^2\le1", r"h\le 1\ N\le n", r"h\le 2\ nh^2\le 1"])
def test_two_conditions_are_not_run_together(text):
    with pytest.raises(InputError, match="two conditions"):
        parse_relations(text)
    assert len(parse_relations(r"1 \le 2\,k \le n")) == 2


def test_a_constant_argument_without_brackets():
    with pytest.raises(InputError, match="inside the exp"):
        read_formula(r"\exp c\sqrt n", Vocabulary(["n"]))
    assert "ending there" in str(read_formula(r"\log c\sqrt n", Vocabulary(["n"])).readings)


@pytest.mark.parametrize("script", [r"\frac{a}{2}", r"\tfrac a2", r"\hat{k}", r"\sqrt{k}", r"\binom{k}{2}"])
def test_a_command_in_a_subscript_keeps_its_arguments(script):
    assert parse_bound(rf"z_{script}^2 n") == parse_bound(rf"z_{{{script}}}^2 n")


def test_a_wrapped_subscript_of_an_order():
    found = read_formula(r"O_\ensuremath{\mathbb{P}}(1/n)")
    assert found.in_probability and str(found.expression) == "1/n"


def test_a_falling_factorial_is_no_power():
    with pytest.raises(InputError, match="falling factorial"):
        parse_bound(r"n^{\underline{2}}")


@pytest.mark.parametrize(
    ("inside", "same"), [(r"\log n", "n"), (r"\log n, \log^2 d", "n, d"), (r"\log\log n", "log(n)")]
)
def test_a_polynomial_in_logarithms(inside, same):
    assert parse_bound(rf"\mathrm{{poly}}({inside})") == parse_bound(f"polylog({same})")


def test_a_polynomial_in_more_than_logarithms_is_refused():
    with pytest.raises(InputError, match="only of logarithms"):
        parse_bound(r"\mathrm{poly}(\log n + d)")


@pytest.mark.parametrize(
    "text", [r"\log|\mathcal S||\mathcal A|", r"\log|\mathcal S|n", r"\log n|\mathcal A|", r"\log{2}n", r"\log{2}/n"]
)
def test_an_argument_that_may_go_on_is_refused(text):
    with pytest.raises(InputError, match="Add brackets"):
        read_formula(text, Vocabulary(["n", "S", "A"]))


def test_a_greek_divisor_after_a_logarithm_is_listed():
    assert "is read as (" in listed(r"\log d/\alpha") and not listed(r"\log d/n")


LEAST = r"\min_{1\le k\le n}(k+n/k)"


@pytest.mark.parametrize(
    ("bound", "define"),
    [
        *[(rf"\left({LEAST}\right)^{{{power}}}", ()) for power in ("-1", "-s", "1-s")],
        (rf"\rho^{{{LEAST}}}", ()),
        (rf"e^{{-c{LEAST}}}", ()),
        (rf"\log^{{-1}}({LEAST})", ()),
        (f"f({LEAST})", "f(x)=1/x"),
        (r"\frac1B", f"B={LEAST}"),
    ],
)
def test_a_minimum_that_the_whole_may_fall_with_is_no_tuning(bound, define):
    with pytest.raises(InputError, match="Give it alone"):
        optimize_rate(bound, tune="k", define=define)


def test_a_minimum_under_a_rising_power_is_the_tuning():
    assert str(optimize_rate(rf"\left({LEAST}\right)^2", tune="k").rate) == "n"


def test_pi_before_a_bracketed_name_is_listed():
    assert "read as a product" in listed(r"\pi(\theta)") and not listed(r"\pi(n+1)")


def test_two_definitions_of_one_symbol_are_refused():
    with pytest.raises(InputError, match="defined twice"):
        optimize_rate("h + B/(n^2*h)", tune="h", define=["B <= sqrt(n)", "B <= n"])


@pytest.mark.parametrize(
    "text",
    [
        r"h + \frac1{nh} \displaybreak[0] \\ + 0",
        r"h + \linebreak[3] \frac1{nh}",
        r"h + \linebreak [\frac1{nh}]",
        r"h + \cfrac[l]{1}{nh}",
        r"\underbracket[1pt][2pt]{h}_{\text{bias}} + \frac1{nh}",
        r"\begin{multlined}[b][5cm] h + \frac1{nh} \end{multlined}",
    ],
)
def test_the_option_of_a_layout_command_is_no_factor(text):
    assert parse_bound(text) == parse_bound("h + 1/(n*h)")


def test_a_number_in_square_brackets_is_refused():
    with pytest.raises(InputError, match="option of a command"):
        parse_bound(r"h + \scalebox{2}[3]{$\frac1{nh}$}")


@pytest.mark.parametrize("log", [r"\log n(n+1)", r"\ln n(n-1)", r"\log (n+1)(n+2)"])
def test_a_product_of_neighbours_after_a_logarithm_is_ambiguous(log):
    with pytest.raises(InputError, match="inside the log"):
        optimize_rate(rf"h + \frac{{{log}}}{{nh}}", tune="h")


@pytest.mark.parametrize("text", [r"\log n(h + \frac1{nh})", r"h + \frac{s \log p/s}{nh}"])
def test_where_a_logarithm_ends_is_listed(text):
    assert any("log" in reading for reading in optimize_rate(text, tune="h").readings)


@pytest.mark.parametrize(
    "part", [r"\underset{=\sqrt n}{V}", r"\overset{=\sqrt n}{V}", r"\underset{=O(1/h)}{\underbrace{V}}"]
)
def test_a_stacked_caption_may_not_make_a_constant_vary(part):
    with pytest.raises(InputError, match="caption"):
        optimize_rate(r"R \le h + \frac1{nh}" + part, tune="h")


def test_a_font_switch_ends_with_its_wrapper():
    result = optimize_rate(r"\mathop{\rm Var}(X) \frac{ab^2}{n}", grow=["n", "a"])
    assert format_rate(result.rate) == "a/n"


def test_a_sum_below_a_tuned_level():
    result = optimize_rate(r"\sum_{j \ge J} 2^{-2j} + \sum_{j<J} \frac{2^j}{n}", tune="J")
    assert format_rate(result.rate) == "n^(-2/3)"


@pytest.mark.parametrize(("first", "second"), [("L_*", "L^*"), (r"d_{\mathcal X}", "d_X"), ("a_{1,12}", "a_{11,2}")])
def test_two_symbols_do_not_share_a_name(first, second):
    with pytest.raises(InputError, match="would both be read as"):
        optimize_rate(rf"h^{{{first}}} + \frac1{{n h^{{{second}}}}}", tune="h")
    assert format_rate(optimize_rate(rf"h^{{{first}}} + \frac1{{n h^{{{first}}}}}", tune="h").rate) == "1/sqrt(n)"


@pytest.mark.parametrize("option", [{"define": r"\phi = 2"}, {"at": {r"\phi": 2}}, {"keep": r"\phi"}])
@pytest.mark.parametrize("text", [r"\frac{\varphi}{nh} + \phi h", r"\frac{\phi}{nh} + \varphi h"])
def test_a_value_does_not_go_to_the_other_style_of_a_letter(text, option):
    with pytest.raises(InputError, match="two styles"):
        optimize_rate(text, tune="h", **option)


def test_three_indices_are_no_word():
    assert "may depend on h" in " ".join(optimize_rate(r"\frac{V_{ijh}}{nh} + h", tune="h").readings)
    assert "∑" in format_rate(optimize_rate(r"\frac1{n^2} \sum_{i=1}^n \sigma_{ijk}^2").rate)


def test_a_macro_that_is_new_twice_is_refused():
    twice = r"\newcommand{\m}{n}\newcommand{\m}{n^2}"
    with pytest.raises(InputError, match="twice as new"):
        optimize_rate(r"1/\m", macros=twice)
    assert format_rate(optimize_rate(r"1/\m", macros=twice + r"\def\m{n^3}").rate) == "1/n^3"
    assert format_rate(optimize_rate(r"1/\m", macros=r"\newcommand{\m}{n^2}\newcommand\m{ n^2 }").rate) == "1/n^2"


def test_a_constant_that_is_read_as_a_term_of_a_sequence_is_listed():
    result = optimize_rate(r"\frac{C_1}{nh} + C_d h", tune="h", define="C_d = 2^d")
    assert "C_1 is read as a term of the sequence C_d = 2^d." in result.readings


def test_a_hyperbolic_function_is_not_split_at_a_variable():
    with pytest.raises(InputError, match=r"cosh\(h\) depends on h"):
        optimize_rate("cosh(h) + 1/(n*h)", tune="h")


@pytest.mark.parametrize("text", [r"\log (n+1)^d", r"\log\left(\frac{en}{d}\right)^d", r"\log\log(n)^2"])
def test_a_power_that_may_be_inside_a_logarithm_is_refused(text):
    with pytest.raises(InputError, match="could be"):
        optimize_rate(rf"\frac{{{text}}}{{n}}")


@pytest.mark.parametrize(
    ("text", "reading"),
    [(r"\log(n)^d", "a power of the logarithm"), (r"\log\frac1n T", "ending there"), (r"\log 2\,n", "ending there")],
)
def test_the_reach_of_a_logarithm_is_listed(text, reading):
    assert any(reading in item for item in optimize_rate(rf"\frac{{{text}}}{{n^2}}").readings)


@pytest.mark.parametrize("text", [r"\exp(-nh \wedge nh^2)", r"n^{-1 \wedge \beta}/h"])
def test_a_minus_sign_before_a_minimum_is_refused(text):
    with pytest.raises(InputError, match="minus sign reaches"):
        optimize_rate(f"h + {text}", tune="h")


def test_a_root_without_braces_takes_one_digit():
    assert format_rate(optimize_rate(r"2^{-k} + \frac{\sqrt 3 2^k}{n}", tune="k").rate) == "1/sqrt(n)"
    with pytest.raises(InputError, match="only one digit"):
        optimize_rate(r"\sqrt23 h + \frac1{nh}", tune="h")


def test_an_order_may_have_a_macro_as_its_subscript():
    assert optimize_rate(r"\tilde O_\P\left(h + \frac1{nh}\right)", tune="h").up_to_logs


@pytest.mark.parametrize("root", [r"\sqrt{2}", r"\sqrt2"])
def test_a_factor_may_follow_the_root_of_a_number(root):
    assert format_rate(optimize_rate(rf"\frac{{{root}\sigma}}{{n}}", exact=True).rate) == "sqrt(2)*sigma/n"


@pytest.mark.parametrize("factor", [r"n^{2}{}^{3}", r"\left.n^2\right.^3", r"n^2\,^3", r"n\,{}^{2}\!\log n"])
def test_a_second_or_a_left_superscript_is_refused(factor):
    with pytest.raises(InputError, match="superscript"):
        optimize_rate(rf"h + \frac{{1}}{{{factor} h}}", tune="h")


def test_plain_text_has_towers_unless_its_exponents_are_braced():
    assert format_rate(optimize_rate("n^-2^s").bound) == "n^(-2^s)"
    with pytest.raises(InputError, match="superscript"):
        optimize_rate("n^{2}{}^{s}")


def test_a_power_that_may_be_a_binomial_coefficient_is_listed():
    assert any("is read as a power" in item for item in optimize_rate(r"\frac{C^n_2}{n^3}").readings)
