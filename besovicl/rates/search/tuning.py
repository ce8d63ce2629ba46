"""Candidates for the best tuning, found by going back through the elimination. `attainment` then judges them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import UNIT, to_sympy
from besovicl.rates.orders.forms import Form, Sum, expression_of, extremum, log_expression, single, tuning_expression
from besovicl.rates.orders.logarithms import direction, solve, substitute
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial, size
from besovicl.rates.problem.branches import Branch, Change
from besovicl.rates.problem.model import Model
from besovicl.rates.proof.attainment import Choice
from besovicl.rates.search.constants import fitted
from besovicl.rates.search.elimination import Stage

_MARGINS = (1, 2, sympy.Rational(1, 2), None)


@dataclass
class MonotoneRows:
    """The terms and limits that fall (-1) and that rise (1) in one variable."""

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
            joined = forms.thinned(self.domain, outer([inner(row), *([joined] if joined else [])]))
        return joined

    def balance(self) -> Form | None:
        return self._joined(-1, [self._roots([down / up for up in self.terms[1]]) for down in self.terms[-1]])

    def end(self, sign: int, rate: Sum) -> Form | None:
        """The least (sign -1) or greatest (sign 1) value at which the terms stay within the rate."""
        return self._joined(sign, [self._roots([term / part for part in rate]) for term in self.terms[sign]])

    def clipped(self, value: Form | None, sign: int) -> Form | None:
        ends = self._roots(self.limits[sign])
        return self._joined(sign, [[form] for form in (*ends, value) if form])


def _plan(domain: Domain, stages: Sequence[Stage], rate: Sum, aim: int, loose: bool) -> dict[Atom, Form] | None:
    try:
        return _orders(domain, stages, rate, aim, loose)
    except forms.TooManyTermsError:
        return None


def _orders(domain: Domain, stages: Sequence[Stage], rate: Sum, aim: int, loose: bool) -> dict[Atom, Form]:
    """Each variable at its balance (aim 0), or at the low (-1) or high (1) end of what the rate allows.

    Only with `loose` does a row count when it holds the variable just inside a logarithm.
    """
    chosen: dict[Atom, Form] = {}
    for stage in reversed(stages):
        monotone = MonotoneRows(domain, stage.variable)
        for node in stage.nodes:
            monomial = node.value
            for atom, form in chosen.items():
                if len(forms.terms_of(form)) == 1:
                    monomial = substitute(domain, monomial, atom, form[0][0])
            if loose or monomial[stage.variable]:
                monotone.add(monomial, node.is_limit)
        value = monotone.end(aim, rate) if aim else monotone.balance()
        value = value or monotone.end(-1, rate) or monotone.end(1, rate) or single(ONE)
        for sign in (1, -1):
            value = monotone.clipped(value, sign) or value
        for atom, form in chosen.items():
            value = forms.thinned(domain, forms.substituted(domain, value, atom, form))
        chosen[stage.variable] = forms.simplified(domain, value)
    return chosen


def candidates(model: Model, branch: Branch, stages: Sequence[Stage], rate: Sum) -> Iterator[Choice]:
    """Tunings to try, the most natural first."""
    domain, seen = model.domain, []
    new = {change.new for change in branch.changes}
    plans: Iterator[dict[Atom, Form] | None]
    plans = (_plan(domain, stages, rate, aim, loose) for loose in (False, True) for aim in (0, -1, 1))
    first = next(plans)
    if _length(first) > 2 * len(stages):  # With several regimes the balance may be needlessly long.
        first, *others = sorted([first, next(plans), next(plans)], key=_length)
        plans = itertools.chain(others, plans)
    for orders in itertools.chain([first], plans):
        if orders is None or orders in seen:
            continue
        seen.append(orders)
        plain = {atom.symbol: tuning_expression(domain, form) for atom, form in orders.items() if atom not in new}
        plain = dict(fitted(model, plain)) if new else plain
        for margins in itertools.product(_MARGINS, repeat=len(new)):
            choice = dict(plain)
            for change, margin in zip(reversed(branch.changes), margins, strict=True):
                choice[change.old.symbol] = changed_back(domain, change, orders, margin).xreplace(choice)
            yield choice


def _length(orders: dict[Atom, Form] | None) -> float:
    return math.inf if orders is None else sum(len(forms.terms_of(form)) for form in orders.values())


def _log(domain: Domain, order: Monomial, margin: Expr | None) -> Expr:
    """The logarithm of an exponential of this order: its leading part times a margin, or else all of it."""
    if domain.bounded(order):
        return sympy.Integer(1)
    if len(order.scales) == 1 and (lead := domain.leading(order)) and (margin or lead.kind is Kind.EXP):
        leading = to_sympy(order[lead]) * expression_of(domain, size(lead))
        kept = order.only(lambda atom: atom.kind is Kind.CONSTANT)
        if lead.kind is Kind.SCALE and kept != ONE:  # log(n/K), so that the exponential has its power of K.
            with_kept = lead.monomial * kept ** (UNIT / order[lead])
            leading = to_sympy(order[lead]) * sympy.log(expression_of(domain, with_kept))
        return leading if lead.kind is Kind.EXP else leading * margin
    main = order.only(lambda atom: atom.kind not in (Kind.LOG, Kind.CONSTANT))
    return log_expression(domain, main) * margin if margin and main != ONE else log_expression(domain, order)


def changed_back(domain: Domain, change: Change, orders: dict[Atom, Form], margin: Expr | None) -> Expr:
    """Solve coefficient * argument = log(new) for the original variable, to leading order."""
    old, argument = change.old, change.argument
    value = change.old_value
    for atom, form in orders.items():
        value = substitute(domain, value, atom, form[0][0])
    rest = to_sympy(change.coefficient)
    for atom in argument.without(old):
        factor = expression_of(domain, atom.monomial)
        if old in atom.inside:
            inner = substitute(domain, atom.argument, old, value)
            lead = domain.leading(inner) if len(inner.scales) == 1 else None
            grows = lead and domain.parameters.sign(inner[lead]) > 0
            factor = to_sympy(inner[lead]) * expression_of(domain, size(lead)) if lead and grows else sympy.Integer(1)
        rest *= factor ** to_sympy(argument[atom])
    # The new variable is a minimum of maxima. The old one is too if it rises with the new, and otherwise the reverse.
    rises = domain.parameters.sign(argument[old]) > 0
    outer, inner_kind = (sympy.Min, sympy.Max) if rises else (sympy.Max, sympy.Min)
    rows = []
    for terms in orders[change.new]:
        # A floor of 1 is already inside the logarithm, as log(e + m).
        logs = [_log(domain, term, margin) for term in terms if term != ONE or len(terms) == 1]
        rows.append(extremum(inner_kind, [(log / rest) ** to_sympy(UNIT / argument[old]) for log in logs]))
    return extremum(outer, rows)
