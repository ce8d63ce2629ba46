"""Ways for several asymptotic variables to go to their limits together, within the assumptions."""

import itertools
import random
from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.courses import FAR, REACHES, Course, Reach, Trend
from besovicl.checker.question import Question
from besovicl.checker.samples import isolated
from besovicl.formula import Relation

# Each other variable is a power of the leading one. The first powers keep clear of ties between terms; later ones meet
# them. A power of the leader's logarithm makes the leader exponentially larger.
_FIRST_POWERS = tuple(map(sympy.Rational, ["18/17", "3/7", "9"]))
_LATER_POWERS = tuple(map(sympy.Rational, ["1", "2", "17/12", "1/13", "7/9", "23/10", "1/2", "3", "3/2", "2/3"]))
_LOG_POWER = sympy.Rational(5, 4)
PATHS_PER_LEADER = len(_FIRST_POWERS) + 2
_FIXED = sympy.Integer(16)
_MOST_TRIALS = 120
_ALLOWED_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,)}


def comparison(course: Course, relation: Relation, tuning: Point) -> tuple[bool | None, Reach]:
    """Whether a relation holds with its constants, at the largest size that tells its sides apart.

    Sides that agree at every size count as equal. One size is not enough where there is a sum or an exponential:
    1 + 1/sqrt(n) and 1 + 1/n agree in all the bits that are computed far out.
    """
    formulas = sympy.Tuple(relation.left, relation.right, *tuning.values(), *course.path.values())
    parts = [*formulas.atoms(sympy.Add), *(power.exp for power in formulas.atoms(sympy.Pow, sympy.exp))]
    may_level_off = not all(map(course.question.is_constant, parts))
    found: tuple[bool | None, Reach] = (None, FAR)
    for reach in REACHES:
        evaluator, point = course.evaluator(reach), course.point(reach, 2, tuning)
        try:
            sign = evaluator.sign(relation.left, relation.right, point, literal=True)
            if sign is not None:
                return sign in _ALLOWED_SIGNS[relation.sign], reach
            if found[0] is None and evaluator.log_ratio(relation.left, relation.right, point, literal=True).is_tight:
                found = (0 in _ALLOWED_SIGNS[relation.sign], reach)
        except UndefinedError:
            return (False, reach) if found[0] is None else found
        if found[0] is not None and not may_level_off:
            break
    return found


def holds_at_last(course: Course, relation: Relation, tuning: Point) -> bool | None:
    return comparison(course, relation, tuning)[0]


def _satisfies(course: Course, relation: Relation) -> bool:
    if "~" not in relation.sign:
        return bool(holds_at_last(course, relation, {}))
    trend = course.follow(relation.left, relation.right, {}).trend
    return (trend is Trend.LEVEL and not relation.is_negligible) or (trend is Trend.FALLS and relation.sign == "<~")


def _between_variables(question: Question) -> list[Relation]:
    return [relation for relation in question.assume if not question.variables.isdisjoint(relation.symbols)]


def is_admissible(course: Course) -> bool:
    """Whether the path satisfies the assumptions, and keeps each variable on the side that was declared."""
    question, one = course.question, sympy.S.One
    sides = [
        Relation(one, "<~", variable) if variable in question.grow else Relation(variable, "<~", one)
        for variable in course.path
    ]
    return all(_satisfies(course, relation) for relation in (*_between_variables(question), *sides))


def _speeds(question: Question, base: Expr, variable: Expr) -> list[Expr]:
    large = base if base in question.grow else 1 / base
    speeds = [*(large**power for power in _FIRST_POWERS), sympy.log(large) ** _LOG_POWER, _FIXED]
    speeds += [large**power for power in _LATER_POWERS]
    return speeds if variable in question.grow else [1 / speed for speed in speeds]


def _on_edges(question: Question, path: dict[Expr, Expr], draws: random.Random) -> dict[Expr, Expr]:
    """Move variables onto the equalities among the assumptions, and at random onto an edge of the inequalities."""
    solved: dict[Expr, Expr] = {}
    for relation in _between_variables(question):
        if relation.sign not in ("=", "~") and draws.random() < 0.6:
            continue
        left, right = relation.left.xreplace(solved), relation.right.xreplace(solved)
        movable = sorted((left.free_symbols | right.free_symbols) & path.keys(), key=str)
        draws.shuffle(movable)
        for variable in movable:
            value = isolated(left, right, variable)
            if value is not None:
                solved = {other: known.xreplace({variable: value}) for other, known in solved.items()}
                solved[variable] = value
                break
    return path | {variable: value.xreplace(path) for variable, value in solved.items()}


def _candidates(question: Question, seed: int) -> Iterator[tuple[Expr, dict[Expr, Expr]]]:
    """Each variable leads in turn. The first of the others takes every speed in turn, and the rest are drawn."""
    draws, scales = random.Random(seed), question.scales
    for trial in range(_MOST_TRIALS):
        turn, step = divmod(trial, PATHS_PER_LEADER)
        base = scales[(turn + seed) % len(scales)]
        place = turn // len(scales) * PATHS_PER_LEADER + step
        path = {}
        for index, variable in enumerate(other for other in scales if other != base):
            speeds = _speeds(question, base, variable)
            path[variable] = draws.choice(speeds) if index else speeds[place % len(speeds)]
        yield base, _on_edges(question, path, draws)


def _distinct_courses(question: Question, values: Point, seed: int) -> Iterator[Course]:
    seen = []
    for base, path in _candidates(question, seed) if question.scales[1:] else [(question.scales[0], {})]:
        if (base, path) not in seen:
            seen.append((base, path))
            yield Course(question, values, base, path)


def courses(question: Question, values: Point, count: int, seed: int = 0) -> list[Course]:
    """Up to `count` admissible courses with these values of the constants."""
    return list(itertools.islice(filter(is_admissible, _distinct_courses(question, values, seed)), count))
