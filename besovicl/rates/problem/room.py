"""Constraints whose sides agree to first order, so that the room they leave is of smaller order than either side.

Orders read 1 + h <= 1 + 1/n as h ≲ 1, and cannot see that N + M <= n with N >= n - sqrt(n) leaves only sqrt(n) to M.
Such a limit is found by solving for each variable twice: in the constraints as typed, and with each loosened by a
factor. Where the two values differ in order, the constant 1 in the constraint sets the rate.
"""

import itertools
from collections.abc import Mapping

import sympy
from sympy import Expr

from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.problem.chaining import Chained, Stop, eliminating, may_level_off, stops
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.isolation import exact_parts
from besovicl.rates.problem.statement import Problem, exponents_of
from besovicl.rates.problem.sums import at_most
from besovicl.rates.problem.taylor import tends_to_zero
from besovicl.rates.problem.translate import Translator, outside_class

CLEAR_OF_ONE = sympy.Rational(101, 100)


def hidden_limits(translator: Translator, constraints: Mapping[Relation, Expr]) -> dict[Relation, Expr]:
    """Limits that follow from the constraints only with their constants, each named as one of those is."""
    inequalities, limits = _consequences(translator, constraints), {}
    for symbol in translator.problem.tune:
        for stop in stops(translator, inequalities, symbol):
            if (limit := _limit(translator, symbol, stop)) is not None:
                limits[limit] = stop.names[-1]
    return limits


def check_logs(translator: Translator, constraints: Mapping[Relation, Expr], *formulas: Expr) -> None:
    """Refuse a logarithm that the relations alone force towards 0, as N <= 1 + 1/n does to log N."""
    problem = translator.problem
    logs = [log for log in sorted(sympy.Tuple(*formulas).atoms(sympy.log), key=str) if not log.has(sympy.Add)]
    _check_no_log_is_zero(problem, logs)
    assumed = {item: item.to_sympy() for item in problem.assume if not problem.variables.isdisjoint(item.symbols)}
    inequalities = _consequences(translator, {**assumed, **constraints}) if logs else []
    for log in logs:
        for symbol, power in (factor.as_base_exp() for factor in sympy.Mul.make_args(log.args[0])):
            for stop in stops(translator, inequalities, symbol) if symbol in problem.variables else ():
                if not power.is_number or stop.side * power < 0 or not may_level_off(translator, stop.value):
                    continue
                largest = translator.try_signed(log.args[0].xreplace({symbol: stop.value}) - 1)
                if largest and largest.sign > 0 and tends_to_zero(translator, largest.size):
                    shown = " and ".join(map(format_rate, stop.names))
                    advice = "Write that as 1 + x, with x a variable"
                    raise outside_class(log, f"{shown} forces its argument towards 1. {advice}")


def _check_no_log_is_zero(problem: Problem, logs: list[Expr]) -> None:
    for fact, log in itertools.product(problem.assume, logs):
        if fact.sign != "=" or problem.is_constant(log):
            continue
        if log.args[0] in (fact.left / fact.right, fact.right / fact.left):
            raise outside_class(log, f"{format_rate(fact.to_sympy())} makes it 0. Write the formula without it")


def _consequences(translator: Translator, relations: Mapping[Relation, Expr]) -> list[Chained]:
    """The exact inequalities, and what they say without each tuning variable; none if all are products of powers."""
    parts = [(part, name) for relation, name in relations.items() for part in exact_parts(relation)]
    if not any(may_level_off(translator, part.left, part.right) for part, _ in parts):
        return []
    return eliminating(translator, parts, translator.problem.tune)


def _check_exponent_has_room(translator: Translator, symbol: Expr, stop: Stop) -> None:
    """m e^N <= n leaves log(n/m) to N. Nobody typed that logarithm, so it may not count as at least 1."""
    problem = translator.problem
    if stop.side < 0 or sympy.Tuple(*stop.names).has(sympy.log) or stop.value.has(*problem.tune):
        return
    for log in sorted(stop.value.atoms(sympy.log), key=str):
        tied = [fact for fact in problem.assume if len(fact.symbols & log.free_symbols & problem.variables) > 1]
        ratios = (log.args[0], 1 / log.args[0])
        if tied and not any(at_most(translator, CLEAR_OF_ONE, ratio) for ratio in ratios):
            reason = f"it is the room for {symbol}, and may tend to 0. Keep it away, as 2*m <= n does for log(n/m)"
            raise outside_class(log, reason)


def _limit(translator: Translator, symbol: Expr, stop: Stop) -> Relation | None:
    _check_exponent_has_room(translator, symbol, stop)
    room = translator.try_signed(stop.value)
    if room is None:
        if stop.side > 0 and stop.value.is_Add and stop.value.free_symbols.isdisjoint(translator.problem.tune):
            reason = f"it is the room for {symbol}, and may cancel. Keep its sides apart, as 2*m <= n does for n - m"
            raise outside_class(stop.value, reason)
        return None
    logs = stop.value.atoms(sympy.log)
    has_true_sign = all(map(translator.problem.is_constant, logs))  # Any other logarithm only counts as positive.
    if room.sign <= 0:
        if stop.side > 0 and has_true_sign:
            listed = " and ".join(map(format_rate, stop.names))
            raise InfeasibleError(f"No tuning meets the constraints {listed}: they leave no room for {symbol}.")
        return None
    loose = translator.try_signed(stop.loosened)
    # No constant factor shows in the order of exp(-x) <= c, which still says that x is at least a constant.
    is_behind_an_exponential = bool(logs) and has_true_sign and exponents_of(*stop.names).has(symbol)
    if loose is not None and loose.sign > 0 and not is_behind_an_exponential:
        smaller, larger = (loose.size, room.size) if stop.side > 0 else (room.size, loose.size)
        if forms.below(translator.domain, smaller, larger):
            return None
    size = forms.rate_expression(translator.domain, room.size)
    return Relation(symbol, "<~", size) if stop.side > 0 else Relation(size, "<~", symbol)
