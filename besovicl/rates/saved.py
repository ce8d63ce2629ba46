"""Certificates that stand alone: save one to a file, and check such a file."""

import dataclasses
import os
from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from besovicl._core.atomic import require_file, require_path, write_atomically
from besovicl._core.errors import InputError, LimitError, require_instance
from besovicl._core.records import Check, Evidence, Status
from besovicl.checker.certificates.document import (
    MOST_BYTES,
    Document,
    MalformedError,
    SavedCase,
    SavedWeights,
    read_document,
    stated_rate,
    written,
    written_condition,
    written_relations,
)
from besovicl.checker.certificates.proof import prove
from besovicl.checker.certificates.signs import UnprovedError
from besovicl.checker.question import Question
from besovicl.checker.witness import NAME, DisagreementError, Witness, sample_courses
from besovicl.formula import Relation
from besovicl.rates.caveats import CAVEATS, caveats_of, with_caveats, without_caveats
from besovicl.rates.problem.context import InfeasibleError
from besovicl.rates.problem.reading import read_problem
from besovicl.rates.records import ByName, Case, Constants, Weights
from besovicl.rates.results.lines import Line, Listed, labelled, witness_lines
from besovicl.rates.results.rate import RateResult
from besovicl.rates.solve import solve

_SMALL, _REPLAY, _CONTENTS = "small checker", "full proof", "contents"
_FLOORED_LOGS = "a logarithm of a variable counts by its size, and as at least 1 unless its argument must tend to 1"


@dataclass(frozen=True, repr=False)
class Verification(Listed):
    """Whether a saved certificate is true. So is the record itself, as a condition.

    Attributes
    ----------
    valid
        Whether the certificate proves its rate.
    bound, rate, given
        What the file states: the bound, the rate, and the roles, assumptions and constraints.
    checks
        What ran: the "small checker" or the "full proof", and the "numerical witness". A failure is the last.
    caveats
        ``up_to_logs`` and ``upper_bound_only``, where the result that was saved had them.
    """

    valid: bool
    bound: str
    rate: str
    given: tuple[str, ...]
    checks: tuple[Check, ...]
    caveats: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.valid

    def _lines(self) -> Iterator[Line]:
        if self.bound:
            yield "Bound", self.bound
            yield from labelled("Given", self.given)
            yield "Rate", self.rate
        yield from witness_lines(self.checks)
        if self.valid and self.caveats:
            yield "Certificate", "verified for the bound above, up to constants, with these caveats."
            yield from labelled("Caveat", [CAVEATS[name] for name in self.caveats])
        elif self.valid:
            yield "Certificate", "verified: the rate is optimal for this bound, up to constants."
        else:
            yield "Certificate", "false: it does not prove this rate."


def _saved_weights(weights: Weights) -> SavedWeights:
    terms = {written(term): written(weight) for term, weight in weights.terms.items()}
    constraints = {written(limit): written(weight) for limit, weight in weights.constraints.items()}
    return SavedWeights(written(weights.bound), terms, constraints)


def _saved_case(case: Case) -> SavedCase:
    choice = {written(sympy.Symbol(name)): written(value) for name, value in case.choice.items()}
    weights = [_saved_weights(item) for item in case.weights]
    return SavedCase(written_condition(case.condition), written(case.rate), choice, weights)


def _statement(question: Question) -> Document:
    symbols = set().union(*(formula.free_symbols for formula in question.formulas))
    may_be_zero = [Relation(sympy.S.Zero, "<=", item) for item in sorted(symbols, key=str) if not item.is_positive]
    tune, grow, shrink, keep = (
        [written(symbol) for symbol in role] for role in (question.tune, question.grow, question.shrink, question.keep)
    )
    assume = written_relations(dict.fromkeys([*(fact for fact in question.assume if fact.symbols), *may_be_zero]))
    return Document(
        written(question.bound), "", tune, grow, shrink, assume, written_relations(question.subject_to), keep, []
    )


def _solved(document: Document) -> tuple[RateResult, list[Case]]:
    """The engine's answer to the statement in a document, and its cases that have a rate."""
    roles = ("tune", "grow", "shrink", "assume", "subject_to", "keep")
    result = solve(read_problem(document.bound, **{role: getattr(document, role) for role in roles}))
    return result, [case for case in result.cases if case.rate is not None]


def save_certificate(result: RateResult, path: str | os.PathLike[str]) -> None:
    """Write a rate's certificate as JSON, for `verify_certificate` or ``besovicl verify``.

    Parameters
    ----------
    result
        From `optimize_rate` or `sample_complexity`, up to constants.
    path
        The file to write. An earlier one is replaced whole or not at all.

    Examples
    --------
    >>> import tempfile, pathlib
    >>> from besovicl import optimize_rate
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rate.json")
    ...     save_certificate(optimize_rate("1/N + N/n", tune="N"), path)
    ...     verify_certificate(path).valid
    True
    """
    require_instance("result", result, RateResult, "optimize_rate('1/N + N/n', tune='N')")
    file = require_path("path", path)
    require_file(file)
    if result.constants is not Constants.IGNORED:
        raise InputError("A certificate proves an order, and this result is a closed form with its constant.")
    # The proof is made for the statement as the file words it, so that it is the one a reader of the file replays.
    statement = _statement(result._question)
    cases = [_saved_case(case) for case in _solved(statement)[1]]
    document = dataclasses.replace(statement, rate=stated_rate(cases), cases=cases)
    write_atomically(file, with_caveats(document, caveats_of(result)).encode())


def _small_check(document: Document) -> Iterator[Check]:
    """Raise `UnprovedError`, before giving any check, unless the small checker proves every case."""
    question = document.question()
    assumed = set().union(*(fact.symbols for fact in question.assume))
    if any(question.is_constant(log) and log.free_symbols & assumed for log in question.bound.atoms(sympy.log)):
        raise UnprovedError("an assumption may decide the sign of a logarithm")
    try:
        answers = [document.answer(case) for case in document.cases]
    except InputError:  # A tuning with cases of its own is text for people only.
        raise UnprovedError("a tuning or a rate is not a single formula") from None
    for answer, case in zip(answers, document.cases, strict=True):
        prove(question, answer, document.means(case))
    paths = [sample_courses(question, item.condition, [item.rate, *item.choice.values()]) for item in answers]
    if not all(paths):  # Under an assumption such as n <= 1, every rate would have a proof.
        raise UnprovedError("no way was found for the variables to grow within the assumptions")
    detail = (
        "The tuning and the weights were checked exactly, for all parameters in its cases, without the rate engine."
    )
    yield Check(_SMALL, Status.HOLDS, Evidence.PROOF, detail)
    witness = Witness()
    try:
        for answer, along in zip(answers, paths, strict=True):
            witness.confirm_answer(answer, along)
    except DisagreementError as reason:
        yield Check(NAME, Status.FAILS, Evidence.NUMERICAL, f"In ball arithmetic, {reason}.")
    else:
        yield witness.check()


def _proves_instead(document: Document, result: RateResult) -> bool:
    """Whether the replayed proof also proves the file's own wording of the rate and the tuning."""
    answers = [document.answer(case) for case in document.cases]
    rate = sympy.Piecewise(*((answer.rate, answer.condition) for answer in answers))
    choice = {
        symbol.name: sympy.Piecewise(*((answer.choice[symbol], answer.condition) for answer in answers))
        for symbol in answers[0].choice
    }
    if not dataclasses.replace(result.certificate, rate=rate, choice=ByName(choice)).verify():
        return False
    try:
        for answer in answers:
            along = sample_courses(result._question, answer.condition, [answer.rate, *answer.choice.values()])
            Witness().confirm_answer(answer, along)
    except DisagreementError:
        return False
    return True


def _difference(document: Document, result: RateResult, cases: list[Case]) -> str | None:
    if result.upper_bound_only:
        return "the proof is for a larger bound, with exp(-x t) in place of (1 - x)^t"
    if any(proof.requires for proof in result.certificate._proofs):
        return "its constraints can be met only under an assumption that it does not state"
    replayed = [_saved_case(case) for case in cases]
    if replayed == document.cases:
        return None
    if list(map(document.condition, replayed)) != list(map(document.condition, document.cases)):
        return "its cases are not those of the proof"
    if list(map(document.means, replayed)) != list(map(document.means, document.cases)):
        return "its weights are not those of the proof"
    if not _proves_instead(document, result):
        return f"its tuning does not give its rate, or the rate is not the least, {stated_rate(replayed)}"
    return None


def _replay(document: Document, reason: UnprovedError) -> Iterator[Check]:
    result, cases = _solved(document)
    opening = f"The small checker does not settle this certificate ({reason}), so the engine's proof was replayed"
    if difference := _difference(document, result, cases):
        yield Check(_REPLAY, Status.FAILS, Evidence.PROOF, f"{opening}: {difference}.")
        return
    yield Check(_REPLAY, Status.HOLDS, Evidence.PROOF, f"{opening} and checked.")
    yield from (check for check in result.checks if check.name == NAME)


def _check_is_feasible(document: Document) -> None:
    """The small checker compares orders, so it cannot see that h < x and h >= x, or h + y <= x, leave no tuning."""
    limits = document.question().subject_to
    if any(limit.sign == "<" or limit.left.has(sympy.Add) or limit.right.has(sympy.Add) for limit in limits):
        try:
            _solved(document)
        except InfeasibleError:
            raise
        except InputError:  # The small checker may still prove what the engine cannot.
            return


def _checks(document: Document) -> list[Check]:
    if not document.cases or not all(case.condition for case in document.cases):
        raise MalformedError("It has no proved case.")
    if document.rate != stated_rate(document.cases):
        raise MalformedError(f"Its rate is not the one that its cases give, {stated_rate(document.cases)}.")
    try:
        checks = list(_small_check(document))
    except UnprovedError as reason:
        return list(_replay(document, reason))
    _check_is_feasible(document)
    return checks


def _conventions(document: Document) -> Iterator[str]:
    """What both checkers take as given, though the file does not say it: s > -1 is checked only for s > 0."""
    question = document.question()
    try:
        answers = list(map(document.answer, document.cases))
    except InputError:  # A tuning with cases of its own is the engine's, or the replay would have rejected it.
        answers = []
    stated = sympy.Tuple(question.bound, *(item for one in answers for item in (one.rate, *one.choice.values())))
    factors = {factor.as_base_exp()[0] for formula in stated for factor in sympy.Mul.make_args(formula)}
    formulas = sympy.Tuple(*question.formulas)
    positive = sorted(written(symbol) for symbol in formulas.free_symbols if symbol.is_positive)
    yield f"{', '.join(positive)} > 0"
    logs = question.bound.atoms(sympy.log) | (factors & stated.atoms(sympy.log))
    logs = {log for log in logs if question.is_constant(log) and log.is_zero is None}
    yield from sorted(f"{written(log)} > 0, unless an assumption makes it negative" for log in logs)
    if not all(map(question.is_constant, formulas.atoms(sympy.log))):
        yield _FLOORED_LOGS


def verify_certificate(path: str | os.PathLike[str]) -> Verification:
    """Check a certificate that `save_certificate` or ``besovicl rate --certificate`` wrote.

    Parameters
    ----------
    path
        The JSON file.

    Returns
    -------
    Verification
        Whether it is `valid`, and which `checks` ran. A certificate with a damaged field is not valid.

    Raises
    ------
    InputError
        If the file is not a certificate at all, or is of a later format.

    Examples
    --------
    >>> import tempfile, pathlib
    >>> from besovicl import optimize_rate
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rate.json")
    ...     save_certificate(optimize_rate("1/N + N/n", tune="N"), path)
    ...     _ = path.write_text(path.read_text().replace("1/sqrt(n)", "1/n"))
    ...     verify_certificate(path).valid
    False
    """
    with require_path("path", path).open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    try:
        data, caveats = without_caveats(data)
        document = read_document(data)
    except MalformedError as error:
        return Verification(False, "", "", (), (Check(_CONTENTS, Status.FAILS, Evidence.PROOF, str(error)),))
    try:
        checks = _checks(document)
    except LimitError:
        raise
    except InputError as error:
        checks = [Check(_CONTENTS, Status.FAILS, Evidence.PROOF, str(error))]
    roles = {"tuned": document.tune, "growing": document.grow, "shrinking": document.shrink, "kept": document.keep}
    named = "; ".join(f"{role} {', '.join(names)}" for role, names in roles.items() if names)
    valid = all(check.status is not Status.FAILS for check in checks)
    bound, given = document.bound, [named, *document.assume, *document.subject_to]
    if valid:
        bound = written(document.question().bound)
        given += _conventions(document)
    return Verification(valid, bound, document.rate, tuple(given), tuple(checks), caveats)
