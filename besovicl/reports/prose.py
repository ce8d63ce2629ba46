"""The package's own sentences, whose formulas are LaTeX between dollar signs. Text from users never comes here."""

import re
from collections.abc import Iterator

from besovicl.formula.names import UNICODE_LETTERS

_SIGNS = (
    {name: letter for letter, name in reversed(UNICODE_LETTERS.items())}
    | {"sum": "Σ", "infty": "∞", "dagger": "†", "circ": "∘", "times": "×", "|": "‖", ",": " ", "left": "", "right": ""}
    | {"leq": " ≤ ", "geq": " ≥ ", "lesssim": " ≲ ", "gtrsim": " ≳ ", "asymp": " ≍ ", "vee": " ∨ "}
    | {name: f" {name} " for name in ("log", "sin", "cos", "max", "min", "sup")}
)
_ACCENTS = {"tilde": "\u0303", "bar": "\u0304", "hat": "\u0302"}
_ATOM = re.compile(r"[\d.]+|[^\W\d][\u0300-\u036f]?†?(_\w)?(\^[\w])?|.")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")


def parts(prose: str) -> Iterator[tuple[str, bool]]:
    """Each run of words or of LaTeX, and whether it is the latter."""
    return ((text, bool(place % 2)) for place, text in enumerate(prose.split("$")) if text)


def _bracketed(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


def _item(tokens: list[str]) -> str:
    token = tokens.pop()
    if token == "{":
        inside = _run(tokens)
        tokens.pop()
        return inside
    if token in "^_":
        script = _item(tokens).strip()
        if script == "†" or (token == "_" and script.isalnum()):
            return token.strip("^") + script + " " * (script != "†" and not script.isdigit())
        return token + _bracketed(script.replace(" + ", "+").replace(" - ", "-")) + " "
    name = token[1:]
    if name == "frac":
        top, bottom = _item(tokens).strip(), _item(tokens)
        text = f"{f'({top})' if re.search(' [-+] ', top) else top}/{_bracketed(bottom)}"
        return text if not tokens or tokens[-1] in ("+", "-", "}", ")", ",", "=", r"\right") else f"({text}) "
    if name == "binom":
        return f" C({_item(tokens)}, {_item(tokens)}) "
    if name == "sqrt":
        return "√" + _bracketed(_item(tokens))
    if name in _ACCENTS:
        return _item(tokens) + _ACCENTS[name]
    if name in ("mathrm", "operatorname"):
        return f" {_item(tokens)} "
    return (
        _SIGNS.get(name, f" {name} ") if name else f" {token} " if token in "+-=<>" else ", " if token == "," else token
    )


def _run(tokens: list[str]) -> str:
    text = ""
    while tokens and tokens[-1] != "}":
        sign = tokens[-1] == "-" and text.rstrip()[-1:] in "(=,"
        argument = tokens[-1] == r"\frac" and text.endswith("log ")
        text += tokens.pop() if sign else f"({_item(tokens)})" if argument else _item(tokens)
    text = re.sub(
        r" (?=[)\]^_,/])|(?<=[(\[/]) |(?<=\d)(?<![_^].) (?=[α-ω])|(?<=_.) (?=[(‖])", "", " ".join(text.split())
    )
    return re.sub(r"(log|sin|cos|max|min) \(", r"\1(", text)


def plain_text(prose: str) -> str:
    r"""The sentence as a terminal can show it.

    >>> plain_text(r"The rate is $n^{-\frac{2\alpha}{2\alpha + d}} \log n$.")
    'The rate is n^(-2α/(2α+d)) log n.'
    """
    return "".join(_run(_TOKEN.findall(text)[::-1]) if formula else text for text, formula in parts(prose))
