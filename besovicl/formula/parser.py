"""The entry points: formulas, bounds, relations and names."""

import contextlib
import dataclasses
import itertools
import math
import numbers
import re
import reprlib

import sympy
from sympy import Expr

from besovicl._core.errors import InputError
from besovicl._core.fractions import as_fraction
from besovicl.formula import marks, opaque, prose, spans
from besovicl.formula.chains import Chain, Link, split_chains
from besovicl.formula.lists import distributed
from besovicl.formula.macros import Macros
from besovicl.formula.meaning import Interpreter
from besovicl.formula.names import FUNCTIONS, canonical_name
from besovicl.formula.results import Formula, Reading, Relation
from besovicl.formula.source import Source, require_text
from besovicl.formula.spelling import spelled
from besovicl.formula.symbols import names_in
from besovicl.formula.tokens import ORDER
from besovicl.formula.vocabulary import Vocabulary, bounded_depth

_FLIPPED = {">": "<", ">=": "<=", ">~": "<~"}
# The signs of a display, as the five that a relation may have.
_SIGNS = {":=": "=", "=:": "=", "approx": "~", "sim": "~", "<<": "<~", ">>": ">~"}
_ORDER_SIGNS = {"O": "<~", "Omega": ">~", "Theta": "~"}
MUCH_LESS = Reading("chain", "≪", "≪ and ≫ are read as ≲ and ≳, which allow the two sides to have one order.")
ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "->", "→", r"\downarrow", r"\uparrow", r"\searrow", r"\nearrow")
_LONGEST_LISTED = len(r"\varepsilon")
_LARGE = 1000
_LISTED = re.compile(r"^([^=<>]+)=([^=<>]*,[^=<>]*)$")
_WHOLE_NUMBERS = re.compile(r"\\mathbb\{[NZ]\}|\[[^,]*\]$")
_EVERY_NUMBER = re.compile(r"\\mathbb\{[RNZ]\}(?:[_^]\{?(?:\+|>0|\\geq?0)\}?)?")
_IDLE_FACTOR = re.compile(r"[01](?:\\,|[\s~])*[A-Za-z]")
_WITH_ZERO = re.compile(r"\\mathbb\{[RZ]\}|\\mathbb\{[NZ]\}[_^]\{?(?:\\geq?)?0\}?")
_ABSOLUTE = re.compile(r"(?:abs\(|\||\\lvert)([^|()]+?)(?:\)|\||\\rvert)")


def _formula(source: Source, vocabulary: Vocabulary, hidden: Expr | None) -> Formula:
    require_text(source.text)
    if not source.text:
        raise InputError("The formula is empty.")
    with bounded_depth():
        interpreter = Interpreter(source, vocabulary, hidden)
        formula = interpreter.formula()
    ranges = [relation for limits in interpreter.ranges for relation in _range(limits, vocabulary)]
    vocabulary.readings += [reading for reading in formula.readings if reading not in vocabulary.readings]
    return dataclasses.replace(formula, conditions=(*formula.conditions, *ranges))


def _range(limits: Source, vocabulary: Vocabulary) -> list[Relation]:
    """The constraints in the subscript of a minimum."""
    text = _LISTED.sub(r"\1\\in\\{\2\\}", limits.text.replace("...", r"\dots"))
    return _all_relations(distributed(split_chains(text, latex=limits.latex), vocabulary), vocabulary)


def _all_relations(chains: list[Chain], vocabulary: Vocabulary) -> list[Relation]:
    """The relations of statements that hold together."""
    for index, chain in enumerate(chains):
        if prose.is_alternative(chain.lead) or (index and prose.qualifies(chain.lead)):
            raise InputError(f"'{chain}' is not read. Give relations that all hold, one case at a time.")
    return [relation for chain in chains for relation in relations_of(chain, vocabulary)]


def remarks(text: str, chains: list[Chain]) -> list[Chain]:
    """The statements beside a formula. Each must be words or a relation: anything else may be a part of it."""
    has_dots = any(chain.sides[0].text == r"\dots" for chain in chains)
    has_condition = False
    for chain in chains:
        if re.search(r"\b(?:otherwise|else)\b", chain.lead):
            raise InputError("Cases are not read. Give one case at a time, with its condition as an assumption.")
        side = chain.sides[0]
        # As in 'for all t = 1, 2, ..., T' or 'for all m, n > 0'.
        is_listed = (has_dots or has_condition) and len(side.text) <= _LONGEST_LISTED and "+" not in side.text
        if side.text and not chain.links and not prose.opens_remark(chain.lead) and not is_listed:
            message = f"'{chain.lead} ...' is not read. Give one formula, without it." if chain.lead else ""
            if not message and opaque.whole_name(side):
                message = "Expected one formula. Open a remark with a word such as 'for' or 'where'."
            raise Source(text).refusal(chain.position, message or "Expected one formula. Decimals use a point.")
        has_condition = has_condition or prose.opens_remark(chain.lead)
    return chains


def _right_side(text: str, vocabulary: Vocabulary, latex: bool | None) -> tuple[Source, list[Chain]]:
    """What follows a label such as 'R ≲', and the remarks after it."""
    chain, *others = split_chains(require_text(text), vocabulary.macros, latex=latex)
    if not chain.links and not chain.sides[0].text and others and others[0].links:
        chain, *others = others
    for link in chain.links:
        if link.sign.startswith(">") or link.sign == "other":
            raise Source(text).refusal(link.position, "Expected an upper bound, such as 'R <= 1/N + N/n'.")
        if marks.hides_logs(link):
            raise Source(text).refusal(link.position, "A sign with log on it is read only in a chain. Write Õ(...).")
        vocabulary.readings += marks.of_link(link, vocabulary)
        others += marks.statements_on(link)
    if len(chain.links) > 1:
        raise Source(text).refusal(chain.links[1].position, "There is more than one relation. Give only one side.")
    return chain.sides[-1], remarks(text, others)


def _read(formula: object, vocabulary: Vocabulary, hidden: Expr | None, latex: bool | None = None) -> Formula:
    if isinstance(formula, Source):
        return _formula(formula, vocabulary, hidden)
    if isinstance(formula, Expr):
        return Formula(vocabulary.adopt(formula))
    if isinstance(formula, float) and math.isfinite(formula):
        return Formula(sympy.Rational(as_fraction(formula)))
    if isinstance(formula, numbers.Number) and not isinstance(formula, bool):
        if formula != formula or abs(formula) == math.inf:  # type: ignore[arg-type]
            raise InputError(f"Expected a finite number or a formula; got {formula}.")
        formula = str(formula)
    side, others = _right_side(require_text(formula), vocabulary, latex)
    result = _formula(side, vocabulary, hidden)
    dropped = [Reading("dropped", str(chain), f"'{chain}' is left out.") for chain in others]
    vocabulary.readings += dropped
    return dataclasses.replace(result, readings=(*result.readings, *dropped))


def read_formula(
    formula: object, vocabulary: Vocabulary | None = None, *, hidden: Expr | int = 1, latex: bool | None = None
) -> Formula:
    r"""Read a formula, with its opaque parts and the choices that were made. A label such as ``R ≲`` is dropped.

    Parameters
    ----------
    formula
        Plain text, LaTeX, a side of a `Chain`, a number or SymPy.
    vocabulary
        The variables, macros and definitions. It gains the formula's symbols and parts.
    hidden
        What an order up to logarithms hides: Õ(x) is read as x times this.
    latex
        Whether text is LaTeX. By default it is judged by how it is written.

    Returns
    -------
    Formula

    Examples
    --------
    >>> formula = read_formula(r"\frac{\|w\|^2}{h} + h \sum_{t=1}^n \frac1t", Vocabulary(["h", "n"]))
    >>> formula.expression, formula.exact
    (h*log(n) + ‖w‖**2/h, False)
    >>> print(formula.readings[-1])
    ‖w‖ is read as a positive constant.
    """
    return _read(
        formula, vocabulary or Vocabulary(), sympy.Integer(hidden) if isinstance(hidden, int) else hidden, latex
    )


def parse_bound(bound: object, vocabulary: Vocabulary | None = None) -> Expr:
    r"""Read a bound. A label such as ``R \lesssim`` is dropped.

    Parameters
    ----------
    bound
        Plain text, LaTeX, a number or SymPy. An order up to logarithms is refused, since the result cannot show it.
    vocabulary
        The variables, macros and definitions. By default every symbol is a positive constant.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> parse_bound(r"R \lesssim h^4 + \frac{1}{nh^d}")
    h**4 + 1/(h**d*n)
    """
    return _read(bound, vocabulary or Vocabulary(), None).expression


def parse_name(text: object, macros: Macros | None = None) -> str:
    r"""Read the name of one symbol, or of one opaque part.

    Parameters
    ----------
    text
        The name, in plain text or LaTeX. A plain name keeps its spelling.
    macros
        The authors' macros.

    Returns
    -------
    str

    Examples
    --------
    >>> parse_name("lam"), parse_name(r"\varepsilon"), parse_name(r"\|w_n\|")
    ('lam', 'epsilon', '‖w_n‖')
    """
    if isinstance(text, sympy.Symbol):
        return str(text)
    if isinstance(text, str | Source):
        name = str(text).strip()
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*", name) and name not in FUNCTIONS:
            return name
        with contextlib.suppress(InputError):
            (chain, *others) = split_chains(require_text(name), macros)
            side = text if isinstance(text, Source) else chain.sides[0]
            if not others and not chain.links:
                return _name_of(side)
    hint = " A macro needs the preamble that defines it." if isinstance(text, str) and "\\" in text else ""
    raise InputError(f"Expected the name of a symbol, such as N, h1 or alpha; got {reprlib.repr(text)}.{hint}")


def _name_of(side: Source) -> str:
    if (name := opaque.whole_name(side)) and name.stem not in FUNCTIONS:
        return canonical_name(name.text)
    symbol = _formula(side, Vocabulary(), None).expression
    if not symbol.is_Symbol or not (side.text.startswith(("|", r"\lvert", "`")) or not symbol.name.isidentifier()):
        raise InputError("This is not a name.")
    return str(symbol.name)


def mentions(text: str | Source, macros: Macros | None = None) -> frozenset[str]:
    r"""The names in any text, whether or not it can be read as a formula.

    Parameters
    ----------
    text
        Plain text, LaTeX, or a side of a `Chain`.
    macros
        The authors' macros.

    Returns
    -------
    frozenset of str
        Canonical names. A letter in a font of its own has that as a suffix, as in ``F_cal``.

    Examples
    --------
    >>> sorted(mentions(r"\sup_{f \in \mathcal F} f(x_n)"))
    ['F_cal', 'f', 'n', 'x_n']
    """
    sides = [text] if isinstance(text, Source) else [s for chain in split_chains(text, macros) for s in chain.sides]
    with bounded_depth():
        return frozenset[str]().union(*map(names_in, sides))


def hides_constant(formula: object) -> bool:
    """Whether text fixes its value only up to a constant factor.

    Parameters
    ----------
    formula
        A tuning, as text or as a side of a `Chain`. Anything else hides nothing.

    Returns
    -------
    bool

    Examples
    --------
    >>> hides_constant("O(log n)"), hides_constant("N ≍ log n"), hides_constant("N = log n")
    (True, True, False)
    """
    if isinstance(formula, Source):
        return bool(ORDER.search(formula.text))
    if not isinstance(formula, str):
        return False
    chain = split_chains(formula)[0]
    return any(map(hides_constant, chain.sides)) or any(_SIGNS.get(x.sign, x.sign) != "=" for x in chain.links)


def _relation(left: Expr, sign: str, right: Expr) -> Relation:
    return Relation(right, _FLIPPED[sign], left) if sign in _FLIPPED else Relation(left, sign, right)


def _note_whole(member: Source, vocabulary: Vocabulary) -> None:
    if opaque.whole_name(member):
        vocabulary.integers |= mentions(member)
    else:
        vocabulary._found.on_grids[spelled(member)] = mentions(member)


def _listed(link: Link, vocabulary: Vocabulary) -> list[Relation]:
    """The range of {1, ..., n}, or of a grid such as {1, 1/2, ..., 1/n}, which may run either way."""
    texts = [text.strip() for text in spans.split_at(spans.inside(link.right.text), (",",))]
    refusal = InputError(f"Expected an interval, such as (0, 1]; got {reprlib.repr(link.right.text)}.")
    if texts.count(r"\dots") != 1 or texts[0] == r"\dots":
        raise refusal
    is_open = texts[-1] in (r"\dots", r"\infty")
    items = [parse_bound(link.right.part(text), vocabulary) for text in texts if text not in (r"\dots", r"\infty")]
    first, last = items[0], items[-1]
    if texts[1] != r"\dots":
        step = sympy.expand(items[1] - first)
    else:
        # With no step shown, each symbol is taken to be large, as n is in {n, ..., 1} and in {1/n, ..., 1}.
        rise = (last - first).subs(dict.fromkeys((last - first).free_symbols, _LARGE))
        step = -sympy.S.One if rise.is_negative and (first.is_number or last.is_number) else sympy.S.One
    # Across a gap that is a growing factor, as in {1, n, n^2, ...}, the range would overstate what can be chosen.
    if not (step.is_positive or step.is_negative) or not (step.is_number or first == 0 or (step / first).is_number):
        raise refusal
    if step.is_integer and sympy.denom(first) == 1 and sympy.denom(last).is_number:
        _note_whole(link.left, vocabulary)
    shown_steps = (later - earlier for earlier, later in itertools.pairwise(items[: texts.index(r"\dots")]))
    if abs(step) != 1 or any(abs(item) != 1 for item in shown_steps):
        shown = spelled(link.right)
        vocabulary._found.on_grids[spelled(link.left)] = mentions(link.left)
        vocabulary.readings.append(Reading("chain", shown, f"The grid {shown} is read as the whole of its range."))
    member = parse_bound(link.left, vocabulary)
    pairs = [(first, member)] if is_open else [(first, member), (member, last)]
    return [Relation(a, "<=", b) if step.is_positive else Relation(b, "<=", a) for a, b in pairs]


def _membership(link: Link, vocabulary: Vocabulary) -> list[Relation]:
    """h ∈ (0, 1] as two inequalities, and N ∈ [n] or N ∈ {1, ..., n} likewise."""
    text = link.right.text
    if text.startswith(r"\{") and spans.inside(text) != text:
        return _listed(link, vocabulary)
    if _WHOLE_NUMBERS.match(text):
        _note_whole(link.left, vocabulary)
    if _WITH_ZERO.fullmatch(text) and opaque.whole_name(link.left):
        vocabulary.signed |= mentions(link.left)
    if _EVERY_NUMBER.fullmatch(text):
        return (
            [] if not _WHOLE_NUMBERS.match(text) else [Relation(sympy.S.One, "<=", parse_bound(link.left, vocabulary))]
        )
    ends = spans.split_at(spans.inside(text), (",",))
    if text.startswith("[") and len(ends) == 1:
        ends = ["1", *ends]
    if spans.inside(text) == text or (len(ends) != 2) != (r"\dots" in ends):
        raise InputError(f"Expected an interval, such as (0, 1]; got {reprlib.repr(text)}.")
    member = parse_bound(link.left, vocabulary)
    relations = [Relation(parse_bound(link.right.part(ends[0]), vocabulary), "<" if text[0] == "(" else "<=", member)]
    if ends[-1].strip().lstrip("+") not in (r"\infty", r"\dots"):
        upper = parse_bound(link.right.part(ends[-1]), vocabulary)
        relations.append(Relation(member, "<" if text[-1] == ")" else "<=", upper))
    return relations


def _is_only_an_order(side: Formula, vocabulary: Vocabulary) -> bool:
    is_estimated = not side.exact and not vocabulary.keep_parts and not vocabulary.keep_orders
    return is_estimated or any(reading.kind == "order" for reading in side.readings)


def _states_a_constant(link: Link, sides: tuple[Formula, Formula], vocabulary: Vocabulary) -> bool:
    """A limit does, and so does a main term beside an order. For a tuning, ∼ seldom means more than ≍."""
    if link.sign in ("sim", "approx"):
        return vocabulary.tuned.isdisjoint(mentions(link.left) | mentions(link.right))
    if "~" in link.sign:
        return link.sign == "~" and link.written in ARROWS
    mains = (side.marked.subs(dict.fromkeys(side.marked.atoms(sympy.Dummy), 0)) for side in sides if side.orders)
    return any(side.is_leading for side in sides) or any(main.is_finite and main != 0 for main in mains)


def _check_is_one_statement(chain: Chain) -> None:
    """Two conditions with only a space or ∧ between them look like one chain, as h > 0 nh <= 1 does."""
    for before, after in itertools.pairwise(chain.links):
        middle = before.right
        pieces = {piece for _, piece in spans.pieces(middle.text)}
        is_repeated = not names_in(middle).isdisjoint(names_in(before.left) | names_in(after.right))
        has_seam = bool(pieces & {r"\,", "~"}) or middle.text[:1].isdigit()
        turns = {before.sign[0], after.sign[0]} == {"<", ">"}
        if turns or pieces & {r"\wedge", r"\vee"} or _IDLE_FACTOR.match(middle.text) or (is_repeated and has_seam):
            raise InputError(
                f"'{chain.spelled}' could be one chain or two conditions. Give one comparison at a time, with commas "
                "between them."
            )


def relations_of(chain: Chain, vocabulary: Vocabulary) -> list[Relation]:
    """The relations of one statement. One before O(...), Ω(...) or Θ(...) holds up to a constant."""
    _check_is_one_statement(chain)
    relations = []
    for link in chain.links:
        if link.written in (r"\in", "∈"):
            relations += _membership(link, vocabulary)
            continue
        if link.sign == "other":
            raise InputError(f"Expected a comparison such as <= or ≲; got {reprlib.repr(link.written)}.")
        if reason := marks.qualification(link):
            raise InputError(f"'{chain.spelled}' is no plain comparison. {reason}")
        if link.right.text == r"\infty" and link.sign in ("<", "<="):
            continue
        left, right = (_formula(side, vocabulary, None) for side in (link.left, link.right))
        smaller = link.right if link.sign.startswith(">") else link.left
        if (size := _ABSOLUTE.fullmatch(smaller.text)) and opaque.whole_name(smaller.part(size[1])):
            vocabulary.signed |= mentions(smaller.part(size[1]))
        sign = _SIGNS.get(link.sign, link.sign)
        is_negligible = link.sign in ("<<", ">>")
        if is_negligible and MUCH_LESS not in vocabulary.readings:
            vocabulary.readings.append(MUCH_LESS)
        if right.order:
            sign = {"<": "<~", ">": ">~"}.get(sign[0], _ORDER_SIGNS[right.order])
        elif sign == "=" and right.from_above and "O" in right.orders and not vocabulary.keep_orders:
            raise InputError("An equation with O(...) inside a side fixes no order. Write it with ≲ or ≍.")
        elif _is_only_an_order(left, vocabulary) or _is_only_an_order(right, vocabulary):
            sign = {"<": "<~", ">": ">~"}.get(sign[0], "~")
        relation = _relation(left.expression, sign, right.expression)
        drops_constant = "~" in sign and _states_a_constant(link, (left, right), vocabulary)
        relations.append(dataclasses.replace(relation, is_negligible=is_negligible, drops_constant=drops_constant))
    return relations


def parse_relations(text: object, vocabulary: Vocabulary | None = None) -> list[Relation]:
    """Read a comparison, a chain such as ``1 <= c <= 2``, or several with commas between them.

    Parameters
    ----------
    text
        Plain text, LaTeX or a SymPy relation. ``h ∈ (0, 1]`` gives two relations, and so does ``h, g ≤ 1``.
    vocabulary
        The variables, macros and definitions.

    Returns
    -------
    list of Relation

    Examples
    --------
    >>> parse_relations("d >= 1")
    [Relation(left=1, sign='<=', right=d)]
    """
    vocabulary = vocabulary or Vocabulary()
    if isinstance(text, sympy.Rel) and text.rel_op != "!=":
        return [_relation(vocabulary.adopt(text.lhs), text.rel_op.replace("==", "="), vocabulary.adopt(text.rhs))]
    chains = distributed(split_chains(require_text(text), vocabulary.macros), vocabulary)
    if not all(chain.links and all(side.text for side in chain.sides) for chain in chains):
        raise InputError(f"Expected a comparison, such as 'alpha > 0' or '2 <= N <= n'; got {reprlib.repr(text)}.")
    return _all_relations(chains, vocabulary)
