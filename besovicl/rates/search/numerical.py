"""The best tuning at one size, with the bound's constants, by a numerical search."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.optimize
import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Polylog, Relation, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.problem.statement import Problem
from besovicl.rates.records import ByName, NumericalTuning

_Values = Mapping[Expr, Any]
_JOINS = {sympy.Add: np.add, sympy.Mul: np.multiply, sympy.Min: np.minimum, sympy.Max: np.maximum, sympy.Pow: np.power}
_OF_ONE = {sympy.exp: np.exp, sympy.log: np.log, sympy.Abs: np.abs, sympy.ceiling: np.ceil, sympy.floor: np.floor}
_SLACK = 1e-6
_ROUNDING = 1e-14
_WORST = 1e6
# An inequality that is broken by more than its last bits counts as broken by at least this much.
_LAST_BITS, _TOLL = 1e-17, 1e-2
# A tuning is not pinned down if this relative step changes the bound by less than that share.
_NUDGE, _UNSEEN = 1e-3, 1e-11
# The search covers every size that a float can hold, from exp(-700) to exp(700).
_EDGE = 700.0
# A wide search can miss a narrow valley and a narrow one a far valley, so the best of these reaches is taken.
_REACHES = (3.0, 60.0, 2 * _EDGE, 1.0)
# Enough digits to resolve 1 + x for any x that the search can reach.
_DIGITS = 700
# Sizes up to exp(60) times a least one are scanned for a missed target.
_BEYOND, _SCANNED = 60.0, 6000


def _evaluator(node: Expr) -> Callable[[_Values], Any]:
    """A formula as a function of its symbols' values. The tree is walked; no code is generated."""
    if node.is_Symbol:
        return lambda values: values[node]
    if node.is_number:
        number = np.longdouble(str(node.evalf(20)))
        return lambda _: number
    if isinstance(node, sympy.Piecewise):
        (value, test), *others = node.args
        if not others:
            return _evaluator(value)
        rest = sympy.Piecewise(*others, evaluate=False)
        gap, first, second = (_evaluator(part) for part in (test.gts - test.lts, value, rest))
        return lambda values: np.where(gap(values) >= 0, first(values), second(values))
    parts = [_evaluator(part) for part in node.args]
    if node.func in _OF_ONE:
        return lambda values: _OF_ONE[node.func](parts[0](values))
    if node.func in _JOINS:
        return lambda values: functools.reduce(_JOINS[node.func], (part(values) for part in parts))
    raise InputError(f"Cannot give a number for {format_rate(node)}.")


def _written_out(formula: Expr, problem: Problem) -> Expr:
    return formula.replace(Polylog, lambda *sizes: sympy.Add(*map(sympy.log, sizes)) ** problem.polylog_power)


def _relation_written_out(relation: Relation, problem: Problem) -> Relation:
    return Relation(_written_out(relation.left, problem), relation.sign, _written_out(relation.right, problem))


class _Search:
    """The bound and its constraints as functions of the logarithms of the tuning variables."""

    def __init__(self, problem: Problem, sizes: _Values, relations: Sequence[Relation]) -> None:
        self.problem = problem
        self.sizes = {symbol: _evaluator(value)({}) for symbol, value in sizes.items()}
        self.formula = _written_out(problem.bound, problem)
        self.relations = [_relation_written_out(item, problem) for item in relations]
        self.has_met_zero = False
        """Whether the bound was 0 or less at some allowed tuning."""
        self._bound = _evaluator(self.formula)
        self._given = sizes
        self._sides = [(_evaluator(item.left), _evaluator(item.right)) for item in self.relations]

    def within(self, relations: Sequence[Relation]) -> "_Search":
        return _Search(self.problem, self._given, [*self.relations, *relations])

    @property
    def formulas(self) -> list[Expr]:
        return [self.formula, *(side for item in self.relations for side in (item.left, item.right))]

    def _values(self, logs: Any) -> _Values:
        tuning = dict(zip(self.problem.tune, np.exp(np.asarray(logs, np.longdouble)), strict=True))
        whole = {symbol: np.maximum(np.rint(tuning[symbol]), 1) for symbol in self.problem.integers}
        return self.sizes | tuning | whole

    def _precise_values(self, logs: Any) -> _Values:
        return {symbol: sympy.Float(str(value), _DIGITS) for symbol, value in self._values(logs).items()}

    def value_of(self, formula: Expr, logs: Any) -> Any:
        return _evaluator(formula)(self._values(logs))

    def log_bound(self, logs: Any) -> Any:
        value = np.log(self._bound(self._values(logs))) + np.zeros(np.shape(logs)[1:])
        return np.nan_to_num(value.astype(float), nan=_WORST, posinf=_WORST, neginf=_WORST)

    def _gaps(self, logs: Any) -> list[Any]:
        """For each constraint, the logarithm of its left side over its right."""
        values, found = self._values(logs), []
        for relation, (left, right) in zip(self.relations, self._sides, strict=True):
            low, high = left(values), right(values)
            gap = np.where((low > 0) & (high > 0), np.log(low / high), np.sign(low - high) * 1e5).astype(float)
            if relation.sign == "<" and relation.symbols.intersection(self.problem.tune) <= set(self.problem.integers):
                gap = np.where(np.abs(gap) < _ROUNDING, 1.0, gap)  # A whole number cannot creep up to a strict limit.
            found.append(np.nan_to_num(gap, nan=1e5, posinf=1e5))
        return found

    def excesses(self, logs: Any) -> list[Any]:
        """For each constraint, the logarithm of the factor by which it is broken; negative if it has room."""
        pairs = zip(self.relations, self._gaps(logs), strict=True)
        return [np.abs(gap) if relation.sign in "=~" else gap for relation, gap in pairs]

    def _along_equations(self, start: Any) -> Any:
        """A random search meets an equation at one point and stays there. A gradient method can move along it."""
        limits = [
            {"type": "eq" if item.sign in "=~" else "ineq", "fun": lambda logs, i=index: -self._gaps(logs)[i]}
            for index, item in enumerate(self.relations)
        ]
        found = scipy.optimize.minimize(self.log_bound, start, method="SLSQP", constraints=limits, tol=_ROUNDING)
        is_better = not self.broken(found.x) and self.log_bound(found.x) < self.log_bound(start)
        return found.x if is_better else start

    @property
    def equations(self) -> list[Relation]:
        """Those that tie tuning variables to one another."""
        tuned = set(self.problem.tune)
        return [item for item in self.relations if item.sign in "=~" and len(item.symbols & tuned) > 1]

    def penalised(self, logs: Any) -> Any:
        excesses = self.excesses(logs)
        broken = sum((np.maximum(item, 0) for item in excesses), 0.0)
        # Under exp(h) <= 1 + 1/n, the slightest excess would buy a far better bound.
        pairs = zip(self.relations, excesses, strict=True)
        broken += _TOLL * sum(excess > _LAST_BITS for item, excess in pairs if item.sign in ("<", "<="))
        self.has_met_zero |= bool(np.any((self._bound(self._values(logs)) <= 0) & (broken == 0)))
        return self.log_bound(logs) + _WORST * broken

    def best(self, start: Any) -> Any:
        best = np.clip(start, 1 - _EDGE, _EDGE - 1)
        for reach in _REACHES if len(start) else ():
            box = [(max(centre - reach, -_EDGE), min(centre + reach, _EDGE)) for centre in best]
            found = scipy.optimize.differential_evolution(
                self.penalised, box, seed=0, tol=0, atol=1e-12, polish=False, vectorized=True, updating="deferred"
            )
            best = min(best, found.x, key=self.penalised)
        return self._along_equations(best) if self.equations else best

    def broken(self, logs: Any) -> list[Relation]:
        pairs = zip(self.relations, self.excesses(logs), strict=True)
        return [item for item, excess in pairs if excess > _SLACK]

    def open_ends(self, logs: Any) -> list[str]:
        """The ways in which a variable can run off without raising the bound."""
        ends = []
        for index, symbol in enumerate(self.problem.tune):
            for edge, limit in ((-_EDGE, "tends to 0"), (_EDGE, "grows")):
                moved = np.where(np.arange(len(logs)) == index, edge, logs)
                is_held = edge < 0 and symbol in self.problem.integers
                if not is_held and not self.broken(moved) and self.log_bound(moved) <= self.log_bound(logs) + _SLACK:
                    ends.append(f"{symbol} {limit}")
        return ends

    def flat_in(self, logs: Any) -> list[Expr]:
        """The variables that can move a little without a change in the bound that the search would see."""
        found = []
        for index, symbol in enumerate(self.problem.tune):
            moves = (logs + step * (np.arange(len(logs)) == index) for step in (-_NUDGE, _NUDGE))
            rises = [self.log_bound(moved) - self.log_bound(logs) for moved in moves if not self.broken(moved)]
            if symbol not in self.problem.integers and any(abs(rise) < _UNSEEN for rise in rises):
                found.append(symbol)
        return found

    def rests_on_rounding(self, logs: Any) -> bool:
        """Whether a constraint binds, but changes so little with the tuning that rounding decides where."""
        point = self._precise_values(logs)
        doubled = [self._gaps(logs + np.log(2) * row) for row in np.eye(len(logs))]
        for index, (item, gap) in enumerate(zip(self.relations, self._gaps(logs), strict=True)):
            if abs(gap) > _SLACK or item.symbols.isdisjoint(self.problem.tune):
                continue
            change = max(abs(gaps[index] - gap) for gaps in doubled)
            if change > _SLACK:
                continue
            precise = sympy.log(item.left / item.right).xreplace(point).evalf(20)
            if change < _ROUNDING or not precise.is_real or abs(float(precise) - gap) > _NUDGE * change:
                return True
        return False

    def is_accurate(self, logs: Any) -> bool:
        """Whether the bound and the constraints keep their values when they are evaluated with many more digits."""
        point = self._precise_values(logs)
        for formula in self.formulas:
            rough = self.value_of(formula, logs)
            if np.isfinite(rough) and not formula.has(sympy.floor, sympy.ceiling):
                precise = formula.xreplace(point).evalf(20)
                if not precise.is_real or abs(sympy.Float(str(rough)) - precise) > _SLACK * abs(precise):
                    return False
        return True

    def named(self, logs: Any) -> Mapping[str, float]:
        values = self._values(logs)
        return ByName({symbol.name: float(values[symbol]) for symbol in self.problem.tune})

    def value(self, logs: Any) -> float:
        return float(self._bound(self._values(logs)))


def _shown(relation: Relation) -> str:
    return format_rate(relation.to_sympy())


def _tuned_logs(search: _Search) -> list[Expr]:
    return sorted(
        (log for log in sympy.Tuple(*search.formulas).atoms(sympy.log) if log.has(*search.problem.tune)), key=str
    )


def _before_the_poles(search: _Search, start: Any) -> list[Relation]:
    """Beyond a pole, as that of 1/(1 - c x), a bound is not meant to hold."""
    powers = sorted(sympy.Tuple(*search.formulas).atoms(sympy.Pow), key=str)
    divisors = [power.base for power in powers if power.exp.is_negative]
    tuned = [divisor for divisor in divisors if divisor.has(*search.problem.tune) and not divisor.is_positive]
    return [Relation(sympy.S.Zero, "<", divisor) for divisor in tuned if search.value_of(divisor, start) > 0]


def _best_with_large_logs(search: _Search, start: Any) -> tuple[Any, list[str]] | None:
    """The valley that the rate describes, if the logarithms that are large at the start stay large in it.

    A bound such as h log(1/h) + 1/(nh) is smaller still where its logarithm vanishes, but is not meant to hold there.
    """
    values = {log: search.value_of(log, start) for log in _tuned_logs(search)}
    large = {log: log.args[0] ** int(np.sign(value)) for log, value in values.items() if abs(value) >= 1}
    if not large:
        return None
    far = search.within([Relation(sympy.E, "<=", argument) for argument in large.values()])
    best, warnings = far.best(start), []
    if far.has_met_zero or far.broken(best) or any(abs(search.value_of(log, best)) < 1 + _SLACK for log in large):
        return None
    for log, argument in large.items():
        near = search.within([Relation(sympy.S.One, "<=", argument), Relation(argument, "<=", sympy.E)])
        other = near.best(start)
        if not near.broken(other) and near.log_bound(other) < near.log_bound(best) - _SLACK:
            where = ", ".join(f"{name} = {value:.6g}" for name, value in near.named(other).items())
            warnings.append(
                f"{where} gives the smaller value {near.value(other):.6g}, but only because {format_rate(log)} is near "
                "0 there. It was passed over, since the rate counts that logarithm as at least 1."
            )
    return best, warnings


def _best_while_positive(search: _Search, start: Any) -> tuple[Any, list[str]]:
    """Where a logarithm that changes its sign takes the bound to 0, each keeps the sign it has at the start."""
    best, warnings = search.best(start), []
    if search.has_met_zero and (logs := _tuned_logs(search)):
        sides = [(sympy.S.One, log.args[0])[:: 1 if search.value_of(log, start) >= 0 else -1] for log in logs]
        kept = [Relation(low, "<=", high) for low, high in sides]
        search = search.within(kept)
        best = search.best(start)
        warnings.append(f"The search kept {' and '.join(map(_shown, kept))}, so that no logarithm changes its sign.")
    if search.has_met_zero:
        warnings.append("The bound is 0, negative or too small to compute at some tunings, which were passed over.")
    return best, warnings


def _lasting_size(plain: _Search, start: Any, best: Any) -> tuple[Any, list[str]]:
    """A target may be met at n = 1 and missed later, as by log(n/d)/n. What is wanted is where it stays met."""
    problem, reached = plain.problem, plain.problem.subject_to[-1]
    size = problem.bound
    if problem.tune[1:]:
        is_negative = plain.value_of(reached.left, best) <= 0
        return best, [f"The bound is not positive at this {size}, so a larger one may be needed."] * bool(is_negative)
    logs = np.linspace(best[0], max(best[0], start[0]) + _BEYOND, _SCANNED)[None, :]
    missed = logs[0][plain.value_of(reached.left, logs) > plain.value_of(reached.right, logs) * (1 + 2 * _SLACK)]
    if not missed.size or plain.broken(best):
        return best, []
    early = f"{size} = {plain.named(best)[size.name]:.6g} meets the target, but some larger {size} miss it."
    later = plain.within([Relation(sympy.exp(sympy.Float(missed[-1]), evaluate=False), "<=", size)])
    found = later.best(missed[-1:] + 1)
    if later.broken(found):
        return best, [early]
    return found, [f"{early} The size that is given is the least beyond those."]


def _of_the_reading(problem: Problem, sizes: _Values) -> Iterator[str]:
    """How the numbers differ from those of the problem as it was typed."""
    if not problem.exact or problem.soft or any("~" in relation.sign for relation in problem.subject_to):
        yield "The problem is known only up to factors, such as those of O(...) or ≲. They are taken as 1 here."
    if problem.slack:
        yield "These are values of the upper bound that is shown. The bound as typed is smaller."
    for fact in problem.assume:
        room = replace(fact.right - fact.left, sizes)
        is_broken = {"<=": room.is_negative, "<": room.is_nonpositive, "=": room.is_nonzero}.get(fact.sign)
        if is_broken:
            yield f"This size breaks the assumption {_shown(fact)}."


def _of_the_search(search: _Search, start: Any, best: Any) -> Iterator[str]:
    for relation in search.broken(start):
        if "~" not in relation.sign:
            yield f"The asymptotic tuning breaks {_shown(relation)} at this size."
    if search.log_bound(start) == _WORST:
        yield "The bound has no positive finite value at the asymptotic tuning at this size."
    for relation in search.broken(best):
        yield f"No tuning was found that meets {_shown(relation)} at this size."
    for relation in search.equations:
        yield f"Along {_shown(relation)} the search is only local, so a better tuning may have been missed."
    for step in sorted(search.formula.atoms(sympy.floor, sympy.ceiling), key=str):
        inside = np.array([search.value_of(step.args[0], logs) for logs in (start, best)], float)
        if step.has(*search.problem.tune) and np.any(np.abs(inside - np.rint(inside)) < _SLACK * inside):
            yield f"A tuning is at a jump of {format_rate(step)}, so its value may be that of the other side."
    for end in (ends := search.open_ends(best)):
        yield f"The bound does not rise as {end}, so the tuning that was found is not the only one, or not the best."
    for symbol in () if ends else search.flat_in(best):
        yield f"The bound barely changes with {symbol} here, so its best value may be far from the one given."
    for log in _tuned_logs(search):
        is_large_in_the_rate = abs(search.value_of(log, start)) >= 1 or not log.has(sympy.Add)
        if is_large_in_the_rate and abs(search.value_of(log, best)) < 1:
            yield f"{format_rate(log)} is below 1 at the tuning that was found, while the rate counts it as at least 1."
    if abs(search.log_bound(best)) > _EDGE or not search.is_accurate(best) or search.rests_on_rounding(best):
        yield "These numbers are not reliable: they are beyond the range or the precision of floating point."


def best_at_size(
    problem: Problem, choice: Mapping[str, Expr], sizes: _Values, implied: Sequence[Relation], *, is_size: bool
) -> NumericalTuning:
    used = problem.bound.free_symbols.union(*(item.symbols for item in problem.subject_to))
    used |= set().union(*(value.free_symbols for value in (*sizes.values(), *choice.values())))
    used |= problem.polylog_power.free_symbols if problem.bound.has(Polylog) else set()
    if missing := sorted(map(str, used - problem.variables)):
        raise InputError(f"The best tuning at one size needs a number for {', '.join(missing)} too.")
    with np.errstate(all="ignore"):
        search = _Search(problem, sizes, [*problem.subject_to, *implied])
        formulas = (_written_out(choice[symbol.name], problem) for symbol in problem.tune)
        start = np.array([np.log(_evaluator(formula)(search.sizes)) for formula in formulas], float)
        if np.any(start > _EDGE):
            raise InputError("The asymptotic tuning is too large for a floating-point number at this size.")
        if not np.all(np.isfinite(start)):
            raise InputError("The asymptotic tuning has no positive floating-point value at this size.")
        search = search.within(_before_the_poles(search, start))
        best, warnings = _best_with_large_logs(search, start) or _best_while_positive(search, start)
        if search.log_bound(best) == _WORST:
            raise InputError("No tuning was found at which the bound has a positive floating-point value at this size.")
        if is_size:
            best, later = _lasting_size(search, start, best)
            warnings += later
        warnings += [*_of_the_search(search, start, best), *_of_the_reading(problem, sizes)]
        return NumericalTuning(
            search.named(best), search.value(best), search.named(start), search.value(start), tuple(warnings)
        )
