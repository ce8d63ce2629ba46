"""A chained remark as simple statements, so that A = B = √n ≥ 1 defines both names and keeps its inequality."""

import dataclasses
import itertools

from besovicl._core.errors import InputError, LimitError
from besovicl.formula import spans
from besovicl.formula.chains import Chain, Link
from besovicl.formula.definitions import call_of
from besovicl.formula.links import EQUALITIES, declared, of_links, order_sign, tuned_in, variable
from besovicl.formula.opaque import whole_name
from besovicl.formula.parser import mentions, read_formula
from besovicl.formula.source import Source
from besovicl.formula.vocabulary import Vocabulary

_ASSIGNMENTS = (r"\leftarrow", r"\gets")
_WRITTEN = {"=": "=", "~": r"\asymp", "<~": r"\lesssim", "<<": r"\ll", ">>": r"\gg"}


def is_readable(side: Source, vocabulary: Vocabulary) -> bool:
    try:
        read_formula(side, vocabulary.copy())
    except LimitError:
        raise
    except InputError:
        return False
    return True


def _is_named(side: Source) -> bool:
    return bool(whole_name(side) or (call_of(side) and not order_sign(side)))


def _directed(link: Link, vocabulary: Vocabulary) -> Link:
    """h = Ω(x), h = o(x) and nh = O(1) are limits on the tuning, and no equations."""
    if link.written in _ASSIGNMENTS and whole_name(link.left):
        return dataclasses.replace(link, sign="=")
    sign = order_sign(link.right)
    if link.sign not in EQUALITIES or sign in ("", "~") or not tuned_in(link.left, vocabulary):
        return link
    if _is_named(link.left) and (sign == "<~" or not variable(link.left, vocabulary.tuned)):
        return link
    if sign in ("<<", ">>"):
        inner = link.right.part(spans.inside(link.right.text[link.right.text.index("(") :]))
        return dataclasses.replace(link, sign=sign, written=_WRITTEN[sign], right=inner)
    return dataclasses.replace(link, sign=sign)


def _says_more(link: Link, known: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether the right side is a better value than the left. That of 4L ≍ L is not, and that of ‖u‖ ≍ √n is."""
    if EQUALITIES[link.sign] == "=" and not order_sign(link.right):
        return True
    if not is_readable(link.left, vocabulary):
        return True
    left, right, variables = mentions(link.left), mentions(link.right), declared(vocabulary)
    is_explicit = left <= known | right | variables and bool(left & variables)
    return bool(left) and bool(right & variables) and not is_explicit


def _joined(links: list[Link]) -> Link:
    """One link from the first side of a run of equations to its last."""
    if len(links) == 1:
        return links[0]
    between = {order_sign(link.right) for link in links[:-1]} - {""}
    is_exact = not between and all(EQUALITIES[link.sign] == "=" for link in links)
    sign = "=" if is_exact else "~" if between <= {"~"} else "<~"
    return dataclasses.replace(links[0], sign=sign, written=_WRITTEN[sign], right=links[-1].right)


def _name_first(link: Link, known: frozenset[str], vocabulary: Vocabulary) -> Link:
    """√n = B as B = √n."""
    subjects = (known - declared(vocabulary)) | vocabulary.tuned
    is_backwards = not _is_named(link.left) and not order_sign(link.left) and variable(link.right, subjects)
    if link.sign == "=:":
        return dataclasses.replace(link, left=link.right, sign="=", right=link.left, written="=")
    if link.sign in EQUALITIES and is_backwards:
        return dataclasses.replace(link, left=link.right, right=link.left)
    return link


def _equations(run: list[Link], known: frozenset[str], vocabulary: Vocabulary) -> list[Link]:
    """Each side up to the best value is set equal to that value. The links after it stay as they are."""
    further = itertools.takewhile(lambda link: link.sign != "=:" and _says_more(link, known, vocabulary), run[1:])
    count = 1 + len(list(further))
    links = [_joined(run[start:count]) for start in range(count)]
    rest = _equations(run[count:], known, vocabulary) if run[count:] else []
    return [_name_first(link, known, vocabulary) for link in links] + rest


def _is_opaque(side: Source, vocabulary: Vocabulary) -> bool:
    return not is_readable(side, vocabulary) or bool(read_formula(side, vocabulary.copy()).parts)


def _with_estimate(links: tuple[Link, ...], vocabulary: Vocabulary) -> tuple[Link, ...]:
    """B = ‖w‖² ≤ √n as B = O(√n). The norm would be taken for a constant, though the text lets it grow."""
    if len(links) < 2 or links[0].sign not in EQUALITIES or not links[1].sign.startswith("<"):
        return links
    first, second, *rest = links
    is_name = whole_name(first.left) and not variable(first.left, declared(vocabulary))
    if (
        not is_name
        or mentions(second.right).isdisjoint(declared(vocabulary))
        or not _is_opaque(first.right, vocabulary)
    ):
        return links
    return dataclasses.replace(first, right=second.right.part(f"O({second.right})")), second, *rest


def simple_statements(remark: Chain, known: frozenset[str], vocabulary: Vocabulary) -> list[Chain]:
    """The remark as single equations and runs of other relations. No link is lost."""
    statements: list[Chain] = []
    links = (_directed(link, vocabulary) for link in _with_estimate(remark.links, vocabulary))
    for kind, group in itertools.groupby(links, lambda link: "=" if link.sign in EQUALITIES else link.sign == "other"):
        run = list(group)
        if kind == "=":
            statements += [of_links(remark, link) for link in _equations(run, known, vocabulary)]
        elif kind:
            statements += [of_links(remark, link) for link in run]
        else:
            statements.append(of_links(remark, *run))
    return statements or [remark]
