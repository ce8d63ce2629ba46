import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize

import besovicl as bi
from besovicl.icl import predict

SPLINES = bi.BSplineBasis(degree=1)
TASKS = bi.TaskFamily(bi.BesovPrior(SPLINES, depth=4), bi.Uniform())


def full_design(features, count, n):
    """The T by N^2 matrix that the product avoids, and the labels."""
    prompts = TASKS.prompts(count, n=n)
    units = np.eye(features.size**2).reshape(-1, features.size, features.size)
    return np.column_stack([predict(features, prompts, unit) for unit in units]), prompts.label


def test_the_free_matrix_is_the_least_squares_solution():
    design, labels = full_design(SPLINES.at(2), 300, 16)
    learnt = bi.pretrain_attention(SPLINES.at(2), TASKS, n=16, prompts=300)
    solution, misfit, *_ = np.linalg.lstsq(design, labels)
    assert learnt.converged
    assert learnt.matrix.ravel() == pytest.approx(solution, abs=1e-7)
    assert learnt.train_loss == pytest.approx(misfit[0] / 300)
    assert learnt.to_dict()["matrix"] == learnt.matrix.tolist()


@pytest.mark.parametrize(("count", "bound"), [(8, 3.0), (20, None), (200, 1.2), (200, 0.1)])
def test_the_constrained_matrix_agrees_with_a_general_solver(count, bound):
    design, labels = full_design(SPLINES.at(1), count, 8)
    learnt = bi.pretrain_attention(SPLINES.at(1), TASKS, n=8, prompts=count, constrained=True, bound=bound)
    assert learnt.bound == pytest.approx(bound or 1 / bi.gram(SPLINES.at(1), bi.Uniform()).spectrum().lowest)

    def loss(entries):  # sin^2 maps the symmetric matrices onto those between 0 and I
        values, vectors = np.linalg.eigh(entries.reshape(3, 3) + entries.reshape(3, 3).T)
        return np.mean((design @ (learnt.bound * vectors * np.sin(values) ** 2 @ vectors.T).ravel() - labels) ** 2)

    least = minimize(loss, 0.3 * np.eye(3).ravel(), method="BFGS", options={"gtol": 1e-10}).fun
    values = np.linalg.eigvalsh(learnt.matrix)
    assert learnt.converged
    assert np.array_equal(learnt.matrix, learnt.matrix.T)
    assert -1e-12 <= values[0] <= values[-1] <= learnt.bound + 1e-12
    assert learnt.train_loss == pytest.approx(least, rel=1e-5)


@pytest.mark.parametrize("constrained", [False, True])
def test_says_when_it_has_not_converged(constrained):
    options = {"n": 16, "prompts": 200, "constrained": constrained}
    cut_short = bi.pretrain_attention(SPLINES.at(3), TASKS, max_iterations=2, **options)
    finished = bi.pretrain_attention(SPLINES.at(3), TASKS, **options)
    assert (cut_short.converged, finished.converged) == (False, True)
    assert finished.train_loss < cut_short.train_loss


@pytest.mark.parametrize("constrained", [False, True])
def test_a_few_prompts_are_fitted_exactly(constrained):
    learnt = bi.pretrain_attention(SPLINES.at(3), TASKS, n=16, prompts=2, constrained=constrained)
    assert learnt.converged
    assert learnt.train_loss < 1e-8


def test_memory_stays_far_below_the_full_design():
    features, options = SPLINES.at(7), {"n": 8, "prompts": 4000, "max_iterations": 3}
    bi.pretrain_attention(features, TASKS, **options)
    tracemalloc.start()
    bi.pretrain_attention(features, TASKS, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4000 * features.size**2 / 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompts": 0}, "prompts"),
        ({"prompts": 10**11}, "fewer prompts"),
        ({"bound": 2}, "constrained=True"),
        ({"constrained": "no"}, "bool"),
        ({"constrained": True, "bound": -1}, "bound"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(bi.InputError, match=message):
        bi.pretrain_attention(SPLINES.at(1), TASKS, n=8, **options)


def test_a_singular_gram_matrix_needs_an_explicit_bound():
    tasks = bi.TaskFamily(TASKS.prior, bi.Sample([0.1, 0.15]))
    with pytest.raises(bi.InputError, match="Pass bound="):
        bi.pretrain_attention(SPLINES.at(2), tasks, n=8, constrained=True)
    assert bi.pretrain_attention(SPLINES.at(2), tasks, n=8, prompts=200, constrained=True, bound=5).converged
