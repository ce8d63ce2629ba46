"""The upper half of a certificate: put the tuning into the bound and compare each term with the rate."""

from collections.abc import Iterator, Mapping

import sympy
from sympy import Expr

from besovicl.errors import InputError, LimitError
from besovicl.rates import forms
from besovicl.rates.domain import Domain
from besovicl.rates.exponents import UNIT
from besovicl.rates.forms import Form, expression_of, single
from besovicl.rates.model import Model
from besovicl.rates.monomials import ONE, Atom, Kind
from besovicl.rates.translate import Translator, holds

Choice = Mapping[Expr, Expr]
_MAX_SPLITS = 4


def without_constants(form: Form) -> Form:
    return tuple(tuple(term.only(lambda atom: atom.kind is not Kind.CONSTANT) for term in terms) for terms in form)


def attains(model: Model, choice: Choice, rate: Form, *, domain: Domain | None = None, split: bool = True) -> bool:
    """Whether the tuning meets the constraints and brings the bound down to the rate, both up to constants."""
    try:
        return all(
            _attains(model, where, piece, rate, split, _MAX_SPLITS)
            for where, piece in _pieces(model, domain or model.domain, choice)
        )
    except LimitError:
        raise
    except InputError:
        return False


def _attains(model: Model, domain: Domain, choice: Choice, rate: Form, split: bool, splits_left: int) -> bool:
    problem = model.problem
    extrema = [
        node
        for value in choice.values()
        for node in sympy.postorder_traversal(value)
        if isinstance(node, sympy.Min | sympy.Max) and not problem.is_constant(node)
    ]
    if not (extrema and model.exponentials) and _fits(model, domain, choice, rate, split and not extrema):
        return True
    if not extrema or not splits_left:
        return False
    node, translator = extrema[0], Translator(problem, domain)
    for value in node.args:  # Take each regime of a min or max on its own.
        ratio = forms.product(translator.order(value), forms.power(domain, translator.order(node), -UNIT))
        piece = {symbol: item.xreplace({node: value}) for symbol, item in choice.items()}
        for facts in ratio if isinstance(node, sympy.Min) else forms.power(domain, ratio, -UNIT):
            if not _attains(model, domain.assuming(facts), piece, rate, split, splits_left - 1):
                return False
    return True


def _fits(model: Model, domain: Domain, choice: Choice, rate: Form, split: bool) -> bool:
    # Next to an exponential the tuning's constant is a function of the parameters, so their powers cannot be followed.
    keep = not model.exponentials
    translator = Translator(model.problem, model.domain, keep=keep)
    values = {Atom(Kind.TUNED, symbol): translator.order(choice[symbol]) for symbol in model.problem.tune}
    if any(() in form or any(term.tuned for term in forms.terms_of(form)) for form in values.values()):
        return False
    exponentials = {
        atom: translator.order(sympy.exp(expression_of(domain, atom.argument).xreplace(choice), evaluate=False))
        for atom in model.exponentials
    }
    for form, ceiling in ((model.bound, rate), *((limit, single(ONE)) for limit, _ in model.limits)):
        for atom, value in (exponentials | values).items():
            form = forms.substituted(model.domain, form, atom, value)
        low, high = (form, ceiling) if keep else (without_constants(form), without_constants(ceiling))
        if not forms.below(domain, low, high, split=split):
            return False
    return True


def _pieces(model: Model, domain: Domain, choice: Choice) -> Iterator[tuple[Domain, Choice]]:
    """Resolve each Piecewise. A condition on the asymptotic variables becomes a fact of the domain."""
    node = next((value for value in choice.values() if isinstance(value, sympy.Piecewise)), None)
    if node is None:
        yield domain, choice
        return
    condition = node.args[0].cond

    def taken(outcome: bool) -> Choice:
        def resolved(value: Expr) -> Expr:
            if not isinstance(value, sympy.Piecewise) or value.args[0].cond != condition:
                return value
            if not outcome and len(value.args) == 1:
                raise InputError("The tuning does not cover this case.")
            return value.args[0].expr if outcome else sympy.Piecewise(*value.args[1:], evaluate=False)

        return {symbol: resolved(value) for symbol, value in choice.items()}

    if model.problem.is_constant(condition):
        yield from _pieces(model, domain, taken(holds(domain.parameters, condition)))
        return
    if not isinstance(condition, sympy.Le | sympy.Lt | sympy.Ge | sympy.Gt):
        raise InputError("A tuning may switch only on one comparison at a time.")
    translator = Translator(model.problem, model.domain)
    ratio = forms.product(translator.order(condition.lts), forms.power(domain, translator.order(condition.gts), -UNIT))
    for outcome, form in ((True, ratio), (False, forms.power(domain, ratio, -UNIT))):
        for facts in form:
            yield from _pieces(model, domain.assuming(facts), taken(outcome))
