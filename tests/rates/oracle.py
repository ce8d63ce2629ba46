"""Numerical minimisation that shares no code with the optimiser.

Every quantity is held as its logarithm, so n can be e^(10^9). A rate is right if the gap between its logarithm and
that of the minimum is the same at two very different sizes.
"""

import functools
import math

import numpy as np
import scipy.optimize
import sympy

SIZES = (1e4, 1e9)
# Between the sizes, log log n grows by 11.5, so this finds an error of 0.07 in the power of log n.
DRIFT = 0.8


def compiled(node):
    """The logarithm of a positive formula, as a function of a dict of the logarithms of its symbols."""
    if node.is_number:
        value = float(sympy.log(abs(node)))
        return lambda _: value
    if node.is_Symbol:
        return lambda logs: logs[node.name]
    if node.is_Pow and node.exp.is_number:
        base, power = compiled(node.base), float(node.exp)
        if isinstance(node.base, sympy.log) and node.exp.is_even and node.base.args[0].is_Mul:
            base = compiled(sympy.Max(node.base, sympy.log(1 / node.base.args[0]), evaluate=False))
        return lambda logs: power * base(logs)
    if node.is_Pow or isinstance(node, sympy.exp):
        return _plain(node.exp * sympy.log(node.base) if node.is_Pow else node.args[0])
    if isinstance(node, sympy.Piecewise):
        (value, condition), *rest = node.args
        if condition is sympy.true:
            return compiled(value)
        small, large, first = (compiled(part) for part in (condition.lts, condition.gts, value))
        other = compiled(sympy.Piecewise(*rest, evaluate=False))
        return lambda logs: np.where(small(logs) <= large(logs), first(logs), other(logs))
    if node.is_Add:  # Subtracted terms are allowed only where they are negligible.
        node = sympy.Add(*(term for term in node.args if term.as_coeff_Mul()[0] > 0), evaluate=False)
        if not node.is_Add:
            return compiled(node)
    parts = [compiled(part) for part in node.args]
    if isinstance(node, sympy.log):
        floor = 1e-300 if node.args[0].as_coeff_Add()[0] == 1 else 1.0
        if floor < 1:
            inner = compiled(node.args[0] - 1)
            return lambda logs: np.minimum(inner(logs), np.log(np.maximum(inner(logs), 1)))
        return lambda logs: np.log(np.maximum(parts[0](logs), floor))
    if isinstance(node, sympy.Abs):
        return compiled(sympy.Max(node.args[0], sympy.log(1 / node.args[0].args[0]), evaluate=False))
    if isinstance(node, sympy.floor):
        return parts[0]
    if isinstance(node, sympy.ceiling):
        return lambda logs: np.maximum(parts[0](logs), 0)
    join = {sympy.Add: np.logaddexp, sympy.Mul: np.add, sympy.Max: np.maximum, sympy.Min: np.minimum}[node.func]
    return lambda logs: functools.reduce(join, (part(logs) for part in parts))


def _plain(exponent):
    """The value itself, for an exponent."""
    terms = []
    for term in sympy.Add.make_args(exponent):
        weight, rest = term.as_independent(*term.free_symbols)
        terms.append((float(weight), compiled(rest)))
    return lambda logs: sum(weight * np.exp(np.minimum(size(logs), 300)) for weight, size in terms)


def _nested_search(objective, count, reach, chosen=()):
    """A grid that closes in on each variable in turn, for every value of the earlier ones at once."""
    if len(chosen) == count:
        return objective(chosen)
    chosen = tuple(item[..., None] for item in chosen)
    shape = np.broadcast_shapes(*(item.shape for item in chosen))[:-1]
    low, high = np.full((*shape, 1), -math.asinh(reach)), np.full((*shape, 1), math.asinh(reach))
    steps = np.linspace(0, 1, 201 if count == 1 else 25)
    while True:
        grid = low + (high - low) * steps
        values = _nested_search(objective, count, reach, (*chosen, np.sinh(grid)))
        best = np.broadcast_to(values, grid.shape).argmin(axis=-1)[..., None]
        if np.max(high - low) < 1e-12:
            return np.broadcast_to(values, grid.shape).min(axis=-1)
        low, high = (np.take_along_axis(grid, np.clip(best + step, 0, len(steps) - 1), -1) for step in (-1, 1))


def _ellipsoid(objective, count, reach):
    """The ellipsoid method. In logarithms the bounds are convex but for their log factors."""
    centre, axes, visited = np.zeros(count), reach * np.eye(count), []
    probes = 1e-2 * np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
    for _ in range(int(2 * count * (count + 1) * math.log(reach * 1e3))):
        values = objective(tuple((centre + probes).T))
        visited.append((values[0], tuple(centre)))
        slope = axes.T @ (values[1 : count + 1] - values[count + 1 :])
        if not np.linalg.norm(slope):
            break
        slope /= np.linalg.norm(slope)
        step = axes @ slope
        centre = centre - step / (count + 1)
        squeeze = 1 - math.sqrt((count - 1) / (count + 1))
        axes = count / math.sqrt(count**2 - 1) * (axes - squeeze * np.outer(step, slope))
    start = np.array(min(visited)[1])
    simplex = np.vstack([np.zeros(count), 10 * np.eye(count)])
    options = {"initial_simplex": simplex, "xatol": 1e-2, "fatol": 1e-2}
    return scipy.optimize.minimize(
        lambda shift: objective(tuple(start + shift)), simplex[0], method="Nelder-Mead", options=options
    ).fun


def at_numbers(expression, parameters):
    """Put numbers for the parameters, choosing among cases on the way."""
    if isinstance(expression, sympy.Piecewise):
        pieces = [(value, at_numbers(condition, parameters)) for value, condition in expression.args]
        pieces = [(at_numbers(value, parameters), test) for value, test in pieces if test is not sympy.false]
        return pieces[0][0] if pieces[0][1] is sympy.true else sympy.Piecewise(*pieces, evaluate=False)
    if expression.is_Symbol:
        return sympy.Rational(parameters[expression.name]) if expression.name in parameters else expression
    if not expression.args:
        return expression
    arguments = [at_numbers(part, parameters) for part in expression.args]
    if type(expression).__name__ == "polylog":
        return sympy.Add(*map(sympy.log, arguments)) ** sympy.Rational(parameters["kappa"])
    lazy = isinstance(expression, sympy.Min | sympy.Max | sympy.Rel) and any(part.free_symbols for part in arguments)
    return expression.func(*arguments, evaluate=False) if lazy else expression.func(*arguments)


def gaps(bound, limits, rate, choice, parameters, powers):
    """At each size: log(minimum / rate), log(bound at the choice / rate), and the log of the worst violation.

    `limits` are ratios that must be at most 1, and each asymptotic variable is n to its entry of `powers`.
    """
    names, steep = list(choice), bound.has(sympy.exp)
    bound, rate = (compiled(at_numbers(item, parameters)) for item in (bound, rate))
    limits = [compiled(at_numbers(limit, parameters)) for limit in limits]
    rows = []
    for size in SIZES:
        scales = {name: float(power) * size + math.copysign(3, power) for name, power in powers.items()}

        def violation(logs):
            return sum((np.maximum(limit(logs), 0) for limit in limits), 0.0)

        def objective(point, scales=scales, size=size):
            logs = scales | dict(zip(names, point, strict=True))
            return bound(logs) + 50 * (size if steep else 1) * violation(logs)

        search = _nested_search if len(names) < 3 else _ellipsoid
        least = search(objective, len(names), 300 * size)
        logs = scales | {name: compiled(at_numbers(choice[name], parameters))(scales) for name in names}
        rows.append((least - rate(scales), bound(logs) - rate(scales), violation(logs)))
    return np.array(rows, dtype=float)


def agrees(bound, limits, rate, choice, parameters, powers):
    small, large = gaps(bound, limits, rate, choice, parameters, powers)
    return bool(np.all(np.abs(large - small)[:2] < DRIFT) and large[2] - small[2] < DRIFT)
