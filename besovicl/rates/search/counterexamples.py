"""A refutation in full: values for the parameters, and a path that meets the assumptions with their constants."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.forms import Form, expression_of, rate_expression, single, without_constants
from besovicl.rates.orders.monomials import ONE, Atom
from besovicl.rates.orders.parameters import Parameters
from besovicl.rates.orders.points import Point
from besovicl.rates.problem.isolation import edge, is_exact
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.sums import at_most
from besovicl.rates.problem.translate import Translator, variable_monomials
from besovicl.rates.search.paths import Path, allowed_paths, exceeds

Values = dict[Expr, Expr]
"""Every asymptotic variable but one, as a formula in that one."""
_FIXED_SIZE = sympy.Integer(3)
"""The size of a variable that stays fixed: the least integer whose logarithm is above 1."""
_INSIDE = sympy.Rational(99, 100)
_RESCALINGS = (sympy.Rational(1, 10), sympy.Integer(10))
_MAX_MOVES = 3
_MAX_BLIND_PATHS = 24


@dataclass(frozen=True)
class Counterexample:
    """With the parameters at `values`, let `base` grow or shrink as declared, and the other variables follow `path`."""

    values: Mapping[Expr, Expr]
    base: Expr
    path: Mapping[Expr, Expr]
    when: str
    """The path in words, such as " when T = n"; empty if there is one variable."""


def parameter_point(problem: Problem, parameters: Parameters, *formulas: Expr) -> Point | None:
    """Values for all constants, within this case. Where possible, each factor such as log(1/delta) is positive."""
    formulas = (problem.bound, *formulas)
    symbols = problem.symbols.union(*(formula.free_symbols for formula in formulas)) - problem.variables
    logs = {log for formula in formulas for log in formula.atoms(sympy.log) if log.free_symbols}
    positive = sorted((log for log in logs if problem.is_constant(log)), key=str)
    return next(iter(parameters.points(symbols, positive=positive)), None)


def counterexample(problem: Problem, domain: Domain, high: Form, low: Form, *formulas: Expr) -> Counterexample | None:
    """A way for high/low to tend to infinity. None proves nothing. `formulas` may bring in further constants."""
    high, low = without_constants(high), without_constants(low)
    terms = [*forms.terms_of(high + low), *domain.facts]
    with_logs = any(is_exact(item) and (item.left + item.right).has(sympy.log) for item in _assumptions(problem))
    # An exponential or a logarithm turns a constant factor in the path into a power.
    constants_matter = len(problem.scales) > 1 and (with_logs or any(term.has_exponential for term in terms))
    if constants_matter:
        line = _exact_line(problem, domain, high, low)
    else:
        line = allowed_paths(domain, high, low, lambda _, path: _line_if_exceeding(problem, domain, high, low, path))
    if line is None or (point := parameter_point(problem, domain.parameters, *formulas)) is None:
        return None
    values = {symbol: replace(value, point) for symbol, value in line.values.items()}
    if not constants_matter and _assumptions(problem):  # The refutation stands, so only the path's constants are left.
        numeric = _Line(problem.substituted(point), Parameters(), line.base, values)
        fitted = next(numeric.fitted(), numeric).values
        return Counterexample(point, line.base, fitted, line.in_words("=" if fitted == values else "≍"))
    return Counterexample(point, line.base, values, line.in_words())


def _assumptions(problem: Problem) -> list[Relation]:
    """Those that tie a path down. With one variable, all hold once it is far enough out."""
    return [item for item in problem.assume if item.symbols & problem.variables and len(problem.scales) > 1]


@dataclass(frozen=True)
class _Line:
    problem: Problem
    parameters: Parameters
    base: Expr
    values: Values

    def translator(self) -> Translator:
        grow, shrink = ((self.base,), ()) if self.base in self.problem.grow else ((), (self.base,))
        alone = dataclasses.replace(self.problem, tune=(), grow=grow, shrink=shrink, assume=(), subject_to=())
        return Translator(alone, Domain(self.parameters), keep=False)

    def order(self, formula: Expr) -> Form | None:
        found = self.translator().try_signed(formula.xreplace(self.values))
        return found.size if found and found.sign > 0 else None

    def in_words(self, sign: str = "=") -> str:
        ties = []
        for symbol, value in self.values.items():
            ties.append(f"{symbol} {sign} {format_rate(value)}" if value.has(self.base) else f"{symbol} is fixed")
        return f" when {' and '.join(ties)}" if ties else ""

    def meets(self, relation: Relation) -> bool:
        translator = self.translator()
        left, right = relation.left.xreplace(self.values), relation.right.xreplace(self.values)
        try:
            if not is_exact(relation):
                return forms.below(
                    translator.domain, translator.constraint(Relation(left, relation.sign, right)), single(ONE)
                )
            if relation.sign == "=":
                return at_most(translator, left, right) and at_most(translator, right, left)
            return at_most(translator, left, right) and (relation.sign == "<=" or not at_most(translator, right, left))
        except LimitError:
            raise
        except InputError:
            return False

    def is_in_range(self) -> bool:
        """Whether each growing variable is at least a constant, and each shrinking one at most a constant."""
        for symbol in self.values:
            order = self.order(symbol if symbol in self.problem.grow else 1 / symbol)
            if order is None or not forms.below(Domain(self.parameters), single(ONE), order):
                return False
        return True

    def at_edges(self, relation: Relation) -> Iterator["_Line"]:
        """The line with one variable moved to where the assumption binds, or just inside that."""
        general = Translator(dataclasses.replace(self.problem, assume=()), Domain(self.parameters), keep=False)
        for symbol in self.values:
            if is_exact(relation) and symbol in relation.symbols and (found := edge(general, relation, symbol)):
                value, side = found[0].xreplace(self.values), found[1]
                yield self._with(symbol, value * _INSIDE**side if relation.sign == "<" else value)

    def fitted(self, moves: int = _MAX_MOVES) -> Iterator["_Line"]:
        """Lines near this one that meet every assumption."""
        self.parameters.check_time()
        broken = next((item for item in _assumptions(self.problem) if not self.meets(item)), None)
        if broken is None:
            yield from [self] if self.is_in_range() else []
        elif moves:
            held = [symbol for symbol in self.values if symbol in broken.symbols]
            rescaled = [self._with(symbol, self.values[symbol] * factor) for symbol in held for factor in _RESCALINGS]
            for line in self.at_edges(broken):
                yield from line.fitted(moves - 1)
            for line in rescaled:
                yield from line.fitted(min(moves - 1, 1))

    def exceeds(self, high: Form, low: Form, domain: Domain) -> bool:
        """Whether high/low tends to infinity here, with the path's constants carried into every exponent."""
        line = Domain(self.parameters)
        top, bottom = (self.order(rate_expression(domain, form)) for form in (high, low))
        return top is not None and bottom is not None and exceeds(line, top, bottom, {})

    def _with(self, symbol: Expr, value: Expr) -> "_Line":
        return dataclasses.replace(self, values=self.values | {symbol: value})


def _line_of(problem: Problem, domain: Domain, terms: Form, path: Path) -> _Line:
    atoms: dict[Expr, Atom] = {symbol: next(iter(variable_monomials(problem)[symbol])) for symbol in problem.scales}
    used = frozenset().union(*(term.scales for term in (*forms.terms_of(terms), *domain.facts)))
    base = next(symbol for symbol, atom in atoms.items() if atom in used and atom not in path)
    values = {}
    for symbol, atom in atoms.items():
        if symbol != base:
            order = path.get(atom, ONE)
            size = _FIXED_SIZE if order == ONE else expression_of(domain, order)
            values[symbol] = size if symbol in problem.grow else 1 / size
    return _Line(problem, domain.parameters, base, values)


def _line_if_exceeding(problem: Problem, domain: Domain, high: Form, low: Form, path: Path) -> _Line | None:
    is_exceeding = exceeds(Domain(domain.parameters), high, low, path)
    return _line_of(problem, domain, high + low, path) if is_exceeding else None


def _exact_line(problem: Problem, domain: Domain, high: Form, low: Form) -> _Line | None:
    """Try the paths that orders suggest. Then try the edges of the assumptions, where only the constants may tell."""
    passed_over: list[Path] = []

    def confirmed(start: _Line) -> _Line | None:
        line = next(start.fitted(), None)
        return line if line and line.exceeds(high, low, domain) else None

    def suggested(line: Domain, path: Path) -> _Line | None:
        passed_over.append(path)
        return confirmed(_line_of(problem, domain, high + low, path)) if exceeds(line, high, low, path) else None

    if found := allowed_paths(domain, high, low, suggested):
        return found
    for path in passed_over[:_MAX_BLIND_PATHS]:
        start = _line_of(problem, domain, high + low, path)
        for line in (start, *(moved for item in _assumptions(problem) for moved in start.at_edges(item))):
            if found := confirmed(line):
                return found
    return None
