"""The LaTeX commands and Unicode signs that are understood, sorted by what they do."""

from besovicl.formula.names import FUNCTIONS, GREEK


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _by_spelling(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


RELATIONS = _by_spelling(
    {
        "<=": r"<= ≤ ⩽ ≦ \le \leq \leqq \leqslant",
        ">=": r">= ≥ ⩾ ≧ \ge \geq \geqq \geqslant",
        "<~": r"<~ ≲ ⪅ ⪯ ≼ \lesssim \lessapprox \preceq \precsim \preccurlyeq",
        ">~": r">~ ≳ ⪆ ⪰ ≽ \gtrsim \gtrapprox \succeq \succsim \succcurlyeq",
        "<": r"< \lt",
        ">": r"> \gt",
        "=": "= ==",
        ":=": r":= ≔ ≜ \coloneqq \coloneq \triangleq \doteq \equiv ≡",
        "=:": r"=: \eqqcolon",
        "~": r"≍ \asymp ∝ \propto",
        "approx": r"≈ ≃ ≅ \approx \simeq \cong \eqsim \approxeq",
        "sim": r"∼ \sim",
        "<<": r"<< ≪ \ll",
        ">>": r">> ≫ \gg",
        "other": r"!= ≠ \ne \neq ∈ \in ∉ \notin \ni -> → \to \rightarrow \longrightarrow \mapsto \rightsquigarrow "
        r"\leftarrow \gets \downarrow \uparrow \searrow \nearrow ⊂ ⊆ \subset \subseteq \supset \supseteq \prec \succ "
        r"\perp \nleq \ngeq \not",
    }
)
# Signs that part two statements, by the words that they stand for.
CONNECTIVES = _by_spelling(
    {
        "for all": r"∀ \forall",
        "for some": r"∃ \exists",
        "implies": r"=> ⇒ ⟹ ∴ \implies \Rightarrow \Longrightarrow \therefore",
        "if": r"⇐ ⟸ \impliedby \Leftarrow \Longleftarrow",
        "because": r"∵ \because",
        "if and only if": r"⇔ ⟺ \iff \Leftrightarrow \Longleftrightarrow",
    }
)
# Each other spelling of a sign, by the one that the scanner reads.
SYNONYMS = _by_spelling(
    {
        "-": "− – ‐ ‑ — ⁻",
        r"\cdot": r"· ⋅ × ∙ • \times \cdotp \centerdot \bullet",
        "*": r"∗ ⋆ \*",
        "_": r"\_",
        "/": r"÷ ⁄ ∕ \div \slash",
        r"\vee": r"∨ \lor",
        r"\wedge": r"∧ \land",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "(": r"\lparen",
        ")": r"\rparen",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "|": r"\vert ∣ \mid",
        r"\|": r"\Vert ‖ ∥ \parallel",
        r"\lceil": "⌈",
        r"\rceil": "⌉",
        r"\lfloor": "⌊",
        r"\rfloor": "⌋",
        r"\langle": "⟨ 〈",
        r"\rangle": "⟩ 〉",
        r"\frac": r"\dfrac \tfrac \cfrac \sfrac \nicefrac",
        r"\binom": r"\dbinom \tbinom",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\infty": "∞",
        r"\nabla": "∇",
        r"\partial": "∂",
        r"\top": r"⊤ \intercal",
        r"\dagger": r"† \dag",
        "'": "′ ’",
        ":": r"\colon",
        r"\dots": r"… \ldots \cdots \dotsc \dotsb",
        r"\\": r"\cr \newline",
        r"\quad": r"\qquad \hfill",
        r"\,": r"\; \: \> \enspace \enskip \thinspace \medspace \thickspace \space",
    }
)
BRACKETS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    r"\lceil": r"\rceil",
    r"\lfloor": r"\rfloor",
    r"\langle": r"\rangle",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
}
CLOSERS = frozenset(BRACKETS.values())
OPERATORS = frozenset(["+", "-", "*", "/", r"\cdot", r"\vee", r"\wedge", r"\pm"])
BIG_OPERATORS = _commands("sum prod int sup inf min max lim limsup liminf argmin argmax")

FONTS = _by_spelling(
    {
        "rm": r"\mathrm \operatorname \mathsf \mathit \mathtt \mathnormal \mathup",
        "cal": r"\mathcal \mathscr \EuScript",
        "bb": r"\mathbb \Bbb \mathbbm \mathds",
        "bf": r"\mathbf \bm \boldsymbol \pmb \bold \mathbold",
        "frak": r"\mathfrak",
    }
)
FONT_SWITCHES = _by_spelling({"rm": r"\rm \sf \it \tt", "cal": r"\cal", "bf": r"\bf"})
TEXTS = _commands("text textrm textup textnormal textsf textit textbf textsc texttt emph mbox hbox intertext")
ACCENTS = _by_spelling(
    {
        "bar": r"\bar \overline \widebar",
        "hat": r"\hat \widehat",
        "tilde": r"\tilde \widetilde",
        "check": r"\check \widecheck",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "vec": r"\vec",
        "breve": r"\breve",
        "under": r"\underline \ubar",
    }
)

SIZES = _commands("left right mleft mright middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
# Commands that set nothing that has a meaning, by the number of arguments that go with them.
INVISIBLE = {
    **dict.fromkeys(_commands("displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag limits"), 0),
    **dict.fromkeys(_commands("nolimits displaylimits relax protect xspace qed qedhere allowbreak linebreak"), 0),
    **dict.fromkeys(_commands("nobreak small footnotesize scriptsize tiny normalsize large Large strut mathstrut"), 0),
    **dict.fromkeys(_commands("! [ ] ( ) / - negthinspace boldmath noindent displaybreak delimsize"), 0),
    **dict.fromkeys(_commands("square blacksquare Box hline"), 0),
    **dict.fromkeys(_commands("label tag color phantom hphantom vphantom vspace footnote eqref ref cite"), 1),
}
# Commands that only decorate their last argument, by the number of arguments before it.
DECORATIONS = {
    **dict.fromkeys(_commands("boxed fbox smash mathclap mathllap mathrlap cramped"), 0),
    **dict.fromkeys(_commands("textcolor mathcolor colorbox scalebox"), 1),
    r"\resizebox": 2,
}
# Commands whose options in square brackets only lay out.
WITH_LAYOUT_OPTIONS = _commands("displaybreak linebreak cfrac sfrac underbracket overbracket")
TRANSPARENT = _commands("ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner lefteqn substack")
CAPTIONED = _commands("underbrace overbrace underbracket overbracket")
STACKED = _commands("stackrel overset underset")
# LaTeX's named operators that are never evaluated.
NAMED_OPERATORS = _commands("det dim deg ker gcd Pr arg sinh cosh coth cot sec csc arcsin arccos arctan Re Im")
# Signs that may stand inside an opaque part. Unlike an unknown macro, none of them can hide a variable.
_INERT = _commands(
    "star ast prime circ odot otimes oplus pm mp cup cap bigcup bigcap setminus backslash emptyset varnothing bot "
    "triangle sharp flat neg bmod mod iint oint imath jmath hbar aleph diamond ddagger sqrt"
)

_KNOWN = frozenset[str]().union(
    RELATIONS, CONNECTIVES, SYNONYMS, SYNONYMS.values(), BRACKETS, CLOSERS, BIG_OPERATORS, FONTS, ACCENTS, SIZES,
    INVISIBLE, DECORATIONS, TRANSPARENT, CAPTIONED, STACKED, TEXTS, NAMED_OPERATORS, _INERT,
)  # fmt: skip
# Names that the reader takes as a courtesy, and that LaTeX itself leaves free for authors to define.
_COURTESIES = frozenset(["eps", "lam", "lamda", "abs", "floor", "ceil", "sign", "sgn", "polylog"])


def is_known(command: str) -> bool:
    name = command[1:]
    return command in _KNOWN or ((name in GREEK or name in FUNCTIONS) and name not in _COURTESIES)
