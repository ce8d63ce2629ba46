"""From LaTeX as it is typed to the mathematics that it sets.

Layout, wrappers and captions go. What stays has one spelling for each sign and font, and braces round each argument.
"""

import itertools
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from besovicl.formula import commands, prose, spans
from besovicl.formula.characters import as_tex
from besovicl.formula.commands import BRACKETS, CLOSERS, RELATIONS, SYNONYMS
from besovicl.formula.groups import Group, Item, flattened, grouped, with_fractions
from besovicl.formula.names import BARE_WORDS, FUNCTIONS, GREEK, OPERATOR_WORDS, UNICODE_LETTERS
from besovicl.formula.source import Source
from besovicl.formula.tex import Atom, joined

Row: TypeAlias = list[Atom]
_PAIRS = frozenset(["<=", ">=", "<~", ">~", "==", ":=", "=:", "<<", ">>", "!=", "->", "=>"])
_DISPLAYS = re.compile(
    r"(?:d?math|displaymath|equation|subequations|eqnarray|(?:fl)?align(?:ed)?|gather(?:ed)?|split|multlined?"
    r"|(array|alignat|alignedat|IEEEeqnarray))\*?"
)
_SIDED = {("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", r"\|"): r"\lVert", ("r", r"\|"): r"\rVert"}
_EQUATION_NUMBER = re.compile(r"\([A-Z]?[0-9.]{1,8}\)\s*")
_KEEP_THEIR_ARGUMENT = frozenset([*commands.FONTS, *commands.ACCENTS, *commands.TEXTS, *commands.TRANSPARENT])
_INDICATORS = (r"\mathbb{1}", r"\mathbf{1}")
_ARGUMENT_COUNTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}
_STARTS = (r"\sqrt", r"\frac", r"\log", r"\ln")
_ONE_SIGN = re.compile(r"\\(?:wedge|vee|circ|cdot|bullet|star|ast|frown|smile|rightarrow|to)|[-*.^o]")
_LONGEST_REMARK = 120
_LAYOUT_OPTION = re.compile(r"\s*\[\s*(?:[lrc]|-?[0-9.]+ ?(?:[a-z] ?[a-z])?)\s*\]")
_LONGEST_OPTION = 16
_SPACES_IN_A_QUAD = 3
_QUAD = {"em": 1, "ex": 2.3, "pt": 10, "mm": 3.5, "cm": 0.35, "in": 0.14, "mu": 18}


@dataclass(frozen=True)
class _Style:
    font: str = ""
    # In a subscript or superscript, \text{in} is part of a name.
    in_script: bool = False


def is_letter(text: str) -> bool:
    """Whether an atom is one letter or upright word, in any font."""
    is_greek = text in UNICODE_LETTERS or (text[0] == "\\" and text[1:] in GREEK)
    return is_greek or (len(text) == 1 and text.isalpha()) or (text.startswith(r"\math") and text.endswith("}"))


def significant(row: Iterable[Atom]) -> Row:
    return [atom for atom in row if not atom.text.isspace() and atom.text not in (r"\,", "~")]


def outermost(row: Row) -> Iterator[tuple[Atom, bool]]:
    """Each atom, and whether it stands outside every bracket."""
    depth = 0
    for atom in row:
        depth = max(depth - (atom.text in CLOSERS or atom.text.startswith(r"\end{")), 0)
        yield atom, depth == 0
        depth += atom.text in BRACKETS or atom.text.startswith(r"\begin{")


def _is_one_piece(row: Row, *, may_be_raised: bool) -> bool:
    """Whether a row is one letter, sign, bracket or norm, with perhaps an accent and scripts."""
    text = joined(significant(row))
    first = spans.token_at(text, 0)
    end = spans.piece_end(text, len(first) if first in commands.ACCENTS else 0)
    if first == "{":
        return False
    after = spans.scripts_end(text, end)
    return after == len(text) and (may_be_raised or "^" not in text[end:])


def _braces_only_lay_out(row: Row) -> bool:
    """Whether the braces round a row, which is no argument, cannot be meant as brackets."""
    row = significant(row)
    if (
        not row
        or _is_one_piece(row, may_be_raised=False)
        or row[0].text in commands.OPERATORS
        or row[-1].text in commands.OPERATORS
    ):
        return True
    if sum((atom.text in BRACKETS) - (atom.text in CLOSERS) for atom in row):
        return True
    if row[0].text in commands.BIG_OPERATORS or row[-1].text in (",", "."):
        return True
    return any(is_outer and (atom.text in RELATIONS or prose.is_words(atom)) for atom, is_outer in outermost(row))


def _braced(row: Row, position: int) -> Row:
    return [Atom("{", position), *row, Atom("}", position)]


class _Cleaner:
    """Cleans the contents of one pair of braces."""

    def __init__(
        self, items: list[Item], style: _Style, source: Source, captions: dict[int, str], depth: int = 0
    ) -> None:
        self.queue = deque(with_fractions(items, source))
        self.style, self.source, self.depth = style, source, depth
        self.captions = captions  # What is set over or under each sign, by the position of the sign.
        self.row: Row = []

    def run(self) -> Row:
        while self.queue:
            item = self.queue.popleft()
            if isinstance(item, Group):
                self._group(item)
            else:
                if item.text in commands.WITH_LAYOUT_OPTIONS:
                    self._skip_layout_options()
                self._atom(Atom(SYNONYMS.get(item.text, item.text), item.position))
            if sum(atom.text in (r"\,", "~") for atom in self.row[-_SPACES_IN_A_QUAD:]) == _SPACES_IN_A_QUAD:
                self.row.append(Atom(r"\quad", item.position))
        return self.row

    def _inner(self, group: Group, style: _Style | None = None) -> Row:
        self.source.check_depth(self.depth + 1, group.position)
        return _Cleaner(group.items, style or self.style, self.source, self.captions, self.depth + 1).run()

    def _peek(self) -> str:
        """The next token after any spaces, which stay. A group shows as its brace."""
        for item in self.queue:
            if isinstance(item, Group):
                return "{"
            if not item.text.isspace():
                return item.text
        return ""

    def _ahead(self, count: int) -> str:
        return "".join(map(_one_character, itertools.islice(self.queue, count)))

    def _pop(self) -> Item:
        while isinstance(item := self.queue.popleft(), Atom) and item.text.isspace():
            pass
        return item

    def _skip(self, *texts: str) -> bool:
        if self._peek() not in texts:
            return False
        self._pop()
        return True

    def _skip_option(self) -> None:
        if self._skip("["):
            while self._peek() and not self._skip("]"):
                self._pop()

    def _skip_layout_options(self) -> None:
        """Any other bracket is mathematics, as that of \\linebreak [a + b] is meant to be."""
        while _LAYOUT_OPTION.match(self._ahead(_LONGEST_OPTION)):
            self._skip_option()

    def _argument(self, command: Atom) -> Group:
        """One argument as TeX takes it: a group or one token. A font or an accent keeps its own argument."""
        taken: list[Item] = []
        while self._peek():
            item = self._pop()
            if isinstance(item, Group) and not taken:
                return item
            taken.append(item)
            if isinstance(item, Group) or item.text not in _KEEP_THEIR_ARGUMENT:
                return Group(taken, item.position)
        raise self.source.refusal(command.position, f"The formula ends too early: {command.text} needs an argument.")

    def _group(self, group: Group) -> None:
        row = self._inner(group)
        before = significant(self.row[-12:])
        last = before[-1].text if before else ""
        word = re.search(r"[A-Za-z]*$", "".join(atom.text for atom in before))
        is_argument = last in ("/", "√", *_INDICATORS) or (word is not None and word[0] in FUNCTIONS)
        if last.isdigit() and joined(row) == ",":  # Thousands, as in 1{,}000.
            is_unwrapped = False
        elif last in ("(", "[", r"\{") and any(is_outer and atom.text == "," for atom, is_outer in outermost(row)):
            is_unwrapped = True  # The arguments of min({a, b}).
        elif is_argument:
            is_unwrapped = joined(significant(row)[:1]) in ("(", "[", r"\{") and _is_one_piece(row, may_be_raised=False)
        else:
            is_unwrapped = _braces_only_lay_out(row) or (self._peek() != "^" and _is_one_piece(row, may_be_raised=True))
        self.row += row if is_unwrapped or not significant(row) else _braced(row, group.position)

    def _atom(self, atom: Atom) -> None:
        text = atom.text
        if text in ("^", "_"):
            self._script(atom)
        elif text[0] == "\\":
            self._command(atom)
        elif text == "&":
            self.row.append(Atom(r"\quad" if self._skip("&") else " ", atom.position))
        elif len(text) > 1 and text.isspace() and self.depth == 0 and _EQUATION_NUMBER.fullmatch(self._ahead(14)):
            self.row.append(Atom(r"\quad", atom.position))
        elif text.isspace() or text == "$":
            self.row.append(Atom(" ", atom.position))
        elif text + self._peek() in _PAIRS and (text == ":" or self._touches(self._peek())):
            self.row.append(Atom(text + self._peek(), atom.position))
            self._pop()
        elif is_letter(text):
            self._letter(atom)
        else:
            self.row.append(atom)

    def _touches(self, text: str) -> bool:
        return bool(self.queue) and isinstance(self.queue[0], Atom) and self.queue[0].text == text

    def _letter(self, atom: Atom) -> None:
        font = self.style.font
        if font:
            word = atom.text
            while word.isascii() and word.isalpha() and self._peek().isascii() and self._peek().isalpha():
                word += self._peek()
                self._pop()
            self.row.append(Atom(_in_font(word, font), atom.position))
            return
        if not self.style.in_script and (not self.row or self.row[-1].text in (" ", ",", r"\quad", r"\,")):
            ahead_text = atom.text + self._ahead(_LONGEST_REMARK)
            if length := prose.bare_remark(ahead_text):
                self.row.append(prose.words(ahead_text[:length], atom.position))
                for _ in range(length - 1):
                    self.queue.popleft()
                return
        self.row.append(atom)

    def _group_subscript(self) -> None:
        """In z_\\frac{a}{2} the subscript is the command with its arguments."""
        name = SYNONYMS.get(self._peek(), self._peek())
        count = 1 if name in commands.ACCENTS or name in commands.TRANSPARENT else _ARGUMENT_COUNTS.get(name)
        if count and isinstance(command := self._pop(), Atom):
            if self._peek() == "[":
                raise self.source.refusal(
                    command.position, "It is unclear where this subscript ends. Put it in braces."
                )
            arguments = [self._argument(command) for _ in range(count)]
            is_wrapper = name in commands.TRANSPARENT
            self.queue.appendleft(arguments[0] if is_wrapper else Group([command, *arguments], command.position))

    def _script(self, mark: Atom) -> None:
        self.row.append(mark)
        if mark.text == "_":
            self._group_subscript()
        following = self._peek()
        if following == "{" or following in commands.FONTS or following in commands.TEXTS:
            argument = self._argument(mark)
            font = "rm" if self.style.font == "rm" and mark.text == "_" else ""
            row = self._inner(argument, _Style(font, in_script=True))
            self.row[-1:] = [mark, *_braced(row, argument.position)] if significant(row) else []
        elif following in (r"\star", r"\ast", r"\prime"):
            self.row += _braced([Atom(following, self._pop().position)], mark.position)

    def _is_only_an_o(self) -> bool:
        """A calligraphic O that is set small, in a group of its own, is a little o."""
        texts = [atom.text for atom in flattened(list(self.queue)) if atom.text not in "{}" and not atom.text.isspace()]
        return texts[-1:] == ["O"] and set(texts[:-1]) <= {*commands.FONTS, *commands.FONT_SWITCHES}

    def _command(self, atom: Atom) -> None:
        text = atom.text
        if text in (r"\scriptstyle", r"\scriptscriptstyle") and self._is_only_an_o():
            self.queue.clear()
            self.row.append(Atom("o", atom.position))
        elif text in (r"\eqno", r"\leqno"):
            while self._peek().replace(".", "0").isdigit():  # A number in brackets is dropped as any other is.
                self._pop()
            self.row.append(Atom(r"\quad", atom.position))
        elif text in commands.INVISIBLE:
            self._drop(atom, commands.INVISIBLE[text])
        elif text in commands.SIZES:
            self._sized(atom)
        elif text in commands.FONTS or text in commands.TEXTS:
            self._font(atom)
        elif text in commands.FONT_SWITCHES:
            name = commands.FONT_SWITCHES[text]
            rest, self.queue = Group(list(self.queue), atom.position), deque()
            self._in_font(rest, name, in_text_mode=False)
        elif text in commands.ACCENTS:
            self._accent(atom)
        elif text in _ARGUMENT_COUNTS:
            self._with_arguments(atom)
        elif text in (r"\begin", r"\end"):
            self._environment(atom)
        elif text[1:] in GREEK:
            self.row.append(Atom(_in_font(text, self.style.font or "rm"), atom.position))
        elif not self._wrapper(atom) and not self._space(atom):
            self.row.append(atom)

    def _drop(self, command: Atom, count: int) -> None:
        if count:
            self._skip("*")
            self._skip_option()
        for _ in range(count):
            self._argument(command)

    def _space(self, atom: Atom) -> bool:
        if atom.text == r"\\":
            self._skip("*")
            if re.match(r"\s*\[[-0-9. ]+[a-z] ?[a-z] ?\]", self._ahead(20)):
                self._skip_option()
            self.row.append(atom)
            return True
        is_wide = False
        if atom.text in (r"\hspace", r"\mspace"):
            self._skip("*")
            is_wide = _is_wide(joined(flattened(self._argument(atom).items)))
        elif atom.text in (r"\kern", r"\mkern", r"\hskip", r"\mskip"):
            length = re.match(r"[-0-9. ]+[a-z]{2}", self._ahead(20))
            for _ in range(length.end() if length else 0):
                self.queue.popleft()
        elif not atom.text[1:].isspace():
            return False
        self.row.append(Atom(r"\quad" if is_wide else r"\,", atom.position))
        return True

    def _sized(self, size: Atom) -> None:
        """\\left and its kin go, but first they tell which side a bar is on."""
        side = "l" if size.text.endswith(("left", "l")) else "r" if size.text.endswith(("right", "r")) else ""
        following = SYNONYMS.get(self._peek(), self._peek())
        angle = {"<": r"\langle", ">": r"\rangle"}.get(following)
        if delimiter := _SIDED.get((side, following), angle):
            self.row.append(Atom(delimiter, self._pop().position))
        else:
            self._skip(".")

    def _wrapper(self, atom: Atom) -> bool:
        text = atom.text
        if text in commands.DECORATIONS:
            self._skip_option()
            self._drop(atom, commands.DECORATIONS[text])
            self.queue.appendleft(self._argument(atom))
        elif text in commands.TRANSPARENT or text == r"\mathchoice":
            content = self._argument(atom)
            self._drop(atom, 3 if text == r"\mathchoice" else 0)
            if text == r"\substack":
                content = _with_rows_listed(content)
            if any(isinstance(item, Atom) and item.text in commands.FONT_SWITCHES for item in content.items):
                self.queue.appendleft(content)  # The font ends with the argument.
            else:
                self.queue.extendleft(reversed(with_fractions(content.items, self.source)))
        elif text in commands.CAPTIONED:
            content = self._argument(atom)
            self._skip(r"\limits")
            if self._skip("_" if "under" in text else "^"):
                self._argument(atom)
            self.queue.appendleft(content)
        elif text in commands.STACKED:
            self._stacked(atom)
        elif text == r"\norm":  # As the physics package defines it.
            self._skip("*")
            self.row += [Atom(r"\lVert", atom.position), *self._inner(self._argument(atom))]
            self.row.append(Atom(r"\rVert", atom.position))
        elif text in (r"\xrightarrow", r"\xleftarrow"):
            self._drop(atom, 1)
            self.row.append(Atom(r"\to", atom.position))
        else:
            return False
        return True

    def _stacked(self, command: Atom) -> None:
        """What is set over or under an operator is its limit. Anywhere else it is a caption."""
        caption, base = self._argument(command), self._argument(command)
        row = self._inner(base)
        first = significant(row)[:1]
        remark = re.sub(r"\\(?:math|text)[a-z]*|[\s{}]", "", joined(flattened(caption.items)))
        if first and (first[0].text in commands.BIG_OPERATORS or first[0].text in (r"\arg", r"\mathbb{E}")):
            mark = Atom("_" if command.text == r"\underset" else "^", command.position)
            self.row += [*row, mark, *_braced(self._inner(caption, _Style(in_script=True)), caption.position)]
        elif first and first[0].text == "=" and remark in ("def", r"\rmdef", r"\Delta", r"\triangle", "d", r"\calD"):
            self.row.append(Atom(r"\sim" if remark in ("d", r"\calD") else ":=", first[0].position))
        elif first and is_letter(first[0].text) and remark in (r"\sim", "~", r"\backsim"):
            self.row += [Atom(r"\tilde", command.position), *_braced(significant(row), base.position)]
        elif first and first[0].text in RELATIONS:
            texts = self.captions.get(first[0].position), joined(flattened(caption.items)).strip()
            self.captions[first[0].position] = ", ".join(filter(None, texts))
            self.row += row
        elif first and is_letter(first[0].text) and command.text != r"\underset" and _ONE_SIGN.fullmatch(remark):
            raise self.source.refusal(command.position, "This mark may make a new symbol. Use an accent such as \\hat.")
        else:
            self.row += row if _braces_only_lay_out(row) else _braced(row, base.position)

    def _font(self, command: Atom) -> None:
        self._skip("*")
        font = commands.FONTS.get(command.text, "rm")
        self._in_font(self._argument(command), font, in_text_mode=command.text in commands.TEXTS)

    def _in_font(self, content: Group, font: str, *, in_text_mode: bool) -> None:
        content = _without_closing_bracket(content) if in_text_mode else content
        runs = itertools.groupby(content.items, lambda item: isinstance(item, Atom) and item.text == "$")
        is_maths = False
        for is_dollar, run in runs:
            piece = Group(list(run), content.position)
            text = prose.unspaced(joined(flattened(piece.items)))
            if is_dollar:
                is_maths = not is_maths
            elif font in ("bb", "bf") and text == "1":  # An indicator.
                self.row.append(Atom(_in_font(text, font), content.position))
            elif is_maths:
                self.row += self._inner(piece)
            elif font == "rm" and not self.style.in_script and self._is_prose(text, piece, in_text_mode=in_text_mode):
                self.row.append(prose.words(text, content.position))
            else:
                row = self._inner(piece, _Style(font, self.style.in_script))
                self.row += [atom for atom in row if atom.text != " "]

    def _is_prose(self, text: str, piece: Group, *, in_text_mode: bool) -> bool:
        """Any word before a symbol opens a remark, if it follows a comma or is spaced off from a formula."""
        before = [atom.text for atom in significant(self.row[-6:])[-1:]]
        is_spaced = bool(re.fullmatch(r"\s+[a-z]+\s+", joined(flattened(piece.items))))
        ends_formula = is_spaced and bool(before) and before[0] not in {*commands.OPERATORS, *RELATIONS, *BRACKETS}
        following = self._peek() or " "
        starts_formula = is_letter(following) or (ends_formula and (following.isdigit() or following in _STARTS))
        is_between = (before in ([","], [";"]) or ends_formula) and self.depth == 0 and starts_formula
        is_word = (
            in_text_mode
            and text.isalpha()
            and text.islower()
            and text not in {*FUNCTIONS, *BARE_WORDS, *OPERATOR_WORDS}
        )
        return (is_between and is_word and len(text) > 2) or prose.is_prose(text, in_text_mode=in_text_mode)

    def _accent(self, command: Atom) -> None:
        """An accent goes on the first letter, so that \\hat{f_n} is \\hat{f}_n."""
        argument = self._argument(command)
        row = significant(self._inner(argument))
        accent = Atom(rf"\{commands.ACCENTS[command.text]}", command.position)
        is_one_symbol = _is_one_piece(row, may_be_raised=True) and is_letter(row[0].text) if row else True
        is_named = is_one_symbol or joined(row) in BARE_WORDS or row[0].text in commands.ACCENTS
        if command.text == r"\underline" and not is_named:  # A line under a whole formula only stresses it.
            if self.style.in_script:
                raise self.source.refusal(command.position, "This may be a falling factorial. Write it as a product.")
            self.queue.appendleft(argument)
            return
        reach = 1 if is_one_symbol else len(row)
        self.row += [accent, *_braced(row[:reach], command.position), *row[reach:]]

    def _with_arguments(self, command: Atom) -> None:
        self.row.append(command)
        if command.text == r"\sqrt" and self._skip("["):
            index: list[Item] = []
            while self._peek() and not self._skip("]"):
                index.append(self._pop())
            self.row += [Atom("[", command.position), *self._inner(Group(index, command.position))]
            self.row.append(Atom("]", command.position))
        for _ in range(_ARGUMENT_COUNTS[command.text]):
            following = self._peek()
            is_name = following and (is_letter(following) or following in {*commands.FONTS, *commands.ACCENTS})
            if command.text == r"\sqrt" and re.match(r" *[0-9]\.?[0-9]", self._ahead(_LONGEST_OPTION)):
                raise self.source.refusal(command.position, "TeX puts only one digit under this root. Add braces.")
            if not (following == "{" or is_name or following.isdigit()):
                return  # As in \sqrt(n) or \sqrt\frac{d}{n}, which the grammar reads as they stand.
            argument = self._argument(command)
            row = self._inner(argument)
            if following != "{" and command.text == r"\sqrt" and self._peek() == "_":
                self.row += row
            else:
                self.row += _braced(row, argument.position)

    def _environment(self, command: Atom) -> None:
        name = joined(flattened(self._argument(command).items)).replace(" ", "")
        display = _DISPLAYS.fullmatch(name)
        if not display:
            self.row.append(Atom(f"{command.text}{{{name}}}", command.position))
        elif command.text == r"\begin":
            if re.match(r"\[[tbc]\]", self._ahead(3)):
                self._skip_option()
                self._skip_layout_options()
            self._drop(command, 1 if display[1] else 0)


def _without_closing_bracket(text: Group) -> Group:
    """The bracket that ends '(since $h < 1$)' belongs to the words, and not to the mathematics before it."""
    if not re.fullmatch(r"\s*\([A-Za-z][^$]*\$.*\$\)\s*", joined(flattened(text.items))):
        return text
    end = "".join(map(_one_character, text.items)).rfind(")")
    return Group(text.items[:end], text.position)


def _is_wide(length: str) -> bool:
    """Whether a space is as wide as \\quad, which parts two statements."""
    found = re.fullmatch(r"([0-9]*\.?[0-9]+)([a-z]{2})", length.replace(" ", ""))
    return bool(found and float(found[1]) >= _QUAD.get(found[2], math.inf))


def _with_rows_listed(stack: Group) -> Group:
    """Each row under an operator is a condition of its own."""
    items: list[Item] = []
    for item in stack.items:
        is_break = isinstance(item, Atom) and item.text == r"\\"
        items.append(Atom(",", item.position) if is_break else item)
    return Group(items, stack.position)


def _one_character(item: Item) -> str:
    """A stand-in of length one, so that an offset in a row of these is a number of items."""
    if isinstance(item, Group):
        return "{"
    return " " if item.text.isspace() or item.text == "$" else item.text[0]


def _in_font(word: str, font: str) -> str:
    if font != "rm":
        return rf"\math{font}{{{word}}}"
    if word in FUNCTIONS or word == "arg" or rf"\{word}" in commands.BIG_OPERATORS - {r"\sum", r"\prod", r"\int"}:
        return rf"\{word}"
    return word if is_letter(word) else rf"\mathrm{{{word}}}"


def cleaned(atoms: list[Atom], source: Source) -> tuple[Row, dict[int, str]]:
    """The mathematics in the atoms of `source`, once its macros are expanded; and the captions of its signs."""
    captions: dict[int, str] = {}
    return _Cleaner(grouped(as_tex(atoms), source), _Style(), source, captions).run(), captions
