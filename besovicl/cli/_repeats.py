"""Say so when an option that takes one value is given several times."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from besovicl.cli.output import print_warning


class Command(TyperCommand):
    """The last value counts, as is usual on a command line. A verdict on it could be taken for one on the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, TyperOption) and not option.multiple and not option.is_flag:
                print_warning(f"{option.opts[0]} was given {count} times, and only the last is used.")
        return super().parse_args(ctx, args)
