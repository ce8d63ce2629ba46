"""A rate, or the verdict on a claim, as LaTeX in the authors' notation. It needs only amsmath and amssymb.

It is pasted into papers, so it carries every condition and note that the terminal shows.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr

from besovicl._core.records import Check, Status
from besovicl._core.terminal import printable
from besovicl.formula import Relation
from besovicl.rates import Case, ClaimResult, RateResult, Verdict, Weights, latex_rate
from besovicl.rates.records import Constants
from besovicl.rates.results.lines import witness_lines
from besovicl.rates.targets import ONLY_A_MULTIPLE
from besovicl.reports.latex import latex_text

_UP_TO_LOGS = "All of this holds up to logarithmic factors."
_SIGNS = {"<~": r"\lesssim", "~": r"\asymp"}
_OUTCOMES = {
    Constants.IGNORED: "order",
    Constants.EXACT: "value",
    Constants.LEADING: "value, up to a factor $1 + o(1)$,",
}


def _displayed(source: str, stop: str = "") -> str:
    return rf"\[ {source}{stop} \]"


@dataclass(frozen=True)
class _Writer:
    notation: Mapping[str, str]

    def source(self, formula: Expr) -> str:
        return latex_rate(formula, self.notation)

    def display(self, formula: Expr, stop: str = "") -> str:
        return _displayed(self.source(formula), stop)

    def inline(self, *formulas: Expr) -> str:
        return " and ".join(f"${self.source(formula)}$" for formula in formulas)

    def relation(self, relation: Relation) -> str:
        if relation.sign not in _SIGNS:
            return self.inline(relation.to_sympy())
        return f"${self.source(relation.left)} {_SIGNS[relation.sign]} {self.source(relation.right)}$"

    def given(self, relations: Iterable[Relation]) -> list[str]:
        listed = " and ".join(map(self.relation, relations))
        return [f"Let {listed}."] if listed else []

    def opening(self, condition: Expr) -> str:
        return "The" if condition is sympy.true else f"If {self.inline(condition)}, the"

    def tuning(self, choice: Mapping[str, Expr]) -> str:
        # Next to an exponential the constant matters, so this is an equality.
        settings = (f"{self.source(sympy.Symbol(name))} = {self.source(value)}" for name, value in choice.items())
        return _displayed(r", \qquad ".join(settings))

    def mean(self, weights: Weights) -> str:
        factors = []
        for term, share in (*weights.terms.items(), *weights.constraints.items()):
            plain = self.source(term)
            factors.append(plain if share == 1 else rf"\left({plain}\right)^{{{self.source(share)}}}")
        return rf"{' '.join(factors)} \gtrsim {self.source(weights.bound)}"


def _words(text: str) -> str:
    return latex_text(printable(text.replace("<~", "≲").replace("<=", "≤").replace(">=", "≥")))


def _unconfirmed(checks: Iterable[Check]) -> list[str]:
    return [text for _, text in witness_lines(check for check in checks if check.status is not Status.HOLDS)]


def _remarks(symbols: str, remarks: Iterable[str], *, up_to_logs: bool) -> list[str]:
    items = [rf"\item {_words(remark)}" for remark in (f"Symbols: {symbols}.", *remarks)]
    return [*[_UP_TO_LOGS] * up_to_logs, r"\begin{itemize}", *items, r"\end{itemize}"]


def _means(write: _Writer, weights: Iterable[Weights]) -> Iterator[str]:
    yield "This is optimal for this bound, up to constants. The sum is at least a weighted geometric mean of its"
    yield "terms and constraints, and with any logarithms taken where the terms cross,"
    means = list(map(write.mean, weights))
    yield from (_displayed(mean, "." if mean is means[-1] else ",") for mean in means)


def _case(write: _Writer, case: Case, result: RateResult) -> Iterator[str]:
    opening, outcome = write.opening(case.condition), _OUTCOMES[result.constants]
    if case.rate is None:
        yield f"{opening} rate was not determined."
    elif result.goal:
        is_exact = not case.choice and not any(note.startswith(ONLY_A_MULTIPLE) for note in result.notes)
        multiple = "" if is_exact else "a constant multiple of "  # A tuning is only an order.
        yield f"{opening} bound reaches {multiple}{write.inline(result.goal.target)}"
        yield from ["with the tuning", write.tuning(case.choice)] if case.choice else []
        yield from ("once", _displayed(rf"{write.source(result.goal.variable)} \gtrsim {write.source(case.rate)}", ","))
        yield "and a smaller order may suffice." if result.upper_bound_only else "and no smaller order suffices."
    elif not case.choice:
        yield from (f"{opening} {outcome} is", write.display(case.rate, "."))
    else:
        yield from (
            f"{opening} tuning",
            write.tuning(case.choice),
            f"gives the {outcome}",
            write.display(case.rate, "."),
        )
        if result.upper_bound_only:
            yield "The bound as it was typed may be smaller than the one shown."
        elif result.constants is Constants.IGNORED:
            yield from _means(write, case.weights)
        elif result.constants is Constants.LEADING:
            yield "No tuning gives less by more than such a factor, within any conditions that are listed below."
        else:
            yield "No tuning gives less, within any conditions that are listed below."


def rate_latex(result: RateResult) -> str:
    write = _Writer(result.notation)
    lines = ["Consider the bound", write.display(result.bound, ".")]
    lines += write.given(result._given)
    lines += [line for case in result.cases for line in _case(write, case, result)]
    for item in result.thresholds:
        change = f"from {write.inline(item.below)} to {write.inline(item.above)}"
        lines.append(f"{write.opening(item.condition)} leading term changes {change} at")
        lines.append(_displayed(rf"{write.source(item.variable)} \asymp {write.source(item.value)}", "."))
    if result.excess:
        lines += [
            "The constant term is irreducible. The excess over it is of order",
            write.display(result.excess.rate, "."),
        ]
    at_size = [f"{label}: {text}" if label else text for label, text in result._at_this_size()]
    remarks = [*result.readings, *result.notes, *at_size, *_unconfirmed(result.checks)]
    return "\n".join(lines + _remarks(result._roles(), remarks, up_to_logs=result.up_to_logs))


def claim_latex(result: ClaimResult) -> str:
    write, goal = _Writer(result.notation), result._goal
    lines = ["Consider the bound", write.display(result.bound)]
    lines += [f"and the target {write.inline(goal.target)},"] if goal else []
    lines += ["with the tuning", write.tuning(result.choice)] if result.choice else []
    lines += [f"and the claimed {_words(result._wording)}", write.display(result.claim, ".")]
    lines += write.given(result._given)
    for case in result.cases:
        endings = {
            Verdict.OPTIMAL: "is optimal for this bound",
            Verdict.LOOSE: "follows, but is loose"
            + ("" if case.factor is None else f" by a factor of {write.inline(case.factor)}"),
            Verdict.DOES_NOT_FOLLOW: "does not follow"
            + (f", because of {write.inline(*case.terms)}" if case.terms else ""),
            Verdict.INCONCLUSIVE: "was neither shown to be optimal or loose, nor refuted",
        }
        lines.append(f"{write.opening(case.condition)} claim {endings[case.verdict]}.")
    if result.rate is not None:
        subject = f"{write.inline(goal.variable)} that reaches the target" if goal else "the bound"
        lines += [f"The least {_OUTCOMES[result.constants]} of {subject} is", write.display(result.rate, ".")]
    seen = [f"Seen to fail: {result.counterexample.detail}"] if result.counterexample else []
    remarks = [result.detail, *seen, *result.readings, *result.notes, *_unconfirmed(result.checks)]
    return "\n".join(lines + _remarks(result.symbols, remarks, up_to_logs=result.up_to_logs))
