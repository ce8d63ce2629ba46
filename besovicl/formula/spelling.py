"""One short spelling for a piece of a formula, which serves as its name; and LaTeX that is safe to typeset."""

import re
import unicodedata

from besovicl.formula.commands import BIG_OPERATORS, CLOSERS, RELATIONS, is_known
from besovicl.formula.names import GREEK, UNICODE_LETTERS, canonical_name
from besovicl.formula.source import Source
from besovicl.formula.spans import TOKEN, after_space, piece_end, scripts_end, token_at

_LETTERS = {name: letter for letter, name in reversed(UNICODE_LETTERS.items())}
_SIGNS = {
    r"\|": "‖", r"\lVert": "‖", r"\rVert": "‖", r"\lvert": "|", r"\rvert": "|", r"\{": "{", r"\}": "}",
    r"\langle": "⟨", r"\rangle": "⟩", r"\lceil": "⌈", r"\rceil": "⌉", r"\lfloor": "⌊", r"\rfloor": "⌋",
    r"\star": "*", r"\ast": "*", r"\prime": "'", r"\dagger": "†", r"\top": "⊤", r"\cdot": "·", r"\circ": "∘",
    r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\infty": "∞", r"\nabla": "∇", r"\partial": "∂", r"\sqrt": "√",
    r"\in": "∈", r"\le": "≤", r"\leq": "≤", r"\ge": "≥", r"\geq": "≥", r"\sim": "∼", r"\vee": "∨", r"\wedge": "∧",
    r"\lesssim": "≲", r"\gtrsim": "≳", r"\asymp": "≍", r"\to": "→",
    r"\ll": "≪", r"\gg": "≫", r"\ne": "≠", r"\neq": "≠", r"\notin": "∉", r"\lessapprox": "⪅", r"\prec": "≺",
    r"\dots": "…", r"\ln": "log ", r"\,": "", "~": "", " ": "", "`": "",
}  # fmt: skip
_ACCENTS = {r"\hat": "\u0302", r"\tilde": "\u0303", r"\bar": "\u0304", r"\dot": "\u0307", r"\vec": "\u20d7"}
_ALPHABETS = {"cal": "SCRIPT", "bb": "DOUBLE-STRUCK", "frak": "FRAKTUR", "bf": "BOLD"}
# Before anything else a fraction needs brackets, or (a/b)c would be spelled as a/(bc) is.
_AFTER_A_TERM = frozenset(["", "+", "-", ",", *CLOSERS, *RELATIONS])
_COMMANDS = {sign: command for command, sign in reversed(_SIGNS.items()) if not sign.isascii()}
_FONTS = {alphabet: font for font, alphabet in _ALPHABETS.items()}


def _styled(letter: str, font: str) -> str:
    name = unicodedata.name(letter, "").removeprefix("LATIN ").removeprefix("GREEK ").replace("LETTER ", "")
    # A few letters, such as ℱ, were encoded before the mathematical alphabets, and have holes left for them there.
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{_ALPHABETS[font]} {name}")
        except KeyError:
            continue
    return letter


def _greek(word: str) -> str:
    return _LETTERS[canonical_name(word)] if word in GREEK else word


def _spelled(text: str) -> str:
    result, position = "", 0
    while token := token_at(text, position):
        position += len(token)
        if font := re.fullmatch(r"\\(?:math([a-z]+)|text)\{\\?(.*)\}", token):
            result += "".join(_styled(letter, font[1]) for letter in _greek(font[2]))
        elif token in BIG_OPERATORS:
            start, position = position, scripts_end(text, position)
            result += f"{_SIGNS.get(token, token[1:])}{_spelled(text[start:position])} "
        elif token == r"\binom":
            start, middle = position, piece_end(text, position)
            position = piece_end(text, middle)
            result += f"binom({_spelled(text[start + 1 : middle - 1])},{_spelled(text[middle + 1 : position - 1])})"
        elif token in _ACCENTS or token in (r"\frac", "{"):
            start = position - (token == "{")
            position = piece_end(text, start)
            first = _spelled(text[start + 1 : position - 1])
            if token == r"\frac":
                start, position = position, piece_end(text, position)
                sides = (first, _spelled(text[start + 1 : position - 1]))
                ratio = "/".join(side if len(side) == 1 else f"({side})" for side in sides)
                is_last = token_at(text, after_space(text, position)) in _AFTER_A_TERM
                result += ratio if is_last and not result.endswith(("/", "√")) else f"({ratio})"
            else:
                is_single = len([char for char in first if not unicodedata.combining(char)]) == 1
                result += (first if is_single or token != "{" else f"{{{first}}}") + _ACCENTS.get(token, "")
        elif token in _SIGNS:
            result += _SIGNS[token]
        elif token.startswith("\\"):
            result += _greek(token[1:]) if token[1:] in GREEK else f"{token[1:]} "
        else:
            result += _LETTERS[UNICODE_LETTERS[token]] if token in UNICODE_LETTERS else token
    return result


def spelled(source: Source) -> str:
    r"""The text without commands or spaces, the same however it was typed.

    >>> print(spelled(Source(r"\lVert\theta_{0}-\theta^{\star}\rVert", latex=True)))
    ‖θ_0-θ^*‖
    """
    text = source.text
    if not source.latex:
        text = re.sub(r"^Σ(?=_.*\s)", r"\\sum", text)
        text = re.sub(r"(?<![\\A-Za-z])[A-Za-z]+", lambda match: _greek(match[0]), text)
    result = re.sub(r" (?=[\W_]|$)", "", _spelled(text))
    result = re.sub(r"\^\{('+)\}|\^(')", lambda match: match[1] or match[2], result)
    if result.startswith("||"):
        result = result.replace("||", "‖")
    return "".join(char for char in result if char.isprintable())


def _safe_token(token: str) -> str:
    if token in UNICODE_LETTERS:
        token = "\\" + UNICODE_LETTERS[token]
    if font := re.fullmatch(r"(\\math(?:rm|cal|bb|bf|frak))\{(.*)\}", token):
        return f"{font[1]}{{{safe_latex(font[2]).strip()}}}"
    if token[0] != "\\":
        return token if token.isascii() and token.isprintable() and token not in "#$%&~`" else ""
    if token in (r"\eps", r"\lam"):
        token = "\\" + canonical_name(token[1:])
    if is_known(token):
        return token + " " * token[1:].isalpha()
    return rf"\mathrm{{{re.sub('[^A-Za-z]', '', token)}}}"


def safe_latex(text: str) -> str:
    """Cleaned text as LaTeX that has only commands which set mathematics."""
    result = "".join(map(_safe_token, TOKEN.findall(text)))
    result = re.sub(r"\^{2,}", "^", result)  # TeX reads ^^5c as a backslash.
    return re.sub(r"(?<=[A-Za-z]) +(?![A-Za-z])", "", result)


def latex_of_name(name: str) -> str:
    """LaTeX for the name of an opaque part, from its spelling alone."""
    accents = {mark: command for command, mark in _ACCENTS.items()}
    pieces: list[str] = []
    for char in name:
        font = next((_FONTS[word] for word in unicodedata.name(char, "").split() if word in _FONTS), "")
        if char in accents and pieces:
            pieces[-1] = f"{accents[char]}{{{pieces[-1]}}}"
        elif font and char not in UNICODE_LETTERS:
            pieces.append(rf"\math{font}{{{unicodedata.normalize('NFKC', char)}}}")
        else:
            pieces.append(f"{_COMMANDS[char]} " if char in _COMMANDS else char.replace("\\", ""))
    text = "".join(pieces)
    return safe_latex(text if text.count("{") == text.count("}") else re.sub("[{}]", "", text))
