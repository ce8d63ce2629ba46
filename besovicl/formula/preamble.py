"""The macro definitions in a piece of LaTeX. Nothing is run: a body is only ever text to put in a macro's place."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from besovicl.formula.tex import atoms_of

_NEW_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd")
_DOCUMENT_COMMANDS = tuple(f"{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare"))
_DEFS = ("def", "gdef", "edef", "xdef")
_OTHERS = ("let", "DeclareMathOperator", "DeclarePairedDelimiter", "DeclarePairedDelimiterX")
_ONLY_NEW = ("newcommand", "newrobustcmd", "NewDocumentCommand")
DEFINER = re.compile(rf"\\({'|'.join(_NEW_COMMANDS + _DOCUMENT_COMMANDS + _DEFS + _OTHERS)})(?![A-Za-z@])\s*\*?")
_COMMAND = r"\\[A-Za-z@]+|\\."
# The commands of a body that computes or draws something, rather than abbreviating a formula.
_PROGRAMMING = re.compile(
    r"@|\\(?:if(?!f\b)[a-z]*|If[A-Za-z]+|csname|expandafter|mathpalette|[hvs]box|setbox|raisebox|rotatebox|scalebox"
    r"|resizebox|ooalign|vcenter|tikz|futurelet|def|mathaccent|mathchar)(?![A-Za-z])"
)
# Ways to change a macro that are recognised but not followed, by its name or by the command itself.
CHANGE = re.compile(
    r"\\(?:[gex]?def|let|(?:re)?newcommand)\s*\\csname\s*([A-Za-z@]+)\s*\\endcsname"
    r"|\\(?:cs[gex]?(?:def|appto|preto)|cslet(?:cs)?|csundef|@namedef)\s*\{([A-Za-z@]+)\}"
    r"|\\(?:[gex]?(?:appto|preto)(?:cmd)?|x?patchcmd|g@addto@macro|(?:Renew|Declare)CommandCopy|(?:Global)?LetLtxMacro"
    r"|renewrobustcmd|letcs|g?undef)\*?\s*\{?\s*\\([A-Za-z@]+)"
)
_HOOK = re.compile(r"\\(?:AtBeginDocument|AtEndPreamble|AfterEndPreamble)\s*\{")


@dataclass(frozen=True)
class Macro:
    """A body with #1 to #9 in it, and how its arguments are written."""

    body: tuple[str, ...]
    # For each argument, the tokens that end it; none for an ordinary argument.
    endings: tuple[tuple[str, ...], ...] = ()
    # What stands between the name and the first argument, as the bracket in \def\pair(#1,#2){...}.
    opening: tuple[str, ...] = ()
    # The value of a first argument that is optional.
    default: tuple[str, ...] | None = None
    # A paired delimiter may be followed by a star or a size.
    sized: bool = False
    # What \let copies from TeX itself is not expanded again.
    primitive: bool = False
    programmed: bool = False
    # Which of its definitions is in force cannot be told without running TeX.
    unsettled: bool = False


@dataclass(frozen=True)
class Declaration:
    """One definition, and where it stands. `meaning` is a macro, or for \\let the command that is copied."""

    name: str
    meaning: Macro | str
    only_if_new: bool
    start: int
    end: int
    # Whether its body is expanded where it is defined, as that of \edef is.
    expands: bool = False
    # Whether LaTeX stops with an error, and keeps the old meaning, if there is one.
    must_be_new: bool = False


class _Malformed(Exception):
    pass


def _tokens(text: str) -> tuple[str, ...]:
    # Line breaks in a body would shift the line numbers of the text that it is put into.
    return tuple(" " if atom.text.isspace() else atom.text.replace("\n", " ") for atom in atoms_of(text))


def _macro(body: str, count: int = 0, default: str | None = None, *, sized: bool = False) -> Macro:
    return Macro(
        _tokens(body),
        endings=((),) * count,
        default=None if default is None else _tokens(default),
        sized=sized,
        programmed=bool(_PROGRAMMING.search(body)),
    )


def _brace_pairs(text: str) -> dict[int, int]:
    pairs, opened = {}, []
    for match in re.finditer(r"\\.|[{}]", text, re.DOTALL):
        if match[0] == "{":
            opened.append(match.start())
        elif match[0] == "}" and opened:
            pairs[opened.pop()] = match.start()
    return pairs


class _Definitions:
    def __init__(self, text: str) -> None:
        self.text, self.position, self.closing = text, 0, _brace_pairs(text)

    def take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(rf"\s*+(?:{pattern})", re.DOTALL).match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def require(self, pattern: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise _Malformed

    def argument(self) -> str:
        token = self.require(rf"({_COMMAND}|[^}}])")[1]
        if token != "{":
            return token
        start = self.position
        if start - 1 not in self.closing:
            raise _Malformed
        self.position = self.closing[start - 1] + 1
        return self.text[start : self.position - 1]

    def count(self) -> int:
        match = self.take(r"\[\s*([0-9])\s*\]")
        return int(match[1]) if match else 0

    def meaning(self, definer: str) -> Macro | str:
        if definer == "let":
            return self.require(rf"=?\s*({_COMMAND}|.)")[1]
        if definer in _DEFS:
            return self._def()
        if definer in _DOCUMENT_COMMANDS:
            return self._document_command()
        if definer == "DeclareMathOperator":
            return _macro(rf"\operatorname{{{self.argument()}}}")
        if definer.startswith("DeclarePairedDelimiter"):
            has_body = definer.endswith("X")
            count = self.count() if has_body else 1
            left, right = self.argument(), self.argument()
            inside = self.argument() if has_body else "#1"
            return _macro(rf"\left{left} {inside}\right{right} ", count, sized=True)
        count = self.count()
        default = self.take(r"\[((?:[^\]{}]|\{[^{}]{0,200}\}){0,200})\]") if count else None
        return _macro(self.argument(), count, default[1] if default else None)

    def _def(self) -> Macro:
        parameters = self.require(r"([^{}]{0,100})(?=\{)")[1]
        opening, *endings = (_tokens(part.strip()) for part in re.split("#[1-9]", parameters))
        macro = _macro(self.argument())
        return Macro(macro.body, tuple(endings), opening, programmed=macro.programmed)

    def _document_command(self) -> Macro:
        signature = re.fullmatch(r"(?:O\{([^{}]*)\})?(m{0,8})", re.sub(r"\s", "", self.argument()))
        if not signature:
            self.argument()
            return Macro((), unsettled=True)
        return _macro(self.argument(), len(signature[2]) + (signature[1] is not None), signature[1])


def declarations(text: str) -> Iterator[Declaration]:
    """The definitions in text without comments, in order. One that is malformed is passed over."""
    reader = _Definitions(text)
    while found := DEFINER.search(text, reader.position):
        reader.position = found.end()
        try:
            name = reader.argument().strip()
            meaning = reader.meaning(found[1])
        except _Malformed:
            reader.position = found.end()
            continue
        if re.fullmatch(_COMMAND, name):
            only_if_new, expands = found[1].lower().startswith("provide"), found[1] in ("edef", "xdef")
            yield Declaration(
                name, meaning, only_if_new, found.start(), reader.position, expands, found[1] in _ONLY_NEW
            )


def unfollowed_changes(text: str) -> Iterator[tuple[str, int]]:
    """Each macro that may be changed other than by a plain definition, and where in the text that takes effect."""
    for change in CHANGE.finditer(text):
        yield "\\" + next(filter(None, change.groups())), change.start()
    found = list(declarations(text))
    counts = Counter(item.name for item in found)
    last_uses = {command[0]: command.start() for command in re.finditer(_COMMAND, text)}
    closing = _brace_pairs(text)
    document = text.find(r"\begin{document}")
    for hook in _HOOK.finditer(text):
        delayed = declarations(text[hook.end() : closing.get(hook.end() - 1, hook.end())])
        yield from ((item.name, document if document >= 0 else len(text)) for item in delayed if counts[item.name] > 1)
    for setter in (item for item in found if last_uses.get(item.name, 0) >= item.end):
        body = "".join(setter.meaning.body) if isinstance(setter.meaning, Macro) else ""
        yield from ((item.name, last_uses[setter.name]) for item in declarations(body))
