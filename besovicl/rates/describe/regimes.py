"""With two asymptotic variables: which term of the rate leads, as the second runs through the powers of the first."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from besovicl.rates.describe.conditions import Region, condition_of
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exponents import UNIT
from besovicl.rates.orders.forms import expression_of
from besovicl.rates.orders.logarithms import exp_of, log_of, substitute
from besovicl.rates.orders.monomials import ONE, Atom, Kind, Monomial
from besovicl.rates.orders.parameters import Parameters, explore
from besovicl.rates.problem.translate import variable_monomials
from besovicl.rates.proof.attainment import without_constants
from besovicl.rates.records import Regime, Threshold
from besovicl.rates.search.paths import crossings
from besovicl.rates.search.solution import Solution

_NEAR_AN_END = Fraction(1, 64)


@dataclass(frozen=True)
class _Stretch:
    lower: Expr
    upper: Expr
    rate: Expr
    terms: tuple[Expr, ...]


def _without_exponential(plane: Domain, edge: Monomial, variable: Atom) -> Monomial:
    """An edge that is about 1 at the same order of the variable: exp(x) meets m where x meets log m."""
    inside = _exponentials(edge, variable)
    if len(inside) != 1:
        return edge
    (atom,) = inside
    return atom.argument / log_of(plane, edge.without(atom) ** Fraction(-plane.parameters.sign(edge[atom])))


def _exponentials(edge: Monomial, variable: Atom) -> list[Atom]:
    return [atom for atom in edge if atom.kind is Kind.EXP and variable in atom.inside]


def _with_a_small_exponent(line: Domain, edge: Monomial, variable: Atom) -> list[Monomial]:
    """While x is small, exp(x) is about 1. So m exp(x) may also be about 1 where m is, and turns where x is."""
    inside = _exponentials(edge, variable)
    rest = edge.only(lambda atom: atom not in inside)
    parts = [rest, *(atom.argument for atom in inside)] if inside else []
    return crossings(line, [part for part in parts if variable in part.inside], variable)


def _near_the_ends(low: Monomial, high: Monomial | None, unit: Monomial) -> list[Monomial]:
    if high is None:
        return [low * unit**_NEAR_AN_END, low * unit ** (1 / _NEAR_AN_END)]
    return [low * (high / low) ** share for share in (_NEAR_AN_END, 1 - _NEAR_AN_END)]


def _with_bare_logs(line: Domain, edge: Monomial, first: Atom, second: Atom) -> Monomial:
    """Logarithms meet a power of n only where p is beyond every power of n, and there log(p/n) is about log p."""
    logs = [atom for atom in edge if second in atom.inside and atom != second]
    simple = all(log.kind is Kind.LOG and set(log.argument) <= {first, second} for log in logs)
    if len(logs) < 2 or not simple or line.parameters.sign(edge[second]) or not line.parameters.sign(edge[first]):
        return edge
    for log in logs:
        edge = edge.without(log) * log_of(line, log.argument.without(first)) ** edge[log]
    return edge


def _between(line: Domain, low: Monomial, high: Monomial | None, unit: Monomial, depth: int = 2) -> Iterator[Monomial]:
    """Orders above `low` and below `high`: the geometric mean, then the same on the scale of log, and of log log."""
    yield low * unit if high is None else (low * high) ** Fraction(1, 2)
    if depth:
        logs = _between(line, log_of(line, low), None if high is None else log_of(line, high), unit, depth - 1)
        yield from (exp_of(line, middle) for middle in logs)


def _stretches(solution: Solution, parameters: Parameters) -> tuple[_Stretch, ...]:
    """Empty if the place where two terms cross is not known."""
    problem, plane, line = solution.model.problem, solution.model.domain, Domain(parameters)
    first, second = (next(iter(variable_monomials(problem)[symbol])) for symbol in problem.scales)
    terms = forms.terms_of(solution.rate)
    plain = dict(zip(terms, without_constants((tuple(terms),))[0], strict=True))
    edges = [plain[a] / plain[b] for a, b in itertools.combinations(terms, 2)] + list(plane.facts)

    def compare(a: Monomial, b: Monomial) -> int:
        return line.unbounded(a / b) - line.unbounded(b / a)

    edges = [edge for edge in edges if second in edge.inside]
    solvable = (_with_bare_logs(line, _without_exponential(plane, edge, second), first, second) for edge in edges)
    roots = {edge: crossings(line, [item], second) for edge, item in zip(edges, solvable, strict=True)}
    if not all(found or plane.bounded(edge) or plane.bounded(edge**-UNIT) for edge, found in roots.items()):
        return ()

    def is_clear(middle: Monomial) -> bool:
        """Whether the terms are apart here. They are not at exp(n)^(1/2), if log p meets n."""
        return all(
            compare(substitute(line, edge, second, middle), ONE) for edge in edges if roots[edge] not in ([], [ONE])
        )

    def size_at(term: Monomial, value: Monomial) -> Monomial:
        return substitute(line, plain[term], second, value)

    def leader_at(value: Monomial) -> Monomial:
        by_size = functools.cmp_to_key(compare)
        sizes = {term: by_size(size_at(term, value)) for term in terms}
        return min((max(row, key=sizes.__getitem__) for row in solution.rate), key=sizes.__getitem__)

    has_exponential = any(_exponentials(edge, second) for edge in edges)
    points = [ONE]
    turns = [root for edge in edges for root in _with_a_small_exponent(line, edge, second)]
    for root in sorted(dict.fromkeys(itertools.chain(*roots.values(), turns)), key=functools.cmp_to_key(compare)):
        if compare(root, points[-1]) > 0:
            points.append(root)
    shrinks = problem.scales[1] in problem.shrink
    ends = [expression_of(line, point**-UNIT if shrinks else point) for point in points]
    ends.append(sympy.Integer(0) if shrinks else sympy.oo)
    stretches: list[_Stretch] = []
    for index, (point, following) in enumerate(itertools.zip_longest(points, points[1:])):
        middles = _between(line, point, following, first.monomial)
        if (middle := next(filter(is_clear, middles), None)) is None:
            return ()
        if any(line.unbounded(substitute(line, fact, second, middle)) for fact in plane.facts):
            continue
        leader = leader_at(middle)
        # Beside an exponential a crossing may have been missed, so one term must lead near both ends too.
        probes = _near_the_ends(point, following, first.monomial) if has_exponential else []
        for value in probes + [turn for turn in turns if turn in (point, following)]:
            if compare(size_at(leader_at(value), value), size_at(leader, value)):
                return ()
        rate, lower = expression_of(plane, leader), ends[index]
        if stretches and stretches[-1].rate == rate and stretches[-1].upper == lower:
            lower = stretches.pop().lower
        stretches.append(_Stretch(lower, ends[index + 1], rate, _balanced_terms(solution, leader)))
    if shrinks:
        return tuple(_Stretch(item.upper, item.lower, item.rate, item.terms) for item in reversed(stretches))
    return tuple(stretches)


def _balanced_terms(solution: Solution, leader: Monomial) -> tuple[Expr, ...]:
    branch, witness = next(
        (winner.branch, witness)
        for winner in solution.winners + solution.descents
        for witness in winner.witnesses
        if witness.value == leader
    )
    rows = (branch.rows[index] for index in sorted(witness.weights))
    return tuple(expression_of(solution.model.domain, row.written) for row in rows if not row.is_limit)


def find_regimes(start: Parameters, solutions: list[Solution]) -> tuple[tuple[Regime, ...], tuple[Threshold, ...]]:
    scales = solutions[0].model.problem.scales
    if len(scales) != 2:
        return (), ()
    regimes: dict[_Stretch, list[Region]] = {}
    thresholds: dict[tuple[Expr, Expr, Expr], list[Region]] = {}
    for solution in solutions:
        for parameters, stretches in explore(solution.model.domain.parameters, functools.partial(_stretches, solution)):
            for stretch in stretches:
                regimes.setdefault(stretch, []).append(parameters.conditions)
            for low, high in itertools.pairwise(stretches):
                thresholds.setdefault((low.upper, low.rate, high.rate), []).append(parameters.conditions)
    return (
        tuple(Regime(scales[1], s.lower, s.upper, s.rate, s.terms, condition_of(start, r)) for s, r in regimes.items()),
        tuple(Threshold(scales[1], *key, condition_of(start, regions)) for key, regions in thresholds.items()),
    )
