"""Words among the mathematics: which text is prose, and which is a name."""

import re

from besovicl._core.errors import InputError
from besovicl.formula.names import FUNCTIONS, GREEK
from besovicl.formula.tex import Atom

# Words that open a remark or a condition, and are never the name of a quantity.
OPENERS = frozenset([
    "all", "almost", "and", "any", "as", "assuming", "at", "because", "by", "choose", "choosing", "every", "for",
    "forall", "from", "given", "hence", "holds", "if", "in", "let", "on", "or", "otherwise", "provided", "set",
    "setting", "since", "so", "subject", "such", "take", "taking", "then", "thus", "under", "uniformly", "using",
    "when", "whenever", "where", "which", "whp", "with", "yields", "gives", "unless", "except", "while", "but",
])  # fmt: skip
# Words that are prose even when they stand alone in \text.
_LONE_WORD = re.compile(
    r"is|are|be|to|equals|always|suffices|holds|fails|even|odd|large|small|[a-z]{5,}ly"
    r"|between|above|below|exceeding|here|pick|picking|select|fix|put|use|assume|suppose"
    r"|grows|increases|decreases|diverges|vanishes|shrinks|decays"
)
_ABBREVIATION = re.compile(r"(?:[a-z]\.){2,4}|(?:[a-z]\.){1,3}[a-z]\b")
_ALTERNATIVE = re.compile(
    r"(?i)\b(?:or|either|unless|except|not|neither|nor|without(?! loss)|never|no|avoid\w*|outside"
    r"|fails?|violated|false|even if|in particular)\b"
)
_DENIAL = r"\b(?:not?|but|without|including|keeping)\b"
_IGNORES_LOGS = re.compile(rf"(?i)\b(?:up to|ignor|omit|hid|modulo|suppress|neglect)(?:(?!{_DENIAL}).)*log")
_COUNTED_LOGS = re.compile(r"(?i)(?:sub|iterated|doubl[ey]|log|single|\bone|\btwo|\bnot up to)[- ]*log")
_IGNORES_CONSTANTS = re.compile(
    r"(?i)\b(?:(?:up to|ignor|omit|hid|modulo|suppress|neglect)[a-z ]*(?:constant|factor of)"
    r"|(?:leading|first)[- ]order)"
)
# Words that say when or why a statement holds, and leave it as exact as it is written.
_PLAIN_WORDS = OPENERS | frozenset([
    "a", "an", "the", "that", "this", "is", "are", "be", "of", "to", "we", "it", "have", "get", "obtain", "each",
    "probability", "least", "high", "surely", "expectation", "here", "implies", "therefore", "follows", "lemma",
    "theorem", "inequality", "definition", "assumption", "positive", "constant", "constants", "optimal", "best",
    "optimizing", "optimising", "minimizing", "minimising", "over", "choice", "large", "small", "enough",
    "sufficiently", "eventually", "w", "p", "h", "s", "i", "e",
])  # fmt: skip
_MARK = "\\text{"


def words(text: str, position: int) -> Atom:
    """Prose as one atom."""
    return Atom(_MARK + " ".join(re.sub(r"[\\{}$]", " ", text).split()) + "}", position)


def is_words(atom: Atom) -> bool:
    return atom.text.startswith(_MARK)


def words_of(atom: Atom) -> str:
    return atom.text[len(_MARK) : -1]


def unspaced(text: str) -> str:
    """The contents of \\text or \\mathrm with single spaces, and without those of 'm a x'."""
    if all(len(piece) == 1 for piece in text.split()):
        text = "".join(piece if piece != "\\" else " " for piece in text.split())
    return " ".join(re.sub(r"~|\\[ ,;:]|\\q?quad", " ", text).split())


def opens_remark(text: str) -> bool:
    first = text.lower().split()[0] if text.split() else ""
    return first.strip(",:") in OPENERS or first.startswith("(") or bool(_ABBREVIATION.match(first))


def is_alternative(text: str) -> bool:
    """Whether these words deny the statement after them, or offer it as one case of several."""
    return bool(_ALTERNATIVE.search(text))


def ignores_logs(text: str) -> bool:
    """Whether these words leave the powers of logarithms open, as 'up to log factors' does."""
    is_said = bool(_IGNORES_LOGS.search(text))
    if is_said and _COUNTED_LOGS.search(text):
        raise InputError(f"'{text}' is not read. Write the factor out, as in log(log(n))^2.")
    return is_said


def ignores_constants(text: str) -> bool:
    return bool(_IGNORES_CONSTANTS.search(text)) and not is_alternative(text)


def is_plain(text: str) -> bool:
    """Whether all of these words are known not to weaken a statement, as 'approximately' does."""
    return _PLAIN_WORDS.issuperset(re.findall(r"[^\W\d_]+", text.lower()))


def qualifies(text: str) -> bool:
    """Whether these words do more than add the statement after them to those before, as 'if' and 'or' do."""
    return is_alternative(text) or bool(re.search(r"(?i)\b(?:if|when|whenever|implies|provided)\b", text))


def is_prose(text: str, *, in_text_mode: bool) -> bool:
    name = text.replace(" ", "")
    if name in FUNCTIONS or name in ("argmin", "argmax", "limsup", "liminf"):
        return False
    return opens_remark(text) or (in_text_mode and (" " in text or bool(_LONE_WORD.fullmatch(text))))


def bare_remark(text: str) -> int:
    """The length of the prose at the start of `text`, typed with no \\text around it; 0 if there is none."""
    first = re.match(rf"(?:{_ABBREVIATION.pattern}|[A-Za-z]+)(?=[\s,.:]|$)", text)
    # Two letters, as in 'at', are as likely to be a product.
    if not first or not opens_remark(first[0]) or (len(first[0]) < 3 and not re.match(r"if |as \w+ *(?:->|→)", text)):
        return 0
    end = first.end()
    while following := re.compile(r"\s+([a-z]{2,})(?=[\s,.:]|$)").match(text, end):
        word = following[1]
        if word in GREEK or word in FUNCTIONS or not re.search("[aeiouy]", word):
            break
        end = following.end()
    return end
