"""The name of a symbol in cleaned text, with its font, accents, subscripts and marks; and the names in any text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from besovicl.formula.commands import ACCENTS
from besovicl.formula.names import FUNCTIONS, GREEK, UNICODE_LETTERS, canonical_name
from besovicl.formula.source import Source
from besovicl.formula.spans import inside, script_end, token_at
from besovicl.formula.spelling import spelled

FANCY_FONTS = ("cal", "bb", "bf", "frak")
_ACCENT = re.compile(rf"\\({'|'.join(sorted(set(ACCENTS.values())))})\{{")
_STYLED = re.compile(r"\\math([a-z]+)\{(\\?[^\W\d_]+)\}")
_MARKS = {"*": "star", r"\star": "star", r"\ast": "star", r"\dagger": "dagger", r"\circ": "circ", "+": "plus"}
_MARKS |= {rf"\{word}": word for word in ("min", "max", "inf", "sup")} | {"-": "minus"}
# Words that name a number, and so are a power where they are raised.
_SIZES = frozenset(["dim", "deg", "depth", "width", "rank", "size", "const", "VC", "VCdim", "Pdim"])
_INDICES = re.compile("[a-z]?ij[a-z]{0,2}|ik[a-z]")  # As in σ_{ijt}.
_FANCY = re.compile(rf"\\math(?:{'|'.join(FANCY_FONTS)})\{{[^{{}}]*\}}")
# A star copied from a PDF sits on the line. It is no product where no factor follows it.
_LOW_STAR = re.compile(r"\*(?=\s*(?:[),\]/+]|$))")


@dataclass(frozen=True)
class Name:
    """A symbol as it is written from `start` to `end`. `text` is its name, such as sigma_hat_1."""

    text: str
    stem: str
    font: str
    start: int
    end: int
    subscripts: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Tells a calligraphic letter from the plain one."""
        name = canonical_name(self.text)
        return f"{name}_{self.font}" if self.font in FANCY_FONTS else name


def lost_in_the_name(name: Name) -> tuple[object, ...]:
    """What the subscripts show and the name does not: a low star, fonts, and commas between numbers."""
    written = "".join(name.subscripts).replace(" ", "")
    numbers = re.findall("[0-9]+", written)
    has_long_numbers = len(numbers) > 1 and any(number[1:] for number in numbers)
    has_star = bool(re.search(r"\*|\\star|\\ast", written))
    return has_star, _FANCY.findall(written), numbers if has_long_numbers else None


def _letter(token: str) -> str:
    if token in UNICODE_LETTERS:
        return UNICODE_LETTERS[token]
    if token.startswith("\\"):
        return token[1:].removeprefix("var") if token[1:] in GREEK else ""
    return token if token.isascii() and token.isalpha() else ""


def _subscript(written: str, source: Source) -> str:
    plain = re.sub(r"\\math[a-z]+|[\\{},\s]", "", written.replace("*", "star").replace(r"\ast", "star"))
    plain = "".join(UNICODE_LETTERS.get(char, char) for char in plain)
    return plain if re.fullmatch("[A-Za-z0-9]+", plain) else f"{{{spelled(source.part(written))}}}"


def _marks(script: str, source: Source) -> list[str]:
    """The marks in a superscript that is part of a name, as in f^* or R^{\\text{opt}}. None, if it is a power."""
    content = script[1:-1].strip() if script.startswith("{") else script
    if content in _MARKS and (content not in "+-" or script.startswith("{")):
        return [_MARKS[content]]
    if re.fullmatch(r"(?:\\prime|'|\s)+", content):
        return ["prime"] * len(re.findall(r"\\prime|'", content))
    if label := re.fullmatch(r"\\mathrm\{([A-Za-z]{2,})\}", content):
        return [] if label[1] in _SIZES else [label[1]]
    return ["sup0"] if content == "0" and source.latex else []


def with_scripts(source: Source, stem: str, font: str, start: int, end: int, accents: tuple[str, ...] = ()) -> Name:
    """The name that a stem makes with the subscripts, primes and stars after it."""
    text = source.text
    subscripts: list[str] = []
    marks: list[str] = []
    while end < len(text):
        after = script_end(text, end, latex=source.latex or text[end] == "^")
        if text[end] == "_" and end + 1 < after <= len(text):
            subscripts.append(inside(text[end + 1 : after]))
        elif text[end] == "^" and not re.match(r"\^0\.?[0-9]", text[end : end + 4]):
            is_exponential = stem == "e" and not subscripts and text.startswith(r"^{\mathrm", end)
            if is_exponential or not (found := _marks(text[end + 1 : after], source)):
                break
            marks += found
        elif text[end] == "'" or text.startswith(r"\dagger", end) or _LOW_STAR.match(text, end):
            token = token_at(text, end)
            marks.append(_MARKS.get(token, "prime"))
            after = end + len(token)
        else:
            break
        end = after
    pieces = [stem, *accents, *(_subscript(written, source) for written in subscripts), *marks]
    return Name("_".join(pieces), stem, font, start, end, tuple(subscripts))


def name_at(source: Source, start: int) -> Name | None:
    """The name at `start`, if its stem is one letter, or a word that is set upright or under an accent."""
    text, position = source.text, start
    accents: list[str] = []
    while accent := _ACCENT.match(text, position):
        accents.insert(0, accent[1])
        position = accent.end()
    token = token_at(text, position)
    font = "var" if token.startswith(r"\var") else ""
    stem = _letter(token)
    if styled := _STYLED.fullmatch(token):
        font, stem = styled[1], _letter(styled[2])
    position += len(token)
    if accents and (word := re.compile(r"[A-Za-z]+(?=\})").match(text, position - 1)) and len(token) == 1:
        stem, position = word[0], word.end()
    if token in UNICODE_LETTERS and token != "π" and (digits := re.compile("[0-9]+").match(text, position)):
        stem, position = stem + digits[0], digits.end()
    if not _letter(stem.rstrip("0123456789")) or not text.startswith("}" * len(accents), position):
        return None
    return with_scripts(source, stem, font, start, position + len(accents), tuple(accents))


def occurrences(source: Source) -> Iterator[Name]:
    """Every name in the text, those in subscripts apart. Words of plain text count whole, and letter by letter."""
    text, position = source.text, 0
    while token := token_at(text, position):
        word = None if source.latex else re.compile(r"[A-Za-z]+[0-9]*").match(text, position)
        name = with_scripts(source, word[0], "", position, word.end()) if word else name_at(source, position)
        if name is None:
            position += len(token)
            continue
        if name.stem not in FUNCTIONS:
            yield name
        if word and name.stem not in FUNCTIONS and name.stem not in GREEK and len(word[0].rstrip("0123456789")) > 1:
            pieces = re.findall("|".join([*sorted(GREEK, key=len, reverse=True), "[A-Za-z][0-9]*"]), word[0])
            yield from (Name(piece, piece, "", position, position) for piece in pieces if not _is_word(word[0]))
        position = name.end


def _is_word(letters: str) -> bool:
    """Whether letters such as 'min' or 'noise' spell a word, rather than a product."""
    is_lower = re.fullmatch("[A-Za-z][a-z]{2,}", letters) and not _INDICES.fullmatch(letters)
    return bool(is_lower and re.search("[aeiouy]", letters[1:] + letters[0])) and not letters.startswith(tuple(GREEK))


def subscript_mentions(name: Name, source: Source) -> frozenset[str]:
    found: set[str] = set()
    for written in name.subscripts:
        without_words = re.sub(r"(?<![\\A-Za-z])[A-Za-z]+", lambda m: "," if _is_word(m[0]) else m[0], written)
        found |= names_in(source.part(without_words))
    return frozenset(found)


def names_in(source: Source) -> frozenset[str]:
    """The names that cleaned text mentions. A letter with an accent or a star counts as the bare letter too."""
    found: set[str] = set()
    for name in occurrences(source):
        found |= {name.key, *subscript_mentions(name, source)}
        if not name.subscripts and name.font not in FANCY_FONTS:
            found.add(canonical_name(name.stem))
    return frozenset(found)
