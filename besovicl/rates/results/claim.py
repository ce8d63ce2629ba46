"""The verdict on a claim, and the table that shows it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.records import Check, Evidence, Record
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.records import Constants, Counterexample, Goal
from besovicl.rates.referee.judgement import Verdict
from besovicl.rates.results.lines import Line, Listed, labelled, relation_text, settings, witness_lines


@dataclass(frozen=True, repr=False)
class ClaimCase(Record):
    """The verdict for the parameters that meet `condition`.

    Attributes
    ----------
    condition
        The values of the parameters for which this holds.
    verdict, detail, factor, terms
        As in `ClaimResult`.
    """

    condition: Expr
    verdict: Verdict
    detail: str
    factor: Expr | None
    terms: tuple[Expr, ...]


@dataclass(frozen=True, repr=False)
class ClaimResult(Listed):
    """The verdict on a claim. Where it varies with the parameters, it is the worst of those in `cases`.

    Attributes
    ----------
    verdict, detail
        "optimal", "loose", "does-not-follow" or "inconclusive", and why.
    bound, claim, choice
        These as they were understood.
    rate, best_choice
        The rate that is optimal for the bound and a tuning that gives it, where they were proved.
    factor
        For a loose claim, the claim over that rate.
    terms
        For a claim that does not follow, the terms that are too large or the constraint that is broken.
    counterexample
        For a claim that does not follow, where it was seen to fail.
    checks, evidence
        The witnesses that ran. The evidence is "proof" if there is a verdict and a certificate was verified.
    readings, notes, notation, constants, up_to_logs
        As in `RateResult`.
    symbols
        The role of each symbol, in words.

    Examples
    --------
    >>> from besovicl import check_claim
    >>> result = check_claim("1/N + N/n", claim="1/n", tune="N")
    >>> print(result.verdict, result.counterexample.base)
    does-not-follow n
    """

    verdict: Verdict
    detail: str
    bound: Expr
    claim: Expr
    choice: Mapping[str, Expr]
    rate: Expr | None
    factor: Expr | None
    terms: tuple[Expr, ...]
    cases: tuple[ClaimCase, ...]
    best_choice: Mapping[str, Expr] = field(default_factory=dict)
    counterexample: Counterexample | None = None
    checks: tuple[Check, ...] = ()
    evidence: Evidence = Evidence.NUMERICAL
    readings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    notation: Mapping[str, str] = field(default_factory=dict)
    constants: Constants = Constants.IGNORED
    up_to_logs: bool = False
    symbols: str = ""
    _given: tuple[Relation, ...] = field(default=(), compare=False)
    _wording: str = field(default="upper bound", compare=False)
    _goal: Goal | None = field(default=None, compare=False)

    def _lines(self) -> Iterator[Line]:
        yield "Bound", format_rate(self.bound)
        if self._goal:
            yield "Target", format_rate(self._goal.target)
        yield "Claim", format_rate(self.claim)
        yield from labelled("Symbols", filter(None, [self.symbols]))
        yield from labelled("Given", map(relation_text, self._given))
        yield from labelled("Tuning", settings(self.choice))
        yield from labelled("Read as", self.readings)
        if self.rate is not None:
            yield "Optimum", format_rate(self.rate)
            yield from labelled("Best tuning", settings(self.best_choice))
        yield "Verdict", self.verdict
        for case in self.cases:
            scope = "" if case.condition is sympy.true else f"If {format_rate(case.condition)}: {case.verdict}. "
            yield "", scope + case.detail
        if self.counterexample:
            yield "Seen to fail", self.counterexample.detail
        yield from labelled("Note", self.notes)
        yield from witness_lines(self.checks)
