"""Text that TeX prints in one way and that could be meant in another."""

import pytest

from besovicl import InputError
from besovicl.formula import Vocabulary, parse_bound, parse_relations, read_formula


def listed(text):
    return " ".join(map(str, read_formula(text).readings))


@pytest.mark.parametrize("text", [r"\frac{2e-1}{n}", r"h^{2e+1}\cdot n"])
def test_a_number_that_may_hold_e_is_refused(text):
    with pytest.raises(InputError, match="the number e"):
        read_formula(text)


def test_scientific_notation_is_listed_in_latex_only():
    assert "4·10^(-8)" in listed(r"\frac{4e-8}{n}")
    assert not listed("2e-1/n")


@pytest.mark.parametrize(("base", "is_listed"), [("nh", True), (r"n\cdot h", True), (r"\hat L", False), ("n", False)])
def test_braces_around_a_raised_product_are_listed(base, is_listed):
    assert ("read as brackets" in listed(rf"\frac1{{{{{base}}}^2}}")) == is_listed


def test_a_double_factorial():
    assert [parse_bound(text) for text in ("3!!", "6!!", "(3!)!")] == [3, 48, 720]


@pytest.mark.parametrize(("start", "is_listed"), [("1,2,4", True), ("1,2,3", False)])
def test_a_grid_whose_steps_grow_is_listed(start, is_listed):
    vocabulary = Vocabulary(["k", "n"])
    parse_relations(rf"k\in\{{{start},\dots,n\}}", vocabulary)
    assert any("grid" in str(reading) for reading in vocabulary.readings) == is_listed
