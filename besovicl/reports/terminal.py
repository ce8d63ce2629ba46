"""Layout that the terminal views share."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from besovicl.reports.text import printable


def labelled(rows: Iterable[tuple[str, str]], *, label_style: str = "bold") -> Table:
    """Labels, each beside a text that wraps."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style=label_style, no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(Text(label), Text(printable(text)))
    return table
