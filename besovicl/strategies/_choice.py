"""Arguments that are a value, a strategy, or left out."""

from typing import TypeAlias, TypeVar

from hypothesis import strategies as st

Value = TypeVar("Value")
Choice: TypeAlias = Value | st.SearchStrategy[Value] | None

DIMENSIONS = st.integers(1, 3)


def given_value(draw: st.DrawFn, choice: Choice[Value]) -> Value | None:
    return draw(choice) if isinstance(choice, st.SearchStrategy) else choice


def pick(draw: st.DrawFn, choice: Choice[Value], default: st.SearchStrategy[Value]) -> Value:
    value = given_value(draw, choice)
    return draw(default) if value is None else value
