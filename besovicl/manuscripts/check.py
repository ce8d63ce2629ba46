"""Referee a whole manuscript: read it in order, keeping track of its macros and of what its authors declare."""

import dataclasses
import os
from collections.abc import Iterator

from besovicl._core.atomic import require_path
from besovicl._core.errors import InputError, require_instance, require_number
from besovicl._core.terminal import progress_bar
from besovicl.formula import Chain, Link, Macros, split_chains
from besovicl.manuscripts.columns import with_columns_apart
from besovicl.manuscripts.directives import follow, silenced_lines
from besovicl.manuscripts.files import read_manuscript
from besovicl.manuscripts.links import ChainReferee
from besovicl.manuscripts.outcomes import Outcome, first_line, skipped
from besovicl.manuscripts.records import ManuscriptReport, ManuscriptStep, Reason, SourceProblem
from besovicl.manuscripts.scanning import Comment, Definition, Display, Fault, Scope
from besovicl.manuscripts.surroundings import Context, contexts_of
from besovicl.rates.steps.declarations import Declarations, Texts
from besovicl.rates.steps.reading import StepReader

_SILENCED = skipped(Reason.SILENCED, "A comment silences it.")


class _Reading:
    """The macros and declarations in force at one place of the manuscript, and the problems met so far."""

    def __init__(self, initial: Declarations, macros: Macros, seconds: float) -> None:
        self._initial = self._declarations = initial
        self._macros, self._seconds = macros, seconds
        self._definitions: list[str] = []
        self._outside: list[
            tuple[Macros, list[str]]
        ] = []  # for each scope: the macros before it, and global ones since
        self._comments: list[Comment] = []  # since the last display
        self._tune: tuple[str, ...] = ()
        self._has_lost_a_comment = False
        self._readers: dict[Declarations, StepReader] = {}
        self._outcomes: dict[object, Outcome] = {}
        self.problems: list[SourceProblem] = []

    @property
    def macros(self) -> Macros:
        if self._definitions:
            self._macros = self._macros.extended("\n".join(self._definitions))
            self._definitions.clear()
        return self._macros

    def reader(self, declarations: Declarations) -> StepReader:
        if declarations not in self._readers:
            self._readers[declarations] = StepReader(declarations, self.macros)
        return self._readers[declarations]

    def define(self, definition: Definition) -> None:
        self._definitions.append(definition.text)
        for _, lasting in self._outside if definition.is_global else ():
            lasting.append(definition.text)

    def cross(self, scope: Scope) -> None:
        if scope.opens:
            self._outside.append((self.macros, []))
        else:
            self._macros, self._definitions = self._outside.pop()

    def note(self, fault: Fault) -> None:
        severity = "error" if fault.broken else "warning"
        self.problems.append(SourceProblem(fault.file, fault.line, severity, fault.message))

    def obey(self, comment: Comment) -> None:
        self.reader(self._declarations)  # A fault in the options is the caller's, and not this comment's.
        self._comments.append(comment)
        try:
            instructions = follow(comment.text, self._declarations, self._initial, self.macros)
            self.reader(instructions.declarations)
        except InputError as error:
            self.note(Fault(comment.file, comment.line, f"This comment was not understood. {first_line(error)}"))
            self._has_lost_a_comment = True
            return
        self._declarations = instructions.declarations
        self._tune += instructions.tune

    def _chains(self, display: Display) -> list[Chain]:
        try:
            return split_chains(with_columns_apart(display.text), self.macros, latex=True)
        except InputError as error:
            self.note(Fault(display.file, display.line, f"This display was not read. {first_line(error)}", False))
            return []

    def _outcome(self, referee: ChainReferee, link: Link, context: Context) -> Outcome:
        """Manuscripts repeat their steps, so each is judged once."""
        sign = link.written, link.decoration, link.caption
        key = (self._declarations, link.left.text, sign, link.right.text, context)
        if key not in self._outcomes:
            self._outcomes[key] = referee.outcome(link, context)
        return self._outcomes[key]

    def steps_of(self, display: Display) -> Iterator[ManuscriptStep]:
        chains = self._chains(display)
        contexts = contexts_of(chains, display)
        places = [(link, index) for index, chain in enumerate(chains) for link in chain.links]
        places.sort(key=lambda place: place[0].position)
        lines = [display.line_of(link.position) for link, _ in places]
        silenced = silenced_lines(display, self._comments, lines)
        pending = list(display.comments)
        referees: dict[tuple[int, Declarations], ChainReferee] = {}
        for (link, index), line in zip(places, lines, strict=True):
            while pending and pending[0].line <= line:
                self.obey(pending.pop(0))
            referee = ChainReferee(chains[index], self.reader(self._declarations), self._seconds)
            referee = referees.setdefault((index, self._declarations), referee)
            context = dataclasses.replace(contexts[index], tune=self._tune)
            if self._has_lost_a_comment:
                context = dataclasses.replace(context, reservation="A comment before it was not understood.")
            outcome = _SILENCED if line in silenced else self._outcome(referee, link, context)
            yield outcome.placed(display.file, line, f"{link.left} {link.written} {link.right}")
        for comment in pending:
            self.obey(comment)
        self._comments, self._tune = [], ()


def check_manuscript(
    path: str | os.PathLike[str],
    *,
    grow: Texts = ("n",),
    shrink: Texts = (),
    assume: Texts = (),
    constant: Texts = (),
    define: Texts = (),
    macros: str = "",
    seconds: float = 5.0,
    progress: bool = False,
) -> ManuscriptReport:
    r"""Check every link of every display in a LaTeX manuscript. Nothing in the file is run.

    A step is refuted only if all its varying symbols are declared, here or in a comment of the manuscript such as
    ``% besovicl: grow n; shrink h; assume n*h >= log(n)``.

    Parameters
    ----------
    path
        The main file. Its ``\input`` and ``\include`` are followed within its folder.
    grow, shrink, assume, constant, define
        Declarations for the whole manuscript, as in `check_step`.
    macros
        LaTeX that defines further macros, such as a preamble that lies outside the folder.
    seconds
        The processor time allowed for each step. One that takes longer is skipped.
    progress
        Show a progress bar on standard error.

    Returns
    -------
    ManuscriptReport
        Its `steps` each have a file, a line and a verdict: "refuted", "needs", "proved" or "skipped".

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("note.tex").write_text(r"\[ R \le \frac{1}{n} + \frac{1}{\sqrt n} \lesssim \frac{1}{n} \]")
    >>> print(check_manuscript("note.tex"))
    note.tex:1: refuted: The ratio of the sides is unbounded as n → ∞. The factor to blame is sqrt(n).
    Checked 1 of 2 steps in 1 display: 1 refuted, 0 needs, 0 proved.
    Skipped 1: 1 opaque quantity.
    """
    main = require_path("path", path)
    initial = Declarations.of_options(grow=grow, shrink=shrink, constant=constant, assume=assume, define=define)
    require_instance("macros", macros, str, "the text of a preamble")
    reading = _Reading(initial, Macros.from_preamble(macros), require_number("seconds", seconds, above=0))
    contents = read_manuscript(main)
    displays = sum(isinstance(item, Display) for item in contents)
    steps: list[ManuscriptStep] = []
    with progress_bar(progress, "Displays", displays) as advance:
        for item in contents:
            match item:
                case Definition():
                    reading.define(item)
                case Scope():
                    reading.cross(item)
                case Comment():
                    reading.obey(item)
                case Fault():
                    reading.note(item)
                case Display():
                    steps += reading.steps_of(item)
                    advance()
    reading.reader(initial)  # Faulty options are refused even where there was nothing to check.
    return ManuscriptReport(main.as_posix(), displays, tuple(steps), tuple(reading.problems))
