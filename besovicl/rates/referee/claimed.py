"""A claimed rate as an order of magnitude. A factor polylog(n) stands for log(n)^K, for whichever K is needed."""

import functools
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Polylog
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.forms import Form, single
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial, size
from besovicl.rates.orders.parameters import POSITIVE
from besovicl.rates.problem.model import Model
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.translate import Translator
from besovicl.rates.search.counterexamples import Counterexample, counterexample

Scales = frozenset[Atom]


def _without_logs(form: Form, scales: Scales) -> Form:
    def shown(atom: Atom) -> bool:
        return not (scales and atom.kind is Kind.LOG and atom.argument.scales <= scales)

    return tuple(tuple(term.only(shown) for term in terms) for terms in form)


def _beyond_logs(scales: Scales) -> Monomial:
    """exp(sqrt(log n)) for each variable: above every power of its logarithm, and below every power of itself."""
    factors = (Atom(Kind.EXP, argument=size(scale) ** Fraction(1, 2)).monomial for scale in scales)
    return functools.reduce(Monomial.__mul__, factors, ONE)


@dataclass(frozen=True)
class ClaimedOrder:
    """`parts` maps the variables whose logarithms are left open to the terms that leave them so, less the polylog."""

    problem: Problem
    domain: Domain
    expression: Expr
    parts: dict[Scales, Form]
    notes: tuple[str, ...]

    @property
    def order(self) -> Form:
        return forms.greatest(self.parts.values())

    @property
    def has_open_logs(self) -> bool:
        return any(self.parts)

    def visible(self, form: Form) -> Form:
        """The form without the logarithms that every term of the claim leaves open."""
        return _without_logs(form, frozenset.intersection(*self.parts))

    def covers(self, form: Form) -> bool:
        """Whether form ≲ claim is proved."""
        if len(self.parts) > 1:
            form = tuple(tuple(term for term in terms if not self._one_part_covers(term)) for terms in form)
        return () in form or forms.below(self.domain, self.visible(form), self.visible(self.order), split=True)

    def _one_part_covers(self, term: Monomial) -> bool:
        return any(
            forms.below(self.domain, _without_logs(single(term), scales), _without_logs(part, scales), split=True)
            for scales, part in self.parts.items()
        )

    def lies_within(self, form: Form) -> bool:
        """Whether claim ≲ form is proved, up to the open logarithms."""
        return all(
            forms.below(self.domain, self._simplified(part, scales), _without_logs(form, scales), split=True)
            for scales, part in self.parts.items()
        )

    def _simplified(self, part: Form, scales: Scales) -> Form:
        return forms.simplified(self.domain, _without_logs(part, scales))

    def outrun_by(self, form: Form, *formulas: Expr) -> Counterexample | None:
        """A way of growing along which form/claim is unbounded, whatever the powers of the open logarithms."""
        return counterexample(self.problem, self.domain, form, self._stretched(1), self.expression, *formulas)

    def outruns(self, form: Form) -> bool:
        """Whether claim/form is shown to be unbounded, whatever the powers of the open logarithms."""
        return counterexample(self.problem, self.domain, self._stretched(-1), form) is not None

    def _stretched(self, power: int) -> Form:
        factors = {scales: single(_beyond_logs(scales) ** Fraction(power)) for scales in self.parts}
        return forms.greatest(forms.product(part, factors[scales]) for scales, part in self.parts.items())


def _open_scales(translator: Translator, polylog: Expr) -> Scales:
    terms = forms.terms_of(forms.greatest(map(translator.order, polylog.args)))
    powers = [(term, atom) for term in terms for atom in term if atom.kind is not Kind.CONSTANT]
    if any(atom.kind is not Kind.SCALE or translator.domain.signs(term, atom) != POSITIVE for term, atom in powers):
        raise InputError(
            f"The claim has {format_rate(polylog)}. In a claim, polylog takes growing variables and the reciprocals of "
            "shrinking ones, as in polylog(n, 1/epsilon)."
        )
    return frozenset(atom for _, atom in powers)


def _split(translator: Translator, claim: Expr, scales: Scales) -> list[tuple[Scales, Expr]]:
    """The claim's terms, each with the variables of the polylog factors that multiply it."""
    if not claim.has(Polylog):
        return [(scales, claim)]
    if claim.is_Add or isinstance(claim, sympy.Max):
        plain = claim.func(*(term for term in claim.args if not term.has(Polylog)), evaluate=False)
        terms = [term for term in claim.args if term.has(Polylog)]
        found = [piece for term in terms for piece in _split(translator, term, scales)]
        return found + [(scales, plain)] * (len(terms) < len(claim.args))
    factors = sympy.Mul.make_args(sympy.expand_power_base(claim, deep=False))
    vague = {factor: factor.as_base_exp() for factor in factors if factor.has(Polylog)}
    direct = {
        factor: base for factor, (base, power) in vague.items() if isinstance(base, Polylog) and power.is_positive
    }
    nested = [factor for factor in vague if factor not in direct]
    if len(nested) > 1 or (nested and not (nested[0].is_Add or isinstance(nested[0], sympy.Max))):
        raise InputError(
            f"The claim has {format_rate(nested[0])}. In a claim, write polylog as a factor of whole terms, as in "
            "1/n + polylog(T)/T."
        )
    scales = scales.union(*(_open_scales(translator, base) for base in direct.values()))
    rest = sympy.Mul(*(factor for factor in factors if factor not in vague))
    return [(own, rest * term) for own, term in _split(translator, sympy.Mul(*nested), scales)]


def read_claim(model: Model, claim: Expr) -> ClaimedOrder:
    translator = Translator(model.problem, model.domain)
    terms: dict[Scales, list[Expr]] = {}
    for scales, term in _split(translator, claim, frozenset()):
        terms.setdefault(scales, []).append(term)
    parts = {scales: translator.order(sympy.Add(*own)) for scales, own in terms.items()}
    return ClaimedOrder(model.problem, model.domain, claim, parts, tuple(translator.notes))
