"""Unicode as it is copied from a PDF: styled letters, raised and lowered ones, accents and vulgar fractions."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from besovicl.formula.commands import SYNONYMS
from besovicl.formula.names import UNICODE_LETTERS
from besovicl.formula.tex import Atom, atoms_of

_VULGAR = re.compile(r"\(([0-9]+)⁄([0-9]+)\)")
_STYLES = {
    "SCRIPT": r"\mathcal",
    "DOUBLE-STRUCK": r"\mathbb",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "BOLD": r"\mathbf",
}
_ACCENTS = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u030c": r"\check",
    "\u20d7": r"\vec",
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def _script(atom: Atom) -> str:
    """^ for a raised character, _ for a lowered one, and nothing for any other."""
    if atom.text.isascii() or len(atom.text) > 1:
        return ""
    if atom.text == "ᐟ":  # The nearest that Unicode has to a raised slash.
        return "^"
    return _SCRIPTS.get(unicodedata.decomposition(atom.text).partition(" ")[0], "")


def _spelled(character: str) -> str:
    if character in UNICODE_LETTERS or character in SYNONYMS:
        return character
    if unicodedata.category(character) == "Cf":  # Zero-width spaces, and MathML's invisible operators.
        return ""
    plain = unicodedata.normalize("NFKD", character)
    if unicodedata.decomposition(character).startswith("<fraction>"):
        return f"({plain})"
    if len(plain) == 2 and plain[1] in _ACCENTS:
        return f"{_ACCENTS[plain[1]]}{{{plain[0]}}}"
    words = unicodedata.name(character, "").split()
    font = next((command for style, command in _STYLES.items() if style in words), "")
    plain = unicodedata.normalize("NFKC", character)
    return f"{font}{{{plain}}}" if font and plain != character else plain


def _respelled(atoms: Iterator[Atom], result: list[Atom]) -> None:
    """Add the atoms to `result`, where a combining accent takes the letter that is already there."""
    start = len(result)
    for atom in atoms:
        if atom.text.isascii() or len(atom.text) > 1:
            spelling = None
        elif atom.text in _ACCENTS and len(result) > start:
            spelling = _ACCENTS[atom.text] + "{" + "".join(item.text for item in result[start:]) + "}"
            del result[start:]
        else:
            spelling = _spelled(atom.text)
            if result and result[-1].text.isdigit() and (parts := _VULGAR.fullmatch(spelling or "")):
                spelling = rf"\frac{{{parts[1]}}}{{{parts[2]}}}"  # The reader knows 1½ for a mixed number in this form.
        start = len(result)
        if spelling is None:
            result.append(atom)
        else:
            result.extend(Atom(item.text, atom.position) for item in atoms_of(spelling))
        if atom.text in _ACCENTS:  # A pile of accents would otherwise be copied once for each.
            start = len(result)


def as_tex(atoms: list[Atom]) -> list[Atom]:
    """The atoms with TeX's spelling for whatever Unicode expresses by the style or position of a character."""
    result: list[Atom] = []
    for script, run in itertools.groupby(atoms, _script):
        if not script:
            _respelled(run, result)
            continue
        characters = list(run)
        position = characters[0].position
        inside = unicodedata.normalize("NFKC", "".join(atom.text for atom in characters)).replace("ᐟ", "/")
        result.extend(Atom(text, position) for text in f"{script}{{{inside}}}")
    return result
