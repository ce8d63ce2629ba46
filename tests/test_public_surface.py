"""Released names and options must keep working, so any change to them has to be made in public_surface.txt too.

`python -m tests.test_public_surface` prints that file.
"""

import enum
import importlib
import inspect
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer

import besovicl
from besovicl.cli import build_app

REFERENCE = (Path(__file__).parent.parent / "docs" / "reference.md").read_text("utf-8")
PINNED = Path(__file__).with_name("public_surface.txt")
SUBMODULES = dict(re.findall(r"^\| \[`(besovicl\.[\w.]+)`\]\S+ \| (.*) \|$", REFERENCE, re.M))


def parameters(function):
    signature = inspect.signature(function)
    listed = [
        item.replace(annotation=item.empty)
        for name, item in signature.parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    ]
    return str(signature.replace(parameters=listed, return_annotation=signature.empty))


def members(kind):
    """Public attributes, with those inherited from classes that are not public themselves."""
    public = [getattr(besovicl, name) for name in besovicl.__all__]
    found = {}
    for owner in reversed(kind.__mro__):
        if owner is kind or (owner.__module__.startswith("besovicl") and owner not in public):
            found |= dict.fromkeys(inspect.get_annotations(owner)) | dict(vars(owner))
    for name in sorted(name for name in found if not name.startswith("_")):
        member = getattr(kind, name, None)
        yield name + (parameters(member) if inspect.isfunction(member) or inspect.ismethod(member) else "")


def described(value):
    if inspect.isclass(value) and issubclass(value, enum.Enum):
        return ": " + ", ".join(item.value for item in value)
    if inspect.isclass(value) and issubclass(value, BaseException):
        return f": a {value.__base__.__name__}"
    if inspect.isclass(value):
        return f"{parameters(value)}: {', '.join(members(value))}".rstrip(": ")
    return parameters(value) if callable(value) else ""


def surface_of(module_name):
    module = importlib.import_module(module_name)
    for name in sorted(module.__all__):
        value = getattr(module, name)
        repeated = module is not besovicl and getattr(besovicl, name, None) is value
        yield f"{module_name}:{name}{'' if repeated else described(value)}"


def commands():
    for name, command in typer.main.get_command(build_app()).commands.items():
        yield f"command:{name} {' '.join(sorted(option for item in command.params for option in item.opts))}"


def pinned(prefix):
    return [line for line in PINNED.read_text("utf-8").splitlines() if line.startswith(f"{prefix}:")]


@pytest.mark.parametrize("module", ["besovicl", *SUBMODULES])
def test_names_and_arguments_are_pinned_and_listed(module):
    if module == "besovicl.networks" and not find_spec("torch"):
        pytest.skip("needs the 'train' extra")
    assert list(surface_of(module)) == pinned(module)
    names = set(importlib.import_module(module).__all__)
    if module == "besovicl":
        assert names <= set(re.findall(r"`(\w+)`", REFERENCE))
    else:
        assert names - set(besovicl.__all__) == set(re.findall(r"`(\w+)`", SUBMODULES[module]))


def test_no_pinned_module_has_left_the_reference():
    prefixes = {line.partition(":")[0] for line in PINNED.read_text("utf-8").splitlines()}
    assert prefixes == {"besovicl", "command", *SUBMODULES}


def test_options_are_pinned_and_listed():
    assert list(commands()) == pinned("command")
    assert set(re.findall(r"--[\w-]+", " ".join(commands()))) <= set(re.findall(r"--[\w-]+", REFERENCE))


if __name__ == "__main__":
    lines = [line for module in ("besovicl", *SUBMODULES) for line in surface_of(module)]
    sys.stdout.writelines(f"{line}\n" for line in (*lines, *commands()))
