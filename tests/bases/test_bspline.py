import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import besovicl as bi
from tests.references import scipy_design, scipy_gram


@st.composite
def settings_and_points(draw):
    dim = draw(st.integers(1, 3))
    degree, level = draw(st.integers(0, {1: 9, 2: 9, 3: 3}[dim])), draw(st.integers(0, {1: 7, 2: 2, 3: 1}[dim]))
    point = st.lists(st.floats(0, 1), min_size=dim, max_size=dim)
    return degree, level, dim, np.array(draw(st.lists(point, min_size=1, max_size=8)))


@given(settings_and_points())
def test_partition_of_unity_refinement_and_scipy(drawn):
    degree, level, dim, points = drawn
    basis = bi.BSplineBasis(degree, dim=dim)
    design = basis.at(level).design(points).toarray()
    assert design.shape == (len(points), (2**level + degree) ** dim)
    assert_allclose(design.sum(axis=1), 2 ** (level * dim / 2))
    assert_allclose(design, scipy_design(degree, [level] * dim, points), atol=1e-13)
    assert_allclose((basis.at(level + 1).design(points) @ basis.refinement(level)).toarray(), design, atol=1e-13)


@given(st.integers(0, 9), st.integers(1, 2), st.integers(0, 2), st.floats(-1, 1), st.floats(0, 12), st.floats(0, 3))
def test_density_grams_agree_with_scipy(degree, dim, level, amplitude, frequency, slope):
    def density(*x):
        return (1.001 + amplitude * np.cos(frequency * x[0] * x[-1])) * np.exp(slope * x[-1])

    found = bi.gram(bi.BSplineBasis(degree, dim=dim).at(level), bi.Density(density, dim=dim)).to_dense()
    assert_allclose(found, scipy_gram(degree, [level] * dim, density, order=40 >> level | 16), rtol=1e-8, atol=1e-18)
    assert found.sum() == pytest.approx(2 ** (level * dim))


@pytest.mark.parametrize("degree", range(10))
def test_the_point_1_belongs_to_the_last_cell(degree):
    features = bi.BSplineBasis(degree).at(2)
    at_one, just_before = features.design([1, 1 - 1e-12]).toarray()
    assert at_one.sum() == pytest.approx(2)
    assert_allclose(at_one, just_before, atol=1e-10)


def test_the_domain_does_not_shrink_to_the_points():
    features = bi.BSplineBasis(1).at(0)
    assert_allclose(features.design([0.1, 0.9]).toarray(), [[0.9, 0.1], [0.1, 0.9]])
    assert_allclose(bi.gram(features, bi.Sample([0.1, 0.9])).to_dense(), [[0.41, 0.09], [0.09, 0.41]])


def test_one_point_still_gets_every_column():
    assert bi.BSplineBasis(1, dim=2).at(2).design([[0.1, 0.1]]).shape == (1, 25)


@pytest.mark.parametrize(
    ("degree", "peak"), [(0, 1), (1, 1), (2, 19 / 32), (3, 1 / 2), (5, 571 / 1440), (7, 6907 / 20160)]
)
@pytest.mark.parametrize(("level", "dim"), [(0, 1), (5, 1), (3, 8)])
def test_growth_constants(degree, peak, level, dim):
    found, expected = bi.sup_growth(bi.BSplineBasis(degree, dim=dim).at(level)), (2**level * peak) ** dim
    assert found.lower <= expected <= found.upper <= found.lower * (1 + 1e-11)


def test_anisotropic_resolutions():
    features, points = bi.BSplineBasis(2, anisotropy=(0.3, 0.1, 0.25)).at(3), np.random.default_rng(0).random((9, 3))
    assert_allclose(features.design(points).toarray(), scipy_design(2, [1, 3, 1], points), atol=1e-13)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"degree": 500}, bi.LimitError),
        ({"degree": -1}, bi.InputError),
        ({"degree": 1.5}, bi.InputError),
        ({"dim": 0}, bi.InputError),
        ({"dim": 65}, bi.LimitError),
        ({"anisotropy": (1, 0)}, bi.InputError),
        ({"anisotropy": ()}, bi.InputError),
        ({"anisotropy": (1, 2), "dim": 3}, bi.InputError),
    ],
)
def test_bad_options_are_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        bi.BSplineBasis(**options)
