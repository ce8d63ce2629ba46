"""Which letters make a name, and which names are the same symbol."""

import re
from collections.abc import Collection

_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon"
_SMALL = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", [*_LETTERS.split(), "phi", "chi", "psi", "omega"], strict=True))
UNICODE_LETTERS = (
    _SMALL
    | {letter.upper(): name.capitalize() for letter, name in _SMALL.items()}
    | {"ϵ": "epsilon", "ϑ": "theta", "ϕ": "phi", "ϱ": "rho", "µ": "mu", "∆": "Delta", "ℓ": "ell"}
    | {"ς": "sigma", "ϰ": "kappa", "\u2126": "Omega"}
)
_VARIANTS = ("epsilon", "theta", "phi", "rho", "sigma", "kappa")
_ALIASES = {"lam": "lambda", "lamda": "lambda", "eps": "epsilon"} | {
    f"var{name}": name
    for name in (*_VARIANTS, "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")
}
GREEK = frozenset(UNICODE_LETTERS.values()) | frozenset(_ALIASES)

FUNCTIONS = {name: name for name in ("sin", "cos", "tan", "tanh", "exp", "log", "sqrt", "abs", "min", "max", "sign")}
FUNCTIONS |= {name: name for name in ("polylog", "floor", "ceil", "loglog", "cbrt")}
FUNCTIONS |= {"ln": "log", "lg": "lg", "sgn": "sign", "ceiling": "ceil", "Min": "min", "Max": "max", "Abs": "abs"}
# Functions that are never evaluated, and that plain text or careless LaTeX writes as bare words.
OPERATOR_WORDS = frozenset([
    "Var", "var", "Cov", "cov", "Tr", "tr", "trace", "det", "rank", "diam", "dim", "vol", "Vol", "KL", "TV", "VC",
    "VCdim", "Pdim", "Pr", "dist", "Lip", "poly", "card", "sinh", "cosh", "coth", "arcsin", "arccos", "arctan",
])  # fmt: skip
# Names that careless LaTeX writes as bare letters. As a product, OPT would grow with T, and const with n.
BARE_WORDS = frozenset([
    "OPT", "ALG", "MSE", "MISE", "AMISE", "IMSE", "Opt", "opt", "const", "Const", "constant", "bias", "Bias", "noise",
    "err", "Err", "error", "Error", "Reg", "Regret", "regret", "Risk", "risk", "Loss", "loss", "cost", "Cost", "gap",
    "Gap", "pen", "Rad", "variance", "Variance", "width", "depth", "size", "Lip", "diam", "rank", "dim", "Vol", "Var",
])  # fmt: skip


def canonical_name(name: str) -> str:
    """The spelling under which two names count as one symbol.

    >>> canonical_name("lam"), canonical_name("h_1"), canonical_name("ε")
    ('lambda', 'h1', 'epsilon')
    """
    if not name.isidentifier():  # The name of an opaque part is its spelling.
        return name
    spelled = "".join(UNICODE_LETTERS.get(char, char) for char in name)
    stem, tail = re.fullmatch(r"([A-Za-z]*)(.*)", spelled, re.DOTALL).groups()  # type: ignore[union-attr]
    return _ALIASES.get(stem, stem) + re.sub(r"^_(?=\d+$)", "", tail)


def split_word(word: str, variables: Collection[str], known: Collection[str]) -> list[str] | None:
    """Read a run of letters in plain text as one name or as a product; None if it could be either.

    `variables` are the declared names, and `known` those that stand alone elsewhere in the formula.
    """
    if len(word) == 1 or word in FUNCTIONS or word in GREEK or canonical_name(word) in variables:
        return [word]
    words = sorted({*FUNCTIONS, *GREEK, *variables} - {"lg", "ln"}, key=len, reverse=True)
    pieces = re.findall("|".join([*(re.escape(item) + r"(?!\d)" for item in words), r"[A-Za-z]\d*"]), word)
    strangers = [
        piece
        for piece in pieces
        if not (piece in FUNCTIONS or piece in GREEK or piece in known or canonical_name(piece) in variables)
    ]
    if not any(canonical_name(piece) in variables for piece in pieces):
        return [word] if strangers or any(piece in GREEK for piece in pieces) else pieces
    if not strangers or len(pieces) == 2:
        return pieces
    return [word] if re.fullmatch(r"[A-Za-z][a-z]*\d*", word) and re.search("[aeiouy]", word) else None
