"""Formulas and figures as SVG, so that a page needs no script, font or network."""

import base64
import functools
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
from markupsafe import Markup, escape
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextToPath

from besovicl.reports.prose import parts, plain_text

_UNITS = 100  # the size at which Matplotlib draws glyphs
_EM = 1.12 / _UNITS  # STIX letters are small beside those of a screen font
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_BREAKS = {"+", "=", r"\leq", r"\lesssim", r"\gtrsim", r"\asymp"}
_SHORT, _SHORTEST = 48, 8  # characters of LaTeX in a formula that is not cut, and in a piece
_INSIDE = functools.reduce(lambda inner, _: rf"(?:[^{{}}]|\{{{inner}\}})*", range(4), "[^{}]*")  # balanced braces
_SCRIPT = re.compile(rf"\^\{{{_INSIDE}\}}")
_FRACTION = re.compile(rf"\\frac\{{({_INSIDE})\}}\{{({_INSIDE})\}}(?=\s*[-+}}])")
_LETTER = re.compile(r"\d+|\w|\\[A-Za-z]+")
_SVG = Markup(
    '<svg aria-hidden="true" viewBox="0 {:.0f} {:.0f} {:.0f}" style="width:{:.2f}em;vertical-align:{:.2f}em">'
    '<g transform="scale(1 -1)">{}</g></svg>'
)


def _outline(vertices: Any, codes: Any) -> str:
    if not len(vertices):
        return ""
    return "".join(
        "Z" if code == Path.CLOSEPOLY else _COMMANDS[code] + " ".join(f"{round(value, 1):g}" for value in points)
        for points, code in Path(vertices, codes).iter_segments(simplify=False)
    )


def _slashed(fraction: re.Match[str]) -> str:
    top, bottom = (side.strip() for side in fraction.groups())
    is_sum = re.search("[-+]", re.sub(r"\([^()]*\)", "", top))
    return (f"({top})" if is_sum else top) + "/" + (bottom if _LETTER.fullmatch(bottom) else f"({bottom})")


def _legible(latex: str) -> str:
    """A screen cannot show scripts of scripts, so fractions get a slash in an exponent and full size elsewhere."""
    latex = _SCRIPT.sub(lambda script: _FRACTION.sub(_slashed, script[0]), latex).replace(r"\frac", r"\dfrac")
    latex = re.sub(r"(?<=\d) \\, ", " ", latex)
    return re.sub(r"(?<=[\w})]) (?=\\log|\\mathrm|\\sum)", r"\\,", latex)


def _lines(latex: str) -> Iterator[str]:
    """Cut a long formula before its outermost operators, so that it can wrap."""
    depth = start = 0
    for token in re.finditer(r"\\[A-Za-z]+|\\.|.", latex) if len(latex) > _SHORT else ():
        depth += (token[0] in "{(") - (token[0] in "})")
        if not depth and token[0] in _BREAKS and token.start() > start + _SHORTEST:
            yield latex[start : token.start()]
            start = token.start()
    yield latex[start:]


class Typesetter:
    """Sets the formulas of one page. Each glyph is stored once, in `glyphs`, which the page must include last."""

    def __init__(self) -> None:
        self._font = FontProperties(size=_UNITS, math_fontfamily="stix")
        self._paths = TextToPath()
        self._svg = functools.cache(self._draw)
        self._shapes: dict[Any, Any] = {}
        self._numbers: dict[Any, int] = {}

    def _draw(self, latex: str) -> Markup:
        # An empty space in front makes Mathtext space an opening operator as a binary one.
        source = rf"$\hspace{{0}}{latex}$" if latex.startswith(tuple(_BREAKS)) else f"${latex}$"
        width, height, depth = self._paths.get_text_width_height_descent(source, self._font, ismath=True)
        placed, self._shapes, rules = self._paths.get_glyphs_mathtext(self._font, source, self._shapes)
        drawn = [
            f'<use href="#g{self._numbers.setdefault(name, len(self._numbers))}" '
            f'transform="translate({x:.0f} {y:.0f}) scale({scale:.2g})"/>'
            for name, x, y, scale in placed
        ]
        drawn += [f'<path d="{_outline(*rule)}"/>' for rule in rules]
        return _SVG.format(depth - height, width, height, width * _EM, -depth * _EM, Markup("".join(drawn)))

    def formula(self, latex: str, spoken: str | None = None) -> Markup:
        label = plain_text(f"${latex}$") if spoken is None else spoken
        lines = Markup("<wbr>").join(map(self._svg, _lines(_legible(latex))))
        return Markup('<span class="math" role="img" aria-label="{0}" title="{0}">{1}</span>').format(label, lines)

    def prose(self, prose: str) -> Markup:
        # Punctuation joins the formula before it, or a browser may start a line with it.
        joined = re.sub(r"\$([^$]+)\$([.,;]?)", r"$\1\2$", prose)
        return Markup().join(self.formula(text) if formula else escape(text) for text, formula in parts(joined))

    def glyphs(self) -> Iterable[tuple[int, str]]:
        return ((number, _outline(*self._shapes[name])) for name, number in self._numbers.items())


def figure_address(figure: Figure) -> str:
    """The figure as a data address. The same figure always gives the same one."""
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "besovicl"}):
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()
