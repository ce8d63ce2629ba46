"""The rate of a bound, and the table that shows it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl._core.records import Check, Evidence
from besovicl.checker.question import Question
from besovicl.formula import Relation
from besovicl.formula.printing import format_rate, latex_rate
from besovicl.rates.problem.statement import Problem
from besovicl.rates.proof.certificate import Certificate
from besovicl.rates.records import Case, Constants, Goal, NumericalTuning, Range, Regime, Threshold, Weights
from besovicl.rates.results.lines import BLANK, Line, Listed, labelled, relation_text, roles, settings, witness_lines

_MAX_WEIGHTS = 12
_SCOPES = {
    Constants.IGNORED: "the rate is optimal for this bound, up to constants.",
    Constants.EXACT: "this is the least value of the bound, constant included.",
    Constants.LEADING: "this is the least value of the bound, up to a factor that tends to 1.",
}


@dataclass(frozen=True, repr=False)
class RateResult(Listed):
    """The rate that is optimal for a bound. All formulas are SymPy, and `str` gives the command's table.

    Attributes
    ----------
    bound
        The bound as it was understood.
    rate, choice
        The least order of the bound, and a tuning that attains it. Either is a `Piecewise` if it varies by case.
    grow, shrink
        The asymptotic variables.
    assume, subject_to
        The assumptions and constraints as they were understood.
    cases
        The answer for each set of parameters. There is always at least one.
    ranges, binding
        The tuning variables that have a range of best values, and the constraints that set the rate, in any case.
    thresholds, regimes
        With two asymptotic variables, where the leading term changes and what leads in between.
    numerical
        The best tuning at one size, once `at` has given every symbol a number.
    checks
        The witnesses that ran: the certificate and the numerical witness. Neither has failed.
    readings, notation
        Each reading of the text that was a choice, and the authors' LaTeX for each symbol.
    constants
        "ignored"; "exact" if `rate` is the least value itself; or "leading" if it is that times 1 + o(1).
    up_to_logs
        Whether the bound hid logarithmic factors in an Õ.
    upper_bound_only
        Whether a factor (1 - x)^t was replaced by exp(-x t) where that may lose more than a constant. Then `rate` is
        optimal for `bound`, and the bound as it was typed may be smaller.
    excess
        Where a constant term swamps the others, the result for those others.
    goal
        From `sample_complexity`: the variable whose least order `rate` is, and the target.

    Examples
    --------
    >>> from besovicl import optimize_rate
    >>> result = optimize_rate("1/N + N/n", tune="N")
    >>> result.rate, [check.name for check in result.checks]
    (1/sqrt(n), ['certificate', 'numerical witness'])
    """

    bound: Expr
    rate: Expr
    choice: Mapping[str, Expr]
    grow: tuple[Expr, ...]
    shrink: tuple[Expr, ...]
    assume: tuple[Expr, ...]
    subject_to: tuple[Expr, ...]
    cases: tuple[Case, ...]
    ranges: Mapping[str, Range]
    binding: tuple[Expr, ...]
    thresholds: tuple[Threshold, ...]
    regimes: tuple[Regime, ...]
    certificate: Certificate
    notes: tuple[str, ...]
    _problem: Problem = field(compare=False)
    _implied: tuple[Relation, ...] = field(compare=False)
    _question: Question = field(compare=False)
    evidence: Evidence = Evidence.PROOF
    numerical: NumericalTuning | None = None
    checks: tuple[Check, ...] = ()
    readings: tuple[str, ...] = ()
    notation: Mapping[str, str] = field(default_factory=dict)
    constants: Constants = Constants.IGNORED
    up_to_logs: bool = False
    excess: "RateResult | None" = None
    goal: Goal | None = None
    upper_bound_only: bool = False
    _solve_at: "Callable[[Mapping[str, object]], RateResult] | None" = field(default=None, compare=False)
    _provisos: tuple[Expr, ...] = field(default=(), compare=False, repr=False)

    def at(self, /, **values: object) -> "RateResult":
        """The result with parameters set to numbers, or one asymptotic variable tied to another.

        Parameters
        ----------
        **values
            A number or a formula for each of some symbols.

        Returns
        -------
        RateResult
            With a number for every parameter and asymptotic variable, `numerical` holds the best tuning at that size.

        Examples
        --------
        >>> from besovicl import optimize_rate
        >>> result = optimize_rate("N^(-2*s) + N/n + N^2/T", tune=["N"], grow=["n", "T"])
        >>> result.at(s=1, T="n").rate
        1/sqrt(n)
        """
        if self._solve_at is None:
            raise InputError("Call `at` on a result that optimize_rate or sample_complexity returned.")
        return self._solve_at(values)

    def _repr_latex_(self) -> str:
        return f"${latex_rate(self.rate)}$"

    @property
    def _given(self) -> tuple[Relation, ...]:
        """The assumptions and constraints with their own signs."""
        read = {item.to_sympy(): item for item in self._problem.assume + self._problem.subject_to}
        return tuple(read[relation] for relation in self.assume + self.subject_to)

    def _lines(self) -> Iterator[Line]:
        yield "Bound", format_rate(self.bound)
        if self.goal:
            yield "Target", format_rate(self.goal.target)
        yield "Symbols", self._roles()
        yield from labelled("Given", map(relation_text, self._given))
        yield from labelled("Read as", self.readings)
        yield from self._answers()
        edges = (f"{item.variable} = {format_rate(item.value)}{_if(item.condition)}" for item in self.thresholds)
        yield from labelled("Threshold", edges)
        if self.thresholds:
            yield from labelled("Regimes", (line for regime in self.regimes for line in _regime(regime)))
        yield from self._at_this_size()
        notes = list(self.notes)
        if not self.choice and not self.goal:
            notes.append(
                "Nothing is tuned, so every other symbol is a constant. Name the variables to choose with --tune."
            )
        yield from labelled("Note", notes)
        scope = _SCOPES[self.constants]
        if self.goal:
            scope = f"no smaller order of {self.goal.variable} brings this bound to the target."
        if self.upper_bound_only:
            scope = "the tuning gives this rate or better. The bound as typed may be smaller than the one shown."
        yield "Proof", f"verified: {scope}" + " Logarithmic factors are left open." * self.up_to_logs
        yield from witness_lines(self.checks)

    def _at_this_size(self) -> Iterator[Line]:
        if self.numerical:
            yield from _numerical(self.numerical, with_value=self.goal is None)

    def _answers(self) -> Iterator[Line]:
        label = f"Least {self.goal.variable}" if self.goal else "Rate"
        if len({case.rate for case in self.cases}) < len(self.cases):
            yield label, format_rate(self.rate)
        for case in self.cases:
            yield from _case(case, label)
        if len(self.cases) > 1:
            yield BLANK
        if self.excess:
            yield "Excess", format_rate(self.excess.rate)
            yield from labelled("Its tuning", settings(self.excess.choice))

    def _roles(self) -> str:
        variables: dict[str, Iterable[object]] = {
            "solved for": [self.goal.variable] if self.goal else [],
            "tuned": list(self.choice),
            "growing": self.grow,
            "shrinking": self.shrink,
        }
        symbols = self.bound.free_symbols.union(*(relation.free_symbols for relation in self.subject_to))
        return roles(variables, symbols)


def _if(condition: Expr) -> str:
    return "" if condition is sympy.true else f"  (if {format_rate(condition)})"


def _product(weights: Weights) -> Iterator[str]:
    yield f"at least {format_rate(weights.bound)}, the weighted geometric mean of"
    yield from (f"  {format_rate(term)}, weight {format_rate(share)}" for term, share in weights.terms.items())
    for limit, share in weights.constraints.items():
        yield f"  {format_rate(limit)} (at most a constant), weight {format_rate(share)}"


def _case(case: Case, rate_label: str) -> Iterator[Line]:
    if case.condition is not sympy.true:
        yield from (BLANK, ("Case", format_rate(case.condition)))
    if case.rate is None:
        yield "No rate", case.refusal or ""
        return
    yield rate_label, format_rate(case.rate)
    yield from labelled("Tuning", settings(case.choice))
    spans = (
        f"{name} from {format_rate(ends.lower)} to {format_rate(ends.upper)}" for name, ends in case.ranges.items()
    )
    yield from labelled("Range", spans)
    yield from labelled("Binding", map(format_rate, case.binding))
    yield from labelled("Any tuning", (line for weights in case.weights[:_MAX_WEIGHTS] for line in _product(weights)))


def _regime(regime: Regime) -> Iterator[str]:
    lower = "" if regime.lower in (0, 1) else f"{format_rate(regime.lower)} <~ "
    upper = "" if regime.upper in (1, sympy.oo) else f" <~ {format_rate(regime.upper)}"
    yield f"{lower}{regime.variable}{upper}{_if(regime.condition)}"
    yield f"  {format_rate(regime.rate)}, from {' and '.join(map(format_rate, regime.terms))}"


def _rounded(size: float) -> str:
    """A whole size keeps all its digits, since rounding it down would miss the target."""
    return f"{size:.12g}" if float(size).is_integer() and size < 1e12 else f"{size:.6g}"


def _numerical(found: NumericalTuning, *, with_value: bool) -> Iterator[Line]:
    rows = {
        "numerically best": (found.choice, found.value),
        "asymptotic": (found.asymptotic_choice, found.asymptotic_value),
    }
    texts = []
    for kind, (choice, value) in rows.items():
        sizes = [f"{name} = {_rounded(size)}" for name, size in choice.items()] + [f"bound {value:.6g}"] * with_value
        texts.append(f"{kind}: {', '.join(sizes)}")
    yield from labelled("At this size", texts)
    yield from labelled("Warning", found.warnings)
