"""Candidates for the best tuning, found by going back through the elimination. `attainment` then judges them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import sympy
from sympy import Expr

from besovicl.rates import forms
from besovicl.rates.attainment import Choice
from besovicl.rates.domain import Domain
from besovicl.rates.elimination import Stage
from besovicl.rates.exponents import UNIT, to_sympy
from besovicl.rates.forms import Form, Sum, expression_of, single, tuning_expression
from besovicl.rates.logarithms import direction, solve, substitute
from besovicl.rates.model import Branch, Change
from besovicl.rates.monomials import ONE, Atom, Kind, Monomial, size

_MARGINS = (1, 2, sympy.Rational(1, 2))


@dataclass
class Pressures:
    """The terms and limits that push one variable up (they fall in it) and down (they rise in it)."""

    domain: Domain
    variable: Atom
    terms: dict[int, list[Monomial]] = field(default_factory=lambda: {-1: [], 1: []})
    limits: dict[int, list[Monomial]] = field(default_factory=lambda: {-1: [], 1: []})
    loose: set[Monomial] = field(default_factory=set)
    """Roots of which only the logarithm is known."""

    def add(self, monomial: Monomial, is_limit: bool) -> None:
        if sign := direction(self.domain, monomial, self.variable):
            (self.limits if is_limit else self.terms)[sign].append(monomial)

    def _roots(self, monomials: list[Monomial]) -> list[Form]:
        roots = []
        for monomial in monomials:
            root = solve(self.domain, monomial, self.variable)
            if root is not None:
                roots.append(single(root))
                self.loose |= set() if monomial[self.variable] else {root}
        return roots

    def _joined(self, sign: int, rows: list[list[Form]]) -> Form | None:
        outer, inner = (forms.greatest, forms.least) if sign < 0 else (forms.least, forms.greatest)
        joined = None
        for row in filter(None, rows):
            joined = forms.simplified(self.domain, outer([inner(row), *([joined] if joined else [])]))
        return joined

    def balance(self) -> Form | None:
        return self._joined(-1, [self._roots([down / up for up in self.terms[1]]) for down in self.terms[-1]])

    def end(self, sign: int, rate: Sum) -> Form | None:
        """The least (sign -1) or greatest (sign 1) value at which the terms stay within the rate."""
        return self._joined(sign, [self._roots([term / part for part in rate]) for term in self.terms[sign]])

    def clipped(self, value: Form | None, sign: int, *, loose: bool = True) -> Form | None:
        walls = self._roots([limit for limit in self.limits[sign] if loose or limit[self.variable]])
        return self._joined(sign, [[form] for form in (*walls, value) if form])


def _orders(domain: Domain, stages: Sequence[Stage], rate: Sum, aim: int, loose: bool) -> dict[Atom, Form]:
    chosen: dict[Atom, Form] = {}
    for stage in reversed(stages):
        pressures = Pressures(domain, stage.variable)
        for node in stage.nodes:
            monomial = node.value
            for atom, form in chosen.items():
                if len(forms.terms_of(form)) == 1:
                    monomial = substitute(domain, monomial, atom, form[0][0])
            pressures.add(monomial, node.is_limit)
        value = pressures.end(aim, rate) if aim else pressures.balance()
        value = value or pressures.end(-1, rate) or pressures.end(1, rate) or single(ONE)
        for sign in (1, -1):
            value = pressures.clipped(value, sign, loose=loose) or value
        for atom, form in chosen.items():
            value = forms.substituted(domain, value, atom, form)
        chosen[stage.variable] = forms.simplified(domain, value)
    return chosen


def candidates(domain: Domain, branch: Branch, stages: Sequence[Stage], rate: Sum) -> Iterator[Choice]:
    """Tunings to try, the most natural first."""
    seen = []
    for aim, loose in itertools.product((0, -1, 1), (False, True)):
        orders = _orders(domain, stages, rate, aim, loose)
        if orders in seen:
            continue
        seen.append(orders)
        new = {change.new for change in branch.changes}
        plain = {atom.symbol: tuning_expression(domain, form) for atom, form in orders.items() if atom not in new}
        for logs in itertools.product(*(_logs(domain, orders[change.new]) for change in branch.changes)):
            choice = dict(plain)
            for change, log in zip(reversed(branch.changes), reversed(logs), strict=True):
                choice[change.old.symbol] = _changed_back(domain, change, orders, log).xreplace(choice)
            yield choice


def _logs(domain: Domain, order: Form) -> list[Expr]:
    """Values for the logarithm of an exponential of this order: its leading term, with a margin, or all of it."""
    terms = forms.terms_of(order)
    if terms == [ONE]:
        return [sympy.Integer(1)]
    if len(terms) == 1 and len(terms[0].scales) == 1 and (lead := domain.leading(terms[0])):
        leading = to_sympy(terms[0][lead]) * expression_of(domain, size(lead))
        exact = [] if lead.kind is Kind.EXP else [sympy.log(expression_of(domain, terms[0]))]
        return [leading * margin for margin in _MARGINS] + exact
    # A floor of 1 moves into the logarithm, as log(e + m).
    order = tuple(tuple(term for term in terms if term != ONE) or terms for terms in order)
    large = all(term != ONE and domain.bounded(term**-UNIT) for term in forms.terms_of(order))
    log = sympy.log(tuning_expression(domain, order) + (0 if large else sympy.E))
    return [log * margin for margin in _MARGINS]


def _changed_back(domain: Domain, change: Change, orders: dict[Atom, Form], log: Expr) -> Expr:
    """Solve coefficient * argument = log for the original variable, to leading order."""
    old, argument = change.old, change.argument
    value = change.old_value
    for atom, form in orders.items():
        value = substitute(domain, value, atom, form[0][0])
    rest = sympy.Integer(1)
    for atom in argument.without(old):
        factor = expression_of(domain, atom.monomial)
        if old in atom.inside:
            inner = substitute(domain, atom.argument, old, value)
            lead = domain.leading(inner) if len(inner.scales) == 1 else None
            grows = lead and domain.parameters.sign(inner[lead]) > 0
            factor = to_sympy(inner[lead]) * expression_of(domain, size(lead)) if lead and grows else sympy.Integer(1)
        rest *= factor ** to_sympy(argument[atom])
    return (log / (to_sympy(change.coefficient) * rest)) ** to_sympy(Fraction(1) / argument[old])
