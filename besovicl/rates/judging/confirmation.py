"""Hold the engine's judgement of a claim, in one case of the parameters, against the numerical witness."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Expr

from besovicl.checker.courses import FAINT_STEP, FAR, Course, Reading, Trend
from besovicl.checker.mending import broken_constraint
from besovicl.checker.paths import courses, holds_at_last, is_admissible
from besovicl.checker.question import Answer, Question
from besovicl.checker.samples import is_allowed
from besovicl.checker.witness import DisagreementError, Witness, kept_drifts, to_drift
from besovicl.formula import Polylog
from besovicl.formula.printing import format_rate
from besovicl.rates.orders.forms import rate_expression
from besovicl.rates.orders.parameters import Parameters
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.attainment import Choice
from besovicl.rates.records import ByName, Counterexample
from besovicl.rates.referee.judgement import Judgement, Verdict
from besovicl.rates.search.solution import Solution
from besovicl.rates.verification import courses_within, question_of

_FURTHER_PATHS = 30
_LARGEST_FLOAT = 1e300
_FAR_OUT = sympy.Integer(10**4)


class NotSeenError(Exception):
    """The engine found that a ratio is unbounded, but the witness did not see it grow."""


def answer_of(solution: Solution, condition: Expr = sympy.true) -> Answer:
    return Answer(condition, rate_expression(solution.model.domain, solution.rate), solution.choice)


def stretched(claim: Expr, sign: int) -> Expr:
    """Each polylog as exp(±sqrt(log x)), which is beyond every power of log x and within every power of x."""
    factors = {}
    for polylog in claim.atoms(Polylog):
        logs = sympy.Add(*(sympy.log(sympy.E + argument) for argument in polylog.args))
        factors[polylog] = sympy.exp(sign * sympy.sqrt(logs))
    return claim.xreplace(factors)


def _distance(course: Course) -> str:
    if course.drift is None or course.drift.limit in (0, sympy.oo):
        return str(course.leader)
    return f"({format_rate(course.drift.side * (course.leader - course.drift.limit))})"


def _counterexample(course: Course, what: str, reading: Reading | None = None) -> Counterexample:
    detail = f"{what} {course}."
    sizes: tuple[float, ...] = ()
    logs: tuple[float, ...] = ()
    if reading is not None:
        logs = tuple(min(log.lower, _LARGEST_FLOAT) for log in reading.logs)
        sizes = tuple(map(float, course.log_sizes(reading.reach)))
        where = ", ".join(f"{size:.3g}" for size in sizes)
        listed = ", ".join(f"{log:.3g}" if log < _LARGEST_FLOAT else f"over {log:.3g}" for log in logs)
        detail += f" Its logarithm is {listed} at |log {_distance(course)}| = {where}."
    values = {symbol: value for symbol, value in course.values.items() if symbol != course.leader}
    path = dict(course.path)
    if course.drift:
        path[course.base] = course.last_value(FAR)
    return Counterexample(ByName(values), course.leader, ByName(path), sizes, logs, detail)


@dataclass(frozen=True)
class Confirmation:
    """`tuning` is the one that came with the claim. It may leave variables out."""

    problem: Problem
    claim: Expr
    tuning: Choice
    parameters: Parameters
    condition: Expr
    judgement: Judgement
    witness: Witness

    def confirm(self) -> Counterexample | None:
        """Raise if the witness does not support the judgement. A refutation comes back with where it was seen."""
        if self._best is not None:
            self.witness.confirm_answer(self._best, self._along)
        verdict = self.judgement.verdict
        if verdict is Verdict.DOES_NOT_FOLLOW:
            return self._refutation()
        if verdict is not Verdict.INCONCLUSIVE:
            self._confirm_that_it_follows()
        return None

    @property
    def is_met(self) -> bool:
        """Whether the witness found values that satisfy every relation in this case."""
        return bool(self._along)

    @cached_property
    def _best(self) -> Answer | None:
        solution = self.judgement.solution
        return None if solution is None else answer_of(solution, self.condition)

    @cached_property
    def _question(self) -> Question:
        return question_of(self.problem, filter(None, [self.judgement.solution]))

    @cached_property
    def _whole_tuning(self) -> Choice:
        rest = self.judgement.rest
        return {**(rest.choice if rest else {}), **self.tuning}

    @cached_property
    def _along(self) -> list[Course]:
        formulas = [self.claim, *self._whole_tuning.values()]
        if self._best is not None:
            formulas += [self._best.rate, *self._best.choice.values()]
        return courses_within(self._question, self.parameters, self.condition, *formulas)

    def _drifts(self) -> list[Course]:
        return [drifting for course in to_drift(self._along) for drifting in kept_drifts(course, self.condition)]

    def _search(self) -> Iterator[Course]:
        """Where growth may be seen: the path that the engine proposes, if it is admissible, then the witness's own."""
        proposed = self.judgement.counterexample
        if proposed is not None:
            values = {**(self._along[0].values if self._along else {}), **proposed.values}
            path = {variable: value for variable, value in proposed.path.items() if variable != proposed.base}
            course = Course(self._question, values, proposed.base, path)
            is_whole = {proposed.base, *path} == set(self.problem.scales)
            if is_whole and is_allowed(self._question, self.condition, values) and is_admissible(course):
                yield course
        yield from self._along
        yield from self._drifts()
        if self.problem.scales[1:]:
            for course in self._along[:1]:
                yield from courses(self._question, course.values, _FURTHER_PATHS, seed=2)

    def _confirm_that_it_follows(self) -> None:
        if self._best is None:
            raise DisagreementError("there is no optimum to hold the claim against")
        rate, high, low = self._best.rate, stretched(self.claim, 1), stretched(self.claim, -1)
        along = [*self._along, *self._drifts()]
        self.witness.confirm_below(rate, high, along)
        if self.tuning:
            self.witness.confirm_tuning(self._whole_tuning, high, self._along)
        if self.judgement.verdict is Verdict.OPTIMAL:
            self.witness.confirm_below(low, rate, along)
            return
        readings = []
        for course in self._search():
            readings.append(course.follow(low, rate, {}, FAINT_STEP))
            if readings[-1].trend is Trend.RISES:
                return
        if any(reading.trend is not Trend.UNKNOWN for reading in readings):
            raise NotSeenError("The claim follows, but the witness did not see it outgrow the optimum.")
        self.witness.record(readings)

    def _refutation(self) -> Counterexample:
        lacking = self.judgement.lacking
        for course in map(self._far_enough_out, self._search()):
            if lacking is not None and not course.drives_up(lacking):
                continue
            found = self._at_the_tuning(course) or self._at_the_optimum(course) or self._at_the_rest(course)
            if found:
                return found
        if lacking is not None:
            raise NotSeenError(
                f"The claim follows if {format_rate(lacking)} is bounded over the kept constants, which was neither "
                "proved nor refuted. To compare such factors, name the constants in grow or shrink."
            )
        raise NotSeenError(
            "The engine finds that the claim fails, but the witness saw that at no allowed point within its reach."
        )

    def _far_enough_out(self, course: Course) -> Course:
        """A variable in an exponential may stay fixed, but not small: n^-T ≲ n^-5 holds once T is far enough out."""
        fixed = [symbol for symbol, value in course.path.items() if value.is_number]
        if not fixed:
            return course
        powers = sympy.Tuple(self.problem.formulas, self.claim).atoms(sympy.Pow, sympy.exp)
        exponents = sympy.Tuple(*(power.exp for power in powers))
        bases = [power.base for power in powers if not self.problem.is_constant(power.exp)]
        by_logarithm = sympy.Tuple(*bases, *exponents.atoms(sympy.log))
        for symbol in fixed:
            sizes = [sympy.exp(_FAR_OUT)] * by_logarithm.has(symbol) + [_FAR_OUT] * exponents.has(symbol)
            values = sizes if symbol in self.problem.grow else [1 / size for size in sizes]
            moved = (dataclasses.replace(course, path={**course.path, symbol: value}) for value in values)
            course = next(filter(is_admissible, moved), course)
        return course

    def _rests_on_a_floor(self, course: Course, tuning: Choice) -> bool:
        """Whether the ratio grows only because a logarithm counts as at least 1, as in log(n δ) + log(1/δ) ≲ log n."""
        if not self.problem.bound.has(sympy.log):
            return False
        reading = course.with_true_logs().follow(self.problem.bound, stretched(self.claim, 1), tuning, FAINT_STEP)
        return reading.trend in (Trend.LEVEL, Trend.FALLS)

    def _growth(self, course: Course, tuning: Choice, which: str) -> Counterexample | None:
        reading = course.follow(self.problem.bound, stretched(self.claim, 1), tuning, FAINT_STEP)
        if reading.trend is not Trend.RISES or self._rests_on_a_floor(course, tuning):
            return None
        self.witness.record([reading])
        claim = format_rate(self.claim)
        ratio = f"At {which}, the ratio of the bound to {claim}"
        if not tuning:
            ratio = f"The ratio of {format_rate(self.problem.bound)} to {claim}"
        return _counterexample(course, f"{ratio} grows", reading)

    def _at_the_tuning(self, course: Course) -> Counterexample | None:
        if not self.tuning:
            return None
        untuned = set(self.problem.tune) - self.tuning.keys()
        decided = tuple(limit for limit in self._question.subject_to if limit.symbols.isdisjoint(untuned))
        limited = dataclasses.replace(course, question=dataclasses.replace(self._question, subject_to=decided))
        broken = broken_constraint(limited, self.tuning, FAR)
        for limit in decided:  # The engine may hold a tuning to a constraint's constant.
            is_named = "~" not in limit.sign and limit.to_sympy() in self.judgement.terms
            if is_named and holds_at_last(course, limit, self.tuning) is False:
                broken = limit
        if broken is not None:
            self.witness.record([Reading(Trend.RISES)])
            return _counterexample(course, f"The tuning breaks {format_rate(broken.to_sympy())}")
        return None if untuned else self._growth(course, self.tuning, "this tuning")

    def _at_the_optimum(self, course: Course) -> Counterexample | None:
        if self._best is None:
            return None
        found = self._growth(course, self._best.choice, "the best tuning")
        if found and not course.drift:
            self.witness.confirm_answer(self._best, [course])
        return found

    def _at_the_rest(self, course: Course) -> Counterexample | None:
        """With part of the tuning given, the best choice of the other variables still falls short."""
        rest = self.judgement.rest
        if rest is None or not rest.choice:
            return None
        found = self._growth(course, self._whole_tuning, "this tuning with the best choice of the rest")
        if found and not course.drift:
            restricted = dataclasses.replace(course, question=question_of(rest.model.problem, [rest]))
            self.witness.confirm_answer(answer_of(rest, self.condition), [restricted])
        return found
