"""Read a claim and the tuning that comes with it, in the symbols of a problem."""

import contextlib
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import (
    Formula,
    Polylog,
    Reading,
    Source,
    canonical_name,
    mentions,
    read_formula,
    replace,
    split_chains,
)
from besovicl.formula.definitions import check_no_upper_definition
from besovicl.formula.links import order_sign, tuned_in
from besovicl.formula.marks import statements_on
from besovicl.formula.parser import MUCH_LESS
from besovicl.formula.printing import format_rate
from besovicl.formula.prose import ignores_logs
from besovicl.formula.spelling import spelled
from besovicl.rates.orders.parameters import Undecided
from besovicl.rates.problem.excess import known_part, minus
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.attainment import Choice

_NAMED_LIKE_A_CONSTANT = re.compile(r"[cC](\d*|_.*)")
_NAMED_LIKE_AN_ORDER = re.compile(r"Ω|Θ|Omega|Theta")
_AT_LEAST = re.compile(r"\s*at least\b")
_STAR = re.compile(r"\s*(\^\s*\{?\s*(\*|\\star|\\ast)\s*\}?|\*|_star)\s*$")


@dataclass(frozen=True)
class Claimed:
    """`is_lower` claims that no tuning does better. `has_exact_value` is false where a factor is hidden."""

    expression: Expr
    tuning: Choice
    readings: tuple[Reading, ...]
    is_lower: bool
    has_exact_value: bool
    is_soft: bool
    is_two_sided: bool
    """Whether the claim is an exact order, as Θ and ≍ are."""
    sign: str
    has_order: bool
    is_tuning_exact: bool
    is_leading: bool
    """Whether the claim hides only a factor 1 + o(1)."""
    main: Expr
    """The part that is claimed with its constant, as σ² is in σ² + O(1/n); or 0."""

    @property
    def is_exact(self) -> bool:
        """Whether neither the claim nor its tuning hides a constant or a logarithm."""
        return self.has_exact_value and self.is_tuning_exact

    @property
    def has_lower_half(self) -> bool:
        return self.is_lower or self.is_two_sided

    @property
    def remainder(self) -> Expr:
        return minus(self.expression, self.main)

    @property
    def is_strict(self) -> bool:
        return self.sign in ("<", ">")

    @property
    def is_equality(self) -> bool:
        return self.sign == "="


def check_stands_alone(problem: Problem, what: str, text: object) -> None:
    """A claim, a tuning or a target is one formula. A remark on it, or a factor on its label, would be lost."""
    if not isinstance(text, str):
        return
    vocabulary = problem.vocabulary()
    chains = [chain for chain in split_chains(text, vocabulary.macros) if chain.links or chain.sides[0].text]
    if not chains:
        return
    first, *others = chains
    known = {canonical_name(symbol.name) for symbol in problem.symbols}.union(*map(mentions, first.sides[-1:]))
    if lost := (mentions(first.sides[-1]) & vocabulary.undefined) - vocabulary.tuned:
        raise InputError(f"{min(lost)} is in {what}, and only a remark on the bound defines it. Give that in define.")
    for remark in (*others, *(statement for link in first.links for statement in statements_on(link))):
        names = known & frozenset[str]().union(*map(mentions, remark.sides))
        # That n grows, or is at least some number, goes without saying.
        is_idle = len(names) <= 1 and names <= vocabulary.growing | vocabulary.shrinking
        if remark.links and not is_idle:
            raise InputError(f"'{remark}' is not read in {what}. Give it in choice, define, subject_to or assume.")
    if first.links and _is_another_label(first.sides[0], problem):
        raise InputError(f"In {what}, {first.sides[0]} is not the bound or a name for it. Give the right side alone.")


def _is_another_label(label: Source, problem: Problem) -> bool:
    """Whether a label is built from that of the bound but differs from it, as R differs from R² and from R/T."""
    labels = problem.vocabulary().labels
    if spelled(label) in map(spelled, labels):
        return False
    names = frozenset[str]().union(*map(mentions, labels[:-1]))
    names -= {canonical_name(symbol.name) for symbol in problem.variables}
    return _is_scaled(label, problem) or not mentions(label).isdisjoint(names)


def _label_taken_for_the_bound(problem: Problem, claim: object) -> list[Reading]:
    """After MSE ≤ bound, a claim about RMSE is judged as one about MSE."""
    vocabulary = problem.vocabulary()
    if not isinstance(claim, str) or not vocabulary.labels or vocabulary._found.size:
        return []
    labels, chain = list(map(spelled, vocabulary.labels)), split_chains(claim, vocabulary.macros)[0]
    if not chain.links or (shown := spelled(chain.sides[0])) in ("", *labels):
        return []
    return [Reading("chain", shown, f"{shown} in the claim is taken to be the same as {labels[0]}.")]


def _is_scaled(label: Source, problem: Problem) -> bool:
    """Whether a label is a formula in the variables, as nR is, other than the bound itself."""
    with contextlib.suppress(InputError):
        formula = read_formula(label, problem.vocabulary())
        is_plain = not formula.parts and "(" not in label.text and not formula.expression.is_Symbol
        return is_plain and not problem.is_constant(formula.expression) and formula.expression != problem.bound
    return False


def _read(problem: Problem, what: str, text: object, hidden: Expr = sympy.S.One) -> Formula:
    check_stands_alone(problem, what, text)
    formula = read_formula(text, problem.vocabulary(), hidden=hidden)
    check_no_upper_definition(problem.vocabulary().definitions, formula.readings, what)
    value = formula.expression
    # A new symbol is a constant only where it plainly is one. Elsewhere it is likely a variable under another name.
    factors = (factor for term in sympy.Add.make_args(value) for factor in sympy.Mul.make_args(term))
    inner = {symbol for factor in factors if not factor.is_Symbol for symbol in factor.free_symbols}
    suspects = {symbol for symbol in inner if not _NAMED_LIKE_A_CONSTANT.fullmatch(symbol.name)}
    for power in value.atoms(sympy.Pow, sympy.exp):
        suspects |= power.exp.free_symbols
    if strangers := suspects - problem.symbols:
        name = min(map(str, strangers))
        raise InputError(f"'{name}' is in {what} but not in the bound. If it is meant, assume '{name} > 0'.")
    if value.is_nonpositive:
        raise InputError(f"Expected a positive formula for {what}; got {format_rate(value)}.")
    return formula


def _tuned_symbol(problem: Problem, name: object) -> Expr:
    """The variable that a tuning is for. Authors often mark its best value with a star."""
    for spelling in (name, _STAR.sub("", name)) if isinstance(name, str) else ():
        symbol = read_formula(spelling, problem.vocabulary()).expression if spelling.strip() else None
        if symbol in problem.tune:
            return symbol
    symbol = problem.symbol(name)
    if symbol not in problem.tune:
        raise InputError(f"'{symbol}' is given a tuning, but is not named in tune.")
    return symbol


def _equations(problem: Problem, name: object, text: object) -> list[tuple[object, object, object, bool]]:
    """For each thing that a tuning such as h = g ≍ 1/n sets: its name, its side, its value, and if that is an order."""
    vocabulary = problem.vocabulary()
    chains = split_chains(text, vocabulary.macros) if isinstance(text, str) else []
    if len(chains) != 1 or not chains[0].links:
        return [(name, name, text, False)]
    links = chains[0].links
    if any(link.sign not in ("=", ":=", "~", "sim", "approx") for link in links):
        raise InputError(f"A tuning is written with =, ≍ or ∼; got {reprlib.repr(text)}. A limit goes in subject_to.")
    value = links[-1].right
    is_order = [any(link.sign not in ("=", ":=") for link in links[start:]) for start in range(len(links))]
    own = mentions(str(name), vocabulary.macros)
    first = links[0].left
    is_restated = not first.text or mentions(first) == own or bool(mentions(first) & own & vocabulary.tuned)
    found: list[tuple[object, object, object, bool]] = [
        (name, (first.text or name) if is_restated else name, value, is_order[0])
    ]
    for start in range(int(is_restated), len(links)):
        side = links[start].left
        if tuned_in(side, vocabulary):
            found.append((side.text, side.text, value, is_order[start]))
        elif order_sign(value) not in ("", "~"):
            raise InputError(f"In the tuning {reprlib.repr(text)}, the last side is only a limit. Give one value.")
    return found


def _compound(problem: Problem, left: object) -> Expr | None:
    """The left side of a tuning such as 2^J ≍ n, or None where it is only a name."""
    if not isinstance(left, str) or not _STAR.sub("", left).strip():
        return None
    value = read_formula(_STAR.sub("", left), problem.vocabulary()).expression
    return value if value.has(*problem.tune) and not value.is_Symbol else None


def _solved(left: Expr, right: Expr, problem: Problem) -> tuple[Expr, Expr, bool]:
    """The variable that an equation tunes, its value, and whether it was found in an exponent."""
    for symbol in (symbol for symbol in problem.tune if left.has(symbol)):
        balance = sympy.expand(sympy.expand_log(sympy.log(left / right), force=True), log=False)
        for unknown in (sympy.log(symbol), symbol):
            rest, varying = balance.as_independent(symbol, as_Add=True)
            slope = sympy.cancel(varying / unknown)
            if not slope.has(symbol) and (slope.is_positive or slope.is_negative):
                logarithm = sympy.logcombine(-rest, force=True)
                if unknown == symbol:
                    return symbol, logarithm / sympy.factor(slope), True
                return symbol, sympy.powdenest(sympy.exp(logarithm) ** (1 / slope), force=True), False
    raise InputError(
        f"The tuning {format_rate(left)} = {format_rate(right)} cannot be solved as a power or an exponential. "
        "Give the variable itself, as in 'N = ...'."
    )


def _constant_matters(symbol: Expr, problem: Problem, *, is_logarithm: bool) -> bool:
    """An order fixes a variable up to a factor, or a logarithm up to a term, which a linear exponent forgives."""
    exponents = [power.exp for power in problem.bound.atoms(sympy.Pow, sympy.exp) if power.exp.has(symbol)]
    return any(not is_logarithm or not problem.is_constant(exponent.diff(symbol)) for exponent in exponents)


def read_tuning(problem: Problem, choice: object) -> tuple[Choice, list[Reading], bool]:
    if not isinstance(choice, Mapping):
        raise InputError(f"choice must map names to formulas, as in {{'N': 'sqrt(n)'}}; got {reprlib.repr(choice)}.")
    values: dict[Expr, Expr] = {}
    readings, is_exact = [], True
    equations = [equation for name, text in choice.items() for equation in _equations(problem, name, text)]
    for name, left, right, is_order in equations:
        compound = _compound(problem, left)
        subject = _tuned_symbol(problem, name) if compound is None else compound
        formula = _read(problem, f"the tuning of {format_rate(subject)}", right)
        symbol, value, is_logarithm = subject, formula.expression, False
        if compound is not None:
            symbol, value, is_logarithm = _solved(compound, value, problem)
        if is_order or formula.soft or not formula.exact:
            is_exact = False
            if _constant_matters(symbol, problem, is_logarithm=is_logarithm and not formula.soft):
                raise InputError(
                    f"{symbol} is in an exponent, so the constant in its tuning matters. Write it, or put C."
                )
            if any(term.could_extract_minus_sign() and term.has(symbol) for term in sympy.Add.make_args(problem.bound)):
                raise InputError(f"{symbol} is in a subtracted term, so the constant in its tuning matters. Write it.")
        if formula.orders & {"O", "Omega"}:
            message = f"The tuning of {symbol} is read as an exact order, {symbol} ≍ {format_rate(value)}."
            readings.append(Reading("order", str(symbol), message))
        if values.get(symbol, value) != value:
            raise InputError(f"{symbol} is given two tunings.")
        values[symbol] = value
        readings += formula.readings
    for _ in values:
        values = {symbol: replace(value, values) for symbol, value in values.items()}
    if any(value.free_symbols & values.keys() for value in values.values()):
        raise InputError("The tunings refer to one another in a circle. Give one of them in the growing variables.")
    return values, readings, is_exact


def _with_stated(problem: Problem, choice: object) -> object:
    """The given tuning, and the one that the text states for the variables that it leaves out."""
    if not choice or not problem.stated_choice or not isinstance(choice, Mapping):
        return choice or problem.stated_choice
    given = {canonical_name(symbol.name) for symbol in read_tuning(problem, choice)[0]}
    return {name: value for name, value in problem.stated_choice.items() if name not in given} | dict(choice)


def _logs_taken_positive(problem: Problem, formulas: list[Expr]) -> list[Reading]:
    """A logarithm of parameters that is a factor counts as positive. The bound's own get their note in translation."""
    products = [product for formula in formulas for product in formula.atoms(sympy.Mul)]
    exponents = [power.exp for formula in formulas for power in formula.atoms(sympy.Pow, sympy.exp)]
    logs = {log for product in products for log in product.atoms(sympy.log) if problem.is_constant(log)}
    readings = []
    for log in sorted(logs.difference(*(part.atoms(sympy.log) for part in (problem.bound, *exponents))), key=str):
        with contextlib.suppress(Undecided):
            parameters = problem.parameters()
            signs = parameters.signs(parameters.exponent(log))
            if 1 in signs and len(signs) > 1:
                readings.append(Reading("constant", str(log), f"{format_rate(log)} is taken to be positive."))
    return readings


def _sign_before(problem: Problem, claim: object) -> str:
    """The sign in a claim that is written as a statement, such as R ≍ 1/n."""
    chains = split_chains(claim, problem.vocabulary().macros) if isinstance(claim, str) else []
    if isinstance(claim, str) and _AT_LEAST.match(claim):
        return ">="
    sign = next((chain.links[-1].sign for chain in chains[:1] if chain.links), "")
    return "~" if sign in ("sim", "approx") else sign


def _is_minimum(problem: Problem) -> bool:
    """Whether the bound was written as a minimum over all of its tuning variables."""
    names = {name for reading in problem.readings if reading.kind == "minimum" for name in reading.text.split(", ")}
    return all(canonical_name(symbol.name) in names for symbol in problem.tune)


def _main_term(problem: Problem, formula: Formula) -> Expr:
    """The part of a claim that stands outside every O(...), or else a constant term that the bound has too."""
    unknown = {symbol: sympy.Dummy(positive=True) for symbol in formula.expression.free_symbols - problem.symbols}
    main = known_part(formula.marked.xreplace(unknown))
    if formula.orders:
        return main
    main, irreducible = (part.as_independent(*problem.variables, as_Add=True)[0] for part in (main, problem.bound))
    return main if main == irreducible != formula.expression else sympy.S.Zero


def read_claimed(problem: Problem, claim: object, choice: object) -> Claimed:
    """The claim and the tuning. Without them, those that the bound's own chain states."""
    from_chain = claim is None
    if from_chain and problem.claim is None:
        raise InputError("Give a claim, or a chain that ends in one, such as 'R <= 1/h + h/n <~ n^(-1/2)'.")
    logs = Polylog(*problem.grow, *(1 / symbol for symbol in problem.shrink))
    formula = _read(problem, "the claim", problem.claim if from_chain else claim, logs)
    symbols = formula.expression.free_symbols
    if unread := [symbol for symbol in symbols - problem.symbols if _NAMED_LIKE_AN_ORDER.match(symbol.name)]:
        raise InputError(
            f"{min(map(str, unread))} in the claim was not read as an order. Put a plain Ω(...) or Θ(...) around the "
            "whole claim, or write a constant as C."
        )
    has_name = not all(_NAMED_LIKE_A_CONSTANT.fullmatch(symbol.name) for symbol in symbols)
    sign = problem.claim_sign if from_chain else _sign_before(problem, claim)
    if (from_chain or sign) and has_name and symbols.isdisjoint(problem.symbols):
        last = problem.claim if from_chain else format_rate(formula.expression)
        raise InputError(f"The chain ends in {last}, which is a name or a target and not a rate.")
    if tuned := formula.expression.free_symbols & set(problem.tune):
        raise InputError(f"The claim holds the tuning variable {min(map(str, tuned))}. Give it as a rate.")
    tuning, readings, is_tuning_exact = read_tuning(problem, _with_stated(problem, choice))
    # A sign such as ⪅ lets the claim hide logarithms. An Õ in the bound does not.
    is_sign_soft = any(reading.kind == "soft" and reading.text != "Õ" for reading in problem.readings)
    is_sign_soft |= any(reading.kind == "dropped" and ignores_logs(reading.text) for reading in formula.readings)
    expression = formula.expression * logs if is_sign_soft and not formula.soft else formula.expression
    hides_constant = "~" in sign
    is_two_sided = formula.orders == {"Theta"} and sign in ("", "~", "=")
    if sign in ("~", "=") and not is_two_sided and (formula.exact or formula.is_leading):
        # A chain may rest on a tuning that only the prose gives, at which its ≍ is true.
        is_two_sided = len(tuning) == len(problem.tune) or _is_minimum(problem)
        if not is_two_sided:
            message = "No whole tuning is given, so the claim is read as an upper bound, and not as an exact order."
            readings.append(Reading("order", sign, message))
    elif is_two_sided and len(tuning) < len(problem.tune) and not _is_minimum(problem):
        readings.append(Reading("order", "Θ", "No whole tuning is given, so Θ is judged at the best one."))
    readings += [MUCH_LESS] if sign in ("<<", ">>") else []
    readings += _label_taken_for_the_bound(problem, claim)
    readings += _logs_taken_positive(problem, [expression, *tuning.values()])
    return Claimed(
        is_two_sided=is_two_sided,
        expression=expression,
        tuning=tuning,
        readings=(*formula.readings, *readings),
        is_lower=formula.order == "Omega" or sign in (">", ">=", ">~"),
        has_exact_value=formula.exact and not (hides_constant or expression.has(Polylog)),
        is_soft=is_sign_soft or formula.soft,
        sign=sign,
        has_order=bool(formula.orders),
        is_tuning_exact=is_tuning_exact,
        is_leading=formula.is_leading and is_tuning_exact and not (hides_constant or is_sign_soft),
        main=sympy.S.Zero if hides_constant or is_sign_soft else _main_term(problem, formula),
    )
