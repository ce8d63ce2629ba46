"""Compare results with expected formulas, and with the numerical minimum."""

import json
from pathlib import Path

import sympy

from besovicl.formula import parse_bound
from tests.rates import oracle

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
OPTIONS = ("tune", "grow", "shrink", "assume", "subject_to")


def options(case):
    return {name: case[name] for name in OPTIONS if name in case}


def same(expression, text, **values):
    """Whether a formula equals the text, at three unrelated points."""
    expected = parse_bound(text)
    names = sorted({symbol.name for symbol in expression.free_symbols | expected.free_symbols})
    for shift in (1, 2, 3):
        point = {name: sympy.Rational(sympy.prime(7 * index + shift + 9), 7) for index, name in enumerate(names)}
        left, right = (oracle.at_numbers(side, point | values).evalf(30) for side in (expression, expected))
        if abs(left - right) > 1e-20 * abs(right):
            return False
    return True


def agrees(result, parameters=None, powers=None):
    """Whether the rate is the numerical minimum, and the tuning is allowed and attains it."""
    limits = [relation.lts / relation.gts for relation in result.subject_to]
    limits += [1 / log.args[0] for log in result.bound.atoms(sympy.log) if str(log.args[0]) in result.choice]
    powers = {str(result.grow[0]): 1} | (powers or {})
    return oracle.agrees(result.bound, limits, result.rate, result.choice, parameters or {}, powers)
