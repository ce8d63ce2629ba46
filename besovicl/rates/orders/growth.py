"""Which of two atoms grows faster. Every atom but a tuning variable is at least 1.

Two relations do the work. An atom is *controlled* by some atoms if it is below some power of their product, and
*negligible* beside them if it is below every positive power. Each function returns True only with a proof.
"""

from fractions import Fraction

from besovicl.rates.orders.exponents import NEGATIVE, NULL, POSITIVE, UNIT, Exponent, generator
from besovicl.rates.orders.logarithms import Comparisons
from besovicl.rates.orders.monomials import Atom, Kind, Monomial, size

Atoms = frozenset[Atom]
_HIGH_POWER = Fraction(1000)
"""Any power would do in a proof. This one exceeds the exponents that can be typed."""


def bounded_by_size(domain: Comparisons, monomial: Monomial) -> bool:
    """Whether every factor that may rise is negligible beside those that fall."""
    powers = [atom for atom in monomial if atom.kind not in (Kind.LOG, Kind.CONSTANT)]
    # Only an exponential outweighs a rising power. Asking this first spares z3 the signs of the logarithms.
    has_exponential = any(atom.kind is Kind.EXP for atom in powers)
    if not has_exponential and any(1 in domain.signs(monomial, atom) for atom in powers):
        return False
    falling = frozenset(atom for atom in powers if domain.signs(monomial, atom) == NEGATIVE)
    remaining = [atom for atom in monomial if atom.kind is not Kind.LOG or not negligible(domain, atom, falling)]
    falling |= {atom for atom in remaining if atom.kind is Kind.LOG and domain.signs(monomial, atom) == NEGATIVE}
    return all(_is_harmless(domain, atom, monomial, falling) for atom in remaining)


def _is_harmless(domain: Comparisons, atom: Atom, monomial: Monomial, falling: Atoms) -> bool:
    signs = domain.signs(monomial, atom)
    if atom.kind is Kind.TUNED:  # It may be large or small.
        return signs == NULL
    if atom.kind is Kind.CONSTANT:  # A kept constant is fixed, so anything that tends to 0 outweighs it.
        return any(_diverges(domain, item) for item in falling) or _is_at_most_one(domain, atom, monomial[atom])
    return 1 not in signs or negligible(domain, atom, falling) or _absorbed_by_its_argument(domain, atom, monomial)


def _diverges(domain: Comparisons, atom: Atom) -> bool:
    """exp(T/n) and log(T/n) may stay bounded, however far out T and n are."""
    scales = atom.monomial.scales
    return len(scales) == 1 or (bool(scales) and not atom.argument.tuned and domain.diverges(atom.argument))


def _is_at_most_one(domain: Comparisons, constant: Atom, power: Exponent) -> bool:
    """K^p <= 1 if p and K - 1 never have the same sign."""
    sides = POSITIVE | NEGATIVE
    if constant.symbol.is_Symbol:
        sides = domain.parameters.signs(generator(constant.symbol) - UNIT)
    return all(sign * side <= 0 for sign in domain.parameters.signs(power) for side in sides)


def _absorbed_by_its_argument(domain: Comparisons, log: Atom, monomial: Monomial) -> bool:
    """For large m and t < 0, m^t (log m)^p is bounded. So the monomial is, if it is that times a bounded rest."""
    if log.kind is not Kind.LOG or len(log.argument.scales) < 2 or not domain.bounded(log.argument**-UNIT):
        return False
    for power in cancelling_powers(domain, monomial, log.argument):
        rest = monomial.without(log) / log.argument**power
        if domain.parameters.signs(power) == NEGATIVE and domain.bounded(rest):
            return True
    return False


def cancelling_powers(domain: Comparisons, monomial: Monomial, divisor: Monomial) -> list[Exponent]:
    """Each t for which monomial / divisor^t loses one of the divisor's atoms."""
    return [monomial[atom] / divisor[atom] for atom in divisor if 0 not in domain.signs(divisor, atom)]


def negligible(domain: Comparisons, atom: Atom, large: Atoms, seen: Atoms = frozenset()) -> bool:
    """Whether the atom is below every positive power of the product of `large`."""
    if atom.kind is Kind.TUNED:
        return False
    # If m is below some power of L, then log m ≲ log L, which is below every power of L.
    if atom.kind is Kind.LOG and controlled(domain, atom.argument, large, seen):
        return True
    # Next to an exponential, compare the logarithms of the two.
    rivals = [other for other in large if other != atom and Kind.EXP in (atom.kind, other.kind)]
    return any(_far_below(domain, size(atom), size(other)) for other in rivals)


def _far_below(domain: Comparisons, small: Monomial, large: Monomial) -> bool:
    """Whether for every c > 0, small <= c large + a constant."""
    ratio = small / large
    # Facts add nothing in one variable, and may lead back to this question.
    if len(ratio.scales | small.scales) == 1 and bounded_by_size(domain.unrestricted(), ratio):
        # In one variable, a bounded monomial with a falling factor tends to 0.
        return any(domain.signs(ratio, atom) == NEGATIVE for atom in ratio)
    return domain.bounded(small * ratio)  # Then small ≲ sqrt(large).


def controlled(domain: Comparisons, monomial: Monomial, large: Atoms, seen: Atoms = frozenset()) -> bool:
    """Whether the monomial is below some power of the product of `large`. `seen` ends circular arguments."""
    if any(atom.kind is Kind.TUNED for atom in monomial):
        return False
    rising = (atom for atom in monomial if atom.kind is not Kind.CONSTANT and 1 in domain.signs(monomial, atom))
    return all(_atom_controlled(domain, atom, large, seen) for atom in rising)


def _atom_controlled(domain: Comparisons, atom: Atom, large: Atoms, seen: Atoms) -> bool:
    if atom in large:
        return True
    if atom in seen:
        return False
    seen |= {atom}
    if negligible(domain, atom, large, seen) or any(log_below(domain, atom, other) for other in large):
        return True
    if atom.kind is Kind.EXP:
        return False
    (own_log,) = size(atom)
    for fact in domain.facts:
        if domain.signs(fact, atom) == POSITIVE:
            # x^p (log x)^q rest ≲ 1 with p > 0 gives x^(p/2) ≲ 1/rest.
            rest = fact.without(atom).without(own_log)
            if controlled(domain, rest**-UNIT, large, seen):
                return True
    return False


def log_below(domain: Comparisons, low: Atom, high: Atom) -> bool:
    """Whether log a ≲ log b, for the atoms low = log a and high = log b. It is so if a ≲ b^t for some t > 0."""
    if low.kind is not Kind.LOG or high.kind is not Kind.LOG:
        return False
    a, b = low.argument, high.argument
    if a.tuned != b.tuned:
        return False
    if not b.tuned and all(domain.signs(b, atom) == POSITIVE for atom in b):
        # Here b is above a positive power of the product of its atoms, so it is enough that they control a.
        return controlled(domain, a, frozenset(b), frozenset({low}))
    powers = [UNIT, *cancelling_powers(domain, a, b)]
    if not b.tuned:
        powers.append(_HIGH_POWER)
    positive = (power for power in dict.fromkeys(powers) if domain.parameters.signs(power) == POSITIVE)
    return any(domain.bounded(a / b**power) for power in positive)
