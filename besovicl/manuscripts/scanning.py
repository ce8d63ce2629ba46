"""One TeX file as a sequence of definitions, inclusions and displays. Nothing in it is run."""

import bisect
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from besovicl.formula.branches import made
from besovicl.formula.preamble import unfollowed_changes
from besovicl.manuscripts.comments import end_of_branch, visible_text

_DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray)\*?"
_WITH_COLUMNS = ("alignat", "IEEEeqnarray")
_TOKEN = re.compile(r"\\(begin|end)\s*\{([A-Za-z*]+)\}|\\[A-Za-z@]+|\\.|\$\$?", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_COMMAND = r"(?:\\[A-Za-z@]+|\\.)"
_ONE_TOKEN = rf"(?:{_COMMAND}|[^\s{{}}])"
_NAMED = rf"\*?\s*(?:\{{\s*(?P<braced>{_COMMAND}|[A-Za-z*]+)\s*\}}|(?P<bare>{_COMMAND}))(?:\s*\[[^\]]{{0,200}}\])*"
# For each way to define something: what stands before its groups, and how many groups follow.
_DEFINITIONS = {
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd DeclareMathOperator": (_NAMED, 1),
    "newenvironment renewenvironment DeclarePairedDelimiter": (_NAMED, 2),
    "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand": (_NAMED, 2),
    "DeclarePairedDelimiterX": (_NAMED, 3),
    "def gdef edef xdef": (rf"\s*(?P<bare>{_COMMAND})[^{{}}\n]{{0,80}}", 1),
    "let": (rf"\s*(?P<bare>{_COMMAND})\s*=?\s*{_ONE_TOKEN}", 0),
}
_HEADS = {
    f"\\{name}": (re.compile(head), count) for names, (head, count) in _DEFINITIONS.items() for name in names.split()
}
_SPACE = re.compile(r"\s*")
_SINGLE_TOKEN = re.compile(_ONE_TOKEN)
_FILE_NAME = re.compile(r"\s*(?:\[[^\]]{0,200}\])?\s*\{([^{}]{1,500})\}|\s+([^\s{}\\]+)")
_OPENS = rf"\s*(?:\\begin\s*\{{{_DISPLAYS}\}}|\\\[)\s*(?:\\begin\{{(?:aligned|split)\}}\s*)?"
_CLOSES = rf"\s*(?:\\end\{{(?:aligned|split)\}}\s*)?(?:\\end\s*\{{{_DISPLAYS}\}}|\\\])\s*"
_IMPORT = re.compile(r"\*?\s*\{([^{}]{0,500})\}\s*\{([^{}]{1,500})\}")
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom")
_NEW_SWITCH = re.compile(r"\s*\{?\s*\\if([A-Za-z@]+)")
_SETTING = re.compile(r"\\([A-Za-z@]+)(true|false)(?![A-Za-z@])")
_ZERO = re.compile(r"\s*0(?!0)")  # \if0 compares 0 with what follows, and so is another way to write \iffalse.
_ARGUMENT_COUNT = re.compile(r"[^\[#]*(?:\[([1-9])\]|(?:#[1-9])*#([1-9]))\s*")
# A brace that starts a paragraph or follows a sentence or a display. Any other may be the argument of a command.
_BARE_GROUP = re.compile(r"(?:\n\n|[.,:$]|\\\]|\\end\{[^{}]*\})\s*(?P<brace>\{)\s*\Z")
_CONTEXT = 200  # characters of the prose on each side of a display


@dataclass(frozen=True)
class Comment:
    """A `% besovicl:` comment. It is `trailing` if it follows other text on its line."""

    file: str
    line: int
    text: str
    trailing: bool


@dataclass(frozen=True)
class Display:
    """Displayed mathematics that starts on `line`, with the comments on its lines and the prose around it."""

    file: str
    line: int
    text: str
    comments: tuple[Comment, ...]
    before: str
    after: str

    def line_of(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)


@dataclass(frozen=True)
class Definition:
    """One that `is_settled` stands in no group, and in no conditional whose outcome is unknown."""

    text: str
    is_global: bool = False
    is_settled: bool = True


@dataclass(frozen=True)
class Scope:
    """The start or the end of an environment that has definitions of its own."""

    opens: bool


@dataclass(frozen=True)
class Inclusion:
    """A package is read only if it lies beside the manuscript."""

    file: str
    line: int
    name: str
    is_package: bool = False


@dataclass(frozen=True)
class Fault:
    """Something that keeps part of a file from being read. TeX could not typeset a file that is `broken`."""

    file: str
    line: int
    message: str
    broken: bool = True


@dataclass
class Document:
    """What one file's scan leaves for the next: the authors' own ways to open a display, and how far the text is."""

    openers: set[str] = field(default_factory=lambda: {r"\[", "$$"})
    closers: set[str] = field(default_factory=lambda: {r"\]", "$$"})
    wrappers: set[str] = field(default_factory=set)
    environments: set[str] = field(default_factory=set)
    discarders: dict[str, int] = field(default_factory=dict)  # macros that drop this many arguments
    switches: dict[str, bool] = field(default_factory=lambda: {"true": True})  # by what follows \if in their names
    in_preamble: bool = False


Item = Comment | Display | Definition | Scope | Inclusion | Fault


class Scanner:
    def __init__(self, file: str, source: str, document: Document) -> None:
        self._file, self._document = file, document
        self._text, directives = visible_text(source)
        self._pending = directives[::-1]
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self._text))]
        self._position = 0
        self._group_ends: dict[int, int] = {}
        self._unmatched: list[int] = []
        self._environments: list[bool] = []  # for each open one, whether it has definitions
        self._bare_group_ends: list[int] = []  # of the open groups that are among those environments
        self._are_branches_clear = True
        self._else_ends: set[int] = set()  # of each \else whose conditional is true
        self._changes = sorted(unfollowed_changes(self._text), key=lambda change: -change[1])
        self._match_braces()

    @cached_property
    def _settled(self) -> set[int]:
        return {found.start for found, is_sure in made(self._text) if is_sure}

    def _match_braces(self) -> None:
        opened = []
        for match in _BRACE.finditer(self._text):
            if match[0] == "{":
                opened.append(match.start())
            elif match[0] == "}" and opened:
                self._group_ends[opened.pop()] = match.end()
            elif match[0] == "}":
                self._unmatched.append(match.start())
        self._unmatched += opened

    def _line(self, position: int) -> int:
        return bisect.bisect_right(self._line_starts, position)

    def _brace_fault(self, position: int) -> Fault:
        trouble = "is never closed" if self._text[position] == "{" else "closes nothing"
        return Fault(self._file, self._line(position), f"Unbalanced brace: this {self._text[position]} {trouble}.")

    def _comments_before(self, position: int) -> tuple[Comment, ...]:
        comments = []
        while self._pending and self._pending[-1].line_start < position:
            directive = self._pending.pop()
            comments.append(Comment(self._file, self._line(directive.line_start), directive.text, directive.trailing))
        return tuple(comments)

    def _changes_up_to(self, position: int) -> Iterator[Definition]:
        """A macro that is changed in a way that is not followed loses its meaning."""
        while self._changes and self._changes[-1][1] <= position:
            yield Definition(rf"\undef{self._changes.pop()[0]}", is_global=True)

    def items(self) -> Iterator[Item]:
        in_formula = False
        while token := _TOKEN.search(self._text, self._position):
            self._position = token.end()
            word = token[0]
            yield from self._changes_up_to(token.start())
            while self._bare_group_ends and self._bare_group_ends[-1] <= token.start():
                self._bare_group_ends.pop()
                yield from self._leave()
            if word == "$" or (word == "$$" and in_formula):  # In $a$$b$, one formula closes and another opens.
                in_formula ^= word == "$"
            elif word == r"\endinput" or token.groups() == ("end", "document"):
                break
            elif word == r"\documentclass" or token[2] == "document":
                self._document.in_preamble = word == r"\documentclass"
            elif word in _HEADS:
                yield from self._definition(token)
            elif word in _IMPORTS:
                yield from self._comments_before(token.start())
                yield from self._import(token)
            elif word in (r"\input", r"\include", r"\subfile", r"\usepackage", r"\RequirePackage"):
                yield from self._comments_before(token.start())
                yield from self._inclusions(token)
            elif word in self._document.wrappers or word in self._document.openers or self._is_display(token, "begin"):
                in_formula = False
                yield from self._comments_before(self._line_starts[self._line(token.start()) - 1])
                yield from self._display(token)
            elif token[1] == "begin" or word == r"\begingroup":
                self._environments.append(False)
            elif token[1] == "end" or word == r"\endgroup":
                yield from self._leave()
            elif (end := self._end_of_untypeset(word)) > self._position:
                yield from self._comments_before(token.start())
                self._comments_before(end)
                self._position = end
            else:
                self._note_switch(word)
        else:
            self._position = len(self._text)
        yield from self._changes_up_to(self._position)
        yield from (Scope(opens=False) for has_definitions in self._environments if has_definitions)
        yield from self._comments_before(self._position)
        yield from (self._brace_fault(position) for position in self._unmatched[:1] if position < self._position)

    def _leave(self) -> Iterator[Scope]:
        if self._environments and self._environments.pop():
            yield Scope(opens=False)

    def _end_of_untypeset(self, word: str) -> int:
        """The end of a false branch, or of the dropped arguments, that start at this word; or else the word's end."""
        end = self._position
        for _ in range(self._document.discarders.get(word, 0)):
            end = self._group_ends.get(_SPACE.match(self._text, end).end(), end)  # type: ignore[union-attr]
        is_off = word.startswith(r"\if") and self._document.switches.get(word[3:]) is False
        if is_off or end in self._else_ends or (word == r"\if" and _ZERO.match(self._text, end)):
            return self._end_of_branch()
        return end

    def _end_of_branch(self) -> int:
        r"""A macro such as \iftoggle can upset the count of conditionals. Then no more of the file is left out."""
        end = end_of_branch(self._text, self._position) if self._are_branches_clear else len(self._text)
        self._are_branches_clear = self._text.endswith((r"\else", r"\fi"), 0, end) and self._are_branches_clear
        return end if self._are_branches_clear else self._position

    def _note_switch(self, word: str) -> None:
        switches = self._document.switches
        if word == r"\newif" and (name := _NEW_SWITCH.match(self._text, self._position)):
            switches[name[1]], self._position = False, name.end()
        elif (setting := _SETTING.fullmatch(word)) and setting[1] in switches:
            switches[setting[1]] = setting[2] == "true"
        elif word.startswith(r"\if") and switches.get(word[3:]):
            end = self._end_of_branch()
            if self._text.endswith(r"\else", 0, end):
                self._else_ends.add(end)

    def _is_display(self, token: re.Match[str], edge: str) -> bool:
        return token[1] == edge and (token[2] in self._document.environments or bool(re.fullmatch(_DISPLAYS, token[2])))

    def _group(self) -> tuple[int, int] | None:
        """Take the group, or the single token, that comes next. Return where its content starts and ends."""
        start = _SPACE.match(self._text, self._position).end()  # type: ignore[union-attr]
        if start in self._group_ends:
            self._position = self._group_ends[start]
            return start + 1, self._position - 1
        if command := _SINGLE_TOKEN.match(self._text, start):
            self._position = command.end()
            return command.span()
        return None

    def _definition(self, token: re.Match[str]) -> Iterator[Definition | Scope]:
        pattern, count = _HEADS[token[0]]
        head = pattern.match(self._text, self._position)
        if head is None:
            return
        self._position = head.end()
        groups = [self._group() for _ in range(count)]
        bodies = [self._text[slice(*group)] for group in groups if group]
        name, text = head.groupdict().get("braced") or head["bare"], self._text[token.start() : self._position]
        self._note_shorthand(name, "#1".join(bodies))
        self._note_discarder(name, head[0], bodies)
        # A switch that a macro sets, or that is made to mean something else, no longer has a known state.
        for switch in [name.removeprefix(r"\if"), *(setting[1] for setting in _SETTING.finditer(text))]:
            self._document.switches.pop(switch, None)
        is_global = token[0] in (r"\gdef", r"\xdef") or self._text.endswith(r"\global", 0, token.start())
        opening = _BARE_GROUP.search(self._text, max(token.start() - _CONTEXT, 0), token.start())
        if opening and opening.start("brace") in self._group_ends:
            self._bare_group_ends.append(self._group_ends[opening.start("brace")])
            self._environments.append(False)
        if self._environments and not self._environments[-1] and not is_global:
            self._environments[-1] = True
            yield Scope(opens=True)
        yield Definition(text, is_global, token.start() in self._settled)

    def _note_discarder(self, name: str, head: str, bodies: list[str]) -> None:
        r"""Authors often retire a passage with a macro such as \ignore{...}, whose body is empty."""
        self._document.discarders.pop(name, None)
        if len(bodies) == 1 and not bodies[0].strip() and (count := _ARGUMENT_COUNT.fullmatch(head)):
            self._document.discarders[name] = int(count[1] or count[2])

    def _note_shorthand(self, name: str, body: str) -> None:
        r"""Authors often write \be and \ee, or \eq{...}, for a display."""
        if re.fullmatch(_OPENS, body):
            self._document.openers.add(name)
        elif re.fullmatch(_CLOSES, body):
            self._document.closers.add(name)
        elif re.fullmatch(f"{_OPENS}#1{_CLOSES}", body):
            (self._document.wrappers if name.startswith("\\") else self._document.environments).add(name)

    def _inclusions(self, token: re.Match[str]) -> Iterator[Inclusion]:
        if not (match := _FILE_NAME.match(self._text, self._position)):
            return
        self._position = match.end()
        written = match[1] or match[2]
        is_package = "ackage" in token[0]
        for name in written.split(",") if is_package else [written]:
            yield Inclusion(self._file, self._line(token.start()), name.strip().strip('"'), is_package)

    def _import(self, token: re.Match[str]) -> Iterator[Inclusion]:
        if match := _IMPORT.match(self._text, self._position):
            self._position = match.end()
            yield Inclusion(self._file, self._line(token.start()), posixpath.join(match[1].strip(), match[2].strip()))

    def _body(self, opening: re.Match[str]) -> tuple[int, int] | None:
        if opening[0] in self._document.wrappers:
            return self._group()
        if (opening[2] or "").startswith(_WITH_COLUMNS):
            self._group()
        start = self._position
        for token in _TOKEN.finditer(self._text, start):
            if token[0] in self._document.closers or self._is_display(token, "end"):
                self._position = token.end()
                return start, token.start()
            if token[0] in self._document.openers or self._is_display(token, "begin"):
                break  # Displays do not nest.
        return None

    def _stray_brace(self, start: int, end: int) -> int | None:
        opened = []
        for match in _BRACE.finditer(self._text, start, end):
            if match[0] == "{":
                opened.append(match.start())
            elif match[0] == "}":
                if not opened:
                    return match.start()
                opened.pop()
        return opened[0] if opened else None

    def _display(self, opening: re.Match[str]) -> Iterator[Item]:
        body = self._body(opening)
        if body is None:
            yield Fault(self._file, self._line(opening.start()), f"The display opened by {opening[0]} is never closed.")
            return
        start, end = body
        comments = self._comments_before(self._position)
        if (stray := self._stray_brace(start, end)) is not None:
            self._unmatched.clear()  # This place is exact, and the same brace would be blamed again further off.
            yield from comments
            yield self._brace_fault(stray)
            return
        before = self._text[max(opening.start() - _CONTEXT, 0) : opening.start()]
        after = self._text[self._position : self._position + _CONTEXT]
        yield Display(self._file, self._line(start), self._text[start:end], comments, before, after)
