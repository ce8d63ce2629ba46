import json
import math

import numpy as np
import pytest
from scipy.integrate import quad

import besovicl as bi

inf = math.inf
QUICK = {"resolution": 2**15}


def step(x):
    return 1.0 * (x > 1 / 3)


def seminorm_of(modulus, alpha, q, last):
    """From a modulus known in closed form, which is constant beyond `last`."""
    if q == inf:
        t = np.linspace(1e-9, last, 10**6)
        return np.max(modulus(t) / t**alpha)
    below = quad(lambda u: (modulus(math.exp(u)) * math.exp(-alpha * u)) ** q, -200, math.log(last), limit=500)[0]
    return (below + (modulus(last) / last**alpha) ** q / (alpha * q)) ** (1 / q)


def wave_modulus(t):
    return 2 * np.sin(20 * np.pi * t)


# f, alpha, p, its L^p norm, its modulus, and the step at which the modulus stops growing
CLOSED_FORMS = {
    "line": ("x", 0.5, inf, 1, lambda t: t, 1),
    "line in L^2": ("x", 0.7, 2, 3**-0.5, lambda t: t * (1 - t) ** 0.5, 2 / 3),
    "parabola": ("x^2", 1, inf, 1, lambda t: 2 * t**2, 1 / 2),
    "parabola in L^0.5": ("x^2", 1.5, 0.5, 1 / 4, lambda t: 2 * t**2 * (1 - 2 * t) ** 2, 1 / 4),
    "quartic": ("x^4", 3.2, inf, 1, lambda t: 24 * t**4, 1 / 4),
    "step in L^1": (step, 0.5, 1, 2 / 3, lambda t: t, 1 / 3),
    "step in L^0.4": (step, 0.9, 0.4, (2 / 3) ** 2.5, lambda t: t**2.5, 1 / 3),
    "root": ("sqrt(x)", 0.25, inf, 1, np.sqrt, 1),
    "wave": ("sin(40 pi x)", 0.4, inf, 1, wave_modulus, 1 / 40),
}


@pytest.mark.parametrize("q", [0.5, 1, 3, inf])
@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_the_norm_matches_closed_forms_within_its_own_error(name, q):
    f, alpha, p, size, modulus, last = CLOSED_FORMS[name]
    norm = bi.besov_norm(f, alpha=alpha, p=p, q=q, **QUICK)
    assert norm.status == "converged"
    assert norm.lp_norm == pytest.approx(size, rel=1e-3)
    assert abs(float(norm) - size - seminorm_of(modulus, alpha, q, last)) <= norm.error <= 0.02 * norm.value


def test_each_axis_has_its_own_smoothness():
    norm = bi.besov_norm("x1 + x2^2", alpha=(0.5, 1.5), resolution=2**11, lines=16)
    assert abs(norm.value - (2 + 1 + 2 * 0.5**0.5)) <= norm.error
    assert bi.besov_norm("sqrt(x1) + x2", alpha=(0.3, 2), resolution=2**11, lines=16).status == "converged"
    swapped = bi.besov_norm("x1 + sqrt(x2)", alpha=(0.3, 2), resolution=2**11, lines=16)
    assert (swapped.value, swapped.detail[:8]) == (inf, "Along x2")


def test_a_product_in_three_dimensions():
    norm = bi.besov_norm("x1 x2 x3", dim=3, alpha=0.7, p=2, q=2, resolution=2**10, lines=256)
    each = seminorm_of(lambda t: t * (1 - t) ** 0.5 / 3, 0.7, 2, 2 / 3)
    assert abs(norm.value - 3**-1.5 - 3 * each) <= norm.error


def test_polynomials_below_the_order_have_no_seminorm():
    norm = bi.besov_norm("1 + x^2", alpha=2.5, p=0.3, q=0.5, **QUICK)
    assert (norm.status, norm.seminorm) == ("converged", 0)
    assert bi.besov_norm("0", alpha=1, **QUICK).value == 0


@pytest.mark.parametrize(
    ("f", "p", "smoothness"),
    [
        (step, 0.5, 2),
        (step, 2, 0.5),
        ("abs(x - 1/3)^(1/2)", 2, 1),
        ("abs(x - 1/3)^(1/2)", inf, 0.5),
        ("abs(x - 0.41)", 1, 2),
        ("x log(x)", 2, 1.5),
        (lambda x: np.sin(x) + 1e-6 * step(x), 2, 0.5),
        (lambda x: sum(2 ** (-0.75 * j) * np.cos(2**j * np.pi * x) for j in range(45)), 2, 0.75),
    ],
)
def test_the_verdict_turns_at_the_true_smoothness(f, p, smoothness):
    def status(offset):
        return bi.besov_norm(f, alpha=smoothness + offset, p=p, q=2, tolerance=0.1, **QUICK).status

    assert status(-0.25) == "converged"
    assert status(-0.02) != "infinite"
    assert status(0) != "converged"
    assert status(0.02) != "converged"
    assert status(0.25) == "infinite"


@pytest.mark.parametrize(("dim", "p"), [(2, inf), (2, 4), (3, inf)])
def test_a_cusp_between_the_lines_is_found(dim, p):
    def cusp(*x):
        return sum((coordinate - 0.3) ** 2 for coordinate in x) ** 0.25

    def status(offset):
        return bi.besov_norm(cusp, dim=dim, alpha=0.5 + dim / p + offset, p=p, resolution=2**10, tolerance=1).status

    assert status(-0.3) == "converged"
    assert status(0.02) != "converged"
    assert status(0.25) == "infinite"


@pytest.mark.parametrize("f", ["x^(-1/4)", "log(x)", "1/(1 - x)"])
def test_an_unbounded_function_has_no_sup_norm(f):
    assert bi.besov_norm(f, alpha=0.3, **QUICK).value == inf


@pytest.mark.parametrize(
    ("f", "alpha"),
    [
        ("tanh(1000000 (x - 0.3))", 1.5),  # smooth, but a jump to the grid
        ("sin(65536 pi x)", 1.5),  # vanishes at every point of the fine grid
        ("exp(x)", 9.5),  # its tenth differences are as small as rounding error
        ("sqrt(x)", 0.5),  # finite, but no measurement can tell it from alpha = 0.5001
    ],
)
def test_what_cannot_be_measured_is_inconclusive(f, alpha):
    norm = bi.besov_norm(f, alpha=alpha, **QUICK)
    assert (norm.status, norm.value) == ("inconclusive", None)
    assert json.loads(json.dumps(norm.to_dict()))["status"] == "inconclusive"
    with pytest.raises(bi.InputError, match="inconclusive"):
        float(norm)


def test_a_borderline_norm_still_shows_the_part_that_was_measured():
    assert bi.besov_norm("sqrt(x)", alpha=0.5, **QUICK).partial == pytest.approx(2)


def test_a_task_deeper_than_the_grid_is_not_called_infinite():
    task = bi.BesovPrior(bi.BSplineBasis(1), alpha=0.95, log_power=0, depth=15).sample(1)[0]
    assert "raise resolution" in bi.besov_norm(task, alpha=1.2, p=2, resolution=2**13).detail


def test_a_tight_tolerance_is_not_met_silently():
    assert "may be off" in bi.besov_norm("x", alpha=0.5, q=2, tolerance=1e-9, **QUICK).detail


@pytest.mark.parametrize("p", [0.3, 1, 2, inf])
@pytest.mark.parametrize("q", [0.5, 2, inf])
def test_the_coefficient_norm_follows_its_formula(p, q):
    tasks = bi.BesovPrior(bi.BSplineBasis(anisotropy=(1.5, 3)), alpha=(1.5, 3), depth=4).sample(3)
    cells = [1, 2, 8, 16, 64]
    levels = [
        2 ** (1.5 * k) * cells[k] ** (0.5 - 1 / p) * np.linalg.norm(block, p, axis=1)
        for k, block in enumerate(tasks.coefficients)
    ]
    norms = bi.coefficient_norm(tasks, alpha=(1.5, 3), p=p, q=q)
    np.testing.assert_allclose(norms, np.linalg.norm(levels, q, axis=0))
    assert bi.coefficient_norm(tasks[1], alpha=(1.5, 3), p=p, q=q) == pytest.approx(norms[1])


def test_the_coefficient_norm_survives_extremes():
    basis = bi.BSplineBasis(0)
    assert bi.coefficient_norm(bi.Task(basis, [[0], [0, 0]]), alpha=1, p=2, q=2) == 0
    assert bi.coefficient_norm(bi.Task(basis, [[1e200]]), alpha=1, p=500, q=500) == pytest.approx(1e200)
    assert bi.coefficient_norm(bi.BesovPrior(basis).sample(0), alpha=1, p=2, q=2).shape == (0,)
    with pytest.raises(bi.LimitError, match="too large"):
        bi.coefficient_norm(bi.Task(basis, [[1], [1, 1]]), alpha=1, q=1e-4)


def one_level(basis, level):
    blocks = [np.zeros(basis.at(k).size) for k in range(level + 1)]
    blocks[-1] = np.random.default_rng(level).choice([-1.0, 1.0], len(blocks[-1]))
    return bi.Task(basis, blocks)


def ratios(basis, levels, *, alpha, counted_as=None, p, q, **grid):
    tasks = [one_level(basis, level) for level in levels]
    modulus = [float(bi.besov_norm(task, alpha=alpha, p=p, q=q, **grid)) for task in tasks]
    return np.divide(modulus, [bi.coefficient_norm(task, alpha=counted_as or alpha, p=p, q=q) for task in tasks])


@pytest.mark.parametrize(("alpha", "p", "q"), [(1, inf, inf), (1.5, 2, 2), (0.5, 1, 3), (2.2, 0.7, 0.8)])
def test_the_two_norms_are_equivalent_across_levels(alpha, p, q):
    # Below level 5 the faces of the cube, which long differences cannot reach, still lower the ratio.
    found = ratios(bi.BSplineBasis(3), [5, 7, 9], alpha=alpha, p=p, q=q, resolution=2**17, tolerance=0.1)
    assert found.max() < 2 * found.min()


def test_they_are_equivalent_with_anisotropy():
    basis = bi.BSplineBasis(3, anisotropy=(1, 2))
    found = ratios(basis, [2, 4, 6], alpha=(0.75, 1.5), p=2, q=2, resolution=2**12, lines=64, tolerance=0.1)
    assert found.max() < 2 * found.min()


def test_with_the_wrong_alpha_their_ratio_drifts():
    found = ratios(bi.BSplineBasis(3), [3, 9], alpha=1.5, counted_as=1, p=2, q=2, resolution=2**17)
    assert math.log2(found[1] / found[0]) / 6 == pytest.approx(0.5, abs=0.15)


TASK = bi.Task(bi.BSplineBasis(0, dim=2), [[1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bi.besov_norm("x", alpha=0), "alpha must"),
        (lambda: bi.besov_norm("x", alpha=12), "below 10"),
        (lambda: bi.besov_norm("x", alpha=1, p=0), "p must"),
        (lambda: bi.besov_norm("x", alpha=1, q=math.nan), "q must"),
        (lambda: bi.besov_norm("x1", alpha=(1, 2, 3), dim=2), "each of the 2 axes"),
        (lambda: bi.besov_norm(3, alpha=1), "formula or a function"),
        (lambda: bi.besov_norm("log(x - 1/2)", alpha=1), "not finite"),
        (lambda: bi.besov_norm("x", alpha=1, resolution=10**10), "Lower resolution"),
        (lambda: bi.besov_norm(TASK, alpha=1, dim=1), "dim=2"),
        (lambda: bi.coefficient_norm("x", alpha=1), "must be a Task"),
        (lambda: bi.coefficient_norm(TASK, alpha=(1, 2)), "anisotropy=alpha"),
        (lambda: bi.coefficient_norm(bi.Task(bi.SequenceBasis([1]), [[1]]), alpha=1), "no Besov norm"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(bi.InputError, match=message):
        call()
