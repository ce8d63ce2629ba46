"""The target of a sample size: the one that is given, or the one that the bound's chain states."""

import contextlib
import dataclasses

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Formula, Source, mentions, read_formula
from besovicl.formula.links import DEFAULT_TARGET, holds_accuracy, tuned_in
from besovicl.formula.pasted import main_chain
from besovicl.formula.printing import format_rate
from besovicl.rates.judging.reading import check_stands_alone
from besovicl.rates.problem.statement import Problem


def _noted(problem: Problem, note: str) -> Problem:
    return dataclasses.replace(problem, notes=(*problem.notes, note))


def _is_a_rate(side: Source, problem: Problem) -> bool:
    """Whether the end of a chain restates the bound, as the n^(-1/2) of h + 1/(nh) ≲ n^(-1/2) does."""
    vocabulary = problem.vocabulary()
    known = {"C", "c", *vocabulary.tuned, *(symbol.name for symbol in problem.bound.free_symbols)}
    return bool(tuned_in(side, vocabulary)) and mentions(side) <= known and not holds_accuracy(side, vocabulary)


def _before_the_bound(problem: Problem, text: object) -> Source | None:
    """The ε² of ε² = log(n)/n."""
    chain = main_chain(text, problem.vocabulary()) if isinstance(text, str) else None
    if chain is None or not chain.links or not holds_accuracy(first := chain.sides[0], problem.vocabulary()):
        return None
    try:
        formula = read_formula(first, problem.vocabulary())
    except InputError:
        return None
    value = formula.expression
    is_label = bool(formula.parts) or not value.has(problem.vocabulary().symbol(DEFAULT_TARGET), *problem.shrink)
    if is_label or value == problem.bound:
        return None
    if value.is_Add or value.has(*problem.tune):
        raise InputError(f"The accuracy stands before the bound, in {format_rate(value)}. Write 'bound <= target'.")
    return first


def _with_stated_target(problem: Problem, text: object) -> Problem:
    """The problem whose `claim` is the side that the text offers as a target, if it offers one."""
    unused = [reading.text for reading in problem.readings if reading.kind == "unused"]
    if unused and problem.claim is None:
        raise InputError(f"The end of the chain, '{unused[0]}', is not read as a target. Give the target.")
    if problem.claim is not None and _is_a_rate(problem.claim, problem):
        problem = _noted(problem, f"The chain ends in {problem.claim}, which holds no accuracy and is not the target.")
        problem = dataclasses.replace(problem, claim=None, claim_sign="")
    if problem.claim is None and (first := _before_the_bound(problem, text)):
        return dataclasses.replace(problem, claim=first)
    return problem


def _per_unit(problem: Problem, target: Formula) -> tuple[Problem, Formula]:
    """bound ≤ εT as bound/T ≤ ε."""
    accuracy, factor = target.expression.as_independent(*problem.tune, as_Add=False)
    powers = (power.as_base_exp() for power in sympy.Mul.make_args(factor))
    is_product = all(base.is_Symbol and problem.is_constant(exponent) for base, exponent in powers)
    if factor == 1 or not is_product or not accuracy.has(problem.vocabulary().symbol(DEFAULT_TARGET), *problem.shrink):
        return problem, target

    def divided(value: Expr) -> Expr:
        return sympy.Add(*(term / factor for term in sympy.Add.make_args(value)))

    marked = None if problem.marked is None else divided(problem.marked)
    bound, beside_slack = divided(problem.bound), divided(problem.beside_slack)
    problem = dataclasses.replace(problem, bound=bound, marked=marked, beside_slack=beside_slack)
    problem = _noted(problem, f"The bound and the target are both divided by {format_rate(factor)}.")
    return problem, dataclasses.replace(target, expression=accuracy, _marked=divided(target.marked))


def _ends_in(problem: Problem, target: object) -> bool:
    with contextlib.suppress(InputError):
        stated, given = (read_formula(text, problem.vocabulary()).expression for text in (problem.claim, target))
        return bool(stated == given)
    return False


def with_target(problem: Problem, text: object, target: object) -> tuple[Problem, Formula]:
    """The problem and its target, once that is free of the size and the tuning. `text` is the bound as it was given."""
    if target is None:
        problem = _with_stated_target(problem, text)
    elif problem.claim is not None and not _ends_in(problem, target):
        problem = _noted(problem, f"The chain ends in {problem.claim}, but the given target is used.")
    check_stands_alone(problem, "the target", target)
    given = target if target is not None else problem.claim or DEFAULT_TARGET
    problem, formula = _per_unit(problem, read_formula(given, problem.vocabulary()))
    if formula.order == "Omega":
        raise InputError("Ω(...) is a lower bound, and a target is an upper one. Write O(...), or the accuracy itself.")
    value = formula.expression
    if value.has(*problem.tune) or not value.free_symbols:
        raise InputError(
            f"The target is an accuracy that tends to 0, such as epsilon or epsilon^2; got {format_rate(value)}."
        )
    if problem.claim is None and value.free_symbols.isdisjoint((problem.bound / value).free_symbols):
        raise InputError(
            f"The bound is read as {format_rate(problem.bound)}, a multiple of the target. Where both sides hold "
            f"{problem.tune[0]}, divide so that only one does."
        )
    if target is None:
        _check_implied_target(problem, formula)
    return problem, formula


def _check_implied_target(problem: Problem, target: Formula) -> None:
    """Refuse a target that was not given, where the text does not bear it out."""
    accuracy = target.expression
    size, shown = problem.tune[0], format_rate(accuracy)
    is_exact = problem.exact and target.exact and "~" not in problem.claim_sign
    fixed, varying = problem.bound.as_independent(*problem.tune, as_Add=True)
    if problem.claim is None:
        if any(term.has(size) and term.has(accuracy) for term in sympy.Add.make_args(varying)):
            raise InputError(
                f"{shown} is in the bound beside {size}, so it may not be the accuracy to reach. Give the target, such "
                f"as delta for a probability."
            )
    elif problem.claim_sign.startswith(">"):
        raise InputError(f"The chain bounds the formula from below. To find the least {size}, write 'bound <= target'.")
    elif is_exact and varying.is_positive and uses_up(fixed, accuracy):
        raise InputError(
            f"No {size} brings the bound to {shown}: the term {format_rate(fixed)} is at least that. To reach a "
            "multiple of the target, write ≲."
        )


def uses_up(term: Expr, accuracy: Expr) -> bool:
    return bool((term / accuracy - 1).is_nonnegative)
