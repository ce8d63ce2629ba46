"""The trusted core by itself, with no second witness behind it. Each guard gets an input that it must reject."""

import dataclasses
import itertools
import threading
from fractions import Fraction

import pytest
import sympy

from besovicl._core.errors import InputError
from besovicl.formula import parse_bound, parse_relations
from besovicl.rates.describe.cases import solve_all
from besovicl.rates.orders import forms, growth, z3_signs
from besovicl.rates.orders.exponents import ANY_SIGN, NEGATIVE, NULL, POSITIVE, as_exponent, value_at
from besovicl.rates.orders.functions import Facts
from besovicl.rates.orders.logarithms import direction, solve
from besovicl.rates.orders.monomials import ONE, Atom, Kind
from besovicl.rates.orders.parameters import Parameters, explore
from besovicl.rates.problem.branches import Branch, Row
from besovicl.rates.problem.model import build_model
from besovicl.rates.problem.reading import read_problem
from besovicl.rates.problem.sums import at_most
from besovicl.rates.problem.translate import Translator, domain_of
from besovicl.rates.proof import crossing
from besovicl.rates.proof.attainment import _meets_near_exponentials, attains
from besovicl.rates.proof.certificate import Certificate, weights_of
from besovicl.rates.proof.crossing import Crossing, Floor, replay
from besovicl.rates.proof.pieces import at_tuning
from besovicl.rates.search.counterexamples import counterexample

X = Atom(Kind.TUNED, sympy.Symbol("x", positive=True))


def problem_of(bound, *, tune=(), grow="n", shrink=(), assume=(), subject_to=(), keep=()):
    return read_problem(bound, tune=tune, grow=grow, shrink=shrink, assume=assume, subject_to=subject_to, keep=keep)


def translator_of(bound="x*n*m*k*K", **options):
    defaults = {"tune": "x", "grow": "n,m,k", "keep": "K"} if bound == "x*n*m*k*K" else {}
    problem = problem_of(bound, **defaults | options)
    return Translator(problem, domain_of(problem, problem.parameters()))


def read(translator, text):
    return parse_bound(text, translator.problem.vocabulary())


def order(translator, text):
    return translator.order(read(translator, text))


def monomial(translator, text):
    ((term,),) = order(translator, text)
    return term


# Each row is low, high and the assumptions, where low ≲ high but not the reverse.
STRICTLY_BELOW = [
    ("log(n)^9", "n^(1/9)", []),
    ("log(log(n))^9", "log(n)", []),
    ("n^9", "exp(sqrt(n))", []),
    ("exp(sqrt(log(n)))", "n^(1/9)", []),
    ("exp(9*sqrt(n))", "exp(n)", []),
    ("exp(n)", "exp(2*n)/n", []),
    ("exp(9*n/log(n))", "exp(n)", []),
    ("exp(m)*m", "exp(n)", ["m^2 <= n"]),
    ("log(n)", "log(n*m)", []),
    ("log(n/m)", "log(n)", []),
    ("log(n/m)", "n/m", ["m <= n"]),
    ("log(n*m)", "sqrt(n*m)", []),
    ("log(m)", "n^(1/9)", ["m <= n^9"]),
    ("log(m)", "log(n)", ["m*log(m) <= n"]),
    ("m", "k", ["m <= n", "n <= k"]),
    ("m*log(m)", "n", ["m <= n/log(n)"]),
    ("sqrt(n*m)", "n + m", []),
    ("min(n, m)", "sqrt(n*m)", []),
    ("n^s", "n^(2*s)", []),
    ("n", "n^s", ["s >= 1"]),
    ("1", "K", ["K >= 1"]),
    ("K", "1", ["K <= 1"]),
    ("K/n", "1", []),
    ("exp(2*m)", "exp(n)", ["2*m <= n"]),
    ("exp(m + k)", "exp(n)", ["m + k <= n"]),
    ("exp(k)", "exp(n/m)", ["m*k <= n"]),
    ("exp(2*m)", "exp(sqrt(n))", ["4*m^2 <= n"]),
    ("m", "exp(n/2)", ["log(m) <= n/2"]),
    ("m^3*k", "exp(n)", ["3*log(m) + log(k) <= n"]),
    ("(n + m)^(-2)", "1/(n*m)", []),
    ("(n + m)^(-1/2)", "n^(-1/2)", []),
]
INCOMPARABLE = [
    ("x", "1", []),
    ("x", "n", []),
    ("log(x*n)", "log(n)^2", []),
    ("log(m)", "n", []),
    ("log(m)", "log(n)", []),
    ("log(n/m)", "log(m)", []),
    ("log(n/m)", "sqrt(n/m)", []),
    ("log(n/m)", "log(n/k)", []),
    ("log(n/m)*m/n", "log(n/m)", []),
    ("exp(m)", "exp(n)", ["m <~ n"]),
    ("exp(3*m)", "exp(n)", ["2*m <= n"]),
    ("exp(3*m)", "exp(sqrt(n))", ["4*m^2 <= n"]),
    ("exp(m)*n", "exp(n)", ["m <= n"]),
    ("exp(n)", "m", ["n <= log(m)^2"]),
    ("m*log(m)", "n", ["m <= n"]),
    ("m*log(m)^2", "n", ["m <= n/log(n)"]),
    ("m", "k", ["m <= n", "k <= n"]),
    ("log(m)", "n^(1/9)", ["log(m) <= n"]),
    ("n", "n^s", []),
    ("K", "1", []),
    ("n*m", "n^2 + m", []),
    ("min(n, m)", "k", []),
]


@pytest.mark.parametrize(("low", "high", "assume"), STRICTLY_BELOW + INCOMPARABLE)
def test_an_order_is_proved_below_another_only_if_it_is(low, high, assume):
    translator = translator_of(assume=assume)
    first, second = order(translator, low), order(translator, high)
    assert forms.below(translator.domain, first, second) == ((low, high, assume) in STRICTLY_BELOW)
    assert not forms.below(translator.domain, second, first)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("n/log(n)", True), ("n*m", True), ("n/m", False), ("log(n)/n", False), ("1", False), ("log(n/m)", False)],
)
def test_what_tends_to_infinity(text, expected):
    translator = translator_of()
    assert translator.domain.diverges(monomial(translator, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(x)^9/x", -1),
        ("x*n", 1),
        ("log(x)", 1),
        ("1/log(x)", -1),
        ("log(n/x)", -1),
        ("n", 0),
        ("log(x)/log(log(x))", 1),
        ("log(x)*log(n/x)", None),
        ("log(n*x)*log(m*x)", 1),
        ("log(n/x)/log(m*x)", -1),
    ],
)
def test_the_direction_in_which_a_monomial_moves(text, expected):
    translator = translator_of()
    assert direction(translator.domain, monomial(translator, text), X) == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("n/2 + 1", "n", True),
        ("n + 1", "n", False),
        ("m", "n", True),
        ("2*m", "n", False),
        ("min(2*n, n/2)", "n", True),
        ("max(2*n, n/2)", "n", False),
        ("n", "min(2*n, n/2)", False),
        ("ceil(n)", "n + 1", True),
        ("ceil(n)", "n", False),
        ("n", "floor(n)", False),
        ("log(n/log(n))", "log(n)", True),
        ("log(2*n)", "log(n)", False),
    ],
)
def test_comparisons_with_constants(left, right, expected):
    translator = translator_of(assume="m <= n")
    assert at_most(translator, read(translator, left), read(translator, right)) == expected


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("n + m + k", "n + m + k"),
        ("n^2 + m^2 + n*m", "n^2 + m^2"),
        ("min(n, m, k)", "min(n, m, k)"),
        ("min(n, m)", "min(n, m)"),
    ],
)
def test_simplifying_drops_only_what_never_counts(text, kept):
    translator = translator_of()
    simple = forms.simplified(translator.domain, order(translator, text))
    assert set(map(frozenset, simple)) == set(map(frozenset, order(translator, kept)))


@pytest.mark.parametrize(("term", "expected"), [("x^2", "min(n, m)^2"), ("1/x", "1/n + 1/m")])
def test_a_falling_term_turns_a_minimum_into_a_maximum(term, expected):
    translator = translator_of()
    found = forms.substituted(translator.domain, order(translator, term), X, order(translator, "min(n, m)"))
    assert set(map(frozenset, found)) == set(map(frozenset, order(translator, expected)))


def test_a_circular_argument_proves_nothing(monkeypatch):
    translator = translator_of()
    monkeypatch.setattr(growth, "bounded_by_size", lambda domain, value: domain.bounded(value))
    assert not translator.domain.bounded(monomial(translator, "n^5"))


def test_a_variable_inside_one_logarithm_is_solved_for():
    translator = translator_of()
    assert solve(translator.domain, monomial(translator, "log(x)/n"), X) == monomial(translator, "exp(n)")


def derived(terms, limits, derivation):
    """What a derivation proves of these rows, as monomials."""
    translator = translator_of()
    rows = [Row(monomial(translator, text), ONE, text in limits) for text in terms + limits]
    if isinstance(derivation, tuple):
        derivation = Crossing(*derivation[:2], X, monomial(translator, derivation[2]))
    node = replay(translator.domain, Branch(tuple(rows), (X,)), derivation)
    return node and {str(forms.expression_of(translator.domain, value)) for value in node.values}


def test_a_crossing_gives_the_smaller_side_at_its_pivot():
    assert derived(["1/x", "x/n"], [], (0, 1, "sqrt(n)")) == {"1/sqrt(n)"}
    assert derived(["1/x", "x/n"], [], (0, 1, "n^(1/4)")) == {"n**(-3/4)"}
    assert derived(["1/x", "x/n"], [], (0, 1, "n^(3/4)")) == {"n**(-3/4)"}


def test_a_pivot_short_of_a_limit_proves_less():
    assert derived(["1/x"], ["x/n"], (0, 1, "n")) == {"1/n"}
    assert derived(["1/x"], ["x/n"], (0, 1, "sqrt(n)")) == {"n**(-3/2)"}
    assert derived(["1/log(x)"], ["x/n"], (0, 1, "log(n)")) == {"log(n)/(n*log(log(n)))"}
    assert derived(["x"], ["n/x"], (1, 0, "n")) == {"n"}


@pytest.mark.parametrize(
    ("terms", "limits", "derivation"),
    [
        (["x", "x^2/n"], [], (0, 1, "n")),
        (["1/x^2", "n/x"], [], (0, 1, "1/n")),
        (["1/x", "x/n"], [], (0, 1, "x")),
        (["1/x", "x/n"], [], (0, 1, "log(x*n)")),
        (["1/x"], ["log(x)/log(n)"], (0, 1, "n")),
        (["1/log(x)", "log(x)/n"], [], (0, 1, "n")),
        (["1/x", "x/n"], [], (0, 2, "n")),
        (["1/x", "x/n"], [], -1),
        (["x"], [], Floor(0, X)),
        (["1/log(x)"], [], Floor(0, X)),
    ],
)
def test_a_step_that_the_rule_does_not_allow(terms, limits, derivation):
    assert derived(terms, limits, derivation) is None


def test_a_floor_drops_a_logarithm():
    assert derived(["log(x)/n"], [], Floor(0, X)) == {"1/n"}


def is_attained(bound, tuning, rate, **options):
    translator = translator_of(bound, tune=list(tuning), **options)
    model = build_model(translator.problem, translator.domain)
    choice = {translator.problem.symbol(name): read(translator, text) for name, text in tuning.items()}
    return attains(model, choice, order(translator, rate))


@pytest.mark.parametrize(
    ("bound", "options", "rate", "good", "bad"),
    [
        ("1/N + N/n", {}, "n^(-1/2)", {"N": "sqrt(n)"}, {"N": "sqrt(n)*log(n)"}),
        ("1/N + N/n", {}, "1", {"N": "n"}, {"N": "N"}),
        ("1/N + 1/n", {"subject_to": "N <= n"}, "1/n", {"N": "n"}, {"N": "n^2"}),
        ("exp(-N) + N/n", {}, "log(n)/n", {"N": "log(n)"}, {"N": "log(n)/2"}),
        ("1/N + N/n + N/m", {"grow": "n,m"}, "n^(-1/2) + m^(-1/2)", {"N": "min(n, m)^(1/2)"}, {"N": "max(n, m)^(1/2)"}),
        # Each bad tuning from here on meets every constraint up to a constant.
        (
            "exp(-T) + h",
            {"subject_to": "T <= n*h"},
            "log(n)/n",
            {"T": "log(n)", "h": "log(n)/n"},
            {"T": "log(n)", "h": "log(n)/(2*n)"},
        ),
        (
            "exp(-T) + 1/M",
            {"subject_to": ["T <= M*log(n)/n", "M <= n/2"]},
            "n^(-1/2)",
            {"T": "log(n)/2", "M": "n/2"},
            {"T": "log(n)/2 + sqrt(log(n))", "M": "n/2"},
        ),
        (
            "1/N + 1/n^(1/4)",
            {"subject_to": ["log(N) <= M", "M <= log(n)/4"]},
            "n^(-1/4)",
            {"N": "n^(1/4)", "M": "log(n)/4"},
            {"N": "sqrt(n)", "M": "log(n)/2"},
        ),
        ("1/(n - N) + 1/N", {"subject_to": "N <= n/2"}, "1/n", {"N": "n/2"}, {"N": "n - 1"}),
        ("1/(n - N) + 1/N", {"subject_to": "N <= n/2"}, "1/n", {"N": "3*n/4"}, {"N": "2*n"}),
        ("2^(-J) + 1/n", {"subject_to": "J <= log2(n) + 1"}, "1/n", {"J": "log2(n)"}, {"J": "2*log2(n)"}),
    ],
)
def test_a_tuning_that_falls_short_is_not_accepted(bound, options, rate, good, bad):
    assert is_attained(bound, good, rate, **options)
    assert not is_attained(bound, bad, rate, **options)


def test_a_tuning_is_held_to_the_powers_of_kept_constants():
    assert is_attained("1/N + K*N/n", {"N": "sqrt(n/K)"}, "sqrt(K/n)", keep="K")
    assert not is_attained("1/N + K*N/n", {"N": "sqrt(n)"}, "sqrt(K/n)", keep="K")
    apart = {"keep": "K", "subject_to": "N <= n/2"}
    assert is_attained("K/(n - N) + K/N", {"N": "3*n/4"}, "K/n", **apart)
    assert not is_attained("K/(n - N) + K/N", {"N": "3*n/4"}, "1/n", **apart)


def test_a_difference_in_a_constraint_is_checked_at_the_tuning():
    limits = {"subject_to": ["N <= n/2", "n/(n - N) <~ 1"]}
    assert is_attained("1/N", {"N": "3*n/4"}, "1/n", **limits)
    assert not is_attained("1/N", {"N": "n - 1"}, "1/n", **limits)


def test_each_piece_of_a_tuning_that_switches_is_checked():
    translator = translator_of("1/N + N/n + N/m", tune="N", grow="n,m")
    model, rate = build_model(translator.problem, translator.domain), order(translator, "n^(-1/2) + m^(-1/2)")
    N, n, m = map(translator.problem.symbol, "Nnm")

    def switching(first, second):
        return {N: sympy.Piecewise((sympy.sqrt(first), n <= m), (sympy.sqrt(second), True))}

    assert attains(model, switching(n, m), rate)
    assert not attains(model, switching(n * m, m), rate) and not attains(model, switching(n, n * m), rate)
    assert at_tuning(N**2 / n, switching(n, m)) == sympy.Piecewise((1, n <= m), (m / n, True))


def test_a_ratio_that_may_pass_its_limit_next_to_an_exponential():
    options = {"subject_to": "T <= n*h", "grow": "n,m"}
    translator = translator_of("exp(-T) + h + 1/m", tune="T,h", **options)
    model = build_model(translator.problem, translator.domain)
    (relation,) = model.delicate

    def meets(T):
        choice = dict(zip(translator.problem.tune, (read(translator, T), read(translator, "log(n)/n")), strict=True))
        return _meets_near_exponentials(model, model.domain, choice, relation)

    assert meets("log(n)/2")
    assert not meets("log(n)/2 + m*log(n)")


def certificate_of(bound, **options):
    """The engine's certificate for a bound with one case, before any check."""
    problem = problem_of(bound, **options)
    ((solution,),) = (group.solutions for group in solve_all(problem, problem.parameters()))
    domain = solution.model.domain
    weights = tuple(weights_of(domain, item.branch, node) for item in solution.descents for node in item.witnesses)
    choice = {symbol.name: value for symbol, value in solution.choice.items()}
    rate = forms.rate_expression(domain, solution.rate)
    return Certificate(problem.bound, rate, choice, weights, problem, (solution.proof,))


def test_a_certificate_must_prove_every_case_in_which_it_states_a_rate():
    certificate = certificate_of("N^(-s) + N/n", tune="N")
    s, false_rate = certificate._problem.symbol("s"), parse_bound("n^(-100)")
    above_one = ((as_exponent(s - 1), POSITIVE),)
    silent = sympy.Piecewise((certificate.rate, s <= 1))
    assert certificate.verify()
    assert dataclasses.replace(certificate, rate=silent, _unsolved=(above_one,)).verify()
    for change in (
        {"rate": false_rate, "weights": (), "_unsolved": ((),)},
        {"rate": sympy.Piecewise((false_rate, s**2 + 1 < s)), "weights": (), "_unsolved": ((),)},
        {"rate": sympy.Piecewise((certificate.rate, s <= 1), (false_rate, True)), "_unsolved": (above_one,)},
        {"_proofs": ()},
        {"_proofs": (dataclasses.replace(certificate._proofs[0], derivations=()),)},
        {"_proofs": (dataclasses.replace(certificate._proofs[0], derivations=((),)),), "weights": ()},
        {"rate": certificate.bound},
        {"rate": sympy.S.One},
        {"rate": false_rate},
        {"bound": 2 * certificate.bound},
        {"choice": {}},
        {"weights": ()},
        {"weights": (*certificate.weights, dataclasses.replace(certificate.weights[0], bound=false_rate))},
    ):
        assert not dataclasses.replace(certificate, **change).verify(), change


def test_a_certificate_may_assume_only_what_the_constraints_force():
    forced = certificate_of("1/N + N/n", tune="N", grow="n,m", subject_to="m <= N <= n")
    assert forced._proofs[0].requires and forced.verify()
    free = certificate_of("1/N + N/n + 1/m", tune="N", grow="n,m")
    wish = monomial(translator_of(), "n/m")
    proofs = (dataclasses.replace(free._proofs[0], requires=(wish,)),)
    assert not dataclasses.replace(free, rate=parse_bound("n^(-1/2)"), _proofs=proofs).verify()


@pytest.mark.parametrize(
    "weights",
    [{0: 1, 1: 1}, {0: Fraction(1, 3), 1: Fraction(2, 3)}, {0: 0, 1: 2, 2: -1}],
    ids=["too large a total", "the variable is left", "a negative weight"],
)
def test_weights_must_form_a_mean(monkeypatch, weights):
    def certificate():
        return certificate_of("1/N + N/n + N^2/n^2", tune="N")

    assert certificate().verify()
    rows = [row.monomial for row in build_model(*model_parts("1/N + N/n + N^2/n^2")).branches[0].rows]
    index = sorted(range(3), key=lambda row: rows[row][next(iter(rows[row].tuned))])
    monkeypatch.setattr(crossing, "_mixed", lambda *_: {index[row]: Fraction(value) for row, value in weights.items()})
    assert not certificate().verify()


def model_parts(bound):
    translator = translator_of(bound, tune="N")
    return translator.problem, translator.domain


def parameters_of(*assumptions):
    return problem_of("n", assume=assumptions).parameters()


def test_when_z3_gives_up_every_sign_stays_possible(monkeypatch):
    a, b, c = sympy.symbols("a b c", positive=True)
    value = as_exponent(a**3 + b**3 + c**3 - 3 * a * b * c + 1)
    assert Parameters().signs(value) == POSITIVE
    monkeypatch.setattr(z3_signs, "_MAX_STEPS", 1)
    monkeypatch.setattr(z3_signs, "_per_thread", threading.local())
    assert Parameters().signs(value) == ANY_SIGN
    assert not Parameters().solver.covered([], [[(value, NEGATIVE)]])


@pytest.mark.parametrize(
    ("text", "assumptions", "signs"),
    [
        ("log(6) - log(2) - log(3)", [], NULL),
        ("log(3)/log(2) - 3/2", [], POSITIVE),
        ("log(s) - s + 1", [], NEGATIVE | NULL),
        ("log(s) + log(2)", ["s <= 1/2"], NEGATIVE | NULL),
        ("log(s) + 2*log(t)", ["s*t^2 > 1"], POSITIVE),
        ("floor(s) - 1", ["s >= 1"], NULL | POSITIVE),
        ("floor(s) - 1", [], ANY_SIGN),
        ("ceil(s) - s", [], NULL | POSITIVE),
        ("floor(max(s, 1)) - 1", [], NULL | POSITIVE),
        ("s^t - 1", ["s < 1"], NEGATIVE),
        ("s^(1/3) - 2", ["s > 8"], POSITIVE),
        ("s^(1/3) - 2", ["s > 7"], ANY_SIGN),
    ],
)
def test_the_signs_of_functions_of_parameters(text, assumptions, signs):
    assert parameters_of(*assumptions).signs(as_exponent(parse_bound(text))) == signs


def test_every_fact_about_functions_is_true():
    texts = ["log(s) + 2*log(t)", "2*s - t", "log(s + 1) - exp(t)", "s^t - t^(-2/3) + s^9", "floor(s) - ceil(t)"]
    texts += ["floor(max(s, t) + min(s, 1) + abs(s - t))"]
    question = [((as_exponent(parse_bound(text)), ANY_SIGN),) for text in texts]
    facts = Facts(question)
    for shift in (Fraction(1, 3), Fraction(7, 2)):
        facts.add(facts.broken_at({item: shift + Fraction(index**2, 5) for index, item in enumerate(facts.unknowns)}))
    s, t = sympy.symbols("s t", positive=True)
    for values in itertools.product(map(sympy.Rational, ("2/7", "17/5")), map(sympy.Rational, ("5/11", "13/3"))):
        parameters = dict(zip((s, t), values, strict=True))
        point = {item: Fraction(str(item.subs(parameters).evalf(60))) for item in facts.unknowns}
        for clause in facts.clauses:
            assert any(sign_at(value, point) in signs for value, signs in clause), clause


def sign_at(value, point):
    number = value_at(value, point)
    return 0 if abs(number) < 1e-40 else 1 if number > 0 else -1


@pytest.mark.parametrize("assumptions", [["s^2 = 2"], ["s*t^2 = 1", "t < 1"], ["log(s) > 3"], ["floor(s) = 7"]])
def test_a_point_meets_its_conditions(assumptions):
    (point,) = parameters_of(*assumptions).points([])
    assert all(relation.to_sympy().subs(point) for text in assumptions for relation in parse_relations(text))


def test_a_case_that_z3_cannot_rule_out_may_have_no_point():
    assert parameters_of("sin(s) > 2").points([]) == []


def test_the_cases_cover_the_parameters():
    value = as_exponent(parse_bound("s - 1"))
    assert sorted(sign for _, sign in explore(Parameters(), lambda case: case.sign(value))) == [-1, 0, 1]


@pytest.mark.parametrize(
    ("high", "low", "assume", "is_refuted"),
    [
        ("exp(3*m)", "exp(n)", "2*m <= n", True),
        ("exp(2*m)", "exp(n)", "2*m <= n", False),
        ("m", "n", "m <= 2*n", False),
        ("m^3", "n", "log(m) <= log(n)/2", True),
        ("m^2", "n", "log(m) <= log(n)/2", False),
        ("m*n", "n^2", "3*m + 1 < n^2", True),
    ],
)
def test_a_counterexample_meets_the_assumptions_with_their_constants(high, low, assume, is_refuted):
    translator = translator_of("n*m", grow="n,m", assume=assume)
    found = counterexample(translator.problem, translator.domain, order(translator, high), order(translator, low))
    assert (found is not None) == is_refuted
    if found:
        far_out = {found.base: sympy.Integer(10) ** 8}
        point = far_out | {symbol: value.subs(far_out) for symbol, value in found.path.items()}
        (relation,) = translator.problem.assume
        assert sympy.expand_log(relation.right - relation.left).subs(point).evalf(30, chop=True) >= 0


@pytest.mark.parametrize("text", ["n - m", "x - 1", "1 - n", "log(1 - 1/n)", "n - 2*n*K", "floor(1/n)"])
def test_what_may_be_negative_or_zero_has_no_order(text):
    with pytest.raises(InputError):
        order(translator_of(assume="K > 1"), text)
