"""What an answer says of its problem: where the text allows more, or less, than the engine follows."""

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula.printing import format_rate
from besovicl.rates.problem.statement import Problem, constant_sets_a_power, kept_in_exponents


def _kept_in_shared_room(problem: Problem) -> list[Expr]:
    """In x + 1/x + y <= K with K > 2, only K - 2 is left to y. Orders see K."""
    sums = (item for item in problem.subject_to if "~" not in item.sign and item.left.has(sympy.Add))
    shared = {symbol for item in sums if len(item.symbols.intersection(problem.tune)) > 1 for symbol in item.symbols}
    with_edge = {fact.right for fact in problem.assume if fact.left != 0}
    return [symbol for symbol in problem.keep if symbol in shared and symbol in with_edge]


def _unfollowed(problem: Problem) -> list[str]:
    """A note on each kept constant that orders may lose: (2 x)^K has the order of x^K, and T <= K n says T ≲ n."""
    ties = [item.symbols for item in problem.assume if len(item.symbols & problem.variables) > 1]
    notes = [
        f"The assumptions on the variables are used up to constants, so a factor in {symbol} from them is not followed."
        for symbol in problem.keep
        if any(symbol in symbols for symbols in ties)
    ]
    notes += [
        f"Near the least value of {symbol}, a sum in a constraint may leave less room. That factor may not be followed."
        for symbol in _kept_in_shared_room(problem)
    ]
    others = problem.symbols - problem.variables - set(problem.keep)
    notes += [
        f"An assumption ties {other} to {symbol}, but {other} is not kept, so a factor from it is not followed."
        for symbol in problem.keep
        for other in sorted(others, key=str)
        if any({symbol, other} <= item.symbols for item in problem.assume)
    ]
    if problem.keep and problem.scales[1:]:
        kept, last = problem.keep[0], problem.scales[-1]
        small = kept / last if last in problem.grow else kept * last
        notes.append(f"Each variable goes far out while {kept} stays fixed, so {format_rate(small)} counts as small.")
    return notes + [
        f"{symbol} is in an exponent. Factors that come from there, such as 2^{symbol}, log({symbol}) or {symbol} + 1, "
        "are not followed."
        for symbol in kept_in_exponents(problem)
    ]


def _relaxed(problem: Problem) -> list[str]:
    return [
        f"{symbol} is a whole number in the text, but the rate and its tuning are found over the real numbers."
        for symbol in problem.integers
    ] + [
        f"The text confines {shown} to steps. Every value here is found without them, and may fall between two."
        for shown in problem.on_grids
    ]


def _taken_positive(problem: Problem) -> list[str]:
    return [
        f"{symbol} is taken to be positive. Any value {symbol} <= 0 that the text allows is left out."
        for symbol in (cut.symbol for cut in problem.cuts)
    ]


def _free_constants(problem: Problem) -> list[str]:
    """A note on each order relation whose hidden constant may set a power."""
    notes = []
    for relation in (item for item in problem.subject_to if "~" in item.sign and constant_sets_a_power(item, problem)):
        shown = f"{format_rate(relation.left)} {relation.sign} {format_rate(relation.right)}"
        if relation.drops_constant:
            raise InputError(
                f"A constraint is read as {shown}, up to a constant, but its constant may set a power. State it with "
                "<= or =, and without o(...), O(...) or a limit."
            )
        notes.append(f"The hidden constant in {shown} is taken to be whatever the tuning needs.")
    return notes


def notes_on(problem: Problem) -> list[str]:
    return [*_unfollowed(problem), *_taken_positive(problem), *_free_constants(problem), *_relaxed(problem)]
