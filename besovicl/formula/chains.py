"""A display as statements, and each statement as sides with relations between them."""

import html
import itertools
import re
from dataclasses import dataclass, field

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import prose
from besovicl.formula.cleaning import Row, cleaned, outermost, significant
from besovicl.formula.commands import BIG_OPERATORS, BRACKETS, CLOSERS, CONNECTIVES, OPERATORS, RELATIONS
from besovicl.formula.macros import Macros
from besovicl.formula.names import BARE_WORDS, FUNCTIONS, GREEK
from besovicl.formula.source import MAX_DISPLAY, Source, require_text
from besovicl.formula.spans import TOKEN, inside, subscripts_first
from besovicl.formula.spelling import spelled
from besovicl.formula.tex import Atom, is_command_word, joined, without_comments

MAX_BARS = 300
_BREAK, _GAP, _SPACE = r"\\", r"\quad", r"\,"
_PUNCTUATION = frozenset(",;:.")
# PDF converters put a space on each side of _ and ^, and may use no command at all.
_LATEX = re.compile(r"\\(?!lesssim|leq?\b)|\$|\S [_^] \{ ")
_PLAIN = re.compile(
    rf"[\w)]\s*\*\s*[\w(*]|\^\(|\b(?:{'|'.join(sorted(GREEK - {'mu', 'nu', 'pi', 'xi'}))})\b"
    rf"|\b(?:{'|'.join(FUNCTIONS)})\(|_[a-z]{{3}}"
)
# Markdown from a web page has these for the signs that HTML or its tables would take for their own.
_ENTITY = re.compile(r"\\?&(?:lt|gt|amp|#[0-9]{2,3});")
_WORD_FOR_OPERATOR = re.compile(r"(?<![\\\w])(?:(?:sum|prod)(?=_\{[^{}]*[=<>≤≥∈])|int(?=_(?:\w+|\{[^{}]*\})\^))")
_TAG = re.compile(r"\((?:[A-Z]?[0-9.]*[0-9][a-z]?|[ivx]{2,4}|\*+|\\star|\\dagger|.*\\text\{.*)\)")


@dataclass(frozen=True)
class Link:
    """One relation of a chain.

    Attributes
    ----------
    left, right
        The sides, as cleaned text.
    sign
        One of ``<= < >= > =``; ``<~ >~ ~`` for ≲, ≳ and ≍; ``:= =: approx sim << >>``; or ``other``.
    position
        The offset of the sign in the text as it was given.
    written, decoration
        The sign as it was typed, and any subscript on it.
    caption
        What is set over or under the sign.
    """

    left: Source
    sign: str
    right: Source
    position: int
    written: str
    decoration: str = ""
    caption: str = ""


@dataclass(frozen=True)
class Chain:
    """One statement of a display.

    Attributes
    ----------
    sides, links
        Its sides, and the relations between them.
    lead
        The words that lead into it, such as 'for all'.
    position
        Its offset in the text as it was given.
    factors
        Each piece that follows a wide space or a line break with no sign between, and so multiplies what precedes it.
    follows_comma
        Whether a comma alone parts it from the statement before, as in a list.
    """

    sides: tuple[Source, ...]
    links: tuple[Link, ...]
    lead: str = ""
    position: int = 0
    factors: tuple[Source, ...] = ()
    follows_comma: bool = False

    @property
    def spelled(self) -> str:
        """Its mathematics, as messages quote it."""
        pieces = [spelled(self.sides[0])]
        for link in self.links:
            pieces += [spelled(Source(link.written, latex=True)), spelled(link.right)]
        return " ".join(pieces).strip()

    def __str__(self) -> str:
        pieces = [self.lead, self.sides[0].text]
        for link in self.links:
            pieces += [link.written, link.right.text]
        return " ".join(filter(None, pieces))


@dataclass
class _Stretch:
    """A run of mathematics, and the separators before it."""

    separators: Row = field(default_factory=list)
    row: Row = field(default_factory=list)
    factors: list[Row] = field(default_factory=list)

    @property
    def lead(self) -> str:
        phrases = [
            prose.words_of(atom) if prose.is_words(atom) else CONNECTIVES.get(atom.text) for atom in self.separators
        ]
        return " ".join(filter(None, phrases))

    @property
    def has_relation(self) -> bool:
        return any(is_outer and atom.text in RELATIONS for atom, is_outer in outermost(self.row))

    @property
    def is_unfinished(self) -> bool:
        last = next((atom.text for atom in reversed(self.row) if significant([atom])), "")
        return last in RELATIONS or (last in OPERATORS and last != "*")


def _is_decimal_point(row: Row, index: int) -> bool:
    following = significant(row[index + 1 : index + 3])
    if following and following[0].text.isdigit():
        return True
    return index > 0 and row[index - 1].text.isdigit() and index + 1 < len(row) and row[index + 1].text.isalpha()


def _stretches(row: Row) -> list[_Stretch]:
    stretches = [_Stretch()]
    for index, (atom, is_outer) in enumerate(outermost(row)):
        text, current = atom.text, stretches[-1]
        separates = text in (_BREAK, _GAP) or text in _PUNCTUATION or text in CONNECTIVES
        if prose.is_words(atom):
            # After an operator, or before one, words stand for a term. The scanner refuses them there.
            following = significant(row[index + 1 : index + 4])[:1]
            opens_sum = not current.row and bool(following) and following[0].text in OPERATORS - {"-"}
            is_term = current.is_unfinished or (opens_sum and len(stretches) == 1)
            separates = not is_term or (prose.words_of(atom).startswith("(") and bool(following))
        if not is_outer or not separates or (text == "." and _is_decimal_point(row, index)):
            if current.row or significant([atom]):
                current.row.append(Atom(_SPACE, atom.position) if text in (_BREAK, _GAP) else atom)
        elif current.row:
            stretches.append(_Stretch([atom]))
        else:
            current.separators.append(atom)
    return stretches


def _is_remark(stretch: _Stretch) -> bool:
    """An equation's number, or a condition in brackets."""
    row = significant(stretch.row)
    outer = [atom.text for atom, is_outer in outermost(row) if is_outer]
    is_condition = outer == ["(", ")"] and _Stretch(row=row[1:-1]).has_relation
    return is_condition or (outer == ["(", ")"] and bool(_TAG.fullmatch(joined(row))))


def _has_words_that_count(stretch: _Stretch) -> bool:
    """Whether a remark in brackets says more than a reason does, as '(when d = 1)' and '(up to logs)' do."""
    phrases = [prose.words_of(atom) for atom in stretch.row if prose.is_words(atom)]
    return bool(phrases) and (stretch.has_relation or any(map(prose.ignores_logs, phrases)))


def _check_is_no_factor(label: Row, display: Row) -> None:
    """(2a) numbers an equation, but (2n) may be a factor if the formula has an n."""
    text = joined(label)
    if re.fullmatch("[0-9]+[a-z]", text) and sum(atom.text == text[-1] for atom in display) > 1:
        raise InputError(f"({text}) could be a factor or the number of the equation. Put \\cdot before it, or cut it.")


def _statements(row: Row) -> list[_Stretch]:
    """Join each stretch that only continues a statement to that statement."""
    first, *others = _stretches(row)
    statements = [first]
    main = first  # The statement that opened the latest line. A remark at the end of that line does not displace it.
    for stretch in others:
        marks = {atom.text for atom in stretch.separators}
        start = stretch.row[0].text if stretch.row else ""
        target = main if _BREAK in marks else statements[-1]
        only_space = marks <= {_BREAK, _GAP}
        if (only_space or _GAP in marks or not stretch.lead) and _is_remark(stretch) and not target.is_unfinished:
            stretch.row = significant(stretch.row)[1:-1]
            continues = False
            if _has_words_that_count(stretch):
                statements += [part for part in _stretches(stretch.row) if part.row or part.lead]
                continue
            if not stretch.has_relation:
                _check_is_no_factor(stretch.row, row)
                continue
        elif start in RELATIONS or target.is_unfinished:
            continues = True
        elif start in OPERATORS:
            continues = not marks & {",", ";"} or not stretch.has_relation
        else:
            continues = only_space and (not stretch.has_relation or (_BREAK in marks and not target.has_relation))
            if continues and target.row and stretch.row:
                target.factors.append(stretch.row)
        if continues:
            if start in OPERATORS and [atom.text for atom in significant(target.row[-6:])[-1:]] == [start]:
                del stretch.row[0]  # The sign that ends a line is repeated to start the next.
            target.row += [Atom(_SPACE, stretch.separators[0].position), *stretch.row]
        elif stretch.row or stretch.lead:
            statements.append(stretch)
            follows_quantifier = main.lead == "for all" and main is first and not stretch.lead
            remarks_on_a_sum = bool(stretch.lead) and any(atom.text == "+" for atom in main.row)
            if _BREAK in marks or not (main.has_relation or remarks_on_a_sum) or follows_quantifier:
                main = stretch
    return statements


def _tightened(row: Row) -> Row:
    """LaTeX without the spaces that TeX ignores. One stays after a digit, as a hint of what 1/2 n means."""
    result: Row = []
    for index, atom in enumerate(row):
        if atom.text != " ":
            result.append(atom)
        elif result and result[-1].text.isdigit():
            following = next((item.text for item in row[index + 1 : index + 4] if item.text != " "), "")
            ends_script = len(result) > 1 and result[-2].text in ("^", "_")
            if (following.isdigit() and ends_script) or following[:1].isalpha() or is_command_word(following or " "):
                result.append(atom)
    return result


def _with_words_upright(row: Row) -> Row:
    """Each run of letters that spells a well-known name, as that name."""
    result: Row = []
    for _, group in itertools.groupby(row, lambda atom: atom.text.isalpha()):
        run = list(group)
        word = "".join(atom.text for atom in run)
        is_script = bool(result) and result[-1].text in ("^", "_")  # That takes one letter only.
        result += [Atom(rf"\mathrm{{{word}}}", run[0].position)] if word in BARE_WORDS and not is_script else run
    return result


def _side(row: Row, typed: str, latex: bool | None, is_latex: bool) -> Source:
    """`typed` is the side as it was given. Its label may be in LaTeX while it is in plain text."""
    if latex is None:
        latex = is_latex and (bool(_LATEX.search(typed)) or not _PLAIN.search(typed))
    text = joined(_with_words_upright(_tightened(_with_words_upright(row))) if latex else row)
    text = re.sub(r"(?<=[0-9])(?:\\,|\{,\})(?=[0-9]{3}(?![0-9]))", "", text)  # Thousands, as in 10\,000.
    text = text if latex else _WORD_FOR_OPERATOR.sub(r"\\\g<0>", text)
    text = re.sub(r"^(?:\s|\\,|~)+", "", text)
    while (trimmed := text.rstrip("~ ").removesuffix(_SPACE)) != text:
        text = trimmed
    return Source(subscripts_first(text, latex=latex), latex)


def _without_decoration(row: Row) -> tuple[Row, str]:
    """A side without the subscript that belongs to the sign before it, and that subscript."""
    start = significant(row[:4])
    if not start or start[0].text != "_":
        return row, ""
    rest = row[row.index(start[0]) + 1 :]
    ends = (i for i, (atom, is_outer) in enumerate(outermost(rest)) if is_outer and atom.text not in ("{", " "))
    end = next(ends, len(rest)) + 1
    return rest[end:], _as_decoration(joined(rest[:end]))


def _as_decoration(script: str) -> str:
    has_relation = any(token in RELATIONS for token in TOKEN.findall(script))
    return inside(script.strip()) if has_relation else re.sub(r"\\math[a-z]+|[{} ]", "", script)


def _chain(statement: _Stretch, text: str, captions: dict[int, str], latex: bool | None, is_latex: bool) -> Chain:
    rows: list[Row] = [[]]
    signs: list[Atom] = []
    for atom, is_outer in outermost(statement.row):
        if not is_outer or atom.text not in RELATIONS:
            rows[-1].append(atom)
        elif not signs or significant(rows[-1]):
            signs.append(atom)
            rows.append([])
        elif signs[-1].text in ("=", atom.text):  # A sign that ends one line is often repeated to start the next.
            signs[-1] = atom
        elif signs[-1].text != r"\not" and atom.text != "=":
            signs.append(atom)
            rows.append([])
    sides, links = [], []
    for index, row in enumerate(rows):
        row, decoration = _without_decoration(row) if index else (row, "")
        positions = [atom.position for atom in row] or [0]
        sides.append(_side(row, text[min(positions) : max(positions) + 2], latex, is_latex))
        if index:
            sign = signs[index - 1]
            marks = decoration, captions.get(sign.position, "")
            links.append(Link(sides[-2], RELATIONS[sign.text], sides[-1], sign.position, sign.text, *marks))
    factors = tuple(_side(row, "", latex, is_latex) for row in statement.factors)
    position = statement.row[0].position if statement.row else 0
    follows_comma = [atom.text for atom in statement.separators] == [","]
    return Chain(tuple(sides), tuple(links), statement.lead, position, factors, follows_comma)


def _unescaped(entity: re.Match[str]) -> str:
    """Padded, so that offsets into the text still hold."""
    return html.unescape(entity[0]).ljust(len(entity[0]))


def _check_size(row: Row, source: Source) -> None:
    """Finding where a bracket, a bar or an integral ends takes a pass over the text, so their number is limited."""
    depth = searches = 0
    for atom in row:
        depth = max(depth + (atom.text in BRACKETS) - (atom.text in CLOSERS), 0)
        source.check_depth(depth, atom.position)
        searches += atom.text in ("|", r"\|") or atom.text in BIG_OPERATORS
        if searches > MAX_BARS:
            raise source.refusal(atom.position, f"There are more than {MAX_BARS} bars, sums and integrals.", LimitError)


def split_chains(text: str, macros: Macros | None = None, *, latex: bool | None = None) -> list[Chain]:
    r"""Split a display into its statements, without its layout, captions and comments.

    Parameters
    ----------
    text
        Plain text or LaTeX.
    macros
        The authors' macros.
    latex
        Whether the text is LaTeX. By default each side is judged by how it is written.

    Returns
    -------
    list of Chain
        At least one, in the order of the text.

    Examples
    --------
    >>> chain, remark = split_chains(r"R &\le \frac1h + h \\ &\lesssim 1 \quad \text{for } h = 1.")
    >>> [(link.sign, str(link.right)) for link in chain.links], str(remark)
    ([('<=', '\\frac{1}{h}+h'), ('<~', '1')], 'for h = 1')
    """
    text = _ENTITY.sub(_unescaped, require_text(text, MAX_DISPLAY))
    source = Source(text)
    is_latex = bool(_LATEX.search(text))
    # In plain text, % may be meant as a remainder or a percentage, unless words follow it.
    if latex or is_latex or re.search(r"(?:^|\s)%+\s*[A-Za-z]{3,}", text):
        text = without_comments(text)
    row, captions = cleaned((macros or Macros()).atoms(text), source)
    _check_size(row, source)
    return [_chain(statement, text, captions, latex, is_latex) for statement in _statements(row)]
