"""Spellings, wrappers and macros that change nothing of the mathematics."""

import pickle

import pytest
import sympy
from sympy import Max, Rational, exp, log, sqrt

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Macros, Vocabulary, parse_bound, read_formula, split_chains

h, n, s, d, a, b, D0, sigma, delta, L_prime, top = sympy.symbols(
    "h n s d a b D0 sigma delta L_prime sigma_max", positive=True
)
TWO_TERMS = 1 / h + h / n


def read(text, **options):
    return read_formula(text, Vocabulary(["h", "n"], tuned=["h"], **options))


@pytest.mark.parametrize(
    "text",
    [
        r"\frac { 1 } { h } + \frac { h } { n }",
        "h ^ { - 1 } + h n ^ { - 1 }",
        r"{1\over h} + \left( h \over n \right)",
        r"\tfrac1h+\nicefrac{h}{n}",
        r"{h}^{-{1}} + {{h}/{n}}",
        r"\begin{array} { r l } { R } & { \le \frac 1 h } \\ & { + \frac h n , } \end{array}",
        r"\begin{alignat*}{2} R &\le \frac1h +{} && \text{(first lemma)} \\[1ex] &\quad {}+ \frac hn \end{alignat*}",
        r"\boxed{\frac1h} + \textcolor{red}{\frac hn}",
        r"\underset{a = b}{\underbrace{\frac1h}} + \overbrace{\frac hn}^{\le 1}",
        r"\mathop{\mathchoice{\underbrace{\frac1h}}{}{}{}}\limits_{\text{bias}} + \smash[b]{\frac hn}",
        "\\frac1h % + n^2\n + \\frac hn % and more",
        r"R \overset{(i)}{\le} \Bigl( \frac1h \Bigr. \\ \Bigl. + \frac hn \Bigr) \tag{$*$}",
        r"\frac1h + \frac hn \quad \text{for all $h$, almost surely.}",
        r"\frac1h + \frac hn \quad \mathrm { f o r ~ a l l } \ h",
        r"\text{Expected loss} \lesssim_{\mathbb P} \frac1h + \frac hn ;",
        "1/h + h/n w.h.p.",
        "1/h + h/n     (4.2)",
        "ℎ⁻¹ +\u00a0ℎ∕𝑛\u200b",
        r"\mathcal{O}_{P}\!\left\{ \frac1h \right\} + \Theta(h/n)",
        r"\frac1h (1 + o(1)) + \frac hn + o(h/n)",
        r"\operatorname*{inf}_{h > 0} \left[ \frac1h + \frac hn \right]",
        r"\newcommand{\inv}[1]{\frac{1}{#1}} \inv h + h\inv{n}",
    ],
)
def test_one_bound_in_many_spellings(text):
    assert read(text).expression == TWO_TERMS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\frac { D _ { 0 } } { 1 0 h } + 0 . 5 \sigma _ { \mathrm { m a x } }", D0 / (10 * h) + top / 2),
        (r"\operatorname { l o g } n + \mathrm { e x p } ( - h )", log(n) + exp(-h)),
        (r"\operatorname*{max}\{h, 1\} + \max{\left(a, b\right)}", Max(h, 1) + Max(a, b)),
        (r"L^\prime + L' + L^{\prime}", 3 * L_prime),
        (r"\frac{1}{\sqrt[2s+1]{n}}", n ** (-1 / (2 * s + 1))),
        (r"\log_{1/\delta} n", log(n) / log(1 / delta)),
        (r"\binom{n}{2} + {4 \choose 2} + 3!", n * (n - 1) / 2 + 12),
        (r"(1 - a)_+ h", Max(1 - a, 0) * h),
        (r"10\,000 h + 1{,}000", 10000 * h + 1000),
        ("σ²/√(𝑛ℎᵈ) + ½", sigma**2 / sqrt(n * h**d) + Rational(1, 2)),
        (r"\frac1h(a)", a / h),
    ],
)
def test_spellings_of_tex(text, expected):
    assert sympy.expand(read(text).expression.doit() - expected) == 0


@pytest.mark.parametrize(
    ("text", "expected", "said"),
    [
        (r"\frac{h^22\sigma}{n}", 2 * sigma * h**2 / n, "only the 2 is raised"),
        (r"\frac{h^10}{n}", h**10 / n, "one exponent"),
        (r"\log 2d", log(2 * d), "log(2d)"),
        (r"h \log 1/h", h * log(1 / h), "log(1/h)"),
        (r"\log 2n/\delta", log(2 * n / delta), "log(2n/δ)"),
        (r"\sigma^2/2nh", sigma**2 / (2 * n * h), "/(2nh)"),
        (r"\log n \sigma", sigma * log(n), "outside"),
        ("lg(n)", log(n) / log(2), "base 2"),
        (r"\frac{log(n)}{n}", log(n) / n, "no backslash"),
        (r"a\Big(\frac{h}{n}\Big)", a * h / n, "'a(x) = ...'"),
        (r"\sigma{h + 1}", sigma * (h + 1), "read as brackets"),
        (r"\frac{\log\mathcal H}{n} + H", log(sympy.Symbol("H_cal", positive=True)) / n + parse_bound("H"), "styles"),
        (r"\tilde { \Theta } ( n^{-1/2} )", 1 / sqrt(n), "up to logarithms"),
        (r"h H_n", h * parse_bound("H_n"), "may depend on n"),
        ("h2 + 1/n", parse_bound("h2") + 1 / n, "h^2"),
        (r"h \text{ with probability } 1 - \delta", h, "left out"),
    ],
)
def test_a_choice_is_stated(text, expected, said):
    formula = read(text)
    assert formula.expression == expected
    assert any(said in str(reading) for reading in formula.readings)


def test_nothing_is_stated_where_nothing_was_chosen():
    assert read(r"\frac{\sigma_{noise}^2}{n h} + n (h + 1) + s(s + 1)").readings == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\frac1n + h^22", "one digit"),
        (r"n^{-2s/2s+d}", "could be"),
        (r"\frac1h + 1/2 n", "could be"),
        (r"\log|\mathcal F|/\delta", "could be"),
        (r"\log nh", "inside the log"),
        ("O(1)^h/n", "hides a constant"),
        ("(1 + O(h))^n", "hides a constant"),
        ("h + o(1)", "little o"),
        ("h + 1,5", "Decimals"),
        (r"h \text{ multiplied with } n", "one formula"),
        (r"\text{bias term} + h", "is a word"),
        (r"h \text{ if } h < 1, \quad n \text{ otherwise}", "Cases"),
        (r"\begin{cases} h & h < 1 \\ n & h \ge 1 \end{cases}", "Cases"),
        (r"\frac{h}", "ends too early"),
    ],
)
def test_what_may_be_meant_in_two_ways_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_variable_in_two_styles_is_refused():
    with pytest.raises(InputError, match="two styles"):
        parse_bound(r"\epsilon + 1/\varepsilon", Vocabulary(["epsilon"]))


PREAMBLE = r"""
\documentclass{article}  % \newcommand{\half}{3}
\newcommand*\half{\frac12}
\newcommand{\rate}[2][n]{\frac{#2}{#1}}
\providecommand{\half}{7}
\def\pair(#1,#2){#1^{#2}}
\def\width{a} \let\first\width \renewcommand{\width}{b}
\let\oldsqrt=\sqrt \renewcommand{\sqrt}[1]{\oldsqrt{#1}}
\let\l\left \let\r\right
\DeclareMathOperator*{\Exp}{exp}
\DeclarePairedDelimiter\size{\lvert}{\rvert}
\NewDocumentCommand{\scaled}{O{2} m}{#1 #2}
\newcommand{\drawn}{\raisebox{1pt}{\hbox{x}}}
\renewcommand{\bar}[1]{\mathpalette\draw@bar{#1}}
\newcommand{\broken}[1]
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\half h", h / 2),
        (r"\rate d + \rate[h]{\half}", d / n + 1 / (2 * h)),
        (r"\pair(h,2s)", h ** (2 * s)),
        (r"\first + 2\width", a + 2 * b),
        (r"\sqrt{\l( n \r)}", sqrt(n)),
        (r"\Exp(-h)", exp(-h)),
        (r"\size*{h} + \size[\big]{n}", h + n),
        (r"\scaled{h} + \scaled[3]{n}", 2 * h + 3 * n),
        (r"\drawn + \bar{a}", parse_bound("drawn + a_bar")),
    ],
)
def test_macros(text, expected):
    macros = pickle.loads(pickle.dumps(Macros.from_preamble(PREAMBLE)))
    assert read(text, macros=macros).expression == expected


def test_expansion_keeps_lines_and_leaves_the_table_alone():
    macros = Macros.from_preamble("\\newcommand{\\two}{1\n+1}")
    assert macros.expand("% \\two\n\\def\\two{2}\\two").split() == ["2"]
    with pytest.raises(InputError, match="after it is used"):
        macros.expand(r"\two \def\two{2}\two")
    assert macros.expand("a\n\\two\nb") == "a\n1 +1\nb"


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\a{\a}",
        r"\def\a{\b\b} \def\b{\a}",
        r"\def\a{\b{h}} \def\b#1{\b{#1#1}}",
        "".join(rf"\def\{x}{{{f'{chr(92)}{y}' * 10}}}" for x, y in zip("abcdefgh", "bcdefghi", strict=True)),
    ],
)
def test_expansion_is_limited(preamble):
    with pytest.raises(LimitError, match="macro"):
        read(r"\a", macros=preamble)


def test_a_display_is_cut_into_statements_and_links():
    text = (
        r"\forall t \ge 1: \quad f(t, u) &= \sum_{i=1}^t x_i && \text{since } u < 1 \\"
        "\n"
        r"&\Le_{\mathbb P} t \asymp n, \qquad g := 1."
    )
    chains = split_chains(text, Macros.from_preamble(r"\let\Le\lesssim"), latex=True)
    assert [(chain.lead, [link.sign for link in chain.links]) for chain in chains] == [
        ("for all", [">="]),
        ("", ["=", "<~", "~"]),
        ("since", ["<"]),
        ("", [":="]),
    ]
    link = chains[1].links[1]
    assert (str(link.left), str(link.right), link.decoration) == (r"\sum_{i=1}^tx_i", "t", "P")
    assert link.position == text.index(r"\Le")


def test_a_word_that_is_read_as_a_product_is_listed():
    (reading,) = read(r"\frac{Budget}{h n} + h").readings
    assert r"\mathrm{Budget}" in str(reading)
    assert read(r"\frac{Cnhd}{n} + 2Lne^{-h}").readings == ()
