"""The interval over which a tuning variable attains the rate."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.rates import forms
from besovicl.rates.attainment import without_constants
from besovicl.rates.crossing import Consequence, given
from besovicl.rates.elimination import eliminate
from besovicl.rates.forms import Form, Sum, tuning_expression
from besovicl.rates.logarithms import direction
from besovicl.rates.model import Branch, Model
from besovicl.rates.monomials import Atom, Kind, Monomial
from besovicl.rates.records import Range
from besovicl.rates.tuning import Pressures

ANY_POWER = sympy.Symbol("c_any", positive=True)


def _pins_every_variable(model: Model, branch: Branch, witness: Consequence) -> bool:
    """Positive weights on one row more than there are variables leave no freedom."""
    positive = [weight for weight in witness.weights.values() if model.domain.parameters.signs(weight) == {1}]
    rows = [branch.rows[index].monomial for index in witness.weights]
    powers = all(any(atom.kind is Kind.TUNED for atom in row) for row in rows)
    return powers and len(positive) == len(branch.variables) + 1 and not branch.changes


def ranges(model: Model, branch: Branch, rate: Sum, witnesses: list[Consequence]) -> Iterator[tuple[str, Range]]:
    domain = model.domain
    if all(_pins_every_variable(model, branch, witness) for witness in witnesses):
        return
    rows = [given(branch, index) for index in range(len(branch.rows))]
    for variable in branch.variables:
        nodes, _ = eliminate(domain, rows, [other for other in branch.variables if other != variable])
        if any(len(node.values) > 1 or direction(domain, node.value, variable) is None for node in nodes):
            continue
        pressures = Pressures(domain, variable)
        for node in nodes:
            pressures.add(node.value, node.is_limit)
        low, high = (pressures.clipped(pressures.end(sign, rate), sign) for sign in (-1, 1))
        change = next((change for change in branch.changes if change.new == variable), None)
        if change:
            if change.old_value.tuned != {variable}:
                continue
            low, high = (_through(model, change.old_value, variable, end) for end in (low, high))
            if direction(domain, change.old_value, variable) == -1:
                low, high = high, low
        loose = set() if change else pressures.loose
        ends = _end(model, low, loose, sympy.Integer(0)), _end(model, high, loose, sympy.oo)
        point = low and high and forms.below(domain, without_constants(high), without_constants(low))
        if not point or any(end.has(ANY_POWER) for end in ends):
            yield str((change.old if change else variable).symbol), Range(*ends)


def _through(model: Model, value: Monomial, variable: Atom, end: Form | None) -> Form | None:
    return end and forms.simplified(model.domain, forms.substituted(model.domain, forms.single(value), variable, end))


def _end(model: Model, end: Form | None, loose: set[Monomial], missing: Expr) -> Expr:
    if end is None:
        return missing
    expression = tuning_expression(model.domain, end)
    return expression**ANY_POWER if loose.issuperset(forms.terms_of(end)) else expression
