"""Opaque parts, definitions, sums and integrals."""

import pickle

import mpmath
import pytest
import sympy
from sympy import log, sqrt

from besovicl._core.errors import InputError
from besovicl.formula import BigO, Polylog, Vocabulary, parse_bound, parse_name, parse_relations, read_formula
from besovicl.formula.printing import format_rate, latex_rate

h, n, p, G = sympy.symbols("h n p G", positive=True)


def read(text, assume=(), **options):
    vocabulary = Vocabulary(["h", "n"], tuned=["h"], growing=["n"], **options)
    vocabulary.facts = [relation for item in assume for relation in parse_relations(item)]
    return read_formula(text, vocabulary)


# Each has one place where a name may stand.
PARTS = [
    r"\|x_@ - x^*\|^2",
    r"\lVert w \rVert_{@}",
    r"\left\| f^{(@)} \right\|_\infty",
    r"||u||^2_@",
    r"\mathbb E[X_@^2]",
    r"\mathbb{E}\|\nabla f(x_@)\|",
    r"\Pr(X > @)",
    r"W_2^2(\mu_@, \pi)",
    r"\mathrm{KL}(\rho \| \pi_@)",
    r"\mathcal N(1/@)",
    r"{\mathcal{N}_\infty}{\left(@\right)}",
    r"\Gamma(@ + 1)",
    r"C(@)",
    r"\psi(@^2 + 1)",
    r"\log M(1/@)",
    r"\left(f(x_0) - f(x_@)\right)",
    r"|\mathcal F_@|",
    r"\int_0^1 K(u/@)^2 \, du",
    r"\sum_{i=1}^d \lambda_i(@)",
    r"\sup_{x \le @} f(x)",
    r"\langle u, v_@ \rangle",
    r"\operatorname{tr}(\Sigma + @ I)",
    r"\mathbb{1}\{@ > 2\}",
    "@!",
    "‖𝑥_@ − 𝑥*‖²",
]


@pytest.mark.parametrize("text", PARTS)
def test_a_part_is_a_constant_only_if_nothing_in_it_varies(text):
    formula = read(text.replace("@", "k"))
    (part,) = formula.parts
    assert formula.expression.free_symbols == {part.symbol}
    assert "k" in part.mentions
    assert any(reading.kind == "constant" for reading in formula.readings)
    with pytest.raises(InputError, match="depends on h, which is tuned"):
        read(text.replace("@", "h"))
    with pytest.raises(InputError, match="may vary with n"):
        read(text.replace("@", "n"))


@pytest.mark.parametrize("text", PARTS)
def test_a_part_is_printed_and_read_back(text):
    expression = read(text.replace("@", "k")).expression / n
    assert parse_bound(format_rate(expression, quoted=True)) == expression
    assert latex_rate(expression).isascii()
    assert pickle.loads(pickle.dumps(expression * Polylog(n))) == expression * Polylog(n)


@pytest.mark.parametrize("text", [text for text in PARTS if "f(x_0)" not in text])
def test_the_definition_that_a_refusal_asks_for_works(text):
    with pytest.raises(InputError) as refusal:
        read(text.replace("@", "h"))
    subject = str(refusal.value).split("as in '")[1].split(" = ...")[0]
    assert read(text.replace("@", "h"), define=f"{subject} = G").expression.free_symbols == {G}


def test_one_part_has_one_name_however_it_is_typed():
    spellings = [
        r"\|\theta_0-\theta^*\|",
        r"\bigl\lVert \theta _ { 0 } - \theta ^ { \star } \bigr\rVert",
        "||theta_0 - θ^*||",
    ]
    assert {parse_name(text) for text in spellings} == {"‖θ_0-θ^*‖"}


@pytest.mark.parametrize(
    ("text", "define", "message"),
    [
        (r"\|B\|", "B = 2*h", "depends on h"),
        (r"\|\mystery\|", (), "Unknown macro"),
        (r"\sum_t \|g_t - h\|", (), "depends on h"),
        (r"\sum_{t=1}^d a_t + b_t", (), "how far"),
        ("1/B", "B <= n", "not shown to rise"),
        ("exp(-B)", "B ≍ h", "hides a constant"),
        ("B", ["B = 2*A", "A = B + 1"], "circle"),
        ("g(h)", r"g(x) = \|u_x\|", "subscript or an opaque part"),
        ("f(h)", "f(x_0) = 1", "depends on h"),
        ("B", "B", "Expected a definition"),
        (r"\sum_{t=1}^n \frac1t - \log n", (), "hides a constant"),
        (r"\exp\left(\sum_{t=1}^n \frac1t\right)", (), "hides a constant"),
        (r"\sum_{t=1}^n t^{-p}", (), "whether p < 1 or p > 1"),
        (r"\sum_{t=1}^\infty \frac1t", (), "diverges"),
        (r"\int_0^h \frac{dx}{x}", (), "diverges"),
        (r"\sum_{t=h}^n \sqrt t", (), "depends on h"),
    ],
)
def test_refusals(text, define, message):
    with pytest.raises(InputError, match=message):
        read(text, define=define)


@pytest.mark.parametrize(
    ("text", "define", "expected"),
    [
        (r"\mathcal N(2h)", r"\mathcal N(\lambda) = \lambda^{-p}", (2 * h) ** -p),
        (r"\mathcal N^2(h)", "N(lam) = 1/lam", h**-2),
        (r"B\Big(\frac hn\Big)", "B(x) = x^2", h**2 / n**2),
        ("cost(h, n)", "cost(n, h) = n/h", h / n),
        (r"\log N(\mathcal F, h, \|\cdot\|)", r"\log N(\mathcal F, u, \|\cdot\|) \lesssim u^{-p}", h**-p),
        (r"\sum_{t=1}^n h \|g_t\|^2", r"\|g_t\|^2 \le G", G * h * n),
        (r"\sum_{t=1}^n h \|g_t\|^2", r"\sum_{t=1}^n \|g_t\|^2 = G", G * h),
        (r"\frac{f(x_0) - f(x_n)}{n}", r"f(x_0) - f(x_n) \le G", G / n),
        (r"\eta_n + A", [r"\eta_t = h/\sqrt t", "A = 2*B, B = p"], h / sqrt(n) + 2 * p),
        (r"\log|\mathcal F|", r"|\mathcal F| = n", log(n)),
    ],
)
def test_definitions(text, define, expected):
    assert read(text, define=define).expression == expected


def _sum(term, first, last):
    return mpmath.fsum(term(mpmath.mpf(t)) for t in range(first, last + 1))


def _integral(term, lower, upper):
    """In the logarithm of the variable, where these integrands are smooth."""
    return mpmath.quad(lambda u: term(mpmath.exp(u)) * mpmath.exp(u), [mpmath.log(lower), mpmath.log(upper)])


@pytest.mark.parametrize(
    ("text", "value", "exact"),
    [
        (r"\sum_{t=0}^{n-1} (3t^2 + 1)", lambda n: _sum(lambda t: 3 * t**2 + 1, 0, n - 1), True),
        (r"\sum_{t \in [n]} \sum_{u=1}^t 2", lambda n: n * (n + 1), True),
        (r"\sum_{j>n} 2^{-j}", lambda n: mpmath.mpf(2) ** -n, True),
        (r"\int_n^\infty x^{-3} dx", lambda n: 0.5 / n**2, True),
        (r"\int_{1/n}^1 \frac{dx}{x}", mpmath.log, True),
        (r"\sum_{t=1}^n \frac1t", mpmath.harmonic, False),
        (r"\sum_{t=2}^n \frac{\log t}{t}", lambda n: _sum(lambda t: mpmath.log(t) / t, 2, n), False),
        (r"\sum_{t<n} \frac{\log(t+1)}{\sqrt{t+1}}", lambda n: _sum(lambda t: mpmath.log(t) / t**0.5, 2, n), False),
        (r"\sum_{t=1}^n t^{-p}", lambda n: _sum(lambda t: t**-3, 1, n), False),
        (r"\sum_{t=n+1}^\infty t^{-p}", lambda n: mpmath.zeta(3, n + 1), False),
        (r"\sum_{t=n}^{2n} t^{-1/2}", lambda n: _sum(lambda t: t**-0.5, n, 2 * n), False),
        (r"\sum_{j=0}^n j 2^{j}", lambda n: _sum(lambda t: t * 2**t, 0, n), False),
        (r"\sum_{t=1}^{n^2} (1 - 1/n)^{n^2-t}", lambda n: n * (1 - (1 - 1 / n) ** n**2), False),
        (r"\int_{1/n}^1 u^{-p/2} \, \mathrm{d}u", lambda n: 2 * (n**0.5 - 1), False),
        (
            r"\int_0^{1/n} \sqrt{\log(3/u)} du",
            lambda n: _integral(lambda u: mpmath.log(3 / u) ** 0.5, 1e-30, 1 / n),
            False,
        ),
        (r"\log\binom{n^2}{n}", lambda n: mpmath.log(mpmath.binomial(n**2, n)), False),
    ],
)
def test_sums_and_integrals_against_their_numerical_values(text, value, exact):
    formula = read(text, assume=["p > 2"])
    ratios = [float(formula.expression.subs({p: 3, n: sympy.Float(size)}) / value(size)) for size in (100, 3000)]
    assert formula.exact == exact
    if exact:
        assert ratios == pytest.approx([1, 1])
    else:  # A lost factor log n would move the ratio by 74%, and its square root by 32%.
        assert ratios[1] / ratios[0] == pytest.approx(1, abs=0.25)


def test_a_tail_that_may_diverge_states_its_condition():
    assert read(r"\sum_{j>h} j^{-p}").conditions == tuple(parse_relations("1 <= h, 1 < p"))


def test_a_sum_of_positive_terms_may_grow_but_one_of_differences_is_refused():
    assert [reading.kind for reading in read(r"\sum_{t=1}^n \|g_t - m_t\|^2").readings] == ["growing"]
    for text in (r"\sum_{t=1}^n (a_t - b_t)", r"\sum_{t=n}^\infty a_t", r"\sum_{t=1}^n a_t(n)"):
        with pytest.raises(InputError, match="may vary"):
            read(text)


def test_parts_may_stand_for_themselves():
    options = {"keep_parts": True, "orders": False, "keep_orders": True}
    formula = read(r"\|u_h\| + f(h) + \sum_{t=1}^n \frac1t + \sum_{t=1}^n 2 + O(h)", **options)
    assert {part.kind: part.symbol.is_positive for part in formula.parts} == {
        "norm": True,
        "function": None,
        "sum": None,
    }
    assert formula.expression - sum(part.symbol for part in formula.parts) == 2 * n + BigO(h)


def test_a_soft_order_says_what_it_hides():
    formula = read_formula(r"\widetilde{\mathcal O}(1/n)", hidden=Polylog(n))
    assert (formula.expression, formula.soft, formula.order, formula.exact) == (Polylog(n) / n, True, "O", False)


def test_the_authors_notation_is_printed_and_cannot_run_a_command():
    vocabulary = Vocabulary(keep_parts=True)
    expression = parse_bound(r"\varepsilon^2 \mathcal D_{\max} \|\input{x} ^^5c\|", vocabulary)
    printed = latex_rate(expression, vocabulary.notation)
    assert r"\varepsilon^{2}" in printed
    assert r"\mathcal{D}_{\max}" in printed
    assert r"\input" not in printed
    assert "^^" not in printed


@pytest.mark.parametrize("limits", [r"i<j\le n", r"i<j", r"i \le j < n"])
def test_a_sum_over_pairs_is_not_a_sum_over_one_index(limits):
    with pytest.raises(InputError, match="may vary with n"):
        read_formula(rf"\sum_{{{limits}}} 1/n^3", Vocabulary(["n"]))
