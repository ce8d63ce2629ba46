r"""Follow \input and \include through a manuscript's files, and never out of its folder."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from besovicl._core.errors import InputError, LimitError
from besovicl.manuscripts.scanning import Comment, Definition, Display, Document, Fault, Inclusion, Scanner, Scope

MAX_BYTES = 20_000_000
MAX_INCLUSIONS = 2000
_MAX_DEPTH = 30

Content = Comment | Display | Definition | Scope | Fault


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # Unlike Path.is_file, this is False for a name that the system refuses.


def _text_of(path: Path) -> str:
    """Some editors on Windows save UTF-16, which a mark at the start of the file announces."""
    with path.open("rb") as file:
        is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return path.read_text(encoding="utf-16" if is_wide else "utf-8-sig", errors="replace")


class _Walk:
    def __init__(self, main: Path) -> None:
        self._shown_folder = main.parent
        self._folder = main.parent.resolve()
        self._document = Document()
        self._open: list[Path] = []
        self._packages: set[Path] = set()
        self._bytes = self._inclusions = 0

    def read(self, path: Path, shown: str) -> Iterator[Content]:
        self._bytes += path.stat().st_size
        self._inclusions += 1
        if self._bytes > MAX_BYTES or self._inclusions > MAX_INCLUSIONS:
            raise LimitError(
                f"With {shown} the manuscript is past the limit of {MAX_BYTES:,} bytes or {MAX_INCLUSIONS:,} "
                "inclusions. Referee its parts one at a time."
            )
        source = _text_of(path)
        self._open.append(path)
        for item in Scanner(shown, source, self._document).items():
            if isinstance(item, Inclusion):
                yield from self._package(item) if item.is_package else self._included(item)
            else:
                yield item
        self._open.pop()

    def _places(self, names: list[str]) -> list[Path]:
        """TeX looks beside the main file. Packages for subfiles look beside the file that asks, too."""
        folders = (self._folder, self._open[-1].parent)
        return [Path(os.path.realpath(folder / name)) for folder in folders for name in names if "\0" not in name]

    def _shown(self, path: Path) -> str:
        return (self._shown_folder / path.relative_to(self._folder)).as_posix()

    def _package(self, inclusion: Inclusion) -> Iterator[Content]:
        for path in self._places([f"{inclusion.name}.sty"]):
            if path.is_relative_to(self._folder) and path not in self._packages and _is_file(path):
                self._packages.add(path)
                yield from (item for item in self.read(path, self._shown(path)) if isinstance(item, Definition | Scope))

    def _included(self, inclusion: Inclusion) -> Iterator[Content]:
        def fault(message: str, *, broken: bool = True) -> Fault:
            return Fault(inclusion.file, inclusion.line, message, broken)

        name = inclusion.name
        places = self._places([f"{name}.tex", name])
        inside = [path for path in places if path.is_relative_to(self._folder)]
        path = next(filter(_is_file, inside), None)
        if "\\" in name or "#" in name:
            yield fault(f"The input {name} is named by a macro, and was not read.", broken=False)
        elif path is None and len(inside) < len(places):
            message = f"The input {name} lies outside the manuscript's folder, and was not read."
            yield fault(f"{message} If it holds macros, give it as the preamble.", broken=False)
        elif path is None:  # A preamble may input files that come with TeX.
            yield fault(f"The input {name} is missing.", broken=not self._document.in_preamble)
        elif path in self._open:
            yield fault(f"The input {name} is circular: that file is already being read.")
        elif len(self._open) >= _MAX_DEPTH:
            yield fault(f"The input {name} is nested more than {_MAX_DEPTH} files deep, and was not read.")
        elif not os.access(path, os.R_OK):
            yield fault(f"The input {name} cannot be read: permission is denied.")
        else:
            yield from self.read(path, self._shown(path))


def read_manuscript(main: Path) -> list[Content]:
    """The displays, definitions, comments and faults of a manuscript, in the order in which TeX would meet them."""
    if not _is_file(main):
        raise InputError(f"There is no file {str(main)!r}. Name the manuscript's main .tex file.")
    if main.suffix.lower() in (".pdf", ".zip", ".gz", ".docx"):
        raise InputError(f"{str(main)!r} is not LaTeX source. Name the manuscript's main .tex file.")
    return list(_Walk(main).read(main.resolve(), main.as_posix()))


def read_preamble(path: Path) -> str:
    """The definitions of macros in a file, and in those that it inputs. One that may not be in force is in braces."""
    definitions = (item for item in read_manuscript(path) if isinstance(item, Definition))
    return "\n".join(item.text if item.is_settled else f"{{{item.text}}}" for item in definitions)
