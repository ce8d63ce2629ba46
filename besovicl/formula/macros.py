"""The authors' macros, and their expansion under limits on depth and size."""

import dataclasses
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from besovicl._core.errors import InputError, LimitError
from besovicl.formula.branches import made
from besovicl.formula.commands import SYNONYMS, is_known
from besovicl.formula.preamble import CHANGE, DEFINER, Declaration, Macro, declarations, unfollowed_changes
from besovicl.formula.tex import Atom, atoms_of, joined, without_comments

MAX_PREAMBLE = 2_000_000
MAX_DEPTH = 50
# Tokens that macros may put into one formula. Ten macros that each use the last ten times would make 10^10.
MAX_EXPANSION = 100_000
# A preamble may hold very many of \edef, each of which is expanded whether or not it is used.
_MAX_EXPANDED_BODY = 200
_TAKE_TWO = (r"\frac", r"\binom")
_UNSETTLED = Macro((), unsettled=True)


class _Pending(NamedTuple):
    """A token yet to be expanded, and the number of macros it came through. One that is final has no depth."""

    atom: Atom
    depth: int | None


@dataclass(frozen=True)
class Macros:
    r"""A table of macros. Build it once with `from_preamble`, and use it for any number of formulas.

    Parameters
    ----------
    table
        Each macro by its name, backslash included.

    Examples
    --------
    >>> macros = Macros.from_preamble(r"\newcommand{\rate}[2][n]{\frac{#2}{#1}}")
    >>> print(macros.expand(r"\rate{d} + \rate[T]{1}"))
    \frac{d}{n} + \frac{1}{T}
    """

    table: Mapping[str, Macro] = field(default_factory=dict, hash=False, repr=False)

    @classmethod
    def from_preamble(cls, text: "str | Macros | None") -> "Macros":
        """The macros that `text` defines. The rest of it is ignored."""
        if isinstance(text, Macros):
            return text
        return cls() if text is None else cls().extended(text)

    def extended(self, text: str) -> "Macros":
        """A table with the definitions in `text` too. Later ones win."""
        if not isinstance(text, str):
            raise InputError(f"macros must be the text of a LaTeX preamble; got {reprlib.repr(text)}.")
        if len(text) > MAX_PREAMBLE:
            raise LimitError(f"The preamble has {len(text):,} characters; the limit is {MAX_PREAMBLE:,}.")
        if not DEFINER.search(text) and not CHANGE.search(text):
            return self
        table, text = dict(self.table), without_comments(text)
        settled_at: dict[str, int] = {}
        for found, is_sure in made(text):
            before = table.get(found.name)
            is_repeated = found.must_be_new and found.name in settled_at and before is not None
            if is_sure and not found.only_if_new:
                settled_at[found.name] = found.start
            _define(table, found)
            after = table.get(found.name)
            had_a_meaning = before is not None or (is_known(found.name) and after is not None)
            if not is_sure and had_a_meaning and after != before:
                table[found.name] = _UNSETTLED
            elif is_repeated and _without_spaces(after) != _without_spaces(before):
                table[found.name] = _UNSETTLED  # LaTeX keeps the first, but its author meant the second.
        for name, position in unfollowed_changes(text):
            if name in table and position > settled_at.get(name, -1):
                table[name] = _UNSETTLED
        return Macros(table)

    def __contains__(self, name: object) -> bool:
        return name in self.table or f"\\{name}" in self.table

    def expand(self, text: str) -> str:
        """The text with its macros expanded and its comments blanked out."""
        return joined(self.atoms(without_comments(text)))

    def atoms(self, text: str) -> list[Atom]:
        """The tokens of text without comments, once expanded. Definitions within it count too."""
        macros = self.extended(text)
        if macros is not self:
            characters = list(text)
            used: set[str] = set()
            end = 0
            for found in declarations(text):
                used |= {atom.text for atom in atoms_of(text[end : found.start])}
                end = found.end
                if found.name in used:
                    raise InputError(f"The macro {found.name} is defined after it is used. Put its definition first.")
                characters[found.start : found.end] = " " * (found.end - found.start)
            text = "".join(characters)
        return _Expansion(macros.table, atoms_of(text)).run() if macros.table else atoms_of(text)


def _without_spaces(macro: Macro | None) -> Macro | None:
    return macro and dataclasses.replace(macro, body=tuple(text for text in macro.body if not text.isspace()))


def _define(table: dict[str, Macro], found: Declaration) -> None:
    name, meaning = found.name, found.meaning
    if found.only_if_new and (name in table or is_known(name)):
        return
    if meaning in ("\\relax", "\\undefined"):
        table.pop(name, None)
    elif isinstance(meaning, str):
        table[name] = table.get(meaning) or Macro((meaning,), primitive=True)
    elif not meaning.programmed:
        table[name] = _expanded(meaning, table) if found.expands else meaning
    # Code that redraws \sqrt or \bar leaves its meaning alone. A sign that is drawn cannot pass for a name.
    elif not is_known(name) and {r"\mathrel", r"\mathbin"}.isdisjoint(meaning.body):
        table[name] = _as_a_name(name, meaning)
    elif not is_known(name):
        table.pop(name, None)


def _expanded(macro: Macro, table: Mapping[str, Macro]) -> Macro:
    try:
        atoms = _Expansion(table, [Atom(text, 0) for text in macro.body], _MAX_EXPANDED_BODY).run()
    except InputError:
        return _UNSETTLED
    return dataclasses.replace(macro, body=tuple(atom.text for atom in atoms))


def _as_a_name(name: str, macro: Macro) -> Macro:
    """A macro that draws its own symbol stands for a name, or with arguments for a function of that name."""
    arguments = ",".join(f"#{index + 1}" for index in range(len(macro.endings)))
    body = rf"\mathrm{{{name[1:]}}}" + (f"({arguments})" if arguments else "")
    return dataclasses.replace(macro, body=tuple(atom.text for atom in atoms_of(body)))


class _Expansion:
    def __init__(self, table: Mapping[str, Macro], atoms: list[Atom], budget: int = MAX_EXPANSION) -> None:
        self.table = table
        self.stack = [_Pending(atom, 0) for atom in reversed(atoms)]
        self.budget = budget
        self.name = ""

    def run(self) -> list[Atom]:
        expanded = []
        while self.stack:
            atom, depth = self.stack.pop()
            if depth is None or atom.text not in self.table:
                expanded.append(atom)
                if SYNONYMS.get(atom.text, atom.text) in _TAKE_TWO:
                    self._brace_macros_after(atom)
                continue
            self.name = atom.text
            if self.table[atom.text].unsettled:
                raise InputError(
                    f"The meaning of the macro {self.name} is not known: it is defined in a condition or a group, "
                    "twice as new, or in a form that is not read. End the preamble with a plain \\def of it."
                )
            if depth >= MAX_DEPTH:
                raise LimitError(f"The macro {self.name} nests past {MAX_DEPTH} levels. Does it use itself?")
            self._call(self.table[atom.text], atom.position, depth + 1)
        return expanded

    def _brace_macros_after(self, command: Atom) -> None:
        """In \\frac1\\m, TeX takes the whole of \\m as the argument, and expands it later."""
        self.name, braced = command.text, []
        opening, closing = (_Pending(Atom(brace, command.position), None) for brace in "{}")
        for _ in range(2):
            is_group = self._skip("{")
            argument = self._until(("}",)) if is_group else self._argument()
            braced += [opening, *argument, closing] if is_group or argument[0].atom.text in self.table else argument
        self.stack.extend(reversed(braced))

    def _call(self, macro: Macro, position: int, depth: int) -> None:
        def pending(text: str) -> _Pending:
            return _Pending(Atom(text, position), None if macro.primitive else depth)

        arguments = self._arguments(macro, [pending(text) for text in macro.default or ()])
        result: list[_Pending] = []
        for text in macro.body:
            is_parameter = result and result[-1].atom.text == "#" and text in "123456789"
            if is_parameter and int(text) <= len(arguments):
                result[-1:] = arguments[int(text) - 1]
            else:
                result.append(pending(text))
            if len(result) > self.budget:
                raise LimitError(f"The macro {self.name} expands past the limit of {MAX_EXPANSION:,} tokens.")
        self.budget -= len(result)
        self.stack.extend(reversed(result))

    def _arguments(self, macro: Macro, default: list[_Pending]) -> list[list[_Pending]]:
        if macro.sized and not self._skip("*") and self._skip("["):
            self._until(("]",))
        if not all(self._skip(text) for text in macro.opening):
            raise self._missing()
        arguments = []
        if macro.default is not None:
            arguments.append(self._until(("]",)) if self._skip("[") else default)
        for ending in macro.endings[len(arguments) :]:
            arguments.append(self._until(ending) if ending else self._argument())
        return arguments

    def _missing(self) -> InputError:
        return InputError(f"The macro {self.name} lacks an argument, or a brace of one is never closed.")

    def _skip(self, text: str) -> bool:
        """Pass over `text`, and any space before it, if it comes next."""
        index = len(self.stack) - 1
        while index >= 0 and self.stack[index].atom.text.isspace():
            index -= 1
        if index < 0 or self.stack[index].atom.text != text:
            return False
        del self.stack[index:]
        return True

    def _argument(self) -> list[_Pending]:
        if self._skip("{"):
            return self._until(("}",))
        while self.stack and self.stack[-1].atom.text.isspace():
            self.stack.pop()
        if not self.stack or self.stack[-1].atom.text == "}":
            raise self._missing()
        return [self.stack.pop()]

    def _until(self, ending: tuple[str, ...]) -> list[_Pending]:
        taken: list[_Pending] = []
        depth = 0
        while self.stack and depth >= 0:
            taken.append(self.stack.pop())
            if depth == 0 and tuple(item.atom.text for item in taken[-len(ending) :]) == ending:
                return taken[: -len(ending)]
            depth += (taken[-1].atom.text == "{") - (taken[-1].atom.text == "}")
        raise self._missing()
