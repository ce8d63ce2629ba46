import math

import numpy as np
import pytest
from scipy import stats

import besovicl as bi

PRIOR = bi.BesovPrior(bi.BSplineBasis(), depth=3)
CONSTANTS = bi.BesovPrior(bi.BSplineBasis(0), depth=0)
SILENT = bi.UniformNoise(0)


@pytest.mark.parametrize(
    ("noise", "exact"), [(bi.UniformNoise(0.3), stats.uniform(-0.3, 0.6)), (bi.GaussianNoise(0.3), stats.norm(0, 0.3))]
)
def test_labels_carry_fresh_noise_of_the_stated_law(noise, exact):
    assert (noise.variance, noise.bound) == pytest.approx((exact.var(), exact.support()[1]))
    prompts = bi.TaskFamily(CONSTANTS, bi.Uniform(), noise=noise).prompts(2000, n=3)
    errors = np.column_stack([prompts.y, prompts.label]) - prompts.target[:, None]
    assert stats.kstest(errors.ravel(), exact.cdf).pvalue > 1e-3
    assert np.abs(np.corrcoef(errors.T) - np.eye(4)).max() < 5 / math.sqrt(2000)


def test_the_context_and_the_query_share_one_task():
    lines = bi.BesovPrior(bi.BSplineBasis(1), depth=0)
    prompts = bi.TaskFamily(lines, bi.Uniform(), noise=SILENT).prompts(20, n=5)
    for x, y, query, target in zip(prompts.x, prompts.y, prompts.query, prompts.target, strict=True):
        assert np.polyval(np.polyfit(x[:, 0], y, 1), query) == pytest.approx(target)
    assert len(set(prompts.target)) == len(prompts) == 20


def test_inputs_follow_the_measure():
    prompts = bi.TaskFamily(PRIOR, bi.Density(lambda x: x)).prompts(1000, n=3)
    for points in (prompts.x, prompts.query):
        assert stats.kstest(points.ravel(), lambda x: x**2).pvalue > 1e-3


def test_the_variance_of_a_target_is_the_sum_over_levels():
    squares = bi.TaskFamily(PRIOR, bi.Sample([0.3])).prompts(20_000, n=1).target ** 2
    exact = sum(PRIOR.basis.at(k).design([0.3]).toarray()[0] ** 2 @ PRIOR.variances(k) for k in PRIOR.levels)
    assert abs(squares.mean() - exact) < 4 * stats.sem(squares)


def test_a_pool_is_fixed_by_its_own_seed_and_used_evenly():
    def targets(seed, pool_seed=0):
        return bi.TaskFamily(CONSTANTS, bi.Uniform(), pool=5, pool_seed=pool_seed).prompts(2000, n=1, seed=seed).target

    values, counts = np.unique(targets(0), return_counts=True)
    assert len(values) == 5
    assert stats.chisquare(counts).pvalue > 1e-3
    assert set(targets(1)) == set(values)
    assert set(targets(0, pool_seed=1)).isdisjoint(values)


def test_prompts_repeat_with_their_seed():
    first, again, other = (bi.TaskFamily(PRIOR, bi.Uniform()).prompts(4, n=3, seed=seed).y for seed in (5, 5, 6))
    np.testing.assert_array_equal(first, again)
    assert not np.isin(first, other).any()


def test_prompts_drawn_in_several_batches_do_not_repeat():
    prompts = bi.TaskFamily(CONSTANTS, bi.Uniform()).prompts(5, n=400_000)
    assert prompts.x.shape == (5, 400_000, 1)
    assert len(set(prompts.target)) == len(set(prompts.query.ravel())) == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform(2)), "dimensions must agree"),
        (lambda: bi.TaskFamily(bi.Uniform(), PRIOR), "must be a Prior"),
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform(), noise=0.1), r"UniformNoise\(0.1\)"),
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform(), pool=0), "pool must"),
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform()).prompts(0, n=1), "count must"),
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform()).prompts(1, n=0), "n must"),
        (lambda: bi.TaskFamily(PRIOR, bi.Uniform()).prompts(10**6, n=10**6), "Use fewer"),
        (lambda: bi.UniformNoise(-1), "half_width must"),
        (lambda: bi.GaussianNoise(math.inf), "std must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(bi.InputError, match=message):
        call()
