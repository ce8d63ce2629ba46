"""The numerical witness: hold a rate, or a comparison of orders, against the formulas as they were parsed."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import sympy
from sympy import Expr

from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.courses import DRIFT_SIZE, FAR, NEAR, REACHES, SIZE, Course, Drift, Reach, Reading, Trend
from besovicl.checker.distant import across_logarithms
from besovicl.checker.joint import can_meet_together
from besovicl.checker.mending import Moves, broken_constraint, directions, last_log, moved
from besovicl.checker.paths import PATHS_PER_LEADER, comparison, courses, holds_at_last, is_admissible
from besovicl.checker.question import Answer, Question
from besovicl.checker.samples import extreme_values, is_allowed, parameter_values
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate

NAME = "numerical witness"
_PARAMETER_SETS = 2
# A sum of powers is convex in the logarithms, so a slowly growing factor finds any descent. The largest factor looks
# for the other branches of a minimum, and the constant ones matter in an exponent.
_SLOWEST_ROOT = 16
_SLOWEST_FACTOR, _SLOW_FACTOR = SIZE ** sympy.Rational(1, _SLOWEST_ROOT), sympy.sqrt(SIZE)
_FAST_FACTORS = (SIZE, sympy.exp(SIZE / 8))
_CONSTANT_FACTORS = (sympy.Rational(21, 20), sympy.Integer(2))
# A nearby tuning is followed through all sizes only if it lowers the logarithm of the bound by this much at the last.
_PROMISING = 0.7
_UNCHANGED = 1e-3


class DisagreementError(Exception):
    """The formulas contradict what was to be confirmed. The message says where."""


def _nearby(course: Course, reach: Reach) -> Iterator[Moves]:
    question = course.question
    if course.drift:
        yield from directions(question.tune, sympy.exp(DRIFT_SIZE / 2), 2)
        yield from directions(question.tune, sympy.sqrt(DRIFT_SIZE), 1)
        return
    yield from directions(
        question.tune, _SLOWEST_FACTOR if reach is FAR else _SLOW_FACTOR, 3 if len(question.tune) < 4 else 2
    )
    for factor in _FAST_FACTORS:
        yield from directions(question.tune, factor, 1)
    for factor in _CONSTANT_FACTORS:
        yield from directions([symbol for symbol in question.tune if symbol in question.in_exponents], factor, 1)


def _moves_only_logarithms(relation: Relation, moves: Moves) -> bool:
    sides = sympy.Tuple(relation.left, relation.right)
    outside = sides.xreplace({log: sympy.Dummy() for log in sides.atoms(sympy.log)})
    return not outside.has(*moves) and all(factor.has(SIZE) for factor in moves.values())


def _is_past_a_pole(course: Course, relation: Relation, tuning: Point) -> bool:
    """1/log(n/d) <= ε holds below n = d, where its bound means nothing."""
    divides = any(power.base.has(sympy.log) and power.exp.is_negative for power in relation.left.atoms(sympy.Pow))
    return divides and bool(holds_at_last(course, Relation(relation.left, "<", sympy.S.Zero), tuning))


def _touched(question: Question, moves: Moves) -> list[Relation]:
    """The constraints on what moves. In x + y >= 1, x may fall only as far as the constraints on y let that rise."""
    direct = [item for item in question.subject_to if not item.symbols.isdisjoint(moves)]
    sums = (item for item in direct if "~" not in item.sign and sympy.Tuple(item.left, item.right).has(sympy.Add))
    shared = {symbol for item in sums for symbol in item.symbols.intersection(question.tune)}
    return [item for item in question.subject_to if item in direct or ("~" not in item.sign and item.symbols & shared)]


def _stays_allowed(course: Course, tuning: Point, moves: Moves, reach: Reach) -> bool:
    """Whether a nearby tuning meets the constraints that it touches: exactly, or as well as before if in order."""
    nearby = moved(tuning, moves)
    for relation in _touched(course.question, moves):
        if "~" not in relation.sign:
            holds, seen_at = comparison(course, relation, nearby)
            is_slow = seen_at is not FAR and _moves_only_logarithms(relation, moves)
            if holds and (is_slow or REACHES.index(seen_at) > REACHES.index(reach)):
                # At smaller sizes a slowly growing factor is still a small constant, which may fit by chance.
                farther = {symbol: factor**_SLOWEST_ROOT for symbol, factor in moves.items()}
                holds = holds_at_last(course, relation, moved(tuning, farther))
            if not holds or _is_past_a_pole(course, relation, nearby):
                return False
            continue
        before, after = (last_log(course, relation.left, relation.right, item, reach) for item in (tuning, nearby))
        if not after.upper <= max(before.lower, 0) + _UNCHANGED:
            return False
        if relation.sign != "<~" and not after.lower >= min(before.upper, 0) - _UNCHANGED:
            return False
    return True


def _is_positive(course: Course, formula: Expr, tuning: Point, reach: Reach) -> bool:
    return course.evaluator(reach).sign(formula, sympy.S.Zero, course.point(reach, 2, tuning)) == 1


def _check_is_positive(course: Course, tuning: Point) -> None:
    """A tuning of 0 can leave the bound with no value, which is not the same as being out of reach."""
    for symbol in tuning:
        with contextlib.suppress(UndefinedError):
            if course.evaluator(FAR).sign(symbol, sympy.S.Zero, course.point(FAR, 2, tuning)) in (0, -1):
                raise DisagreementError(f"the tuning of {symbol} is not positive {course}")


def _keeps_to_the_assumptions(drifting: Course, condition: Expr) -> bool:
    """At the last point of a drift, and far beyond it on the way to 0 or infinity, which K <= 2^64 rules out."""
    last = drifting.point(FAR, 2, {})
    is_open_ended = drifting.drift is not None and drifting.drift.limit in (0, sympy.oo)
    sizes = [last[DRIFT_SIZE], *[sympy.Integer(NEAR.sizes[-1])] * is_open_ended]
    points = ({symbol: last[symbol].xreplace({DRIFT_SIZE: size}) for symbol in drifting.values} for size in sizes)
    return all(is_allowed(drifting.question, condition, values) for values in points)


def kept_drifts(course: Course, condition: Expr) -> Iterator[Course]:
    """Courses on which one kept constant grows, shrinks, or nears a number that an assumption holds it to."""
    question = course.question
    for constant in question.keep:
        if constant in question.in_exponents or constant not in course.values:
            continue
        drifts = [Drift(constant, sympy.oo, -1), Drift(constant, sympy.S.Zero, 1)]
        for fact in question.assume:
            if fact.left == constant and fact.right.is_number:
                drifts.append(Drift(constant, fact.right, -1))
            if fact.right == constant and fact.left.is_number and fact.left != 0:
                drifts.append(Drift(constant, fact.left, 1))
        for drifting in map(course.drifting, drifts):
            if _keeps_to_the_assumptions(drifting, condition) and is_admissible(drifting):
                yield drifting


def to_drift(along: Sequence[Course]) -> Sequence[Course]:
    """One course will do, unless an assumption ties a variable to a kept constant, which shows only at its edge."""
    questions = [course.question for course in along[:1]]
    return along if any(question.kept_in_assumptions for question in questions) else along[:1]


def sample_courses(
    question: Question, condition: Expr, formulas: Iterable[Expr], hints: Callable[[], Iterable[Point]] = tuple
) -> list[Course]:
    """Admissible courses within the condition. `hints` are asked for values of the constants if trial finds none."""
    found = parameter_values(question, condition, formulas, _PARAMETER_SETS)
    found = found or [values for values in hints() if is_allowed(question, condition, values)]
    count = PATHS_PER_LEADER * _PARAMETER_SETS // max(len(found), 1)
    usual = [course for seed, values in enumerate(found) for course in courses(question, values, count, seed)]
    extremes = [moved for values in found[:1] for moved in extreme_values(question, condition, values)]
    return usual + [course for values in extremes for course in courses(question, values, 1)]


class Witness:
    """Confirms statements one at a time, raises `DisagreementError` at a false one, and keeps count of its reach."""

    def __init__(self) -> None:
        self._reached: list[Reach] = []
        self._missed = 0

    @property
    def has_run(self) -> bool:
        return bool(self._reached or self._missed)

    def record(self, readings: Iterable[Reading]) -> None:
        """Count the readings made for one statement. It was missed if none was in reach."""
        reached = [reading.reach for reading in readings if reading.trend is not Trend.UNKNOWN]
        self._reached += reached
        self._missed += not reached

    def confirm_answer(self, answer: Answer, along: Sequence[Course]) -> None:
        """The tuning is allowed and gives the rate, and no allowed tuning near it does better."""
        readings = [self._optimum(course, answer) for course in along]
        self.record(readings)
        for course in to_drift(along):
            if set(course.question.tune).isdisjoint(course.question.in_exponents):
                # Next to an exponential the tuning does not follow the powers of constants.
                for drifting in kept_drifts(course, answer.condition):
                    self._optimum(drifting, answer)

    def confirm_tuning(self, tuning: Point, order: Expr, along: Sequence[Course]) -> None:
        """The tuning is allowed, and brings the bound within the order."""
        readings = []
        for course in along:
            readings.append(self._not_above(course, course.question.bound, order, tuning))
            self._allowed(course, tuning, readings[-1].reach)
        self.record(readings)

    def confirm_below(self, low: Expr, high: Expr, along: Sequence[Course]) -> None:
        """low ≲ high."""
        self.record([self._not_above(course, low, high, {}) for course in along])

    def _not_above(self, course: Course, low: Expr, high: Expr, tuning: Point) -> Reading:
        reading = course.follow(low, high, tuning)
        if reading.trend is Trend.RISES:
            raise DisagreementError(f"{format_rate(low)} outgrows {format_rate(high)} {course}")
        return reading

    def _allowed(self, course: Course, tuning: Point, reach: Reach) -> None:
        relation = broken_constraint(course, tuning, reach)
        if relation is not None:
            raise DisagreementError(f"the tuning breaks {format_rate(relation.to_sympy())} {course}")
        if can_meet_together(course, tuning) is False:
            raise DisagreementError(f"no tuning of this order was found to meet all the constraints at once {course}")

    def _same_order(self, course: Course, answer: Answer) -> Reading:
        reading = course.follow(course.question.bound, answer.rate, answer.choice)
        if reading.trend in (Trend.RISES, Trend.FALLS):
            rate = format_rate(answer.rate)
            raise DisagreementError(f"at the tuning, the bound over {rate} {reading.trend.value} {course}")
        return reading

    def _optimum(self, course: Course, answer: Answer) -> Reading:
        reading = self._same_order(course, answer)
        self._allowed(course, answer.choice, reading.reach)
        if reading.trend is Trend.UNKNOWN:
            _check_is_positive(course, answer.choice)
            return reading
        bound, reach = course.question.bound, reading.reach
        for place, there in () if course.drift else across_logarithms(course, answer.choice):
            if course.follow(bound, answer.rate, there).trend is Trend.FALLS:
                shown = f"the tuning at which {place}"
                raise DisagreementError(f"{shown} does better than {format_rate(answer.rate)} {course}")
        for moves in _nearby(course, reach):
            nearby = moved(answer.choice, moves)
            if not last_log(course, bound, answer.rate, nearby, reach).upper < reading.logs[-1].lower - _PROMISING:
                continue
            if not _stays_allowed(course, answer.choice, moves, reach) or not _is_positive(
                course, bound, nearby, reach
            ):
                continue
            if course.follow(bound, answer.rate, nearby).trend is Trend.FALLS:
                names = " and ".join(map(str, moves))
                raise DisagreementError(
                    f"another value of {names} does better than {format_rate(answer.rate)} {course}"
                )
        return reading

    def check(self) -> Check:
        """What was confirmed, as a record."""
        if not self._reached:
            detail = "Out of reach: no allowed point was found at which the formulas could be evaluated."
            return Check(NAME, Status.INCONCLUSIVE, Evidence.NUMERICAL, detail)
        least, most = min(reach.sizes[0] for reach in self._reached), max(reach.sizes[-1] for reach in self._reached)
        count = len(self._reached)
        detail = (
            (
                f"Ball arithmetic on the formula as parsed agrees in {count} comparison{'s' * (count > 1)}, "
                f"with the logarithm of the leading variable from {least:.0e} to {most:.0e}."
            )
            .replace("e+0", "e")
            .replace("e+", "e")
        )
        if self._missed:
            detail += " Part of the answer was out of its reach."
        return Check(NAME, Status.INCONCLUSIVE if self._missed else Status.HOLDS, Evidence.NUMERICAL, detail)
