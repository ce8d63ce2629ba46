"""The source of a measurement as a script, so that the code shown is the code that ran."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Mapping
from typing import Any


def _imports(module: ast.Module, used: set[str]) -> list[str]:
    lines = []
    for node in module.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            lines += [ast.unparse(node)] if node.names else []
    return lines


def listing(function: Callable[..., Any], arguments: Mapping[str, str]) -> str:
    """A script that leaves the function's value in `result` and prints it. The signature must be on one line."""
    body = textwrap.dedent(inspect.getsource(function).split("\n", 1)[1])
    body = re.sub(r"^return ", "result = ", body, flags=re.MULTILINE)
    body = body.replace(": Measured = ", " = ")
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    imports = _imports(ast.parse(inspect.getsource(sys.modules[function.__module__])), used)
    values = [f'{name} = r"{value}"' for name, value in arguments.items()]
    return "\n".join([*imports, "", *values, body + "print(result)"])
