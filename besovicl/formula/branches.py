"""Which definitions of a preamble TeX would make: conditionals, groups, comment environments and \\endinput."""

import re
from collections.abc import Iterator

from besovicl.formula.preamble import Declaration, declarations

_EVENT = re.compile(
    r"\\newif\s*\\if(?P<new>[A-Za-z@]+)"
    r"|\\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+)\*?\}"
    r"|\\(?P<word>[A-Za-z@]+)(?P<argument>(?=\s*\{))?|\\.|(?P<brace>[{}])|(?P<dollar>\$)",
    re.DOTALL,
)
_SETTING = re.compile(r"\\([A-Za-z@]+)(true|false)(?![A-Za-z@])")
_UNREAD = frozenset(["comment", "verbatim", "Verbatim", "lstlisting", "minted", "filecontents"])


class _State:
    """Each open conditional is True, False, or None where its outcome is not known."""

    def __init__(self) -> None:
        self.switches: dict[str, bool | None] = {"true": True, "false": False}
        self.branches: list[bool | None] = []
        self.unknown: set[str] = set()  # Switches that a macro may set, or that are given another meaning.
        self.groups = 0
        self.in_formula = False
        self.unread = ""
        self.goes_on: bool | None = True

    @property
    def is_run(self) -> bool | None:
        if self.unread or self.goes_on is False or False in self.branches:
            return False
        return None if self.groups or self.in_formula or self.goes_on is None or None in self.branches else True

    def pass_over(self, text: str) -> None:
        for event in _EVENT.finditer(text):
            if self.unread:
                self.unread = "" if event.group("edge", "environment") == ("end", self.unread) else self.unread
            elif event["word"]:
                self._command(event["word"], has_argument=event["argument"] is not None)
            elif self.is_run is False:
                continue
            elif event["dollar"]:
                self.in_formula = not self.in_formula
            elif event["new"]:
                self.switches[event["new"]] = False
            elif event["environment"] in _UNREAD and event["edge"] == "begin":
                self.unread = event["environment"]
            elif event["environment"] == "document":
                self.goes_on = self.goes_on and event["edge"] == "begin"
            elif event["edge"] or event["brace"]:
                self._group(opens=event["edge"] == "begin" or event["brace"] == "{")

    def _group(self, *, opens: bool) -> None:
        self.groups = max(self.groups + (1 if opens else -1), 0)

    def _command(self, word: str, *, has_argument: bool) -> None:
        # \iftoggle{...} and its kin take their branches as arguments, which count as groups.
        if word.startswith("if") and word != "iff" and (word[2:] in self.switches or not has_argument):
            self.branches.append(None if word[2:] in self.unknown else self.switches.get(word[2:]))
        elif word == "else" and self.branches and self.branches[-1] is not None:
            self.branches[-1] = not self.branches[-1]
        elif word == "fi" and self.branches:
            self.branches.pop()
        elif self.is_run is False:
            return
        elif word == "endinput":
            self.goes_on = False if self.is_run else None
        elif word in ("begingroup", "bgroup", "endgroup", "egroup"):
            self._group(opens=word.startswith("b"))
        elif (setting := _SETTING.fullmatch(f"\\{word}")) and setting[1] in self.switches:
            self.switches[setting[1]] = setting[2] == "true" if self.is_run else None


def made(text: str) -> Iterator[tuple[Declaration, bool]]:
    """Each definition that TeX may make, and whether it is surely made and stays in force."""
    state, position = _State(), 0
    for found in declarations(text):
        state.pass_over(text[position : found.start])
        position = found.end
        if state.is_run is not False:
            state.unknown |= {name for name, _ in _SETTING.findall(text, found.start, found.end)}
            state.unknown.add(found.name.removeprefix(r"\if"))
            yield found, bool(state.is_run)
