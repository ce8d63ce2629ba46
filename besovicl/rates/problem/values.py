"""Put numbers for parameters, tie asymptotic variables together, or give them sizes."""

import dataclasses
from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, require_instance
from besovicl.formula import Formula, canonical_name, mentions, read_formula, replace
from besovicl.formula.printing import format_rate
from besovicl.rates.problem.statement import Problem

_LEAST_SIZE = 3
_INFINITY = ("oo", "inf", "infty", "infinity")


def _check(problem: Problem, symbol: Expr, value: Expr) -> None:
    shown = format_rate(value)
    if symbol in problem.tune or value.free_symbols & set(problem.tune):
        raise InputError(f"{symbol} = {shown} involves a tuning variable. To judge a tuning, give it with a claim.")
    if str(value) in _INFINITY:
        raise InputError(f"{symbol} must be finite; got {shown}. To let it tend to infinity, name it in grow.")
    if value.is_negative or (value.is_zero and symbol.is_positive):
        raise InputError(f"{symbol} must be positive, unless assumed >= 0; got {shown}.")
    if symbol in value.free_symbols or (symbol not in problem.scales and not problem.is_constant(value)):
        raise InputError(f"{symbol} cannot be set to {shown}. To let a constant vary, name it in grow or shrink.")


def _check_orders_still_hold(problem: Problem, symbol: Expr, value: Expr) -> None:
    """The sum of 1/j up to d was replaced by log(d), which is 0 at d = 1."""
    limit = value.subs(dict.fromkeys(problem.grow, sympy.oo))
    if symbol not in problem.grow or not (_LEAST_SIZE - limit).is_positive:
        return
    for reading in problem.readings:
        if reading.kind == "order" and canonical_name(symbol.name) in mentions(reading.text):
            raise InputError(f"{reading.message} That needs a large {symbol}, so write its value into the formula.")


def _check_names_one_symbol(problem: Problem, symbol: Expr) -> None:
    """An option spells φ and ϕ alike."""
    fonts, key = problem.vocabulary().fonts, canonical_name(symbol.name)
    if f"{key}_var" in fonts or (fonts.get(key) == "var" and f"{key}_plain" in fonts):
        raise InputError(f"'{key}' is written in two styles, so it is unclear which gets the value. Rename one.")


def _may_be_near_one(argument: Expr, problem: Problem) -> bool:
    return problem.is_constant(sympy.cancel(argument)) or bool(argument.xreplace(problem.ends).is_positive)


def _check_is_a_value(problem: Problem, symbol: Expr, formula: Formula, others: Sequence[Expr]) -> None:
    """T = Θ(n²) will do for T = n² where a factor on T is harmless. T = O(n²) is only a limit."""
    if not formula.orders and not formula.soft:
        return
    formulas = sympy.Tuple(problem.formulas, *others)
    differences = (total for total in formulas.atoms(sympy.Add) if not total.is_positive)
    powers = (power for power in formulas.atoms(sympy.Pow, sympy.exp) if not problem.is_constant(power.exp))
    at_value = {symbol: formula.expression}
    logs = (log for log in formulas.atoms(sympy.log) if _may_be_near_one(log.args[0].xreplace(at_value), problem))
    sides = (side for item in problem.assume + problem.subject_to for side in (item.left, item.right))
    is_sensitive = sympy.Tuple(*powers, *logs, *differences, *sides).has(symbol)
    if formula.soft or formula.orders != {"Theta"} or is_sensitive or problem.is_constant(formula.expression):
        raise InputError(f"An order does not fix {symbol} well enough here. Give its value, or a limit in assume.")


def _check_no_range_is_empty(problem: Problem, given: Mapping[Expr, Expr]) -> None:
    """The order of the sum of 1/k from 2 to K is no order of that sum at K = 1."""
    for part, ends in problem.vocabulary()._found.ranges.items():
        length = (ends.right - ends.left).xreplace(given)
        if length.is_negative or (length.is_zero and ends.sign == "<"):
            raise InputError(f"At these values the range of {part} is empty. Write them into the formula.")


def _turned_round(problem: Problem, tied: Mapping[Expr, Expr]) -> list[str]:
    """A note on each tie that takes a variable the other way, as T = 1/n does."""
    ends = problem.ends
    return [
        f"Along {symbol} = {format_rate(value)}, {symbol} goes the opposite way to the one that was declared."
        for symbol, value in tied.items()
        if symbol in ends and {ends[symbol], value.xreplace(ends)} in ({0, sympy.oo}, {0, sympy.zoo})
    ]


def specialised(
    problem: Problem, values: Mapping[str, object], others: Sequence[Expr] = ()
) -> tuple[Problem, dict[Expr, Expr], dict[Expr, Expr]]:
    """The problem with values put in; those values; and the sizes, if every asymptotic variable is given one.

    `others` are further formulas that the values will go into.
    """
    require_instance("at", values, Mapping, "{'alpha': 1}")
    if not values:
        return problem, {}, {}
    formulas = {problem.symbol(name): read_formula(value, problem.vocabulary()) for name, value in values.items()}
    for symbol, formula in formulas.items():
        _check_names_one_symbol(problem, symbol)
        _check_is_a_value(problem, symbol, formula, others)
    if any(formula.orders for formula in formulas.values()):
        problem = dataclasses.replace(problem, exact=False)
    given = {symbol: formula.expression for symbol, formula in formulas.items()}
    # The default n is dropped from a bound that lacks it, and comes back with m = 4 n.
    named = sympy.Tuple(*given.values()).free_symbols - problem.symbols
    returning = [symbol for symbol in sorted(named, key=str) if problem.vocabulary().direction(symbol) == 1]
    problem = dataclasses.replace(problem, grow=(*problem.grow, *returning))
    constants = {symbol: value for symbol, value in given.items() if symbol not in problem.scales}
    given = {symbol: replace(value, constants) for symbol, value in given.items()}
    for symbol, value in given.items():
        _check(problem, symbol, value)
        _check_orders_still_hold(problem, symbol, value)
    _check_no_range_is_empty(problem, given)
    sizes = {
        symbol: given[symbol] for symbol in problem.scales if symbol in given and problem.is_constant(given[symbol])
    }
    tied = {symbol: value for symbol, value in given.items() if symbol not in sizes}
    for symbol, value in tied.items():
        if value.free_symbols & tied.keys():
            raise InputError(f"Give {symbol} in terms of symbols that are not themselves being set.")
    narrowed = problem.substituted(tied)
    narrowed = dataclasses.replace(narrowed, notes=(*narrowed.notes, *_turned_round(problem, tied)))
    if set(narrowed.scales) - sizes.keys():  # Some variable still varies, so the others are now constants.
        return narrowed.substituted(sizes), {key: replace(value, sizes) for key, value in given.items()}, {}
    return narrowed, tied, sizes
