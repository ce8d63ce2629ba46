"""What a certificate's bound hides of the bound that was typed. Format 2 is format 1 with a list of these."""

import json
from collections.abc import Iterable

from besovicl._core.errors import InputError
from besovicl.checker.certificates.document import (
    FORMAT,
    FORMAT_VERSION,
    MOST_BYTES,
    Document,
    MalformedError,
    loaded,
)
from besovicl.rates.results.rate import RateResult

VERSION_WITH_CAVEATS = 2
CAVEATS = {
    "up_to_logs": "The bound that was typed hides logarithms, so its rate is this one only up to logarithms.",
    "upper_bound_only": "This bound stands in for one that may be smaller, and whose own rate may be lower.",
}


def caveats_of(result: RateResult) -> list[str]:
    is_larger = result.upper_bound_only or result._problem.has_upper_definition
    return ["up_to_logs"] * result.up_to_logs + ["upper_bound_only"] * is_larger


def with_caveats(document: Document, caveats: Iterable[str]) -> str:
    """The file's text. One with no caveat keeps format 1, which every release reads."""
    if not (names := list(caveats)):
        return document.to_json()
    content = json.loads(document.to_json()) | {"format_version": VERSION_WITH_CAVEATS, "caveats": names}
    return json.dumps(content, indent=2) + "\n"


def without_caveats(data: bytes) -> tuple[bytes, tuple[str, ...]]:
    """A file in format 1, and its caveats. What is no certificate is left for `read_document` to refuse."""
    content = loaded(data) if len(data) <= MOST_BYTES else None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        return data, ()
    if isinstance(content.get("format_version"), bool):
        raise MalformedError("The field 'format_version' must be a number.")
    if content.get("format_version") == FORMAT_VERSION:
        return data, ()
    if content.get("format_version") != VERSION_WITH_CAVEATS:
        raise InputError(f"This release reads formats up to version {VERSION_WITH_CAVEATS}. Upgrade besovicl.")
    names = content.pop("caveats", None)
    if not isinstance(names, list) or not all(isinstance(name, str) and name in CAVEATS for name in names):
        raise MalformedError(f"The field 'caveats' must be a list of some of {', '.join(CAVEATS)}.")
    return json.dumps(content | {"format_version": FORMAT_VERSION}).encode(), tuple(names)
