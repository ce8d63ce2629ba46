"""Examining the statements, one by one."""

from collections.abc import Iterable

from besovicl.errors import InputError, require_choice
from besovicl.paper.audit import (
    coarser,
    in_context,
    lower_bounds,
    networks,
    refinement,
    sequences,
    smoothness,
    splines,
    tasks,
    upper_bounds,
)
from besovicl.paper.audit.statement import Finding, Statement
from besovicl.reports.audit_records import Audit, Claim, Verdict

_PAPER = (
    "Kim, Nakamaki and Suzuki, Transformers are Minimax Optimal Nonparametric In-Context Learners, NeurIPS 2024 "
    "(arXiv 2408.12186)."
)
_SOURCE = (
    "Statements are paraphrased from a machine-extracted text of the conference version, with lighter notation. "
    "Compare with your own copy before quoting; another version may differ."
)
_NOT_EXAMINED = (
    "The proofs of Theorem 3.1, Proposition 3.2, Lemma 3.3 and Proposition 5.1. The audit starts from their statements.",
    "Results that the paper cites and that no claim here tests: the classical minimax rates, the entropies of Besov "
    "balls and of networks (Lemma C.6, Theorem D.3), and the approximation results C.8, C.11 and D.2.",
    "The experiments of Appendix E, which besovicl train repeats, and whether training finds the minimiser, which the "
    "paper assumes.",
)
_PARTS = {
    "B-splines and Assumption 1": (splines, refinement),
    "Besov tasks and Assumption 2": (tasks, smoothness),
    "Networks and Assumption 3": (networks,),
    "The risk bound and the main theorem": (in_context, upper_bounds),
    "A coarser basis": (coarser,),
    "Sequences": (sequences,),
    "Lower bounds": (lower_bounds,),
}
_MAIN_THEOREM = ("besov-bound", "besov-rate")

STATEMENTS: dict[str, tuple[str, Statement]] = {
    item.id: (part, item)
    for part, modules in _PARTS.items()
    for module in modules
    for item in vars(module).values()
    if isinstance(item, Statement)
}


def claim_ids() -> list[str]:
    """The ids that `run_audit` takes, in the order of its report."""
    return list(STATEMENTS)


def examine(part: str, statement: Statement) -> Claim:
    try:
        measured = statement.measure(**statement.arguments)
    except InputError as error:  # The optimiser declines what it cannot certify.
        reason = str(error).replace("$", "")
        return statement.claim(part, {}, Finding(Verdict.INCONCLUSIVE, f"The computation was declined: {reason}"))
    return statement.claim(part, measured, statement.judge(statement.data, measured))


def _summary(claims: Iterable[Claim]) -> str | None:
    verdicts = {claim.id: claim.verdict for claim in claims}
    if all(verdicts.get(name) in (Verdict.CONFIRMED, Verdict.SHARPENED) for name in _MAIN_THEOREM):
        return (
            "The bound and the rate of the main result, Theorem 4.5, follow from the paper's general bound. "
            "Each correction says what it affects."
        )
    return None


def run_audit(claims: str | Iterable[str] | None = None) -> Audit:
    """Test the paper's statements: all of them, or those whose ids are given.

    Examples
    --------
    >>> claim = run_audit("refinement").claims[0]
    >>> claim.where, str(claim.verdict), round(claim.measured["error"]["2"], 2)
    ('Lemma C.2', 'needs-correction', 0.65)
    """
    names = STATEMENTS if claims is None else claims if isinstance(claims, Iterable) else [claims]
    chosen = {require_choice("claim", name, STATEMENTS) for name in ([names] if isinstance(names, str) else names)}
    examined = tuple(examine(*entry) for name, entry in STATEMENTS.items() if name in chosen)
    return Audit(_PAPER, _SOURCE, _summary(examined), examined, _NOT_EXAMINED)
