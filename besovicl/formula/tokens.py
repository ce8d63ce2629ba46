"""Cleaned text, plain or LaTeX, to one stream of tokens."""

import re
from collections.abc import Iterator

from lark import Token

from besovicl._core.errors import InputError
from besovicl.formula import opaque, spans
from besovicl.formula.commands import BRACKETS, RELATIONS, is_known
from besovicl.formula.context import Context
from besovicl.formula.marks import names_logs
from besovicl.formula.names import FUNCTIONS, GREEK, canonical_name, split_word
from besovicl.formula.results import Reading
from besovicl.formula.source import Source
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import Name, name_at, names_in, occurrences, with_scripts

_BRACKET_KINDS = {"(": "(", "[": "[", "{": "{", r"\{": "set", r"\lceil": "ceil", r"\lfloor": "floor"}
_SIGNS = {
    **{opening: ("OPEN", kind) for opening, kind in _BRACKET_KINDS.items()},
    **{BRACKETS[opening]: ("CLOSE", kind) for opening, kind in _BRACKET_KINDS.items()},
    **dict.fromkeys(["*", r"\cdot", r"\ast"], ("TIMES", "*")),
    **dict.fromkeys(["^", "**"], ("POWER", "^")),
    "+": ("SIGN", "+"),
    "-": ("SIGN", "-"),
    "/": ("DIVIDE", "/"),
    ",": ("COMMA", ","),
    r"\vee": ("VEE", "max"),
    r"\wedge": ("WEDGE", "min"),
    "√": ("FUNCTION", "sqrt"),
    r"\frac": ("FRACTION", "frac"),
}
_OPERANDS = ("NAME", "NUMBER", "CLOSE", "PART")
_SIGN = re.compile(rf"\*\*|{spans.TOKEN.pattern}", re.DOTALL)
_MAY_HOLD_E = re.compile(r"[0-9.]+[eE][+-][0-9]+")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_OPTION = re.compile(r"\[-?[0-9.]+ ?(?:pt|[cm]m|e[mx]|in)?\]")
_THOUSANDS = re.compile(r"[0-9],[0-9]{3}(?![0-9])")
_RAISED_WORD = re.compile(r"(.+)\^\{\\mathrm\{([A-Za-z]+)\}\}")
# Words that are raised to name a particular value, as in h^{opt}.
_LABELS = frozenset(["opt", "best", "oracle", "old", "new", "init", "eff", "train", "test", "val", "true", "crit"])
_LATTICE = re.compile(r"\\(?:wedge|vee)")
_RAISED_CALL = re.compile(r"\^-?\w+\(")
_OPERATION_WORDS = frozenset(["times", "plus", "minus", "over", "per", "squared", "of"])
# Nobody puts brackets round 2m or nh to multiply by it.
_PLAIN_PRODUCT = re.compile(r"[0-9]*(?: ?(?:[A-Za-z]|\\[a-z]+)(?:_\w)?){1,3}")
_WORD = re.compile(r"(?:[A-Za-z]+[0-9]*)+")
_OPENS = r"(?=(?:\s|\\,)*(?:[(\[{]|\\\{))"
_LETTER_O = r"O|\\math(?:cal|bb|bf)\{O\}"
_ORDER_LETTER = rf"(?:{_LETTER_O}|\\?Theta|Θ|\\?Omega|Ω)"
# O, o, Θ or Ω before a bracket; perhaps with a tilde or a star for 'up to logarithms', and a subscript.
ORDER = re.compile(
    rf"(?:\\tilde\{{(?P<tilde>{_ORDER_LETTER})\}}|(?P<letter>{_ORDER_LETTER}|o)(?P<star>(?<=[O}}])~)?)"
    rf"(?P<subscript>_(?:\w|\\[A-Za-z]+|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}))?(?P<raised>\^(?:\*|\{{(?:\*|\\star|\\ast)\}}))?{_OPENS}"
)
_OTHER_ORDER = re.compile(rf"\\(?:hat|bar)\{{(?:{_LETTER_O})\}}{_OPENS}")
_LITTLE_OMEGA = re.compile(r"(?:\\?omega|ω)(?:_\w|_\{[^{}]*\})?\s*\(1\)")
POLYLOG = re.compile(
    r"(?:poly|\\mathrm\{poly\})(?:\\,|\s|-)*(?:\\?log|(?=\(\\?log\b))"
    rf"|\\?(?:log|ln)\^\{{(?:{_LETTER_O})\(1\)\}}"
)
_RISING_POWER = re.compile(r"\^(?:[0-9]|[{(](?:[0-9./{}]|\\frac)+[)}])")
_NEGATIVE_POWER = re.compile(r"(?:log|ln)\^[{(]?-")
_BARE_FUNCTION = re.compile(r"log|exp|sqrt|(?:min|max|ln)(?=[(\[]|\\\{)")
# Four letters or more with a vowel inside: products of symbols are seldom so long, or so easy to pronounce.
_LIKE_A_WORD = re.compile(r"(?<![A-Za-z])(?=[A-Za-z]{4})[A-Za-z]+[aeiou][a-z]")
_TRANSPOSE = re.compile(r"\^(?:\\top|\{\\top\})")
_TRANSPOSE_AS_T = re.compile(r"\^(?:T|\{T\})(?=[A-Za-z]|\\math|\\theta|\\Sigma)")
# Nobody ends a product with a bare number in brackets, as (3), (2.1) or the citation [12] would.
_EQUATION_NUMBER = re.compile(r"(?:\([1-9][0-9. ]*\)|\[[1-9][0-9, ]*\])$")
# Letters that count rounds or episodes, and are so as often a superscript index as a power.
_CLOCKS = frozenset("tTkKnNhH")
_VECTOR_LETTERS = frozenset(["x", "w", "u", "v", "theta"])


class Scanner:
    """Makes the tokens of one side. A part is one token, whose value is its kind."""

    def __init__(self, source: Source, context: Context) -> None:
        self.source, self.context, self.variables = source, context, context.variables
        self.text, self.latex, self.position = source.text, source.latex, 0
        self.known = set(re.findall(r"(?<![A-Za-z])[A-Za-z][0-9]*(?![A-Za-z0-9])", self.text))
        self.tokens: list[Token] = []
        self.brackets: list[int] = []
        # The index in `tokens` at which the latest name, number, part or bracketed group starts.
        self.operand = 0

    def scan(self) -> list[Token]:
        while (start := spans.after_space(self.text, self.position)) < len(self.text):
            self.position = start
            if not self._equation_number() and not self._postfix():
                for kind, value in self._next():
                    self._emit(Token(kind, value, start_pos=start, end_pos=self.position))
        if self.brackets:
            raise self.source.refusal(self.tokens[self.brackets[-1]].start_pos or 0, "This bracket is never closed.")
        return self.tokens

    def _take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        match = re.compile(pattern).match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def _choose(self, kind: str, start: int, end: int, message: str) -> None:
        shown = spelled(self.source.part(self.text[start:end]))
        self.context.note(Reading(kind, shown, f"{shown} {message}"))

    def _emit(self, token: Token) -> None:
        self.operand = len(self.tokens)
        if token.type == "OPEN":
            self.brackets.append(len(self.tokens))
            self.source.check_depth(len(self.brackets), token.start_pos or 0)
        elif token.type == "CLOSE":
            if not self.brackets or self.tokens[self.brackets[-1]].value != token.value:
                raise self.source.refusal(token.start_pos or 0, "This bracket closes nothing of its kind.")
            self.operand = self.brackets.pop()
        self.tokens.append(token)

    def _previous(self, back: int = 1) -> str:
        return self.tokens[-back].type if len(self.tokens) >= back else ""

    @property
    def _is_exponent(self) -> bool:
        return self._previous() == "POWER" or (self._previous() == "SIGN" and self._previous(2) == "POWER")

    def _is_number_of_equation(self, start: int) -> bool:
        """LaTeX has lost its spaces by now. In plain text the number must stand apart."""
        is_apart = self.latex or self.text[start - 1].isspace()
        return is_apart and not self.brackets and bool(_EQUATION_NUMBER.match(self.text, start))

    def _equation_number(self) -> bool:
        """Pass over the number of the equation, where it would otherwise be a last factor."""
        if not self._is_number_of_equation(self.position) or self._previous() not in _OPERANDS:
            return False
        before = [token.type for token in self.tokens[max(self.operand - 2, 0) : self.operand]]
        is_argument = before == ["FUNCTION", "POWER"] or before[-1:] in (["FRACTION"], ["ROOT"])
        if is_argument or not any(token.type in ("NAME", "PART") for token in self.tokens):
            return False
        message = "is read as the number of the equation. If it is a factor, put a sign of multiplication before it."
        self._choose("dropped", self.position, len(self.text), message)
        self.position = len(self.text)
        return True

    def _postfix(self) -> bool:
        """A positive part, a factorial or a transpose, which changes what the operand before it is."""
        before = self.tokens[self.operand - 1].type if self.operand else ""
        if self._previous() not in _OPERANDS or before in ("POWER", "FRACTION", "ROOT"):
            return False
        start = self.tokens[self.operand].start_pos or 0
        if self.tokens[self.operand] == "{" or (before == "FUNCTION" and self._previous() == "CLOSE"):
            return False
        if self._previous() == "CLOSE" and self._take(r"_(?:\+|\{\+\})|\^\{\+\}|\^\+(?![\w(\\])"):
            self.tokens.insert(self.operand, Token("FUNCTION", "positive", start_pos=start, end_pos=start))
            return True
        if self._take("!"):
            kind = "factorial"
        elif self._take(_TRANSPOSE) or (self._is_vector(start) and self._take(_TRANSPOSE_AS_T)):
            kind, self.position = "inner product", spans.term_end(self.text, self.position)
        else:
            return False
        del self.tokens[self.operand :]
        self._emit(Token("PART", kind, start_pos=start, end_pos=self.position))
        return True

    def _is_vector(self, start: int) -> bool:
        name = name_at(self.source, start)
        is_typical = name is not None and (name.font == "bf" or name.stem in _VECTOR_LETTERS)
        return self.latex and is_typical and self.tokens[-1] not in self.variables

    def _next(self) -> Iterator[tuple[str, str]]:
        start = self.position
        if self._previous() == "FUNCTION" and self._take(r"\^\{\([^\W_]\)\}"):
            raise self.source.refusal(start, "A superscript in brackets may be an iterate or a power. Write it out.")
        if self.latex and self._previous() != "ROOT" and _OPTION.match(self.text, start):
            raise self.source.refusal(
                start, "This could be the option of a command, or a factor. Take it out, or its brackets."
            )
        if _NUMBER.match(self.text, start):
            yield "NUMBER", self._number()
        elif quoted := self._take(r"`([^`]+)`"):
            yield "NAME", quoted[1]
        elif order := self._order():
            yield "FUNCTION", order
        elif self._take(r"\\sqrt\s*(?=\[)"):
            yield "ROOT", "root"
        elif vague := self._take(POLYLOG):
            yield "FUNCTION", "polylog" if re.search("log|ln", vague[0]) else "poly"
        elif match := self._take(r"(?:\\log_|log_?)([0-9]+)(?=\s*\(|\s+[A-Za-z])"):
            yield "FUNCTION", f"log_{match[1]}"
        elif self._tuning():
            return
        elif extent := opaque.extent_at(self.source, start, self.variables, whole_term=self.context.keeps_parts):
            self.position = min(extent.end, len(self.text))
            if extent.kind == "sum" and _LATTICE.match(self.text, spans.after_space(self.text, self.position)):
                raise self.source.refusal(self.position, "It is unclear whether this is inside the sum. Add brackets.")
            yield "PART", extent.kind
        elif _WORD.match(self.text, start):
            yield self._word()
        elif name := name_at(self.source, start):
            yield self._named(name)
        else:
            yield self._sign()

    def _check_scientific(self, start: int, digits: str) -> None:
        """TeX sets 2e-1 as 2e − 1, but 1e-3 is typed into LaTeX too."""
        factor, sign, power = re.split("[eE]([+-])", digits)
        if factor != "1" and power == "1":
            message = f"Write {factor}\\cdot e{sign}1 or {factor}\\cdot 10^{{{sign}1}}, as is meant."
            raise self.source.refusal(start, f"{digits} could hold the number e. {message}")
        message = f"is read as {factor}·10^({sign}{power}). If e is Euler's number, write {factor}\\cdot e."
        self._choose("value", start, self.position, message)

    def _number(self) -> str:
        start = self.position
        digits = self._take(_NUMBER)[0]  # type: ignore[index]
        if self.latex and _MAY_HOLD_E.fullmatch(digits):
            self._check_scientific(start, digits)
        if self._previous() == "COMMA" and _THOUSANDS.match(self.text, max(start - 2, 0)):
            if digits[0] == "0":
                raise self.source.refusal(start, "This comma could part thousands or arguments. Write 1000 without it.")
            self._choose("value", start - 2, self.position, "is read as two arguments, and not as thousands.")
        if self._previous() != "POWER" or not digits.isdigit() or len(digits) == 1:
            return digits
        # TeX raises one digit only, so L^22^{J} is L² 2^J, and N^22σ is N² 2σ.
        if len(digits) == 2 and self.text.startswith("^" if self.latex else "^{", self.position):
            self.position = start + 1
            return digits[0]
        if not self.latex:
            return digits
        if digits[0] == "1" or digits[1] == "0":  # As TeX sets these, they would be pointless.
            self._choose("spelling", start - 1, self.position, "is read as one exponent, though TeX raises one digit.")
            return digits
        if spans.term_end(self.text, self.position) == self.position or self.text.startswith("/", self.position):
            message = f"TeX raises one digit only. Write ^{{{digits}}} or ^{{{digits[0]}}} {digits[1:]}, as is meant."
            raise self.source.refusal(start, message)
        self._choose("spelling", start - 1, self.position, f"is read as TeX sets it: only the {digits[0]} is raised.")
        self.position = start + 1
        return digits[0]

    def _order(self) -> str:
        """The name of the O(...) or its kin that starts here, such as 'order_O' or 'order_Theta_soft'."""
        if _OTHER_ORDER.match(self.text, self.position):
            raise self.source.refusal(self.position, "Authors differ on what this O hides. Write O(...) or Õ(...).")
        if _LITTLE_OMEGA.match(self.text, self.position) and not self._is_a_name("omega"):
            raise self.source.refusal(self.position, "ω(1) grows at an unknown speed. Write a variable in its place.")
        match = ORDER.match(self.text, self.position)
        if not match or (match["letter"] in self.variables and match["letter"] != "O"):
            return ""
        letter = spelled(self.source.part(match["tilde"] or match["letter"]))
        name = {"Θ": "Theta", "Ω": "Omega", "o": "o"}.get(letter, "O")
        is_soft = match["tilde"] or match["star"] or match["raised"] or names_logs(match["subscript"] or "")
        subscript = spelled(self.source.part(match["subscript"] or ""))
        if name in ("Theta", "Omega") and not match["tilde"]:
            # These also name parameters and regularisers, and Ω(x) has a meaning only as a whole side.
            end = spans.piece_end(self.text, spans.after_space(self.text, match.end()))
            is_whole = self.position == 0 and (end == len(self.text) or self.text.startswith("*", end))
            if match["raised"] or name in self.variables or not (is_whole or name == "Theta"):
                return ""
            if name in self.context.usage.alone or (subscript and subscript not in ("_p", "_P", "_ℙ")):
                return ""
        self.position = match.end()
        return f"order_{name}" + "_soft" * bool(is_soft) + "_random" * (subscript in ("_p", "_P", "_ℙ"))

    def _is_a_name(self, word: str) -> bool:
        return word in self.variables or self.context.is_function(Name(word, word, "", 0, 0))

    def _tuning(self) -> bool:
        """Pass over a minimum that is taken over the tuned variables."""
        match = opaque.EXTREMUM.match(self.text, self.position)
        if not match or not (match[1] or match[2]) or not self.text.startswith("_", match.end()):
            return False
        end = spans.script_end(self.text, match.end(), latex=self.latex)
        is_tuning = self.context.minimises(self.source.part(spans.inside(self.text[match.end() + 1 : end])))
        if is_tuning and any(map(self._is_inverted, [*self.brackets, len(self.tokens)])):
            message = "This minimum is subtracted or divides, so it is not the tuning of the whole. Give it alone."
            raise self.source.refusal(self.position, message)
        if is_tuning and (any(map(self._is_raised_unclearly, self.brackets)) or self._is_in_subtracted_term()):
            message = "The whole may fall as this minimum rises, so it is not the tuning of the whole. Give it alone."
            raise self.source.refusal(self.position, message)
        if is_tuning:
            self._check_minimum_is_the_whole(match[0], end)
            self.position = end
        return is_tuning

    def _check_minimum_is_the_whole(self, head: str, end: int) -> None:
        """The variable of a minimum is another one outside it, and an argmin is no value of the bound."""
        if "arg" in head and self.tokens:
            raise self.source.refusal(self.position, "An argmin is a tuning, and not a part of a bound. Give it alone.")
        limits = self.text[self.position + len(head) + 1 : end]
        own = next(
            (name.key for name in occurrences(self.source.part(limits)) if name.key in self.context.minimised), ""
        )
        operand = spans.after_space(self.text, end)
        if self.brackets:
            reach = spans.piece_end(self.text, self.tokens[self.brackets[-1]].start_pos or 0)
        else:
            reach = spans.piece_end(self.text, operand) if self.text.startswith(r"\{", operand) else len(self.text)
        before = (token.value for token in self.tokens if token.type == "NAME")
        is_outside = own in map(canonical_name, before) or own in names_in(self.source.part(self.text[reach:]))
        if is_outside and "min_" not in self.text[reach:]:
            raise self.source.refusal(
                self.position, f"{own} also stands outside this minimum. Give it another name there."
            )

    def _is_inverted(self, index: int) -> bool:
        """Whether the operand that starts at this token follows a minus sign or a slash, or is a denominator."""
        before = self.tokens[index - 1] if index else None
        if before is None or before.type != "CLOSE":
            return before in ("-", "/")
        fractions = (token.end_pos or 0 for token in self.tokens[:index] if token.type == "FRACTION")
        return any(spans.piece_end(self.text, start) == before.end_pos for start in fractions)

    def _is_raised_unclearly(self, index: int) -> bool:
        """Whether the bracket at this token is an exponent or has one, unless that plainly rises, as (x)^2 does."""
        if index and self.tokens[index - 1].type == "POWER":
            return self.tokens[index - 2] not in ("e", "2")
        if _NEGATIVE_POWER.search(self.text, 0, self.position):  # As in log^{-1}(x).
            return True
        end = spans.piece_end(self.text, self.tokens[index].start_pos or 0)
        return self.text.startswith("^", end) and not _RISING_POWER.match(self.text, end)

    def _is_in_subtracted_term(self) -> bool:
        """Whether, at some level of brackets, the term that is being read opens with a minus sign."""
        signs = [""]
        for token in self.tokens:
            if token.type == "OPEN":
                signs.append("")
            elif token.type == "CLOSE":
                signs.pop()
            elif token.type == "SIGN":
                signs[-1] = token.value
        return "-" in signs

    def _word(self) -> tuple[str, str]:
        start = self.position
        word = _WORD.match(self.text, start)[0]  # type: ignore[index]
        self._check_word(word, start)
        if self.latex:
            if bare := self._take(_BARE_FUNCTION):
                self._choose("value", start, self.position, "has no backslash, and is read as the function.")
                return self._function(bare[0])
            if word in GREEK - {"mu", "nu", "pi", "xi"}:
                raise self.source.refusal(start, f"In LaTeX '{word}' is a product of letters. Is a backslash missing?")
            if _LIKE_A_WORD.match(self.text, start) and not _BARE_FUNCTION.search(word):
                message = (
                    f"is read as a product of letters, as TeX sets it. If it is one name, write \\mathrm{{{word}}}."
                )
                self._choose("product", start, start + len(word), message)
            return self._named(with_scripts(self.source, word[0], "", start, start + 1))
        is_defined = self.context.is_function(Name(word, word, "", start, start))
        pieces = [word] if is_defined else split_word(word, self.variables, self.known)
        if pieces is None:
            message = f"'{word}' could be one name or a product. If it is a product, put * between its factors."
            raise self.source.refusal(start, message)
        piece = pieces[0]
        self.position += len(piece)
        if piece in FUNCTIONS:
            return self._function(piece)
        is_word = len(piece.rstrip("0123456789")) > 1 and piece not in {*GREEK, *self.variables}
        if is_word and not is_defined and self.text.startswith(("(", "["), self.position):
            raise self.source.refusal(start, f"Unknown function '{piece}'. Define it, as in '{piece}(x) = ...'.")
        return self._named(with_scripts(self.source, piece, "", start, self.position))

    def _check_word(self, word: str, start: int) -> None:
        if word[2:] and word not in {*FUNCTIONS, *self.variables} and word.lower() in FUNCTIONS:
            raise self.source.refusal(start, f"Unknown function '{word}'. Write {word.lower()}(...).")

    def _function(self, name: str) -> tuple[str, str]:
        """A known function, whose name has just been taken. The base of a logarithm goes in its value."""
        if name == "lg":
            self.context.note(Reading("value", "lg", "lg is read as the logarithm to base 2."))
        if FUNCTIONS[name] != "log" or not self.text.startswith(("_", "^+", "^{+}"), self.position):
            return "FUNCTION", FUNCTIONS[name]
        start, self.position = self.position, spans.script_end(self.text, self.position, latex=self.latex)
        return "FUNCTION", f"log_{spans.inside(self.text[start + 1 : self.position])}"

    def _sign(self) -> tuple[str, str]:
        start = self.position
        sign = self._take(_SIGN)[0]  # type: ignore[index]
        if sign in _SIGNS:
            return _SIGNS[sign]
        if sign[0] == "\\" and sign[1:] in FUNCTIONS:
            return self._function(sign[1:])
        raise _unreadable(self.source, start, sign)

    def _named(self, name: Name) -> tuple[str, str]:
        """A symbol, or the value of a function that it names."""
        self.position = name.end
        self._check_name(name)
        call = None if self._is_exponent else opaque.call_at(self.source, name)
        if call and self._is_function(call):
            self.position = call.end
            return "PART", "function"
        if self.context.is_function(name) and _RAISED_CALL.match(self.text, name.end):
            raise self.source.refusal(name.end, "This could be a power or an iterate. Put a power after the bracket.")
        following = name_at(self.source, spans.after_space(self.text, name.end))
        if name.font == "rm" and following and canonical_name(following.text) in self.variables:
            self._note_product(name, following.end)
        # After a variable or a number, ^{(k)} is a power. After any other name it is an index.
        is_constant = canonical_name(name.text) not in self.variables and name.text != "e"
        if is_constant and self._take(r"\^\{\((?:[^\W_]|\\[A-Za-z]+|[tk][-+]1)\)\}"):
            return "PART", "iterate"
        if is_constant and self.latex and not self.context.keeps_parts:
            self._check_superscript(name)
        return "NAME", self.context.register(name, self.source)

    def _check_superscript(self, name: Name) -> None:
        """L_k^t is likely a loss after t rounds, and w^t may be an iterate. C^t and ρ^t are powers."""
        raised = re.compile(r"\^(?:(\w)|\{(\w)\})").match(self.text, name.end)
        clock = raised and (raised[1] or raised[2])
        if not raised or clock not in _CLOCKS or clock not in self.variables:
            return
        is_a_constant = name.stem in ("c", "C")
        if is_a_constant and not name.subscripts:  # C_2^n may be a binomial coefficient.
            return
        head = spelled(self.source.part(self.text[name.start : name.end]))
        if not is_a_constant and any(re.fullmatch("[a-z]", subscript) for subscript in name.subscripts):
            message = f"This {clock} could be a power or an index. Write ({head})^{clock} or {head}^{{({clock})}}."
            raise self.source.refusal(name.end, message)
        if name.stem not in GREEK:
            message = f"is read as a power. If {clock} is an index, write {head}^{{({clock})}}."
            self._choose("spelling", name.start, raised.end(), message)

    def _check_name(self, name: Name) -> None:
        word = name.stem
        if name.font == "rm" and word in _OPERATION_WORDS:
            raise self.source.refusal(name.start, f"'{word}' is a word, not a symbol. Write its sign.")
        if name.font == "rm":
            self._check_word(word, name.start)
        if name.font and word[1:] and word not in self.variables and set(word) <= set(self.variables):
            raise self.source.refusal(name.start, f"'{word}' could be one name or a product of variables.")
        if canonical_name(name.text) not in self.variables:
            self._check_hides_no_variable(name)
            self._check_base_is_no_product(name)
        # Braces suggest TeX, which would lower only the first character of c_Kh^{2} or C_12^{J}.
        pair = re.search(r"_(\w\w)$", self.text[name.start : name.end])
        if pair and not self.latex and "^{" in self.text:
            is_raised = pair[1].isdigit() and self.text.startswith("^", name.end)
            if pair[1][1] in self.variables or is_raised:
                raise self.source.refusal(name.start, "It is unclear where this subscript ends. Put it in braces.")

    def _check_base_is_no_product(self, name: Name) -> None:
        """With no backslash d2^{J} is plain text, where d2 is a name, but its braces suggest d·2^J."""
        written = self.text[name.start : name.end]
        if self.latex or not re.fullmatch("[A-Za-z]+[2-9]", written) or not self.text.startswith("^{", name.end):
            return
        exponent = self.text[name.end : spans.piece_end(self.text, name.end + 1)]
        if any(variable in exponent for variable in self.variables):
            fix = f"Write {written[:-1]}*{written[-1]} or {written[:-1]}_{written[-1]}."
            raise self.source.refusal(name.start, f"'{written}' could be one name or a product. {fix}")

    def _check_hides_no_variable(self, name: Name) -> None:
        written = self.text[name.start : name.end]
        if raised := _RAISED_WORD.fullmatch(written):
            base, word = opaque.whole_name(self.source.part(raised[1])), raised[2]
            is_of_variable = base and canonical_name(base.text) in self.variables and word.lower() not in _LABELS
            if is_of_variable or word in self.variables or word in self.context.usage.alone:
                message = (
                    f"'{word}' could be a power or a label. Put the base in brackets, or the label in a subscript."
                )
                raise self.source.refusal(name.start, message)
        is_accented_word = written.startswith("\\") and not name.font and name.stem not in GREEK and name.stem[1:]
        if is_accented_word and name.stem.isalpha() and not set(name.stem).isdisjoint(self.variables):
            raise self.source.refusal(
                name.start, f"'{name.stem}' could be one name or a product. Use \\mathrm for a name."
            )

    def _is_function(self, call: opaque.Call) -> bool:
        name, usage = call.name, self.context.usage
        if self.context.is_function(name):
            return True
        is_variable = canonical_name(name.text) in self.variables
        if is_variable and not self.context.keeps_parts and self._is_number_of_equation(name.end):
            return False
        if opaque.is_surely_function(self.source, call):
            return not is_variable or len(call.arguments) > 1 or not (call.power or call.is_spaced)
        is_tight = call.bracket == "(" and not call.is_spaced
        if name.text in ("pi", "e"):
            if is_tight and opaque.whole_name(self.source.part(call.arguments[0])):  # As a prior π(θ) is written.
                self._note_product(name, call.end)
            return False
        # In log N(1/h), N is a covering number, whatever else it may be. In log n (h + 1), n is likelier a size.
        follows_log = is_tight and self._previous() == "FUNCTION" and self.tokens[-1].startswith(("log", "lg"))
        if follows_log and (name.text[0].isupper() or not is_variable) and not self.text.startswith("^", call.end):
            return True
        if is_tight and not is_variable and usage.suggests_function(name):
            return True
        is_lone = is_tight and not is_variable and name.key not in usage.alone and self.latex
        if is_lone and _PLAIN_PRODUCT.fullmatch(call.arguments[0]) and not self.text.startswith("^", call.end):
            return True
        is_kernel = self.latex and name.text == "K" and "K" not in usage.alone and "/" in call.arguments[0]
        if is_tight and not is_variable and is_kernel:
            return True
        is_factor = is_variable or name.key in usage.alone or (call.is_spaced and not name.font)
        if follows_log or not is_factor:
            self._note_product(name, call.end)
        return False

    def _note_product(self, name: Name, end: int) -> None:
        head = spelled(self.source.part(self.text[name.start : name.end]))
        message = f"is read as a product. If {head} is a function, define it, as in '{head}(x) = ...'."
        self._choose("product", name.start, end, message)


def _unreadable(source: Source, start: int, sign: str) -> InputError:
    if sign.startswith(r"\text{"):
        message = f"'{sign[6:-1]}' is a word, not a symbol. Put the formula that it stands for in its place."
    elif sign.startswith(r"\begin"):
        message = "Cases and matrices are not read. Give one case at a time, with its condition as an assumption."
    elif sign in ("|", r"\|", r"\lvert", r"\lVert", r"\langle"):
        message = "This bracket is never closed."
    elif sign in (r"\hat", r"\bar", r"\tilde"):
        message = "An accent may stand only over one symbol."
    elif sign == r"\dots":
        message = "The terms that the dots stand for are not known. Write them out, or as a sum with its limits."
    elif sign in (r"\pm", r"\mp"):
        message = "This stands for two formulas. Give one at a time."
    elif sign in RELATIONS or is_known(sign):
        message = "This was not expected here."
    elif sign[0] == "\\":
        message = f"Unknown macro \\{repr(sign[1:])[1:-1]}. Give the preamble that defines it."
    else:
        message = f"The character {sign!r} has no meaning in a formula."
    return source.refusal(start, message)
