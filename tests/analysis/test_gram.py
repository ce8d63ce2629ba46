import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import besovicl as bi
from tests.references import gauss_grid, scipy_design, weighted_gram

SPLINES = bi.BSplineBasis()


def custom(*functions, dim=1):
    return bi.CustomBasis(lambda x, _: np.column_stack([f(x[:, 0]) * np.ones(len(x)) for f in functions]), dim=dim).at(
        0
    )


def test_known_rows():
    rows = bi.gram(SPLINES.at(2), bi.Uniform()).to_dense()[:2]
    assert_allclose(rows, [[1 / 20, 13 / 120, 1 / 120, 0, 0, 0], [13 / 120, 1 / 2, 13 / 60, 1 / 120, 0, 0]], atol=1e-15)


@pytest.mark.parametrize("point", [(0.001, 0.001), (0.999, 1e-9), (0, 1)])
def test_one_point_gives_no_negative_entry(point):
    found, row = bi.gram(bi.BSplineBasis(3, dim=2).at(0), bi.Sample([point])).to_dense(), scipy_design(3, [0, 0], point)
    assert found.min() >= 0
    assert_allclose(found, row.T @ row, rtol=1e-6)


def test_a_product_of_a_sample_and_a_density():
    column, (nodes, weights) = np.linspace(0, 1, 7), gauss_grid(1, 2, 6)
    points = np.column_stack([np.repeat(column, len(nodes)), np.tile(nodes[:, 0], 7)])
    expected = weighted_gram(scipy_design(2, [1, 1], points), np.tile(weights, 7) * (1 + points[:, 1]))
    found = bi.gram(bi.BSplineBasis(dim=2).at(1), bi.Product([bi.Sample(column), bi.Density("1 + x")]))
    assert_allclose(found.to_dense(), expected, atol=1e-14)


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize(
    ("family", "tolerance"), [(bi.FourierBasis, 1e-12), (bi.LegendreBasis, 1e-12), (bi.DaubechiesBasis, 2e-3)]
)
def test_cross_matrices_between_families(dim, family, tolerance):
    def density(*x):
        return 1 + x[0] * x[-1]

    splines, other = bi.BSplineBasis(dim=dim).at(1), family(dim=dim).at(2)
    points, weights = gauss_grid(dim, 32, 7)
    expected = weighted_gram(splines.design(points), weights * density(*points.T), other.design(points))
    found = bi.gram(splines, bi.Density(density, dim=dim), other=other)
    assert_allclose(found.to_dense(), expected, atol=tolerance)
    with pytest.raises(bi.InputError, match="cross matrix"):
        found.spectrum()


@pytest.mark.parametrize(
    ("second", "mean", "mean_square"),
    [
        (lambda x: x < 1 / 3, 1 / 3, 1 / 3),
        (lambda x: x < 0.4999, 0.4999, 0.4999),
        (lambda x: np.abs(x - 0.3) < 5e-5, 1e-4, 1e-4),
        (lambda x: np.abs(x - 0.3), 0.29, 0.37 / 3),
        (lambda x: x**0.1, 1 / 1.1, 1 / 1.2),
        (lambda x: np.cos(2 * np.pi * 4096 * x), 0, 1 / 2),
    ],
    ids=["jump", "jump beside an edge", "thin", "kink", "cusp", "aliased on every coarse grid"],
)
def test_awkward_custom_functions(second, mean, mean_square):
    found, expected = bi.gram(custom(np.ones_like, second), bi.Uniform()), [[1, mean], [mean, mean_square]]
    assert_allclose(found.to_dense(), expected, atol=1e-11)
    assert found.spectrum().lowest == pytest.approx(np.linalg.eigvalsh(expected)[0], rel=1e-7)


@pytest.mark.parametrize("dim", [2, 5])
def test_a_jump_in_more_dimensions_has_an_honest_error(dim):
    found = bi.gram(custom(lambda x: x < 0.3, lambda x: x >= 0.3, dim=dim), bi.Uniform(dim)).spectrum()
    assert abs(found.lowest - 0.3) <= found.lowest_error < 0.05


def test_a_custom_function_that_no_node_meets_is_not_certainly_zero():
    found = bi.gram(custom(np.ones_like, lambda x: np.abs(x - 0.3137) < 1e-12), bi.Uniform()).spectrum()
    assert found.lowest == 0 < found.lowest_error
    assert "function 1 has no mass: zero at every quadrature node" in found.witness


def test_results_are_copies_and_plain_data():
    matrix = bi.gram(SPLINES.at(1), bi.Uniform())
    before = matrix.to_dense()
    matrix.to_dense()[:] = 0
    matrix.to_sparse().data[:] = 0
    assert before.any()
    assert_allclose(matrix.to_dense(), before)
    assert json.loads(json.dumps(matrix.to_dict()))["shape"] == [4, 4]


def test_degree_0_in_many_dimensions():
    assert bi.gram(bi.BSplineBasis(0, dim=40).at(0), bi.Sample(np.zeros((3, 40)))).to_dense().tolist() == [[1]]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: bi.gram(SPLINES, bi.Uniform()), r"features must be .*\.at\(3\)"),
        (lambda: bi.gram(SPLINES.at(1), [0.5]), "measure must be"),
        (lambda: bi.gram(SPLINES.at(1), bi.Uniform(2)), "dimensions must agree"),
        (lambda: bi.gram(SPLINES.at(1), bi.Uniform(), other=bi.FourierBasis(dim=2).at(1)), "dimensions must agree"),
        (lambda: bi.sup_growth(SPLINES), "features must be"),
    ],
)
def test_bad_arguments(call, reason):
    with pytest.raises(bi.InputError, match=reason):
        call()


def under_a_joint_law(basis, level):
    return bi.gram(basis.at(level), bi.Density(f"1 + x1*x{basis.dim}", dim=basis.dim))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: under_a_joint_law(bi.BSplineBasis(dim=12), 20), "No level fits.*product law"),
        (lambda: under_a_joint_law(bi.BSplineBasis(dim=2), 20), "Levels up to about 11 would fit"),
        (lambda: under_a_joint_law(bi.FourierBasis(dim=2), 9), "lower level"),
        (lambda: bi.gram(bi.BSplineBasis(dim=2).at(24), bi.Sample([[0, 0]])), "would fit"),
        (lambda: bi.gram(bi.LegendreBasis().at(24), bi.Uniform()), "lower level"),
        (lambda: bi.gram(bi.SequenceBasis([1, 2]).at(64), bi.Uniform(2)), "lower level"),
        (lambda: bi.gram(bi.BSplineBasis(dim=8).at(5), bi.Uniform(8)).to_dense(), "spectrum"),
        (lambda: bi.gram(bi.BSplineBasis(dim=8).at(5), bi.Uniform(8)).to_sparse(), "spectrum"),
        (lambda: bi.SequenceBasis([0.01, 0.02]).at(256), "levels up to 6"),
        (lambda: bi.BSplineBasis(9, dim=64).at(24).design(np.zeros(64)), "lower level"),
        (lambda: bi.BSplineBasis(0, dim=64).at(24).design(np.zeros(64)), "lower level"),
        (lambda: bi.BSplineBasis(dim=8).refinement(8), "lower level"),
        (lambda: bi.sup_growth(bi.BSplineBasis(dim=64).at(24)), "lower level"),
        (lambda: bi.sup_growth(bi.CustomBasis(lambda x, k: x * np.arange(2**k)).at(20)), "lower level"),
    ],
)
def test_what_cannot_fit_is_refused_with_advice(call, advice):
    with pytest.raises(bi.LimitError, match=advice):
        call()
