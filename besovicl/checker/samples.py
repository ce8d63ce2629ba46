"""Values of the constants that satisfy every assumption, found by seeded trial."""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence

import sympy
from sympy import Expr

from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.evaluator import Evaluator
from besovicl.checker.question import Question

# Moderate values keep the constants of a bound small beside its logarithms. Odd fractions avoid coincidences.
_MODERATE = tuple(map(sympy.Rational, ["2/7", "2/5", "3/5", "5/6", "6/5", "10/7", "7/4", "7/3", "13/4", "9/2"]))
_EXTREME = tuple(map(sympy.Rational, ["1/200", "1/20", "1/8", "19/20", "1", "21/20", "2", "7", "12", "40", "2000"]))
# A tuning may have to be rescaled by the exponential of such a factor, and no repair goes beyond exp(300).
_FACTORS = tuple(map(sympy.Rational, ["1/200", "1/20", "1/8", "19/20", "1", "21/20", "2", "12", "200"]))
_TRIALS_PER_ROUND = 150
_INDISTINCT = 1e-25
_EVALUATOR = Evaluator().with_precisions((128,))


def isolated(left: Expr, right: Expr, symbol: Expr) -> Expr | None:
    """The value of `symbol` that makes the sides equal, if it stands in one power, logarithm or exponential."""
    gap = left - right
    rest, part = gap.as_independent(symbol, as_Add=True)
    if part.is_Add:
        rest, part = sympy.expand_mul(gap).as_independent(symbol, as_Add=True)
        part = sympy.factor_terms(part)
    if rest == 0 and right != 0:
        rest, part = sympy.S.NegativeOne, sympy.powsimp(left / right)
    weight, core = part.as_independent(symbol, as_Add=False)
    if weight == 0 or rest == 0 or not core.has(symbol):
        return None
    value = -rest / weight
    if core == symbol:
        return value
    if isinstance(core, sympy.log):
        return isolated(core.args[0], sympy.exp(value), symbol)
    base, exponent = core.as_base_exp()
    if exponent != 1 and not exponent.has(symbol):
        return isolated(base, value ** (1 / exponent), symbol)
    if not base.has(symbol):
        return isolated(exponent, sympy.log(value) / sympy.log(base), symbol)
    return None


def _solved(equations: Iterable[Expr]) -> dict[Expr, Expr]:
    """One symbol of each equation in terms of those that stay free, where that can be done."""
    solved: dict[Expr, Expr] = {}
    for equation in equations:
        left, right = equation.lhs.xreplace(solved), equation.rhs.xreplace(solved)
        for symbol in sorted((left - right).free_symbols, key=str):
            value = symbol * 0 if (left, right) == (symbol, 0) else isolated(left, right, symbol)
            if value is not None:
                solved = {other: known.xreplace({symbol: value}) for other, known in solved.items()} | {symbol: value}
                break
    return solved


def _alternatives(condition: Expr) -> list[tuple[Expr, ...]]:
    """A condition that is a union of intersections, as a list of lists of comparisons."""
    return [sympy.And.make_args(part) for part in sympy.Or.make_args(condition)]


def _meets(condition: Expr, values: Point) -> bool:
    try:
        outcome = _EVALUATOR.holds(condition, values)
        if outcome is None and condition.is_Relational and condition.rel_op in ("==", "<=", ">="):
            # Irrational sides cannot be told to be equal. Agreement in every bit that was computed stands for it.
            gap = _EVALUATOR.value(condition.lhs - condition.rhs, values)
            return gap.upper - gap.lower < _INDISTINCT
    except UndefinedError:
        return False
    return bool(outcome)


def _facts(question: Question) -> list[Expr]:
    exact = [relation for relation in question.assume if "~" not in relation.sign]
    return [relation.to_sympy() for relation in exact if question.variables.isdisjoint(relation.symbols)]


def is_allowed(question: Question, condition: Expr, values: Point) -> bool:
    """Whether the values are positive, or zero where they may be, and satisfy the assumptions and the condition."""
    signs = [(sympy.Gt if symbol.is_positive else sympy.Ge)(symbol, 0, evaluate=False) for symbol in values]
    if not all(_meets(fact, values) for fact in (*_facts(question), *signs)):
        return False
    return any(all(_meets(part, values) for part in parts) for parts in _alternatives(condition))


def _meant_positive(question: Question) -> list[Expr]:
    """A constant such as log(1/delta) is meant to be positive, unless the assumptions say otherwise."""
    logs = [
        log
        for log in sympy.Tuple(*question.formulas).atoms(sympy.log)
        if log.free_symbols and question.is_constant(log)
    ]
    return [sympy.Gt(log.args[0], 1, evaluate=False) for log in logs]


def _trials(symbols: Sequence[Expr], facts: Sequence[Expr], pool: Sequence[Expr], seed: int) -> Iterator[Point]:
    """Random values. Each symbol first keeps to those that satisfy the facts about it alone."""
    solved = _solved(fact for fact in facts if isinstance(fact, sympy.Eq))
    pools = {}
    for symbol in symbols:
        own = [fact for fact in facts if fact.free_symbols == {symbol}]
        edges = [number for fact in own for number in fact.args if number.is_Rational and number > 0]
        near_edges = [edge * sympy.Rational(step, 16) for edge in edges for step in (15, 17, 25)]
        suitable = [value for value in (*pool, *near_edges) if all(_meets(fact, {symbol: value}) for fact in own)]
        pools[symbol] = suitable or pool
    draws = random.Random(seed)
    for _ in range(_TRIALS_PER_ROUND):
        values = {symbol: draws.choice(pools[symbol]) for symbol in symbols if symbol not in solved}
        yield values | {symbol: value.xreplace(values) for symbol, value in solved.items()}


def parameter_values(question: Question, condition: Expr, formulas: Iterable[Expr], count: int) -> list[Point]:
    """Up to `count` different allowed values for the constants of the question and of further formulas."""
    mentioned = set().union(*(formula.free_symbols for formula in (*question.formulas, condition, *formulas)))
    symbols = sorted(mentioned - question.variables, key=str)
    wished = _meant_positive(question)
    rounds = [(_MODERATE, wished), (_MODERATE + _EXTREME, wished)]
    if wished:
        rounds.append((_MODERATE + _EXTREME, []))
    found: list[Point] = []
    for seed, (pool, wishes) in enumerate(rounds):
        streams = [
            _trials(symbols, [*_facts(question), *parts, *wishes], pool, seed) for parts in _alternatives(condition)
        ]
        for values in itertools.chain.from_iterable(zip(*streams, strict=True)):
            is_wished = all(_meets(wish, values) for wish in wishes)
            if is_wished and values not in found and is_allowed(question, condition, values):
                found.append(values)
            if len(found) == count or (found and not symbols):
                return found
        if found:
            break
    return found


def extreme_values(question: Question, condition: Expr, values: Point) -> Iterator[Point]:
    """The values with the constant factors of the constraints all as small as is allowed, and all as large.

    Whether a tuning meets exp(-n h) <= 100 a depends on a side of 1/100 that moderate values do not reach.
    """
    exact = [limit for limit in question.subject_to if "~" not in limit.sign]
    factors = set().union(*(limit.symbols for limit in exact)) & values.keys() - question.in_exponents
    wishes = [wish for wish in _meant_positive(question) if _meets(wish, values)]
    for pool in (_FACTORS, _FACTORS[::-1]) if factors else ():
        moved = values
        for symbol in sorted(factors, key=str):
            trials = ({**moved, symbol: value} for value in pool)
            allowed = (trial for trial in trials if all(_meets(wish, trial) for wish in wishes))
            moved = next((trial for trial in allowed if is_allowed(question, condition, trial)), moved)
        if moved != values:
            yield moved
