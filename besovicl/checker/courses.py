"""Follow a ratio of two formulas as the variables grow, and say whether it rises, falls or levels off."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

import sympy
from sympy import Expr

from besovicl.checker.balls import Point, UndefinedError
from besovicl.checker.evaluator import Enclosure, Evaluator, at_log_size
from besovicl.checker.question import Question
from besovicl.formula.printing import format_rate

SIZE = sympy.Dummy("size", positive=True)
"""At each point of a course, the size of the logarithm of the variable that leads it."""
DRIFT_SIZE = sympy.Dummy("drift", positive=True)
"""Where a constant drifts, the size of the logarithm of its distance from its limit, or of itself if it grows."""

# No constant of a bound is as large as exp(10^6), so such a ratio has diverged, however wide its enclosure.
_DIVERGED = 1e6
# From one size to the next, a factor log(n)^p adds at least 1.7 p to the logarithm of a ratio. At the far sizes it
# adds 48 p and then 161 p, and log(log(n))^p adds 1.2 p. Contradicting the engine takes a clear step; a faint one
# is enough to confirm growth that it has derived.
CLEAR_STEP, FAINT_STEP = 0.3, 0.02
# The steps of a convergent ratio shrink quickly. Those of log(log(log(n))) keep more than this share.
_SUSTAINED = 0.5

Logs: TypeAlias = tuple[Enclosure, ...]


@dataclass(frozen=True)
class Reach:
    """Three sizes of log n with the precisions to try, and farther ones at which a trend must persist."""

    sizes: tuple[int, int, int]
    precisions: tuple[int, ...]
    farther: "Reach | None" = None


# A power of n needs only the bits of log n. Both (n + 1)/n and exp(-n) need those of n itself.
FAR = Reach((10**9, 10**30, 10**100), (512,), Reach((10**100, 10**300, 10**1000), (4096,)))
NEAR = Reach((30, 170, 1000), (2048, 6144), Reach((100, 1000, 10**4), (16384,)))
REACHES = (FAR, NEAR, Reach((8, 20, 50), (6144,)))


class Trend(Enum):
    RISES = "grows"
    FALLS = "tends to 0"
    LEVEL = "stays bounded"
    UNKNOWN = "is out of reach"


@dataclass(frozen=True)
class Reading:
    """The logarithm of a ratio at the three sizes of `reach`, and its trend."""

    trend: Trend
    reach: Reach = FAR
    logs: Logs = ()


def _has_diverged(log: Enclosure) -> bool:
    return log.lower > _DIVERGED or log.upper < -_DIVERGED


def _rises(logs: Logs, least_step: float) -> bool:
    first, second, last = logs
    if last.lower > _DIVERGED:
        return not (first.is_tight and last.is_tight and last.lower - first.upper < least_step)
    early, late = second.lower - first.upper, last.lower - second.upper
    return late > least_step and early > 0 and late > _SUSTAINED * early


def _trend(logs: Logs, least_step: float) -> Trend:
    if _rises(logs, least_step):
        return Trend.RISES
    return Trend.FALLS if _rises(tuple(-log for log in logs), least_step) else Trend.LEVEL


@dataclass(frozen=True)
class Drift:
    """A constant that tends to `limit`, which is infinity or a number, from above (+1) or below (-1)."""

    constant: Expr
    limit: Expr
    side: int

    @property
    def value(self) -> Expr:
        if self.limit is sympy.oo:
            return sympy.exp(DRIFT_SIZE)
        return self.limit + self.side * sympy.exp(-DRIFT_SIZE)


@dataclass(frozen=True)
class Course:
    """Numbers for the constants, and a path: `base` goes to its limit, and `path` gives the other variables in it.

    With `drift`, the variables stay at the last size, and a constant goes to its limit instead.
    """

    question: Question
    values: Point
    base: Expr
    path: Mapping[Expr, Expr] = field(default_factory=dict)
    drift: Drift | None = None
    _true_logs: bool = field(default=False, kw_only=True)

    def evaluator(self, reach: Reach) -> Evaluator:
        return self.question.evaluator.with_precisions(reach.precisions)

    def with_true_logs(self) -> "Course":
        """The same course, on which no logarithm of a formula counts as at least 1. Those of a tuning still do."""
        return dataclasses.replace(self, _true_logs=True)

    @property
    def leader(self) -> Expr:
        """The symbol that changes from one point of the course to the next."""
        return self.drift.constant if self.drift else self.base

    @property
    def _base_side(self) -> int:
        return -1 if self.base in self.question.shrink else 1

    def log_sizes(self, reach: Reach) -> tuple[int, ...]:
        """The size of the leader's logarithm at each point."""
        if not self.drift:
            return reach.sizes
        # A constant stays far below every power of log n that matters, since n goes to its limit first.
        return (4, 8, 16) if reach.farther else (16, 32, 64)

    def last_value(self, reach: Reach) -> Expr:
        return at_log_size(self._base_side * reach.sizes[-1])

    def point(self, reach: Reach, step: int, tuning: Point) -> Point:
        size = sympy.Integer(reach.sizes[-1 if self.drift else step])
        point = {**self.values, **self.path, **tuning, SIZE: size, self.base: _POWERS_OF_SIZE[self._base_side]}
        if self.drift:
            point |= {self.drift.constant: self.drift.value, DRIFT_SIZE: sympy.Integer(self.log_sizes(reach)[step])}
        return point

    def drifting(self, drift: Drift) -> "Course":
        return dataclasses.replace(self, drift=drift)

    def _logs(self, top: Expr, bottom: Expr, tuning: Point, reach: Reach) -> Logs | None:
        evaluator, logs = self.evaluator(reach), []
        for step in (2, 1, 0):  # The last size is the likeliest to be out of reach.
            try:
                logs.append(evaluator.log_ratio(top, bottom, self.point(reach, step, tuning), literal=self._true_logs))
            except UndefinedError:
                return None
            if not logs[-1].is_tight and not _has_diverged(logs[-1]):
                return None
        return tuple(reversed(logs))

    def follow(self, top: Expr, bottom: Expr, tuning: Point, least_step: float = CLEAR_STEP) -> Reading:
        """The trend of |top/bottom| at the largest sizes that can be evaluated."""
        for reach in (FAR,) if self.drift else REACHES:
            logs = self._logs(top, bottom, tuning, reach)
            if logs is None:
                continue
            trend = _trend(logs, least_step)
            if trend is Trend.LEVEL or (_has_diverged(logs[-1]) and not self.drift):
                return Reading(trend, reach, logs)
            if reach.farther is None:  # At the smallest sizes, slow growth cannot be told from a bound's constants.
                break
            # A bounded ratio may still be crossing from one constant to another.
            farther = self._logs(top, bottom, tuning, reach.farther)
            if farther is not None and not self._persists(trend, logs, farther, least_step):
                trend = Trend.LEVEL
            return Reading(trend, reach, logs)
        return Reading(Trend.UNKNOWN)

    def _persists(self, trend: Trend, logs: Logs, farther: Logs, least_step: float) -> bool:
        # These two points differ only in the variables. If those still move the ratio, they outweigh any constant.
        if self.drift and not abs(farther[0].middle - logs[-1].middle) < CLEAR_STEP:
            return False
        return _trend(farther, least_step) is trend

    def drives_up(self, factor: Expr) -> bool:
        """Whether a formula in the constants rises far beyond the drift's own sizes, as log(K)^10/K^(1/10) does not."""
        if self.drift is None:
            return False
        evaluator, values = self.evaluator(NEAR), {**self.values, self.drift.constant: self.drift.value}
        sizes = map(sympy.Integer, (FAR if self.drift.limit in (0, sympy.oo) else NEAR).sizes)
        try:
            logs = tuple(evaluator.log_ratio(factor, sympy.S.One, {**values, DRIFT_SIZE: size}) for size in sizes)
        except UndefinedError:
            return False
        return _rises(logs, FAINT_STEP)

    def __str__(self) -> str:
        leader = self.leader
        end = self.drift.limit if self.drift else sympy.oo if self._base_side > 0 else 0
        fixed = {**self.values, **self.path}
        settings = [f"{symbol} = {format_rate(value)}" for symbol, value in fixed.items() if symbol != leader]
        limit = f"as {leader} grows" if end is sympy.oo else f"as {leader} tends to {end}"
        return f"{limit} with {', '.join(settings)}" if settings else limit


_POWERS_OF_SIZE = {1: sympy.exp(SIZE), -1: sympy.exp(-SIZE)}
