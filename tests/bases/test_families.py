"""Known values of the families other than B-splines."""

import itertools

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose
from scipy import sparse

import besovicl as bi

ORTHONORMAL = [bi.FourierBasis(), bi.LegendreBasis(), *map(bi.DaubechiesBasis, range(1, 11)), bi.SequenceBasis([1, 2])]


@pytest.mark.parametrize("basis", ORTHONORMAL, ids=repr)
@pytest.mark.parametrize("level", [1, 3, 6])
def test_orthonormal_under_the_uniform_law(basis, level):
    matrix = bi.gram(basis.at(level), bi.Uniform(basis.dim)).to_dense()
    assert_allclose(matrix, np.eye(len(matrix)), atol=1e-10)


@pytest.mark.parametrize(
    ("basis", "expected"),
    [
        (bi.FourierBasis(), 63),
        (bi.LegendreBasis(), 32**2),
        *((bi.DaubechiesBasis(order), 32 * peak) for order, peak in [(1, 1), (2, 2), (3, 1.81269), (4, 1.36253)]),
    ],
    ids=repr,
)
def test_growth(basis, expected):
    found = bi.sup_growth(basis.at(5))
    assert_allclose([found.lower, found.upper], expected, rtol=1e-4)


def test_db2_at_whole_numbers():
    values = bi.DaubechiesBasis("db2").at(2).design([0.25, 0.5, 0.75]).toarray()[:, 0] / 2
    assert_allclose(values, [(1 + 3**0.5) / 2, (1 - 3**0.5) / 2, 0], atol=1e-13)


@pytest.mark.parametrize("order", range(3, 11))
def test_daubechies_is_near_the_cascade_algorithm(order):
    cascade, _, x = pywt.Wavelet(f"db{order}").wavefun(level=12)
    values = bi.DaubechiesBasis(order).at(5).design(x[::37] / 32).toarray()[:, 0] / 32**0.5
    assert_allclose(values, cascade[::37], atol=5e-3)


@pytest.mark.parametrize(("name", "reason"), [("dmey", "sum to 1.002245"), ("sym4", "not a Daub"), ("db11", "1 to 10")])
def test_other_filters_are_refused(name, reason):
    with pytest.raises(bi.InputError, match=reason):
        bi.DaubechiesBasis(name)


@pytest.mark.parametrize(("kind", "sizes"), [("mixed", [507, 149_349]), ("anisotropic", [11_475, 752_014_125])])
def test_sequence_sizes(kind, sizes):
    assert [bi.SequenceBasis([1, 2, 4, 8], kind=kind).at(level).size for level in (8, 16)] == sizes


@pytest.mark.parametrize(("kind", "gamma"), [("mixed", sum), ("anisotropic", max)])
def test_sequence_sizes_match_a_count_of_blocks(kind, gamma):
    alpha = np.array([1.5, 0.75, 2.25])
    for level in range(1, 7):
        count = sum(2 ** sum(s) for s in itertools.product(range(9), repeat=3) if gamma(alpha * s) < level)
        features = bi.SequenceBasis(alpha, kind=kind).at(level)
        assert features.size == features.design([0.1, 0.2, 0.3]).shape[1] == count


def test_mixed_smoothness_needs_a_single_least_value():
    with pytest.raises(bi.InputError, match="attained once"):
        bi.SequenceBasis([1, 1, 2])


def test_sorted_tokens_lose_the_gram_bound():
    basis = bi.PiecewiseBasis(bi.SequenceBasis([1, 2, 4]))
    assert [basis.at(level).size for level in range(2, 7)] == [3, 9, 21, 51, 111]
    lowest = [bi.gram(basis.at(level), bi.Uniform(3)).spectrum().lowest for level in range(2, 7)]
    assert_allclose(lowest, [0.305, 0.0902, 0.0220, 1.10e-3, 4.77e-5], rtol=5e-3)


def test_sorting_one_token_leaves_fine_levels_orthonormal():
    features = bi.PiecewiseBasis(bi.SequenceBasis([1])).at(9)
    assert_allclose(bi.gram(features, bi.Uniform()).to_dense(), np.eye(features.size), atol=1e-12)


def test_tokens_are_read_in_order_of_falling_importance():
    inner = bi.SequenceBasis([1, 2])
    basis = bi.PiecewiseBasis(inner, tokens=3, importance=lambda tokens: -tokens[:, :, 0])
    assert_allclose(basis.at(4).design([0.9, 0.2, 0.4]), inner.at(4).design([0.2, 0.4]))
    with pytest.raises(bi.InputError, match="one number a token"):
        bi.PiecewiseBasis(inner, importance=np.sum).at(2).design([0.1, 0.2])


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x, "called as f"),
        (lambda x, level: x[:, 0], "one row for each point"),
        (lambda x, level: x.T, "one row for each point"),
        (lambda x, level: x * 1j, "real numbers"),
        (lambda x, level: np.where(x > 0.9, np.nan, x), "not finite at x = 1"),
        (lambda x, level: x * np.ones(len(x)), "depend on the level alone"),
    ],
)
def test_a_faulty_custom_function_is_explained(function, reason):
    with pytest.raises(bi.InputError, match=reason):
        bi.CustomBasis(function).at(1).design([0.5, 1])


def test_a_custom_function_cannot_change_the_points():
    points = np.array([[0.25]])
    bi.CustomBasis(lambda x, level: np.multiply(x, 2, out=x)).at(0).design(points)
    assert points[0, 0] == 0.25


def test_levels_that_are_not_nested_cannot_be_refined():
    with pytest.raises(bi.InputError, match="not in the span"):
        bi.CustomBasis(lambda x, level: np.cos((level + 1) * x * np.arange(3))).refinement(0)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, sparse.csr_array.toarray])
def test_splines_as_a_custom_basis(form):
    splines, law = bi.BSplineBasis(3), bi.Density("1 + x^2")
    features = bi.CustomBasis(lambda x, level: form(splines.at(level).design(x))).at(4)
    assert_allclose(bi.gram(features, law).to_dense(), bi.gram(splines.at(4), law).to_dense(), atol=1e-13)
    found = bi.sup_growth(features)
    assert (found.value, found.upper) == (pytest.approx(8), np.inf)
