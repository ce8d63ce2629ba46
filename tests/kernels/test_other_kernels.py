import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import eval_legendre

import besovicl as bi
from besovicl.kernels.products import multiply_rows
from besovicl.kernels.series import sum_squares

POINTS = np.array([0, 5e-324, 1e-30, 1 / 3, 0.5, np.nextafter(0.5, 0), 255 / 256, np.nextafter(1, 0), 1])


@pytest.mark.parametrize("level", [0, 1, 8])
def test_fourier_values(level):
    angles = 2 * np.pi * np.outer(POINTS, np.arange(1, 2**level))
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(POINTS), -1) * 2**0.5
    assert_allclose(bi.FourierBasis().at(level).design(POINTS), np.insert(waves, 0, 1, axis=1), atol=1e-12)


@pytest.mark.parametrize("level", [0, 1, 8])
def test_legendre_values(level):
    degrees = np.arange(2**level)
    expected = eval_legendre(degrees, 2 * POINTS[:, None] - 1) * np.sqrt(2 * degrees + 1)
    assert_allclose(bi.LegendreBasis().at(level).design(POINTS), expected, atol=1e-10)


@pytest.mark.parametrize("order", [1, 2, 3, 10])
@pytest.mark.parametrize("level", [0, 1, 5])
def test_refinable_values_satisfy_the_two_scale_relation(order, level):
    coarse, fine = (bi.DaubechiesBasis(order).at(k).design(POINTS).toarray() for k in (level, level + 1))
    taps = pywt.Wavelet(f"db{order}").rec_lo
    expected = sum(tap * np.roll(fine, -j, axis=1)[:, ::2] for j, tap in enumerate(taps))
    assert_allclose(coarse, expected, atol=1e-9)
    assert_allclose(coarse.sum(axis=1), 2 ** (level / 2), atol=1e-9)


@pytest.mark.parametrize("shape", [(0, 3), (2, 0), (1, 1), (3, 5)])
def test_sum_squares(shape):
    values, out = np.random.default_rng(0).standard_normal(shape), np.empty(shape[0])
    sum_squares(values, out)
    assert_allclose(out, np.square(values).sum(axis=1))


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_multiply_rows_of_every_length(index_type):
    generator = np.random.default_rng(0)
    matrix = sparse.csr_array(np.tril(generator.random((11, 11)), -1))
    vectors, out = generator.random((2, 11)), np.full((2, 11), np.nan)
    arrays = matrix.data, matrix.indices.astype(index_type), matrix.indptr.astype(index_type)
    for first, stop in [(0, 0), (0, 4), (4, 11)]:
        multiply_rows(*arrays, vectors, first, stop, out)
    assert_allclose(out, vectors @ matrix.T)


@pytest.mark.parametrize("basis", [bi.BSplineBasis, bi.FourierBasis, bi.LegendreBasis, bi.DaubechiesBasis])
@pytest.mark.parametrize("dim", [1, 2])
def test_no_points(basis, dim):
    features = basis(dim=dim).at(1)
    assert features.design(np.empty((0, dim))).shape == (0, features.size)
    assert features.evaluate(np.ones(features.size), []).shape == (0,)
