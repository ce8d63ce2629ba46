"""A new basis with a flaw, and the smallest case that shows it."""

import numpy as np
from hypothesis import given, settings, strategies

import besovicl as bi
from besovicl.strategies import densities


def boxes(points, level):
    """The indicator of each dyadic cell. The flaw: in d dimensions the scale should be 2^(level d / 2)."""
    sides = (2**level,) * points.shape[1]
    cells = np.ravel_multi_index((points * 2**level).astype(int).T, sides, mode="clip")
    return 2 ** (level / 2) * (cells[:, None] == np.arange(np.prod(sides)))


@settings(derandomize=True, deadline=None)
@given(density=densities(dim=strategies.integers(1, 2)), level=strategies.integers(0, 3))
def test_the_gram_matrix_is_bounded_below_by_the_density(density, level):
    features = bi.CustomBasis(boxes, dim=density.dim).at(level)
    assert bi.gram(features, density).spectrum().lowest >= 0.999 * density.bounds.lower


if __name__ == "__main__":
    try:
        test_the_gram_matrix_is_bounded_below_by_the_density()
    except AssertionError as failure:
        print(*failure.__notes__, sep="\n")
