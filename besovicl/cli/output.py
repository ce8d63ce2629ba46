"""What every command prints and returns."""

import codecs
import contextlib
import io
import os
import sys
import traceback
import unicodedata
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Annotated, Any

import typer

from besovicl._core.terminal import as_text, printable
from besovicl.reports.text import report_json

JsonFlag = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


class ExitStatus(IntEnum):
    DONE = 0
    FAILS = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    INTERNAL_ERROR = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141  # what a shell reports for a program stopped by SIGPIPE


_SIGNS = {"≲": "<~", "≳": ">~", "≍": "~", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "→": "->", "∞": "inf"}
_SIGNS |= {"√": "sqrt", "‖": "||", "ℓ": "l", "λ": "lambda", "Λ": "Lambda", "∈": "in", "²": "^2", "³": "^3", "·": "*"}


def _spelled(character: str) -> str:
    words = unicodedata.name(character, "").split()
    if character in _SIGNS:
        return _SIGNS[character]
    if len(words) == 4 and words[0] == "GREEK":
        return words[-1].capitalize() if character.isupper() else words[-1].lower()
    return ascii(character)[1:-1]


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


def spell_out_missing_characters() -> None:
    """Where the output's encoding lacks α or ≲, as Windows' does for files, write alpha or <~."""
    codecs.register_error("besovicl.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="besovicl.spell")


def discard_unwritten_output() -> None:
    """Python would try it again as it exits, and replace our status by its own."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(kind: str, content: Mapping[str, Any]) -> None:
    print(report_json(kind, content), end="")


def print_view(view: Any) -> None:
    """Print a Rich renderable or a string. Strings are never read as markup, and a file gets what `str` gives."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if console.is_terminal:
        console.print(view)
    else:
        print(as_text(view))


def print_error(message: str, *, trace: bool = False) -> None:
    with contextlib.suppress(OSError):  # With nowhere to say it, the exit status still does.
        if trace:
            traceback.print_exc(file=sys.stderr)
        print(f"error: {printable(message)}", file=sys.stderr)


def print_warning(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def print_written(files: Iterable[object]) -> None:
    """On standard error, so that --json keeps standard output to itself."""
    print(printable(f"wrote {', '.join(map(str, files))}"), file=sys.stderr)
