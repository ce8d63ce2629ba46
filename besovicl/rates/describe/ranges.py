"""The interval over which a tuning variable attains the rate."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from besovicl.rates.orders import forms
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import Form, Sum, tuning_expression
from besovicl.rates.orders.logarithms import direction, enclosing_log, log_of, solve, substitute
from besovicl.rates.orders.monomials import Atom, Kind, Monomial, log_atom
from besovicl.rates.orders.parameters import Undecided
from besovicl.rates.problem.branches import Branch, Change
from besovicl.rates.problem.model import Model
from besovicl.rates.proof.attainment import without_constants
from besovicl.rates.proof.crossing import Consequence, given
from besovicl.rates.proof.rescaling import inequalities_to_rescale
from besovicl.rates.records import Range
from besovicl.rates.search.elimination import eliminate
from besovicl.rates.search.solution import Solution
from besovicl.rates.search.tuning import MonotoneRows, changed_back

ANY_POWER = sympy.Symbol("c_any", positive=True)


def _pins_every_variable(model: Model, branch: Branch, witness: Consequence) -> bool:
    """Positive weights on one row more than there are variables leave no freedom."""
    positive = [weight for weight in witness.weights.values() if model.domain.parameters.signs(weight) == {1}]
    rows = [branch.rows[index].monomial for index in witness.weights]
    powers = all(any(atom.kind is Kind.TUNED for atom in row) for row in rows)
    return powers and len(positive) == len(branch.variables) + 1 and not branch.changes


def has_plain_ranges(solution: Solution) -> bool:
    """Whether one branch holds all the best tunings, and orders alone say which of them are allowed."""
    model = solution.model
    if len(solution.rate) > 1 or model.in_logs or model.delicate or inequalities_to_rescale(model):
        return False
    feasible = (descent for descent in solution.descents if not descent.conflict)
    rivals = [descent for descent in feasible if descent is not solution.winners[0]]
    try:
        return all(_is_worse(model, descent.rate, solution.rate[0]) for descent in rivals)
    except Undecided:
        return False


def _is_worse(model: Model, lower_bound: Sum, rate: Sum) -> bool:
    domain = model.domain
    return any(all(domain.diverges((term / part).without_constants) for part in rate) for term in lower_bound)


def _has_log_of_another(row: Monomial, variable: Atom) -> bool:
    """Eliminating a variable from a logarithm gives conditions that the best tunings meet, but others may too."""
    return any(atom.kind is Kind.LOG and atom.argument.tuned - {variable} for atom in row.inside)


def ranges(model: Model, branch: Branch, rate: Sum, witnesses: list[Consequence]) -> Iterator[tuple[str, Range]]:
    """The variables whose best values form a range, where its ends have a closed form."""
    if branch.relaxed or all(_pins_every_variable(model, branch, witness) for witness in witnesses):
        return
    rows = [given(branch, index) for index in range(len(branch.rows))]
    for variable in branch.variables:
        only_in_logs = any(variable in row.value.inside and not row.value[variable] for row in rows)
        if only_in_logs and len(model.problem.scales) > 1:
            continue
        if any(_has_log_of_another(row.value, variable) for row in rows):
            continue
        nodes, _ = eliminate(model.domain, rows, [other for other in branch.variables if other != variable])
        nodes = [node for node in nodes if any(variable in value.inside for value in node.values)]
        if any(len(node.values) > 1 or direction(model.domain, node.value, variable) is None for node in nodes):
            continue
        change = next((change for change in branch.changes if change.new == variable), None)
        try:
            span = _range(model, nodes, variable, rate, change)
        except forms.TooManyTermsError:
            continue
        if span:
            yield str((change.old if change else variable).symbol), span


def _range(model: Model, nodes: list[Consequence], variable: Atom, rate: Sum, change: Change | None) -> Range | None:
    domain, monotone = model.domain, MonotoneRows(model.domain, variable)
    in_logs = [node for node in nodes if not domain.parameters.sign(node.value[variable])]
    if (in_logs or change) and len(model.problem.scales) > 1:
        return None
    for node in nodes:
        monomial = _bare(model, node, variable, rate) if node in in_logs else node.value
        if monomial is None:
            return None
        monotone.add(monomial, node.is_limit)
    low, high = (monotone.clipped(monotone.end(sign, rate), sign) for sign in (-1, 1))
    if change:
        return _changed_range(model, change, low, high)
    if monotone.loose and not _is_any_power(model, nodes, variable):
        return None
    in_logs_below, in_logs_above = (_are_in_logs(monotone, sign) for sign in (-1, 1))
    if len(in_logs_below) > 1 or len(in_logs_above) > 1:  # Which of n^3 and n^c is the end depends on c.
        return None
    ends = (
        _end(model, low, sympy.Integer(0), is_loose=any(in_logs_below)),
        _end(model, high, sympy.oo, is_loose=any(in_logs_above)),
    )
    point = low and high and forms.below(domain, without_constants(high), without_constants(low))
    return Range(*ends) if not point or any(end.has(ANY_POWER) for end in ends) else None


def _are_in_logs(monotone: MonotoneRows, sign: int) -> set[bool]:
    """The kinds of row that set one end: true for those that hold the variable only in a logarithm."""
    rows = (*monotone.terms[sign], *monotone.limits[sign])
    return {not monotone.domain.parameters.sign(row[monotone.variable]) for row in rows}


def _is_any_power(model: Model, nodes: list[Consequence], variable: Atom) -> bool:
    """A single logarithm fixes an end up to a power. A constraint would pick the power, and log log fixes less."""
    logs = (atom for node in nodes for atom in node.value.inside if atom.kind is Kind.LOG and variable in atom.inside)
    is_iterated = any(variable in inner.inside - {inner} for log in logs for inner in log.argument)
    return not is_iterated and not any(variable.symbol in relation.symbols for relation in model.constraints)


def _bare(model: Model, node: Consequence, variable: Atom, rate: Sum) -> Monomial | None:
    """The row with the variable alone in its logarithm, if that moves the range's end by no more than a power."""
    domain, log = model.domain, enclosing_log([node.value], variable)
    if log is None or len(log.argument.powers) == 1:
        return node.value if log else None
    room = solve(domain, node.value if node.is_limit else node.value / rate[0], log)
    if room is None or direction(domain, node.value, log) != 1:
        return None
    if not domain.bounded(log_of(domain, log.argument.without(variable)) / room):
        return None
    if not domain.bounded(log_of(domain, log.argument.without(variable) ** -UNIT) / room):
        return None
    bare = log_atom(variable.monomial ** (UNIT * domain.parameters.sign(log.argument[variable])))
    return substitute(domain, node.value, log, bare.monomial)


def _changed_range(model: Model, change: Change, low: Form | None, high: Form | None) -> Range | None:
    """The range of the original variable. Its constants matter, so an end needs them all."""
    domain, value = model.domain, change.old_value
    if value.tuned != {change.new} or low is None:
        return None
    if change.old in change.argument.without(change.old).inside:  # N log N is solved only to leading order.
        return None
    rises = direction(domain, value, change.new) == 1
    ends = [changed_back(domain, change, {change.new: low}, None), sympy.oo if rises else sympy.S.Zero]
    if high:
        first, last = (forms.substituted(domain, forms.single(value), change.new, end) for end in (low, high))
        if forms.below(domain, *map(without_constants, (last, first) if rises else (first, last))):
            return None
        ends[1] = changed_back(domain, change, {change.new: high}, None)
    return Range(*(ends if rises else reversed(ends)))


def _end(model: Model, end: Form | None, missing: Expr, *, is_loose: bool) -> Expr:
    if end is None:
        return missing
    expression = tuning_expression(model.domain, end)
    return expression**ANY_POWER if is_loose else expression
