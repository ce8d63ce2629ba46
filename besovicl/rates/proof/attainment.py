"""The upper half of a certificate: put the tuning into the bound and compare each term with the rate."""

import contextlib
import dataclasses

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import Relation, replace
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exact import expansion
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import Form, TooManyTermsError, expression_of, single, without_constants
from besovicl.rates.orders.monomials import ONE, Atom, Kind, in_order
from besovicl.rates.orders.parameters import Undecided
from besovicl.rates.problem.isolation import edge
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.sums import at_most
from besovicl.rates.problem.translate import OutsideClassError, Translator, holds
from besovicl.rates.proof.pieces import Choice, extrema, pieces, regimes
from besovicl.rates.proof.rescaling import can_be_rescaled, fast_exponentials, inequalities_to_rescale, rescalings

__all__ = [
    "Choice",
    "attains",
    "gives_kept_factors",
    "loses_only_a_constant",
    "meets_exactly",
    "tuned_translator",
    "without_constants",
]

_MAX_SPLITS = 5
"""How many minima and maxima of a tuning may be taken apart. Each can double the work."""


def attains(model: Model, choice: Choice, rate: Form, *, domain: Domain | None = None, split: bool = True) -> bool:
    """Whether the tuning meets the constraints and brings the bound down to the rate, both up to constants.

    With `split`, a sign that is in the way starts new cases of the parameters.
    """
    try:
        parts = pieces(model, domain or model.domain, choice)
        return all(_piece_attains(model, where, piece, rate, split) for where, piece in parts)
    except TooManyTermsError:
        return False
    except LimitError:
        raise
    except InputError:
        return False


def gives_kept_factors(model: Model, choice: Choice, rate: Form) -> bool:
    """Whether a tuning that attains the rate is proved to give its factors in the kept constants too."""
    if model.follows_kept or not model.problem.keep:
        return True
    try:
        return attains(dataclasses.replace(model, insists_on_kept=True), choice, rate, split=False)
    except Undecided:
        return False


def loses_only_a_constant(model: Model, choice: Choice) -> bool:
    """Whether each (1 - x)^t has the order of the exp(-x t) that replaced it. It has where x² t is bounded."""
    if not model.problem.slack:
        return True
    if len(choice) < len(model.problem.tune):
        return False
    slack = Translator(model.problem, model.domain, keep=False).order(sympy.Add(*model.problem.slack))
    unconstrained = dataclasses.replace(
        model, bound=slack, limits=(), constraints={}, delicate=(), in_logs=(), separating=()
    )
    return attains(unconstrained, choice, single(ONE))


def _piece_attains(model: Model, domain: Domain, choice: Choice, rate: Form, split: bool) -> bool:
    goals = [(model.bound, rate), *((limit, single(ONE)) for limit, _ in model.limits)]
    for form, top in goals:
        # A sum is judged term by term, as the product of the terms' alternatives is exponentially long.
        parts = [single(term) for term in form[0]] if len(form) == 1 else [form]
        if not all(_stays_below(model, domain, choice, part, top, split, _MAX_SPLITS) for part in parts):
            return False
    return (
        all(_meets_near_exponentials(model, domain, choice, relation) for relation in model.delicate)
        and all(meets_exactly(model, domain, choice, relation) for relation in model.in_logs)
        and _differences_stay_apart(model, domain, choice, rate, split)
        and _meets_all_at_once(model, domain, choice, _MAX_SPLITS)
    )


def _meets_all_at_once(model: Model, domain: Domain, choice: Choice, left: int) -> bool:
    """Whether a tuning of this order meets the constraints with their constants."""
    if not (parts := inequalities_to_rescale(model)):
        return True
    translator = tuned_translator(model, domain)
    fast = fast_exponentials(model, translator, choice)
    if not inequalities_to_rescale(model, list(fast)) or can_be_rescaled(model, translator, choice, parts, fast):
        return True
    # Beside a fast exponential, a constant factor on the tuning can cost a power.
    for tuning in [choice] if fast else rescalings(translator, choice, parts):
        if all(meets_exactly(model, domain, tuning, part) for part in parts):
            turned = (Relation(part.right, "<=", part.left) for part in parts if part.sign == "<")
            if not any(meets_exactly(model, domain, tuning, part) for part in turned):
                return True
    if not left or not (nodes := extrema(model, choice)):
        return False
    cases = regimes(model, domain, choice, nodes[0])
    return all(_meets_all_at_once(model, where, piece, left - 1) for where, piece in cases)


def _stays_below(model: Model, domain: Domain, choice: Choice, form: Form, top: Form, split: bool, left: int) -> bool:
    """Whether form ≲ top at the tuning: at once, or in each regime of the tuning's minima and maxima."""
    atoms = in_order(atom for term in forms.terms_of(form) for atom in term.tuned)
    choice = {atom.symbol: choice[atom.symbol] for atom in atoms}
    nodes = extrema(model, choice)
    if not nodes:
        return _below_at_once(model, domain, choice, form, top, split)
    with contextlib.suppress(TooManyTermsError, OutsideClassError):
        if _below_at_once(model, domain, choice, form, top, False):
            return True
    if left == 0:
        return False
    cases = regimes(model, domain, choice, nodes[0])
    return all(_stays_below(model, where, piece, form, top, split, left - 1) for where, piece in cases)


def _below_at_once(model: Model, domain: Domain, choice: Choice, form: Form, top: Form, split: bool) -> bool:
    keep = model.follows_kept
    translator = Translator(model.problem, model.domain, keep=keep)
    values = {Atom(Kind.TUNED, symbol): translator.order(value) for symbol, value in choice.items()}
    for value in values.values():
        if () in value or any(term.tuned for term in forms.terms_of(value)):
            return False  # A tuning is positive, and is a function of the asymptotic variables alone.
    # Exponentials go first, and take the tuning with its constants.
    for atom in model.exponentials:
        if any(atom in term.inside for term in forms.terms_of(form)):
            exponent = expression_of(domain, atom.argument).xreplace(choice)
            form = forms.substituted(model.domain, form, atom, translator.order(sympy.exp(exponent, evaluate=False)))
    for atom, value in values.items():
        form = forms.substituted(model.domain, form, atom, value)
    if not keep:
        form, top = without_constants(form), without_constants(top)
    return forms.below(domain, form, top, split=split)


def tuned_translator(model: Model, domain: Domain, *, keep: bool = False) -> Translator:
    """For formulas with a tuning put in. It knows no constraint, since the tuning may break them."""
    return Translator(dataclasses.replace(model.problem, subject_to=()), domain, keep=keep)


def meets_exactly(model: Model, domain: Domain, choice: Choice, relation: Relation) -> bool:
    """Whether the constraint is proved to hold with its constants, once the variables are far enough out."""
    translator = tuned_translator(model, domain)
    symbols = [symbol for symbol in model.problem.tune if symbol in relation.symbols]
    statements = [(relation.left, relation.right)]
    for symbol in symbols:  # Solved for a variable, the constraint can be compared with a minimum term by term.
        if (found := edge(translator, relation, symbol)) is not None:
            value, side = found
            statements.append((symbol, value) if side > 0 else (value, symbol))
    for sides in statements[1:] + statements[:1]:
        left, right = (side.xreplace(choice) for side in sides)
        if sympy.Tuple(left, right).has(sympy.zoo, sympy.nan):  # As 1/log(n) is at n = 1.
            continue
        with contextlib.suppress(OutsideClassError, TooManyTermsError):
            if at_most(translator, left, right) and (relation.sign != "=" or at_most(translator, right, left)):
                return True
    return False


def _differences_stay_apart(model: Model, domain: Domain, choice: Choice, rate: Form, split: bool) -> bool:
    """n - N was read as n because of 2 N <= n. A tuning that breaks that must bear the bound as it was typed."""
    if all(meets_exactly(model, domain, choice, relation) for relation in model.separating):
        return True
    translator = tuned_translator(model, model.domain, keep=model.follows_kept)
    for relation in model.problem.subject_to:
        solved = Relation(replace(relation.left, choice), relation.sign, replace(relation.right, choice))
        if not forms.below(domain, without_constants(translator.constraint(solved)), single(ONE), split=split):
            return False
    return forms.below(domain, translator.order(replace(model.problem.bound, choice)), rate, split=split)


def _meets_near_exponentials(model: Model, domain: Domain, choice: Choice, relation: Relation) -> bool:
    """Whether the constraint holds with its constants, or comes near to failing only where that costs a constant."""
    translator = Translator(model.problem, model.domain, keep=False)
    ratio = (relation.left / relation.right).xreplace(choice)
    if ratio.has(sympy.zoo, sympy.nan):  # As x/log(N) is at N = 1.
        return False
    terms = expansion(ratio, translator.variables, model.domain)
    if set(terms) == {ONE}:
        return holds(domain.parameters, sympy.Rel(terms[ONE], 1, "==" if relation.sign == "=" else "<="))
    if nodes := extrema(model, choice):
        if meets_exactly(model, domain, choice, relation):
            return True
        cases = regimes(model, domain, choice, nodes[0])
        return all(_meets_near_exponentials(model, where, piece, relation) for where, piece in cases)
    if relation.sign == "=":
        return False
    # The ratio can reach 1 only where one of its varying terms is of order 1.
    has_room = terms and (1 - terms.get(ONE, sympy.S.One)).is_positive
    varying = [term for term in terms if term != ONE] if has_room else forms.terms_of(translator.order(ratio))
    exponents: Expr = sympy.Add(*(expression_of(domain, atom.argument).xreplace(choice) for atom in model.exponentials))
    for term in varying:
        if len(model.problem.scales) == 1 and domain.unbounded(term**-UNIT):
            continue
        # If every exponent is bounded there, rescaling the tuning to meet the constraint costs a constant.
        if not forms.below(domain.assuming([term**-UNIT]), translator.order(exponents), single(ONE)):
            return meets_exactly(model, domain, choice, relation)
    return True
