"""Any text as ASCII that every LaTeX engine prints as it stands."""

import re
import unicodedata
from collections.abc import Sequence

from besovicl._core.terminal import printable
from besovicl.reports.prose import parts

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
MATHS_SIGNS = (
    dict(zip("αβγδεζηθικλμνξπρστυφχψω", [*_GREEK.split(), "varphi", "chi", "psi", "omega"], strict=True))
    | {"Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi"}
    | {"Ψ": "Psi", "Ω": "Omega", "µ": "mu", "ℓ": "ell", "≤": "leq", "≥": "geq", "≲": "lesssim", "≳": "gtrsim"}
    | {"≍": "asymp", "≈": "approx", "≠": "neq", "±": "pm", "×": "times", "·": "cdot", "∞": "infty", "√": "surd"}
    | {"‖": "|", "⪯": "preceq", "→": "to", "∈": "in", "†": "dagger", "∫": "int"}
    | {"∑": "sum", "∏": "prod", "∇": "nabla", "∂": "partial", "⟨": "langle", "⟩": "rangle", "≪": "ll", "≫": "gg"}
)
_TEXT = (
    {char: "\\" + char for char in "#$%&_{}"}
    | {char: rf"\ensuremath{{\{name}}}" for char, name in MATHS_SIGNS.items()}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    # Braces stop ligatures, and stop a row that opens with [ or * from being read as an option of the line break.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}", "'": "'{}", "\n": " "}
    | {"°": r"\textdegree{}", "…": r"\dots{}", "–": "--", "—": "---", "−": r"\ensuremath{-}", "’": "'"}
    | {"²": r"\textsuperscript{2}", "³": r"\textsuperscript{3}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}"}
    | {"æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"}
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal"}
_LONG_WORD = re.compile(r"\S{24,}")


def _letter(cluster: str) -> str:
    plain, alphabet = unicodedata.normalize("NFKC", cluster), set(unicodedata.name(cluster[0], "").split())
    if re.fullmatch("[A-Z]", plain) and (fonts := [_FONTS[word] for word in alphabet & _FONTS.keys()]):
        return rf"\ensuremath{{\{fonts[0]}{{{plain}}}}}"
    base, *marks = list(cluster if cluster in _TEXT else unicodedata.normalize("NFD", cluster))
    if not (base in _TEXT or " " <= base <= "~") or not all(mark in _ACCENTS for mark in marks):
        return "".join(f"{{[}}U+{ord(char):04X}{{]}}" for char in cluster)
    text = _TEXT.get(base, base)
    for mark in marks:
        text = f"\\{_ACCENTS[mark]}{{{text}}}"
    return text


def latex_text(text: object) -> str:
    r"""A character that LaTeX's standard fonts lack is spelled as its code point.

    >>> print(latex_text("50% of x_1 & é"))
    50\% of x\_1 \& \'{e}
    """
    pieces = []
    for word in re.split(r"( )", str(text)):
        joint = r"\allowbreak{}" if _LONG_WORD.search(word) else ""
        pieces.append(joint.join(map(_letter, re.findall(r".[\u0300-\u036f]*", word, re.DOTALL))))
    return "".join(pieces)


def latex_prose(prose: str) -> str:
    """One of the package's own sentences."""
    return "".join(f"${text}$" if formula else latex_text(text) for text, formula in parts(prose))


def latex_phrase(runs: Sequence[str]) -> str:
    """Anyone's words and the package's own LaTeX, by turns."""
    return "".join(f"${run}$" if place % 2 else latex_text(printable(run)) for place, run in enumerate(runs))
