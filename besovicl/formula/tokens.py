"""Plain text and LaTeX to one stream of tokens."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from lark import Token

from besovicl.formula.names import FUNCTIONS, GREEK, UNICODE_LETTERS, split_word
from besovicl.formula.source import MAX_NESTING, Source

_SPELLINGS = {
    ("SIGN", "+"): "+",
    ("SIGN", "-"): "- − –",
    ("TIMES", "*"): r"* · ⋅ × ∗ \cdot \times \ast",
    ("DIVIDE", "/"): "/ ÷ ⁄ ∕",
    ("POWER", "^"): "^ **",
    ("COMMA", ","): ",",
    ("VEE", "max"): r"∨ \vee \lor",
    ("WEDGE", "min"): r"∧ \wedge \land",
    ("RELATION", "<="): r"<= ≤ ⩽ \le \leq \leqq \leqslant",
    ("RELATION", ">="): r">= ≥ ⩾ \ge \geq \geqq \geqslant",
    ("RELATION", "<~"): r"<~ ≲ ⪅ \lesssim \lessapprox \preceq \precsim",
    ("RELATION", ">~"): r">~ ≳ ⪆ \gtrsim \gtrapprox \succeq \succsim",
    ("RELATION", "<"): r"< \lt",
    ("RELATION", ">"): r"> \gt",
    ("RELATION", "="): "= == :=",
    ("RELATION", "~"): r"≍ ≈ \asymp \approx \sim \simeq",
    ("OPEN", "("): "(",
    ("CLOSE", "("): ")",
    ("OPEN", "["): r"[ \lbrack",
    ("CLOSE", "["): r"] \rbrack",
    ("OPEN", "{"): "{",
    ("CLOSE", "{"): "}",
    ("OPEN", "set"): r"\{ \lbrace",
    ("CLOSE", "set"): r"\} \rbrace",
    ("OPEN", "abs"): r"\lvert",
    ("CLOSE", "abs"): r"\rvert",
    ("OPEN", "ceil"): r"⌈ \lceil",
    ("CLOSE", "ceil"): r"⌉ \rceil",
    ("OPEN", "floor"): r"⌊ \lfloor",
    ("CLOSE", "floor"): r"⌋ \rfloor",
    ("FUNCTION", "sqrt"): "√",
    ("FRACTION", "frac"): r"\frac \dfrac \tfrac \cfrac \sfrac \nicefrac",
}
_SIGNS = {spelling: token for token, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIGN = re.compile(r"\\[A-Za-z]+|\\.|\*\*|[<>=:]=|[<>]~|.", re.DOTALL)
_LAYOUT = re.compile(
    r"(?:[\s$&~]|\\\\\*?(?:\[[-0-9. ]+[a-z]{2}\])?|\\[,;:! \[\]()]|\\(?:left|right)\.|\{\}(?=[\s&]*[-+])"
    r"|\\(?:begin|end)\{(?:equation|eqnarray|align|aligned|gather|split|multline)\*?\}"
    r"|\\(?:label|tag|hspace)\{[^{}]*\}"
    r"|\\(?:q?quad|eqno)\s*\([A-Z0-9.]*[0-9]\)(?=\s*(?:$|\$|\\\]|\\end))"  # An equation's number.
    r"|\\(?:m?left|m?right|middle|[bB]igg?[lrm]?|q?quad|(?:display|text)style|nonumber|notag)(?![A-Za-z]))++"
)
_FULL_STOP = re.compile(rf"(?:[.,;]|\\text\{{[.,;]\}})(?:{_LAYOUT.pattern})?\Z")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TEX_ARGUMENT = rf"\s*(?:{_BRACES}|\\[A-Za-z]+(?:\{{[A-Za-z]+\}})?|[^\W_]|\*)"
_OPENS = r"(?=(?:\s|\\!)*(?:[(\[]|\\\{|\\m?left|\\[bB]ig))"
_IN_PROBABILITY = r"(?:_(?:[pP]|\{[pP]\}|\\mathbb\{P\}|\{\\mathbb\s*\{?P\}?\}))?"
_ORDER = re.compile(rf"(?:O|\\mathcal\s*(?:\{{O\}}|O)){_IN_PROBABILITY}{_OPENS}")
_SOFT_O = "A soft O hides logarithms. Write them out, or multiply by polylog(n)."
_REFUSALS = {
    r"\\(?:wide)?tilde\s*\{?\s*(?:\\mathcal\s*\{?\s*)?O|Õ": _SOFT_O,
    rf"(?:\\(?:wide)?tilde\s*\{{?\\(?:Theta|Omega)\}}?|O~|O\^(?:\*|\{{\*\}})){_OPENS}": _SOFT_O,
    rf"o{_IN_PROBABILITY}{_OPENS}": "A little o has no exact order. Leave it out, or write an order that bounds it.",
    r"\^\s*\{\s*\(\s*[^\W_]\s*\)\s*\}": "A superscript in brackets may be an index or an iterate. Rewrite it.",
    r"_\s*\{?\+": "Write a positive part as max(x, 0).",
    r"\\\||\\l?Vert|‖": "Replace a norm by a symbol, such as B.",
    r"\\?(?:min|inf)_": "Give only what is minimised, and name its variable in tune.",
}
_PROSE = frozenset(["all", "and", "for", "if", "otherwise", "when", "where", "whp", "with"])
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_WORD = re.compile(r"(?:[A-Za-z]+[0-9]*)+")
_UPRIGHT = re.compile(
    r"\\(?:mathrm|operatorname|text|textrm|mathsf|mathit|(mathcal|mathbb|mathbf|mathfrak))(?![A-Za-z])\*?"
    r"\s*(?:\{\s*([A-Za-z]+)\s*\}|([A-Za-z]))|\{\\rm\s+([A-Za-z]+)\s*\}"
)
_ACCENT = re.compile(
    r"\\(?:wide|over)?(bar|line|hat|tilde)(?![A-Za-z])\s*(?:\{\s*(\\?[A-Za-z]+)\s*\}|(\\[A-Za-z]+|[A-Za-z]))"
)
_MARK = re.compile(r"\^\s*(\{)?\s*(\*|\\star|\\ast|\\dagger|\\prime)(?(1)\s*\})|'|†")
_MARKS = {"\\dagger": "dagger", "†": "dagger", "'": "prime", "\\prime": "prime"}
_BRACED_SUBSCRIPT = r"_\s*\{((?:[^{}]|\{[^{}]*\})*)\}|([₀-₉]+)"
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁻⁺ᵈⁿˢ]+")


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\(?!lesssim|leq?\b)|\$", text))


def right_side(source: Source) -> int:
    """Where the bound starts: after the relation in 'risk ≲ bound', whose left side is only a label."""
    depth, relations = 0, []
    stacked = rf"\\(?:stackrel|overset){_BRACES}\{{(\\[a-z]+|[<=])\}}"
    for match in _SIGN.finditer(re.sub(stacked, lambda match: match[1].rjust(len(match[0])), source.text)):
        kind, value = _SIGNS.get(match[0], ("", ""))
        depth += (kind == "OPEN") - (kind == "CLOSE")
        if kind == "RELATION" and depth == 0:
            if value.startswith(">"):
                raise source.refusal(match.start(), "Expected an upper bound, such as 'R <= 1/N + N/n'.")
            relations.append(match)
    if len(relations) > 1:
        raise source.refusal(relations[1].start(), "There is more than one relation. Give only the bound itself.")
    if not relations:
        return 0
    decoration = re.compile(rf"_{_TEX_ARGUMENT}|\{{\}}").match(source.text, relations[0].end())
    return (decoration or relations[0]).end()


def hides_constant(formula: object) -> bool:
    """Whether the text fixes its value only up to a constant factor, as 'O(log n)' and 'N ≍ log n' do."""
    if not isinstance(formula, str):
        return False
    signs = (_SIGNS.get(sign, ("", "")) for sign in _SIGN.findall(formula))
    return bool(_ORDER.search(formula)) or any(kind == "RELATION" and value != "=" for kind, value in signs)


class Scanner:
    """In LaTeX every letter is a symbol; in plain text a word may be one."""

    def __init__(self, source: Source, variables: Collection[str], start: int) -> None:
        self.source, self.variables, self.position = source, variables, start
        self.latex = is_latex(source.text[start:])
        self.text = source.text
        self.known = set(re.findall(r"(?<![A-Za-z])[A-Za-z][0-9]*(?![A-Za-z0-9])", self.text[start:]))
        self.tokens: list[Token] = []
        self.brackets: list[Token] = []
        self.annotated: set[int | None] = set()
        self.fonts: dict[str, str] = {}

    def scan(self) -> list[Token]:
        while (start := self.position) < len(self.text):
            if not self._take(_LAYOUT) and not self._take(_FULL_STOP):
                for kind, value in self._next():
                    self._emit(Token(kind, value, start_pos=start, end_pos=self.position))
        if self.brackets:
            raise self.source.refusal(self.brackets[-1].start_pos or 0, "This bracket is never closed.")
        return self.tokens

    def _take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        match = re.compile(pattern).match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def _emit(self, token: Token) -> None:
        if token.type == "OPEN":
            self.brackets.append(token)
            if len(self.brackets) > MAX_NESTING:
                raise self.source.too_deep(token.start_pos or 0)
        elif token.type == "CLOSE":
            if not self.brackets or self.brackets[-1].value != token.value:
                raise self.source.refusal(token.start_pos or 0, "This bracket closes nothing of its kind.")
            if self.brackets.pop().start_pos in self.annotated:
                self._take(rf"\s*_{_TEX_ARGUMENT}")
        self.tokens.append(token)

    def _next(self) -> Iterator[tuple[str, str]]:
        start = self.position
        previous = self.tokens[-1].type if self.tokens else None
        for pattern, message in _REFUSALS.items():
            if self._take(pattern):
                raise self.source.refusal(start, message)
        if previous == "FRACTION" and (match := self._take(r"([0-9])\s*([0-9])?")):
            yield from (("NUMBER", digit) for digit in match.groups() if digit)
        elif previous == "POWER" and (match := self._take(r"[0-9](?=[0-9]\^" + (")" if self.latex else r"\{)"))):
            yield "NUMBER", match[0]  # L^22^{J} is L² 2^J.
        elif match := self._take(_NUMBER):
            yield "NUMBER", match[0]
        elif match := self._take(_SUPERSCRIPT):
            raised = Scanner(Source(unicodedata.normalize("NFKC", match[0])), self.variables, 0).scan()
            yield from [("POWER", "^"), ("OPEN", "{"), *((item.type, item.value) for item in raised), ("CLOSE", "{")]
        elif self._take(_ORDER):
            yield self._order("<~")
        elif previous == "RELATION" and (match := self._take(rf"(?:\\?(Omega|Ω)|\\?Theta|Θ){_OPENS}")):
            yield self._order(">~" if match[1] else "~")
        elif self._take(r"\\underbrace\s*\{"):
            self.annotated.add(start)
            yield "OPEN", "{"
        elif match := self._take(r"\\sqrt\s*\[\s*(?:([0-9]+)|\\?([A-Za-z]+))\s*\]"):
            yield from [("ROOT", "root"), ("NUMBER", match[1]) if match[1] else ("NAME", match[2])]
        elif self._take(r"(?:poly|\\(?:mathrm|operatorname|text)\{poly\})(?:\\,|\s)*\\?log|\\polylog"):
            yield "FUNCTION", "polylog"
        elif match := self._take(r"(?:\\log_|log_?)([0-9]+)(?=\s*\(|\s+[A-Za-z])"):
            yield "FUNCTION", f"log_{match[1]}"
        elif match := self._take(_ACCENT):
            accent = match[1].replace("line", "bar")
            yield self._named((match[2] or match[3]).lstrip("\\") + f"_{accent}")
        elif match := self._take(_UPRIGHT):
            yield self._upright(match[2] or match[3] or match[4], match[1] or "", start)
        elif _WORD.match(self.text, start):
            yield self._named(self._word())
        else:
            yield self._sign()

    def _order(self, sign: str) -> tuple[str, str]:
        """O(...), Ω(...) or Θ(...). The relation before it holds up to a constant: N = O(n) is N ≲ n."""
        if self.tokens and (last := self.tokens[-1]).type == "RELATION":
            self.tokens[-1] = last.update(value={"<": "<~", ">": ">~"}.get(last.value[0], sign))
        return "FUNCTION", "order"

    def _upright(self, word: str, font: str, start: int) -> tuple[str, str]:
        self._check_word(word, start)
        kind, name = self._named(word, font)
        if kind == "NAME" and (font or word[1:]) and self._take(_OPENS):
            raise self.source.refusal(start, f"Unknown function '{name}'. For a product, put \\cdot after it.")
        if kind == "NAME" and word[1:] and word not in self.variables and set(word) <= set(self.variables):
            raise self.source.refusal(start, f"'{word}' could be one name or a product. Put * between factors.")
        return kind, name

    def _check_word(self, word: str, start: int) -> None:
        if word in _PROSE and word not in self.variables:
            raise self.source.refusal(start, f"'{word}' is a word, not a symbol. Give only the formula.")
        if word[2:] and word not in {*FUNCTIONS, *self.variables} and word.lower() in FUNCTIONS:
            raise self.source.refusal(start, f"Unknown function '{word}'. Write {word.lower()}(...).")

    def _word(self) -> str:
        start = self.position
        word = _WORD.match(self.text, start)[0]  # type: ignore[index]
        self._check_word(word, start)
        if self.latex:
            if re.match(r"(?:log|exp|sqrt|min|max)", word) or word in GREEK - {"mu", "nu", "pi", "xi"}:
                raise self.source.refusal(start, f"In LaTeX '{word}' is a product of letters. Is a backslash missing?")
            piece = word[0]
        else:
            pieces = split_word(word, self.variables, self.known)
            if pieces is None:
                raise self.source.refusal(start, f"'{word}' could be one name or a product. Put * between factors.")
            piece = pieces[0]
            is_word = len(piece.rstrip("0123456789")) > 1 and piece not in {*FUNCTIONS, *GREEK, *self.variables}
            if is_word and self.text.startswith(("(", "["), start + len(piece)):
                raise self.source.refusal(start, f"Unknown function '{piece}'. For a product, write {piece}*(...).")
        self.position += len(piece)
        return piece

    def _sign(self) -> tuple[str, str]:
        start = self.position
        sign = self._take(_SIGN)[0]  # type: ignore[index]
        if sign in _SIGNS:
            return _SIGNS[sign]
        if sign in ("|", "\\vert"):
            closes = (
                self.brackets and self.brackets[-1] == "abs" and self.tokens[-1].type in ("NAME", "NUMBER", "CLOSE")
            )
            return "CLOSE" if closes else "OPEN", "abs"
        if sign in UNICODE_LETTERS:
            digits = None if sign == "π" else self._take("[0-9]+")
            return self._named(UNICODE_LETTERS[sign] + (digits[0] if digits else ""))
        if sign[0] == "\\" and (sign[1:] in GREEK or sign[1:] in FUNCTIONS):
            return self._named(sign[1:].removeprefix("var"), "var" * sign.startswith("\\var"))
        if sign[0] == "\\":
            raise self.source.refusal(start, f"Unknown macro \\{repr(sign[1:])[1:-1]}. Replace it by its definition.")
        raise self.source.refusal(start, f"The character {sign!r} has no meaning in a formula.")

    def _named(self, name: str, font: str = "") -> tuple[str, str]:
        """A function or a symbol, with the subscripts and stars that belong to its name."""
        start = self.position
        scripts = re.compile(rf"(\^{_TEX_ARGUMENT})(_{_TEX_ARGUMENT})").match(self.text, start)
        if scripts and (self.latex or scripts[1].endswith("}")):  # h^d_n is h_n^d.
            self.text = self.text[:start] + scripts[2] + scripts[1] + self.text[scripts.end() :]
        if name in FUNCTIONS:
            base = self._subscript() if FUNCTIONS[name] == "log" else ""
            return "FUNCTION", FUNCTIONS[name] + (f"_{base}" if base else "")
        while True:
            if subscript := self._subscript():
                name += f"_{subscript}"
            elif mark := self._take(_MARK):
                name += "_" + _MARKS.get(mark[2] or mark[0], "star")
            elif self.fonts.setdefault(name, font) != font:
                raise self.source.refusal(start - 1, f"'{name}' is written in two styles. Use one, or rename a symbol.")
            else:
                return "NAME", name

    def _subscript(self) -> str:
        start = self.position
        bare = r"_\s*(\\[A-Za-z]+(?:\{[A-Za-z]+\})?|[^\W_]|\*)" if self.latex else r"_([0-9]+|[^\W_]+)"
        match = self._take(f"{_BRACED_SUBSCRIPT}|{bare}")
        if not match:
            return ""
        # Braces suggest TeX, which would lower only the first character of c_Kh^{2} or C_12^{J}.
        pair = match[3] if not self.latex and "^{" in self.text and len(match[3] or "") == 2 else None
        if pair and (pair[1] in self.variables or (pair.isdigit() and self.text.startswith("^", self.position))):
            raise self.source.refusal(start, "It is unclear where this subscript ends. Put it in braces.")
        written = unicodedata.normalize("NFKC", match[1] or match[2] or match[3] or "").replace("*", "star")
        written = re.sub(r"\\(?:mathrm|text|rm|operatorname|mathsf|mathcal)|[\\{},\s]", "", written)
        written = "".join(UNICODE_LETTERS.get(char, char) for char in written)
        if not re.fullmatch("[A-Za-z0-9]+", written):
            raise self.source.refusal(start, "A subscript may hold only letters and digits.")
        return written
