"""Prove or refute one step of a proof."""

import dataclasses
import reprlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy
from sympy import Expr

from besovicl._core.errors import InputError, LimitError, require_instance, require_number
from besovicl._core.records import Evidence, Record
from besovicl._core.terminal import labelled
from besovicl.formula import Chain, Link, Macros, split_chains
from besovicl.formula.marks import qualification
from besovicl.formula.printing import format_rate
from besovicl.rates.records import ByName
from besovicl.rates.steps.clock import Clock
from besovicl.rates.steps.conditions import condition_text
from besovicl.rates.steps.declarations import Declarations, Texts
from besovicl.rates.steps.judgement import judge_by_terms, judge_statement
from besovicl.rates.steps.landau import NotComparableError
from besovicl.rates.steps.reading import SIGNS, Statement, StepReader, read_side
from besovicl.rates.steps.step import Finding, StepVerdict, by_name

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_LINES_SHOWN = 12


@dataclass(frozen=True, repr=False)
class StepResult(Record):
    """The verdict on a step. For a chain it is the verdict on its worst link.

    Attributes
    ----------
    verdict, detail
        "proved", "refuted" or "inconclusive", and why.
    step
        The link that the verdict is about, or the whole chain if it is proved.
    needs
        Conditions that together make the step hold. They have been checked, and can be passed to `assume`.
    counterexample
        For a refuted step, each symbol's value: numbers for a point, or formulas in one large symbol for a path.
    certificate
        For a proved step, the lines of its checked certificate or the name of the method.
    evidence
        "proof" for a proved step, "numerical" for a counterexample confirmed in ball arithmetic, or None.
    notes
        The role that each symbol was given, and each reading that was a choice.
    """

    verdict: StepVerdict
    detail: str
    step: str
    needs: tuple[str, ...] = ()
    counterexample: Mapping[str, Expr] | None = None
    certificate: tuple[str, ...] = ()
    evidence: Evidence | None = None
    notes: tuple[str, ...] = ()

    def __rich__(self) -> "RenderableType":
        rows = [("step", self.step), (self.verdict.value, self.detail)]
        if self.needs:
            rows.append(("needs", " and ".join(self.needs)))
        if self.certificate and self.certificate[0] not in self.detail:
            hidden = len(self.certificate) - _MOST_LINES_SHOWN
            more = [f"and {hidden} more lines"] if hidden > 0 else []
            rows.append(("certificate", "\n".join([*self.certificate[:_MOST_LINES_SHOWN], *more])))
        return labelled([*rows, *(("note", note) for note in self.notes)])


def describe_roles(statement: Statement) -> str:
    """A sentence on what each symbol was taken to be."""
    step = statement.step
    signed = {symbol for symbol in step.symbols if not symbol.is_nonnegative}
    roles: dict[str, Collection[Expr]]
    if step.is_order:
        roles = {
            "Growing": step.grow & step.symbols,
            "Shrinking": step.shrink & step.symbols,
            "Constant": step.constants & step.symbols,
            "Of any size": step.free,
        }
    else:
        roles = {
            "At least 1": step.grow & step.symbols,
            "Positive and at most 1": step.shrink & step.symbols,
            "Positive": {symbol for symbol in step.symbols - step.scales if symbol.is_positive},
            "At least 0": {symbol for symbol in step.symbols - signed if not symbol.is_positive},
            "Of either sign": signed,
        }
    return " ".join(f"{role}: {', '.join(map(str, by_name(symbols)))}." for role, symbols in roles.items() if symbols)


def counterexample_of(statement: Statement, finding: Finding) -> Mapping[str, Expr] | None:
    if finding.verdict is not StepVerdict.REFUTED:
        return None
    values = finding.counterexample
    solved = {symbol: value.xreplace(values) for symbol, value in statement.solved.items()}
    return ByName({str(symbol): (values | solved)[symbol] for symbol in by_name(values | solved)})


def _written(link: Link) -> str:
    return f"{link.left} {link.written} {link.right}"


def _check_link(reader: StepReader, chain: Chain, link: Link, seconds: float) -> StepResult:
    vocabulary = reader.vocabulary() if "~" in link.sign else reader.vocabulary_for(chain)
    left, right = read_side(link.left, link, vocabulary), read_side(link.right, link, vocabulary)
    try:
        statement = reader.statement(link, left, right, vocabulary)
    except NotComparableError as error:
        return StepResult(StepVerdict.INCONCLUSIVE, str(error), _written(link))
    if reader.may_be_complex(statement):
        detail = "Its i may be the imaginary unit. If it is a real number, declare it or give it another name."
        return StepResult(StepVerdict.INCONCLUSIVE, detail, _written(link))
    clock = Clock(seconds)
    try:
        finding = judge_statement(statement, clock)
        with_terms = reader.with_terms(statement, vocabulary) if finding.verdict is StepVerdict.INCONCLUSIVE else None
        if with_terms and (by_terms := judge_by_terms(with_terms, clock)):
            statement, finding = with_terms, dataclasses.replace(by_terms, needs=finding.needs)
    except LimitError:
        if clock.left > 0:
            raise
        finding = Finding(StepVerdict.INCONCLUSIVE, f"There was no answer within the limit of {seconds:g} s.")
    solved = [f"The assumptions give {symbol} = {format_rate(value)}." for symbol, value in statement.solved.items()]
    vague = ["Õ and polylog stand for the logarithm to the power 100."] if statement.is_vague else []
    step = statement.step
    logarithms = step.left.atoms(sympy.log) | step.right.atoms(sympy.log)
    has_floor = step.is_order and any(log.free_symbols - step.grow for log in logarithms)
    floor = ["A logarithm counts as at least 1, unless its argument tends to 1."] if has_floor else []
    return StepResult(
        verdict=finding.verdict,
        detail=finding.detail,
        step=_written(link),
        needs=() if statement.is_vague else tuple(map(condition_text, finding.needs)),
        counterexample=counterexample_of(statement, finding),
        certificate=finding.certificate,
        evidence={StepVerdict.PROVED: Evidence.PROOF, StepVerdict.REFUTED: Evidence.NUMERICAL}.get(finding.verdict),
        notes=tuple(filter(None, [describe_roles(statement), *floor, *solved, *vague, *statement.guesses])),
    )


def _chain_of(step: object, macros: Macros) -> Chain:
    chain, *others = split_chains(str(step) if getattr(step, "is_Relational", False) else step, macros)  # type: ignore[arg-type]
    example = "such as 'log(n)/n <~ 1/sqrt(n)' or '2*a*b <= a^2 + b^2'"
    if not chain.links or not all(side.text for side in chain.sides):
        hint = r" For the same order, write ≍ or \asymp." if "~" in str(step) and not chain.links else ""
        raise InputError(f"Expected a comparison of two formulas, {example}; got {reprlib.repr(step)}.{hint}")
    if remark := next((other for other in others if other.links), None):
        raise InputError(f"Give one step at a time. If {reprlib.repr(str(remark))} is a condition, put it in assume.")
    if odd := next((link for link in chain.links if link.sign not in SIGNS), None):
        raise InputError(f"The sign {odd.written} has no exact meaning. Use one of ≲ ≳ ≍ ≤ ≥ < > =, or = o(...).")
    if reason := next(filter(None, map(qualification, chain.links)), ""):
        raise InputError(f"The step cannot be judged as it stands. {reason}")
    return chain


def _worst(chain: Chain, results: Sequence[StepResult]) -> StepResult:
    worst = min(results, key=lambda result: list(StepVerdict).index(result.verdict))
    if len(results) == 1:
        return worst
    if worst.verdict is StepVerdict.PROVED:
        lines = tuple(line for result in results for line in result.certificate)
        notes = tuple(dict.fromkeys(note for result in results for note in result.notes))
        detail = f"Each of its {len(results)} links is proved."
        return dataclasses.replace(worst, detail=detail, step=str(chain), certificate=lines, notes=notes)
    # Conditions that mend one link say nothing of the others.
    is_the_only = sum(result.verdict is not StepVerdict.PROVED for result in results) == 1
    detail = f"Link {results.index(worst) + 1} of {len(results)}. {worst.detail}"
    return dataclasses.replace(worst, detail=detail, needs=worst.needs if is_the_only else ())


def check_step(
    step: str,
    *,
    grow: Texts = ("n",),
    shrink: Texts = (),
    assume: Texts = (),
    constant: Texts = (),
    define: Texts = (),
    macros: str = "",
    seconds: float = 20.0,
) -> StepResult:
    """Prove or refute a comparison of two formulas, and say what it needs if it fails.

    With ≲, ≳, ≍, O(·) or o(·), the step is about orders. With ≤, <, ≥, > or =, constants count. Symbols are positive.
    One that is not declared may have any size, unless it is an exponent or is named like a constant, C or c.

    Parameters
    ----------
    step
        The comparison, or a chain of them, in plain text or LaTeX.
    grow, shrink
        The variables that tend to infinity and to 0. With constants, they are at least 1 and at most 1.
    assume
        Facts such as ``"n*h >= log(n)"``.
    constant
        Symbols on which the hidden constant of ≲ may depend.
    define
        Definitions such as ``"h = n^(-1/5)"``.
    macros
        LaTeX that defines the authors' macros, such as a whole preamble.
    seconds
        The processor time allowed for each link.

    Returns
    -------
    StepResult
        "proved", "refuted" with a counterexample, or "inconclusive" where there is neither a proof nor one.

    Examples
    --------
    >>> found = check_step("log(n)/(n*h) <~ sqrt(log(n)/(n*h))", shrink="h")
    >>> print(found.verdict, found.needs)
    refuted ('n*h ≳ log(n)',)
    >>> print(check_step("log(n)/(n*h) <~ sqrt(log(n)/(n*h))", shrink="h", assume=found.needs).verdict)
    proved
    >>> check_step("(a + b)^2 <= a^2 + b^2").counterexample
    {'a': 1, 'b': 1}
    """
    declarations = Declarations.of_options(grow=grow, shrink=shrink, constant=constant, assume=assume, define=define)
    seconds = require_number("seconds", seconds, above=0)
    require_instance("macros", macros, str, "the text of a preamble")
    table = Macros.from_preamble(macros)
    chain = _chain_of(step, table)
    reader = StepReader(declarations, table)
    return _worst(chain, [_check_link(reader, chain, link, seconds) for link in chain.links])
