"""A rate, or the verdict on a claim, as LaTeX that needs only amsmath and amssymb."""

from collections.abc import Iterator, Mapping

import sympy
from sympy import Expr

from besovicl.rates import Case, ClaimResult, RateResult, Verdict, Weights, latex_rate


def _display(formula: str, stop: str = "") -> str:
    return rf"\[ {formula}{stop} \]"


def _inline(formulas: tuple[Expr, ...]) -> str:
    return " and ".join(f"${latex_rate(formula)}$" for formula in formulas)


def _tuning(choice: Mapping[str, Expr]) -> str:
    # Next to an exponential the constant matters, so this is an equality.
    return r", \qquad ".join(
        f"{latex_rate(sympy.Symbol(name))} = {latex_rate(value)}" for name, value in choice.items()
    )


def _mean(weights: Weights) -> str:
    factors = (
        latex_rate(term) if share == 1 else rf"\left({latex_rate(term)}\right)^{{{latex_rate(share)}}}"
        for term, share in (*weights.terms.items(), *weights.constraints.items())
    )
    return rf"{' '.join(factors)} \gtrsim {latex_rate(weights.bound)}"


def _case(case: Case) -> Iterator[str]:
    opening = "The" if case.condition is sympy.true else f"If {_inline((case.condition,))}, the"
    if case.rate is None:
        yield f"{opening} rate was not determined."
        return
    if case.choice:
        yield from (f"{opening} tuning", _display(_tuning(case.choice)), "gives the order")
    else:
        yield f"{opening} order is"
    yield _display(latex_rate(case.rate), ".")
    if case.choice:
        yield "This is optimal for this bound, up to constants. The sum is at least a weighted geometric mean of its"
        yield "terms and constraints, and with any logarithms taken where the terms cross,"
        means = list(map(_mean, case.weights))
        yield from (_display(mean, "." if mean is means[-1] else ",") for mean in means)


def rate_latex(result: RateResult) -> str:
    lines = ["Consider the bound", _display(latex_rate(result.bound), ".")]
    lines += [f"Assume {_inline(result.assume)}."] if result.assume else []
    lines += [f"The tuning is subject to {_inline(result.subject_to)}."] if result.subject_to else []
    lines += [line for case in result.cases for line in _case(case)]
    for item in result.thresholds:
        opening = "The" if item.condition is sympy.true else f"If {_inline((item.condition,))}, the"
        lines.append(f"{opening} leading term changes from {_inline((item.below,))} to {_inline((item.above,))} at")
        lines.append(_display(rf"{latex_rate(item.variable)} \asymp {latex_rate(item.value)}", "."))
    return "\n".join(lines)


def claim_latex(result: ClaimResult) -> str:
    lines = ["Consider the bound", _display(latex_rate(result.bound))]
    lines += ["with the tuning", _display(_tuning(result.choice))] if result.choice else []
    lines += ["and the claimed rate", _display(latex_rate(result.claim), ".")]
    for case in result.cases:
        opening = "The" if case.condition is sympy.true else f"If {_inline((case.condition,))}, the"
        endings = {
            Verdict.OPTIMAL: "is optimal for this bound",
            Verdict.LOOSE: f"follows, but is loose by a factor of {_inline((case.factor or sympy.S.One,))}",
            Verdict.DOES_NOT_FOLLOW: "does not follow" + (f", because of {_inline(case.terms)}" if case.terms else ""),
            Verdict.INCONCLUSIVE: "was neither shown to be optimal or loose, nor refuted",
        }
        lines.append(f"{opening} claim {endings[case.verdict]}.")
    if result.rate is not None:
        lines += ["The least order of the bound is", _display(latex_rate(result.rate), ".")]
    return "\n".join(lines)
