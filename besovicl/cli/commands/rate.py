"""`besovicl rate`."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from besovicl._core.atomic import require_file
from besovicl._core.errors import InputError
from besovicl.cli.declarations import Preamble, macros, option
from besovicl.cli.output import ExitStatus, JsonFlag, print_error, print_json, print_written

if TYPE_CHECKING:
    from besovicl.rates import ClaimResult, RateResult
    from besovicl.rates.request import Request

_EXITS = {"does-not-follow": ExitStatus.FAILS, "inconclusive": ExitStatus.INCONCLUSIVE}
_TUNING_SIGN = r"=|[≍∼~≈]|\\(?:asymp|sim|simeq|approx)(?![A-Za-z])"


def _settings(option: str, items: list[str] | None, signs: str = "=") -> dict[str, str]:
    """Read NAME=VALUE pairs, given one at a time or with commas between them. Another sign stays in its statement."""
    pairs: dict[str, str] = {}
    for piece in (piece for item in items or () for piece in re.split(rf"(?<!\\),(?=[^,()=]+(?:{signs}))", item)):
        name, sign, value = (part.strip(" $") for part in [*re.split(f"({signs})", piece, maxsplit=1), "", ""][:3])
        if not (name and sign and value):
            raise InputError(f"{option} takes NAME=VALUE; got {piece[:60]!r}.")
        value = value if sign == "=" else piece
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{option} gives {name} two values.")
    return pairs


def _refuse_together(given: dict[str, object], *pairs: tuple[str, str, str]) -> None:
    for first, second, reason in pairs:
        if given[first] and given[second]:
            raise InputError(f"Give {first} or {second}, not both. {reason}")


def _write_files(result: "RateResult", plot: Path | None, certificate: Path | None) -> None:
    if plot:
        from besovicl.plots.phase_diagram import plot_phase_diagram
        from besovicl.plots.style import new_figure, save_figure

        with new_figure() as (figure, (ax,)):
            plot_phase_diagram(ax, result)
            save_figure(figure, plot)
    if certificate:
        from besovicl.rates import save_certificate

        save_certificate(result, certificate)
        print_written([certificate])


def _print(result: "RateResult | ClaimResult", kind: str, source: str, *, latex: bool, json: bool) -> None:
    if json:
        verified = {"verified": True} if kind == "rate" else {}  # A rate that did not verify is never returned.
        print_json(kind, result.to_dict() | verified | {"latex": source})
    elif latex:
        print(source)
    else:
        from rich.console import Console

        Console().print(result, soft_wrap=True)


@dataclasses.dataclass(frozen=True)
class _Job:
    """The options that choose what is computed. With `goal`, the bound is inverted."""

    request: "Request"
    values: dict[str, str]
    exact: bool
    goal: dict[str, Any] | None

    def optimum(self) -> "RateResult":
        from besovicl.rates import optimize_rate, sample_complexity

        if self.goal:
            return sample_complexity(**vars(self.request), **self.goal, at=self.values)
        return optimize_rate(**vars(self.request), at=self.values, exact=self.exact)

    def verdict(self, claim: str | None, tuning: dict[str, str]) -> "ClaimResult":
        from besovicl.rates import check_claim
        from besovicl.rates.complexity import check_size_claim

        if self.goal:
            return check_size_claim(self.request, **self.goal, claim=claim, choice=tuning, at=self.values)
        return check_claim(**vars(self.request), claim=claim, choice=tuning, at=self.values, exact=self.exact)


def rate(
    bound: Annotated[str, typer.Argument(metavar="BOUND", help="The bound or its chain, in plain text or LaTeX.")],
    tune: Annotated[list[str] | None, option("N,h", "The variables to choose.")] = None,
    grow: Annotated[list[str] | None, option("n,T", "Variables that may grow at any speed. [default: n]")] = None,
    shrink: Annotated[list[str] | None, option("NAMES", "Variables that may tend to 0.")] = None,
    assume: Annotated[list[str] | None, option("FACT", "A fact such as 'd>=1'. Repeatable.")] = None,
    subject_to: Annotated[list[str] | None, option("LIMIT", "A constraint such as 'N<=n'. Repeatable.")] = None,
    keep: Annotated[list[str] | None, option("d,K", "Constants whose powers stay in the answer.")] = None,
    define: Annotated[list[str] | None, option("'f(x)=...'", "What a function or symbol means. Repeatable.")] = None,
    preamble: Preamble = None,
    at: Annotated[
        list[str] | None, option("alpha=1", "A number for a symbol. Give all to get the best tuning at that size.")
    ] = None,
    along: Annotated[list[str] | None, option("T=n^2", "Tie one growing variable to another.")] = None,
    claim: Annotated[str | None, option("RATE", "Judge this claimed rate.")] = None,
    choice: Annotated[list[str] | None, option("N=...", "The tuning that is said to give the claim.")] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Find the optimum, or judge the claim, with its constant.")
    ] = False,
    solve_for: Annotated[str | None, option("n", "Find the least order of this that reaches the target.")] = None,
    target: Annotated[str | None, option("epsilon", "The accuracy to reach. [default: epsilon]")] = None,
    certificate: Annotated[Path | None, option("FILE", "Save the proof as JSON, for `besovicl verify`.")] = None,
    plot: Annotated[Path | None, option("FILE", "Draw the phase diagram of two growing variables.")] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX, ready to paste.")] = False,
    json: JsonFlag = False,
) -> None:
    """Find the best tuning and rate of a bound, with a proof, or judge a claimed rate."""
    values = _settings("--at or --along", [*(at or ()), *(along or ())])
    tuning = _settings("--choice", choice, _TUNING_SIGN)
    goal = None if solve_for is None and target is None else {"solve_for": solve_for or "n", "target": target}
    _refuse_together(
        {"--latex": latex, "--json": json, "--plot": plot, "--claim": claim is not None, "--exact": exact}
        | {"--solve-for": goal, "--certificate": certificate},
        ("--latex", "--json", "The JSON holds the LaTeX too."),
        ("--plot", "--claim", "The plot draws the optimal rate, so leave out --claim."),
        ("--exact", "--solve-for", "A sample size is found up to a constant."),
        ("--exact", "--certificate", "A certificate proves an order."),
    )
    if certificate:
        require_file(certificate)
    if plot:
        from besovicl.plots.style import require_picture_path

        require_picture_path(plot)
    from besovicl.rates.claims import states_claim
    from besovicl.rates.request import Request
    from besovicl.rates.verification import UnconfirmedError
    from besovicl.reports.rate_latex import claim_latex, rate_latex

    request = Request(
        bound,
        tune=tune or (),
        grow=grow or ["n"],
        shrink=shrink or (),
        assume=assume or (),
        subject_to=subject_to or (),
        keep=keep or (),
        define=define or (),
        macros=macros(preamble),
    ).settled_by(values)
    job = _Job(request, values, exact, goal)
    has_claim = claim is not None or (not goal and states_claim(job.request))
    if tuning and not has_claim:
        raise InputError("--choice needs --claim, the rate that the tuning is said to give.")
    try:
        verdict = job.verdict(claim, tuning) if has_claim else None
        result = job.optimum() if not has_claim or plot or certificate else None
        if result is not None:
            _write_files(result, plot, certificate)
    except UnconfirmedError as error:
        print_error(str(error))
        raise typer.Exit(ExitStatus.INCONCLUSIVE) from None
    if verdict is not None:
        _print(verdict, "claim", claim_latex(verdict), latex=latex, json=json)
        raise typer.Exit(_EXITS.get(verdict.verdict, ExitStatus.DONE))
    if result is not None:
        _print(result, "rate", rate_latex(result), latex=latex, json=json)
