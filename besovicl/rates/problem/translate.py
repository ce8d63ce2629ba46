"""From SymPy to the normal form, dropping constant factors. What has no such form is refused, naming the term."""

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl.formula import Polylog, Relation
from besovicl.formula.printing import format_rate
from besovicl.rates.orders import forms
from besovicl.rates.orders.domain import Domain
from besovicl.rates.orders.exact import expansion
from besovicl.rates.orders.forms import Form, single
from besovicl.rates.orders.inequalities import Inequality
from besovicl.rates.orders.monomials import ONE, Monomial
from besovicl.rates.orders.parameters import Parameters
from besovicl.rates.problem.context import (
    NOTHING,
    SIGN_DROPPED,
    Context,
    InfeasibleError,
    OutsideClassError,
    Signed,
    holds,
    outside_class,
    variable_monomials,
)
from besovicl.rates.problem.exponentials import exponential, true_sign
from besovicl.rates.problem.isolation import exact_parts, is_exact, isolated, only_in_logs
from besovicl.rates.problem.logs import side_of_one, signed_log, with_positive_logs
from besovicl.rates.problem.statement import Problem
from besovicl.rates.problem.sums import at_most, signed_sum
from besovicl.rates.problem.taylor import tends_to_zero

__all__ = ["NOTHING", "OutsideClassError", "Translator", "domain_of", "holds", "outside_class", "variable_monomials"]


class Translator(Context):
    """One rule for each kind of term. Sums, logarithms and exponentials have files of their own."""

    def signed(self, expression: Expr, *, summand: bool = False) -> Signed:
        self.parameters.check_time()
        if isinstance(expression, sympy.Piecewise):
            for value, condition in expression.args:
                if self.problem.is_constant(condition) and holds(self.parameters, condition):
                    return self.signed(value, summand=summand)
            raise outside_class(expression, "no case of it applies")
        if self.problem.is_constant(expression):
            return self.constant(expression)
        if expression.is_Symbol:
            return Signed(1, single(self.variables[expression]))
        if expression.is_Add:
            self._check_no_logs_cancel(expression)
            return signed_sum(self, expression)
        if expression.is_Mul or self._log_with_a_sign(expression):
            return self._product(expression, summand)
        if expression.is_Pow and self.problem.is_constant(expression.exp):
            return self._power(expression)
        size = self._function(expression)
        return Signed(int(() not in size), size)

    def constraint(self, relation: Relation) -> Form:
        """A form that is at most a constant exactly when the relation holds, up to constants."""
        left, right = relation.left, relation.right
        if is_exact(relation) and 0 in (left, right) and isinstance(left + right, sympy.log):
            left, right = sympy.exp(left), sympy.exp(right)
        left, right = with_positive_logs(self, left), with_positive_logs(self, right)
        smaller, larger = self._sides(left, right, cancel=is_exact(relation))
        if not is_exact(relation) and left != 0 and (smaller, larger) != (left, right):
            # x ≲ y - z gives x + z ≲ y, which will do for a fact, but says less.
            sides = [self.try_signed(side) for side in (left, right)]
            if all(side and side.sign > 0 for side in sides) or not relation.symbols.isdisjoint(self.problem.tune):
                smaller, larger = left, right
        if smaller == 0:
            smaller, larger = self._by_true_sign(larger)
        if smaller == 0:
            return NOTHING
        if () in (room := self.order(larger)):
            shown = f"{relation.left} {relation.sign} {relation.right}"
            if not smaller.is_positive:
                raise InputError(f"Cannot handle {shown}, which compares with 0. State it with positive sides.")
            raise InfeasibleError(f"{shown} cannot hold: variables are positive.")
        ratio = forms.quotient(self.order(smaller), room)
        return forms.greatest([ratio, forms.reciprocal(ratio)]) if relation.sign in ("=", "~") else ratio

    def _by_true_sign(self, total: Expr) -> tuple[Expr, Expr]:
        """The negative terms of a sum, turned round, and the others. 0 <= 1 + x log(a) limits x where a < 1."""
        doubtful = [term for term in sympy.Add.make_args(total) if not term.is_nonnegative]
        negative = sympy.Add(*(term for term in doubtful if true_sign(self, term) < 0))
        return -negative, total - negative

    def _sides(self, left: Expr, right: Expr, *, cancel: bool) -> tuple[Expr, Expr]:
        """The sides with each subtracted term moved across.

        In an exact relation like terms cancel: N + g n <= n is N <= (1 - g) n, which says more than N + n ≲ n.
        """
        sides: tuple[list[Expr], list[Expr]] = ([], [])
        for index, side in enumerate((left, right)):
            for term in sympy.Add.make_args(side) if side != 0 else ():
                is_subtracted = bool(term.as_coeff_Mul()[0] < 0)
                sides[index ^ is_subtracted].append(-term if is_subtracted else term)
        weights: tuple[dict[Expr, Expr], dict[Expr, Expr]] = ({}, {})
        for terms, found in zip(sides, weights, strict=True):
            for constant, factors in map(self.parts, terms):
                found[sympy.Mul(*factors)] = found.get(sympy.Mul(*factors), 0) + constant
        shared = [part for part in weights[0] if part in weights[1]] if cancel else []
        if len(weights[0]) == len(weights[1]) == 1 and weights[0] != weights[1]:
            shared = []  # 3 n <= 2 n holds up to a constant, which is all that is asked of a tuning here.
        rest = tuple([term for term in terms if sympy.Mul(*self.parts(term)[1]) not in shared] for terms in sides)
        for part in shared:
            net = weights[1][part] - weights[0][part]
            if sign := self.true_sign(net):
                rest[sign > 0].append(sign * net * part)
        return sympy.Add(*rest[0]), sympy.Add(*rest[1])

    def _check_no_logs_cancel(self, total: Expr) -> None:
        """Alone, log(δ) may stand for its size. In log(n) + log(δ) it is subtracted."""
        by_cofactor: dict[Expr, list[Expr]] = {}
        for constant, factors in map(self.parts, total.args):
            logs = [factor for factor in factors if isinstance(factor, sympy.log)]
            if len(logs) == 1 and not constant.could_extract_minus_sign():
                by_cofactor.setdefault(sympy.Mul(*factors) / logs[0], []).append(logs[0].args[0])
        for arguments in (group for group in by_cofactor.values() if group[1:]):
            is_small = [not item.has(sympy.Add) and side_of_one(self, item) < 0 for item in arguments]
            if any(is_small) and not all(is_small):
                raise outside_class(total, "a negative logarithm may cancel another. Write them as one")

    def _log_with_a_sign(self, factor: Expr) -> bool:
        """Whether this is an odd power of a logarithm."""
        base, power = factor.as_base_exp()
        return isinstance(base, sympy.log) and bool(power.is_Integer and power.is_odd)

    def _product(self, term: Expr, summand: bool) -> Signed:
        constant, factors = self.parts(term)
        logs = [factor.as_base_exp() for factor in factors if self._log_with_a_sign(factor)]
        total = self.constant(constant)
        for factor in factors:
            if not self._log_with_a_sign(factor):
                total = total.times(self.signed(factor, summand=True))
        negative_logs = []
        for log, power in logs:
            argument = log.args[0]
            if total.sign < 0 and not summand and len(logs) == 1 and self._is_on_either_side(argument):
                argument, total = 1 / argument, Signed(1, total.size)
            sign, size = signed_log(self, argument)
            total = total.times(self._raised(log**power, Signed(sign, size), power))
            if sign < 0 and all(any(self.is_large(item.without_constants) for item in terms) for terms in size):
                negative_logs.append(argument)
        if total.sign < 0 and negative_logs:  # Papers often write log(h) for its absolute value.
            verb = "may be" if negative_logs[0].has(sympy.Add) else "is"  # 2N/(N + n) is only bounded.
            self.notes[f"log({format_rate(negative_logs[0])}) {verb} {SIGN_DROPPED}"] = None
            return Signed(1, total.size)
        return total

    def _is_on_either_side(self, argument: Expr) -> bool:
        return not argument.has(sympy.Add, sympy.exp) and side_of_one(self, argument) == 0

    def _power(self, expression: Expr) -> Signed:
        base, exponent = expression.args
        if not exponent.is_Integer:
            inner = Signed(1, self.order(base))
        elif isinstance(base, sympy.log):
            inner = signed_log(self, base.args[0], either_side=True)
        else:
            inner = self.signed(base, summand=True)
        return self._raised(expression, inner, exponent)

    def _raised(self, term: Expr, base: Signed, exponent: Expr) -> Signed:
        power = self.parameters.exponent(exponent)
        if () in base.size:
            if self.parameters.sign(power) <= 0:
                raise outside_class(term, "it divides by zero")
            return Signed(0, NOTHING)
        return Signed(1 if exponent.is_even else base.sign, forms.power(self.domain, base.size, power))

    def _function(self, expression: Expr) -> Form:
        """The order of a function that is never negative."""
        if isinstance(expression, sympy.Max):
            implied = dict(self.implied)
            parts = [self.signed(with_positive_logs(self, argument)) for argument in expression.args]
            if any(argument.is_nonnegative for argument in expression.args):
                self.implied = implied  # max(0, log h) has a meaning for every h.
            if any(sign >= 0 for sign, _ in parts):
                return forms.greatest(size for sign, size in parts if sign >= 0)
            raise outside_class(expression, "it is negative")
        if isinstance(expression, sympy.Min):
            return forms.least(map(self.order, expression.args))
        if isinstance(expression, sympy.exp):
            return exponential(self, expression, expression.args[0])
        if expression.is_Pow:
            if () in self.order(expression.base):
                raise outside_class(expression, "its base is zero")
            return exponential(self, expression, expression.exp * sympy.log(expression.base))
        if isinstance(expression, Polylog):
            self.notes[f"polylog is read as a power {self.problem.polylog_power} of the logarithm."] = None
            logs = forms.greatest(self.order(sympy.log(argument, evaluate=False)) for argument in expression.args)
            return forms.power(self.domain, logs, self.parameters.exponent(self.problem.polylog_power))
        if isinstance(expression, sympy.Abs):
            (inner,) = expression.args
            if isinstance(inner, sympy.log):
                return signed_log(self, inner.args[0], either_side=True).size
            return self.signed(inner, summand=True).size
        if isinstance(expression, sympy.ceiling):
            inner = self.order(expression.args[0])
            return NOTHING if () in inner else forms.greatest([inner, single(ONE)])
        if isinstance(expression, sympy.floor):
            inner = self.order(expression.args[0])
            is_large = tends_to_zero(self, forms.reciprocal(inner)) if () not in inner else False
            if is_large or at_most(self, sympy.S.One, expression.args[0]):
                return inner
            raise outside_class(expression, "it may be 0. Assume that its argument is at least 1")
        raise outside_class(expression, "a bound is built from powers, logs, exponentials, min and max")


def domain_of(problem: Problem, parameters: Parameters, extra: Iterable[Monomial] = ()) -> Domain:
    """The domain that the assumptions on the asymptotic variables describe."""
    domain = Domain(parameters, kept=problem.keep)
    between = [relation for relation in problem.assume if not problem.variables.isdisjoint(relation.symbols)]
    for relation in between:
        translator = Translator(problem, domain, keep=False)
        form = forms.simplified(domain, translator.constraint(relation))
        shown = f"{format_rate(relation.left)} {relation.sign} {format_rate(relation.right)}"
        if len(form) > 1:
            raise InputError(f"The assumption {shown} offers alternatives. State one of them.")
        facts, inequalities = list(form[0]), list[Inequality]()
        for part in exact_parts(relation):
            facts += _facts_behind_logs(translator, part)
            inequalities += _inequalities(translator, part)
        facts = [fact for fact in facts if not domain.bounded(fact)]
        if any(map(domain.unbounded, facts)):
            constants = " or ".join(sorted(map(str, relation.symbols - problem.variables)))
            advice = f" If {constants} is not a constant, add it to --grow or --shrink." if constants else ""
            raise InfeasibleError(
                f"The assumption {shown} stops a variable from growing or shrinking as declared.{advice}"
            )
        domain = domain.assuming(facts, inequalities)
    if len(between) > 1:
        _check_together(Translator(problem, domain, keep=False))
    return domain.assuming(extra)


def _check_together(translator: Translator) -> None:
    """Refuse assumptions that no way of growing satisfies, since every claim would follow from them."""
    problem = translator.problem
    for symbol in problem.scales:
        (atom,) = translator.variables[symbol]
        if translator.domain.bounded(atom.monomial):
            raise InfeasibleError(f"Together, the assumptions stop {symbol} from growing or shrinking as declared.")


def _facts_behind_logs(translator: Translator, relation: Relation) -> Iterator[Monomial]:
    """log p <= n/2 says more than log p ≲ n: it says that p ≲ exp(n/2)."""
    if not (relation.left + relation.right).has(sympy.log) or len(relation.symbols & translator.problem.variables) < 2:
        return
    form = translator.constraint(relation)
    for symbol in translator.problem.scales:
        (atom,) = translator.variables[symbol]
        if only_in_logs(form, atom):
            try:
                solved = forms.thinned(translator.domain, translator.constraint(isolated(translator, relation, symbol)))
            except (OutsideClassError, forms.TooManyTermsError):
                continue
            yield from solved[0] if len(solved) == 1 else ()


def _inequalities(translator: Translator, relation: Relation) -> list[Inequality]:
    """The relation with its constants, if both sides are exactly sums of monomials."""
    terms = expansion(relation.left - relation.right, translator.variables, translator.domain)
    return [tuple(terms.items())] if len(terms) > 1 else []
