"""The index, the limits and the operand of a sum or an integral, as text."""

import re
from dataclasses import dataclass

from besovicl.formula import opaque, spans
from besovicl.formula.commands import RELATIONS
from besovicl.formula.source import Source
from besovicl.formula.symbols import FANCY_FONTS, Name, names_in, occurrences

_RELATION = re.compile(r"(<=|>=|\\(?:leq?|geq?|leqslant|geqslant|in)(?![A-Za-z])|[<>=≤≥∈])")
_MEASURES = frozenset(["mu", "nu", "pi", "rho", "sigma", "gamma", "m", "f", "g"])
_GRID = re.compile(r"\[([^][,]+)\](\^(?:\w|\{\w+\}))")
_INFINITY = r"\infty"


@dataclass(frozen=True)
class Limits:
    """A limit that is not stated is empty. `is_stated` is False where a sum might start at 0 or at 1."""

    index: Name | None
    lower: str
    upper: str
    operand: str
    is_stated: bool = True


def _scripts(source: Source, end: int) -> dict[str, str]:
    text, found = source.text, {}
    position = len(spans.token_at(text, 0))
    while position < end and text[position] in "_^":
        after = spans.script_end(text, position, latex=source.latex)
        script = text[position + 1 : after]
        found[text[position]] = spans.inside(script) if script.startswith(("{", "(")) else script
        position = after
    return found


def _stepped(limit: str, sign: str, step: str) -> str:
    return f"({limit}){step}" if RELATIONS[sign] in ("<", ">") else limit


def _is_measure(name: Name, integrand: Source) -> bool:
    """Whether the name after d is no coordinate, as in dF and dμ."""
    if name.font in FANCY_FONTS or name.stem[0].isupper():
        return True
    return name.stem in _MEASURES and name.key not in names_in(integrand)


def all_indices(source: Source) -> frozenset[str]:
    """Each name that a sum may bind, as it does both i and j in i, j = 1, in i + j = k and in 1 ≤ i < j ≤ n."""
    below = _scripts(source, opaque.operand_start(source, 0)).get("_", "")
    sides = _RELATION.split(below)[::2]
    if len(sides) == 3:  # As in m ≤ t ≤ n.
        return names_in(source.part(sides[1]))
    return names_in(source.part(",".join(sides[:-1] or sides)))


def limits_of(kind: str, source: Source) -> Limits:
    start = opaque.operand_start(source, 0)
    scripts = _scripts(source, start)
    below, upper, operand = scripts.get("_", ""), scripts.get("^", ""), source.text[start:]
    if kind == "integral":
        if over := re.match(r"\\frac\{d ?([^{}]+)\}", operand):  # As in the integral of dx/x.
            name, integrand = opaque.whole_name(source.part(over[1])), r"\frac{1}" + operand[over.end() :]
            is_plain = name and not name.subscripts and not _is_measure(name, source.part(integrand))
            return Limits(name, below, upper, integrand) if is_plain else Limits(None, below, upper, operand)
        found = opaque.differential(source, start)
        # In dx^2 and dF(x) more belongs to the differential, and dW_t is a random increment.
        if found is None or found[1].end < len(source.text) or not all(map(str.isdigit, found[1].subscripts)):
            return Limits(None, below, upper, operand)
        integrand = source.text[start : found[0]].removesuffix(r"\,") or "1"
        if _is_measure(found[1], source.part(integrand)):
            return Limits(found[1], "", "", integrand)
        return Limits(found[1], below, upper, integrand)
    pieces = [piece.strip() for piece in _RELATION.split(below)]
    if (pieces[0], *pieces[2:3]) == ("i", "j"):  # A sum over pairs, as in i < j ≤ n, has two indices.
        return Limits(None, "", "", operand)
    signs = {RELATIONS[sign] for sign in pieces[1::2]}
    if len(pieces) == 5 and (signs <= {"<", "<="} or signs <= {">", ">="}):
        pieces = pieces[::-1] if signs <= {">", ">="} else pieces
        lower, upper = _stepped(pieces[0], pieces[1], "+1"), _stepped(pieces[4], pieces[3], "-1")
        return Limits(opaque.whole_name(source.part(pieces[2])), lower, upper, operand)
    index = opaque.whole_name(source.part(pieces[0]))
    if len(pieces) == 1 and index and upper:
        return Limits(index, "1", upper, operand, is_stated=False)
    if len(pieces) != 3 or index is None:
        return Limits(index or next(occurrences(source.part(below)), None), "", "", operand)
    _, sign, limit = pieces
    other, summed = opaque.whole_name(source.part(limit)), names_in(source.part(operand))
    if RELATIONS[sign] != "=" and other and other.key in summed and index.key not in summed:
        return Limits(other, "", "", operand)  # In n ≤ k, the index may well be k.
    if RELATIONS[sign] == "=":
        return Limits(index, limit, upper, operand)
    if RELATIONS[sign] in ("<", "<="):
        return Limits(index, "1", _stepped(limit, sign, "-1"), operand, is_stated=False)
    if RELATIONS[sign] in (">", ">="):
        return Limits(index, _stepped(limit, sign, "+1"), upper or _INFINITY, operand)
    if (grid := _GRID.fullmatch(limit)) and index.key not in summed:  # Only the number of its points matters.
        return Limits(index, "1", f"({grid[1]}){grid[2]}", operand)
    is_initial_segment = limit.startswith("[") and spans.inside(limit) != limit and "," not in limit
    return Limits(index, "1", spans.inside(limit), operand) if is_initial_segment else Limits(index, "", "", operand)
