"""Text whose tempting reading gives a wrong rate. Each is read rightly, or refused for its own cause."""

import pytest
import sympy

from besovicl import InputError, check_claim, check_step, optimize_rate
from besovicl.formula import Vocabulary, crosscheck, parse_relations, read_formula, series
from besovicl.formula.macros import Macros
from besovicl.manuscripts.files import read_preamble
from tests.rates.checks import same

TRADE = r"h + \frac{1}{nh}"
TUNED = {"tune": "h"}
HIDES, RISES, OPAQUE = "hides a constant", "not shown to rise", "may vary with"


@pytest.mark.parametrize(
    ("bound", "options", "message"),
    [
        (r"(a - \frac1n)^2 + n^{-4}", {"define": r"a \le 1/n"}, RISES),
        (r"\exp(a \log(1/n))", {"define": r"a \le 2"}, RISES),
        (r"e^{a \cdot (1 - n)}", {"define": r"a \le 2"}, RISES),
        (r"\log^2(a) + 1/n", {"define": r"a \le 1 + 1/n"}, RISES),
        (r"\log(a) \log(b)/n", {"define": [r"a \le n", r"b \le n"]}, RISES),
        (r"a^2/n", {"define": r"a \le -1"}, "negative"),
        (r"a + n^{-2}", {"define": r"a = \Omega(1/n)"}, "lower bound"),
        (r"\frac1n - O(\frac1{n+1})", {}, HIDES),
        (r"(1 + o(1)) \sqrt{n+1} - \sqrt n", {}, HIDES),
        (r"O(e^{1/n}) - 1", {}, HIDES),
        (r"\log\kappa", {"define": r"\kappa \asymp 1 + 1/n"}, HIDES),
        (r"\log(1 + o(1) + 1/n)", {}, HIDES),
        (r"\log^2 O(1/n)", {}, "far smaller"),
        (r"\frac1n + \sum_{k=0}^{2n} (-1)^k k", {}, OPAQUE),
        (r"\sum_{k \in [n]^2} \frac1{|k|}", {}, OPAQUE),
        (r"\sum_{k>h} k^{-3}", {"shrink": "h", "grow": []}, OPAQUE),
        (r"\sum_{k=1-n}^n |k|", {}, OPAQUE),
        (r"\sum_{k=1}^{2n} \sum_{j=k}^n 1", {}, OPAQUE),
        (r"\sum_{t=n}^\infty (\frac1t - \frac1{t+1})", {}, OPAQUE),
        (r"\int_0^{1/n} \frac{1}{x \log^2(1/x)} dx", {}, OPAQUE),
        (r"\sum_{k=1}^n \log(2k/n)", {}, OPAQUE),
        (r"\int_0^{n+1} \log(x/n) dx", {}, OPAQUE),
        (r"\int_0^n dW_t", {}, OPAQUE),
        (r"\int_0^n x\,dx^2", {}, OPAQUE),
        (r"\int_0^n d\mu", {}, OPAQUE),
        (r"\mathbb E[\frac{1}{\sum_{t=1}^n \|g_t\|^2}]", {}, OPAQUE),
        (r"\mathbb E[\sum_{t=1}^n \|g_t\| - \sum_{t=1}^n \|m_t\|]", {}, OPAQUE),
        (r"\frac1n \sum_{t=1}^n \frac{1}{(t+d)^2}", {"keep": "d"}, OPAQUE),
        (r"\frac1n \sum_{t=1}^n t \rho^t", {"keep": "rho", "assume": "rho < 1"}, OPAQUE),
        (r"f(1/n)", {"define": r"f(x) = \sum_{k=1}^x k"}, "1 <= 1/n"),
        (r"f^{- 1}(n)", {"define": "f(x) = x^2"}, OPAQUE),
        (r"f^n(2)", {"define": "f(x) = x/4"}, "iterate"),
        (r"N(n) + \mathcal N(n)", {"define": r"\mathcal N(x) = 1/x"}, OPAQUE),
        (r"\sqrt{\log(\tau_H(2n))/n}", {}, OPAQUE),
        (r"\overline{h^2} + \frac1{nh}", TUNED, "line on h"),
        (r"h + \frac1{\overline{nh}}", TUNED, "one name or a product"),
        (r"h + \frac1{\mathbf{nh}}", TUNED, "one name or a product"),
        (r"h^{\text{order}} + \frac1{nh}", TUNED, "power or a label"),
        (r"\overset{\wedge}{h} + \frac1{nh}", TUNED, "new symbol"),
        (r"h + \min_h \frac1{nh}", TUNED, "outside this minimum"),
        (r"\min_h \{ \frac1{nh} \} + h", TUNED, "outside this minimum"),
        (r"\frac1n \arg\min_h (h + \frac1{nh})", TUNED, "argmin"),
        (r"\sum_{t=1}^n \frac1t \wedge 1", {}, "inside the sum"),
        ("polylog(n)/(n*polylog(n)) + polylog(n)/n^2", {}, "cannot cancel"),
        ("polylog(n) - polylog(n) + polylog(n)/n", {}, "cannot cancel"),
        (r"n^{1\frac12}", {}, "mixed number"),
        ("1½n", {}, "mixed number"),
        (r"\min(1,000/n, 5)", {}, "thousands"),
        (r"\frac dn \lesssim_d \frac1n", {"grow": "n,d"}, "depend on d"),
        (r"O_d(d/n)", {"keep": "d"}, "depend on d"),
        (TRADE + r" \lesssim n^{-1/2} \quad \forall h > 0", TUNED, "for all h"),
        (TRADE + r" \lesssim n^{-1/2} \text{ uniformly in } h", TUNED, "for all h"),
        (TRADE + r" \lesssim n^{-1/2}, h = 1/n, h = n^{-1/2}", TUNED, "Two tunings"),
        (r"\frac an \text{ as } a \to \infty", {}, "Name a in grow"),
    ],
)
def test_refusals(bound, options, message):
    with pytest.raises(InputError, match=message):
        optimize_rate(bound, **options)


@pytest.mark.parametrize(
    ("bound", "options", "rate"),
    [
        (r"\frac1n - O(n^{-2})", {}, "1/n"),
        (r"\log(1 + O(1/n))", {}, "1/n"),
        (r"\log O(n)", {}, "log(n)"),
        (
            r"\frac{a \sqrt{\log N}}{1 - \gamma}",
            {"define": ["a <= 1/n", "N <= n"], "assume": "gamma < 1"},
            "sqrt(log(n))/n",
        ),
        (r"O(h) + \frac{1 - h}{nh}", {**TUNED, "subject_to": "h <= 1/2"}, "n^(-1/2)"),
        (r"\sum_{j=0}^J 2^j/n + \sum_{j>J} 2^{-2js}", {"tune": "J"}, "n^(-2*s/(2*s + 1))"),
        (r"\sum_{k=n}^n k^{-2}", {}, "n^-2"),
        (r"N + \frac1n \sum_{k>N} k^{-2}", {"tune": "N"}, "1"),
        (r"\sum_{k=1}^n \sum_{j=k}^n 1", {}, "n^2"),
        (r"\sum_{k \in [n]^2} 1", {}, "n^2"),
        (r"\int_{1-1/n}^1 (\int_x^1 u\,du) dx", {}, "n^-2"),
        (r"f(1)/n + n^{-2}", {"define": r"f(x) = \sum_{k=1}^x 1/k"}, "1/n"),
        (r"\log\binom{n}{n-k}", {"grow": "n,k", "assume": "2*k <= n"}, "k*log(n/k)"),
        (r"h^{\text{deg}} + \frac1{nh}", TUNED, "n^(-deg/(deg + 1))"),
        (r"\underline{h^2 + \frac1{nh}}", TUNED, "n^(-2/3)"),
        (r"h + \mathcal N(h)/n", {**TUNED, "define": [r"\mathcal N(x) = 1/x", "N(x) = x^{-3}"]}, "n^(-1/2)"),
        (r"\mathcal H + 1/n", {"define": [r"\mathcal H = n", "H = 1"]}, "n"),
        (r"\frac1h + f(h)", {**TUNED, "define": ["g(x) = x/n", "f(n) = n g(1)"]}, "n^(-1/2)"),
    ],
)
def test_rates(bound, options, rate):
    assert same(optimize_rate(bound, **options).rate, rate)


@pytest.mark.parametrize(
    "claim",
    [
        r"\overset{h = 1/n}{\lesssim} n^{-1/2}",
        r"\underset{nh = 1}{\lesssim} n^{-1/2}",
        r"\lesssim_{h = 1/n} n^{-1/2}",
        r"\stackrel{h \gets 1/n}{=} O(n^{-1/2})",
        r"\lesssim n^{-1/2} \text{ with } h^* = 1/n",
        r"\lesssim n^{-1/2} \text{ choosing } nh = 1",
    ],
)
def test_a_stated_tuning_is_judged_wherever_it_is_written(claim):
    assert check_claim(f"{TRADE} {claim}", **TUNED).verdict == "does-not-follow"


@pytest.mark.parametrize("sign", [r"\stackrel{\log}{\lesssim}", r"\lesssim_{\log}", r"\lessapprox"])
def test_a_sign_may_hide_logarithms(sign):
    assert check_claim(rf"h + \frac{{\log n}}{{nh}} {sign} n^{{-1/2}}", **TUNED).verdict == "optimal"
    with pytest.raises(InputError, match="up to logarithms"):
        check_step(rf"n \log n {sign} n")


@pytest.mark.parametrize("step", [r"dn \lesssim_d n", "dn = O_d(n)"])
def test_a_step_whose_constant_may_depend_on_a_growing_variable_is_not_refuted(step):
    result = check_step(step, grow="n,d")
    assert result.verdict != "refuted"
    assert "may depend on d" in result.detail


@pytest.mark.parametrize("text", [r"\def\b{h} {\def\b{x}}", r"\ifdefined\a \def\b{h} \else \def\b{x} \fi"])
def test_a_preamble_file_keeps_its_groups_and_conditions(tmp_path, text):
    (path := tmp_path / "macros.tex").write_text(text)
    with pytest.raises(InputError, match="is not known"):
        Macros.from_preamble(read_preamble(path)).expand(r"\b")


def test_marks_that_are_not_used_are_listed():
    said = " ".join(optimize_rate(rf"R \overset{{(a)}}{{\le}} \bar h/n + {TRADE}", **TUNED).readings)
    assert "mark (a)" in said
    assert "h_bar is read as a constant" in said


def test_a_hidden_constant_inside_a_relation_makes_it_one_of_orders():
    assert parse_relations(r"h \le 2 O(1/n)")[0].sign == "<~"
    with pytest.raises(InputError, match="fixes no order"):
        parse_relations("h = 1 + O(1/n)")


@pytest.mark.parametrize("text", [r"\sum_{j > \log_2 n} 4^{-j}", r"\sum_{1 \le k < n/2} 1"])
def test_a_sum_with_a_limit_that_is_not_whole_is_only_an_order(text):
    assert not read_formula(text, Vocabulary(["n"], growing=["n"])).exact


@pytest.mark.parametrize(
    ("text", "wrong", "exact"),
    [(r"\sum_{t=1}^n \sqrt t", 2, False), (r"\int_0^n x^2 dx", 3, True), (r"\sum_{t \ge n} t^{-3}", -1, False)],
)
def test_direct_summation_stops_a_wrong_rule(monkeypatch, text, wrong, exact):
    n = sympy.Symbol("n", positive=True)
    monkeypatch.setattr(series, "evaluate", lambda *_, **__: series.Value(n**wrong, exact))
    vocabulary = Vocabulary(["n"], growing=["n"], keep_parts=True)
    assert read_formula(text, vocabulary.copy()).parts
    monkeypatch.setattr(crosscheck, "refutes", lambda *_: False)
    assert read_formula(text, vocabulary).expression == n**wrong


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\b{h} \iffalse \ifx a b \else \fi \def\b{x} \fi",
        r"\newif\ifarxiv \arxivtrue \ifarxiv \def\b{h} \else \def\b{x} \fi",
        r"\def\b{h} \begin{comment} \def\b{x} \end{comment}",
        r"\def\b{h} \endinput \def\b{x}",
        r"\def\c{h} \edef\b{\c} \def\c{x}",
        r"\ifdefined\b \else \def\b{h} \fi",
        r"\ifx\a\c \def\b{x} \else \def\b{y} \fi \def\b{h}",
    ],
)
def test_a_macro_means_what_tex_makes_it_mean(preamble):
    assert Macros.from_preamble(preamble).expand(r"\b") == "h"


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\b{h} {\def\b{x}}",
        r"\ifx\a\c \def\b{h} \else \def\b{x} \fi",
        r"\iftoggle{a}{\def\b{h}}{\def\b{x}}",
        r"\newif\ifa \def\on{\atrue} \on \ifa \def\b{h} \else \def\b{x} \fi",
        r"\def\b{h} \RenewDocumentCommand{\b}{s}{x}",
    ],
)
def test_a_macro_whose_meaning_takes_running_tex_is_refused(preamble):
    with pytest.raises(InputError, match="is not known"):
        Macros.from_preamble(preamble).expand(r"\b")
