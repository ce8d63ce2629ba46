import math

import numpy as np
import pytest
from scipy import stats

import besovicl as bi

SPLINES = bi.BSplineBasis()
PRIORS = [
    bi.BesovPrior(bi.BSplineBasis(dim=2), alpha=1.5, depth=2),
    bi.BesovPrior(SPLINES, alpha=1, depth=3, law="gaussian"),
    bi.BesovPrior(SPLINES, alpha=2, depth=3, p=1),
    bi.BesovPrior(bi.FourierBasis(), alpha=2, depth=3, p=1.5, law="gaussian"),
    bi.BesovPrior(bi.LegendreBasis(anisotropy=(2, 4)), alpha=(2, 4), depth=3, log_power=0),
    bi.BesovPrior(bi.CustomBasis(lambda x, level: np.cos(np.pi * x * np.arange(2**level))), depth=3),
    bi.SequencePrior(bi.SequenceBasis([2, 3]), depth=5),
    bi.SequencePrior(bi.PiecewiseBasis(bi.SequenceBasis([1, 2], kind="anisotropic")), depth=3),
]


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_coefficients_are_centred_and_uncorrelated_with_the_stated_variances(prior):
    draws = np.hstack(prior.sample(20_000, seed=1).coefficients)
    variances = np.concatenate([prior.variances(level) for level in prior.levels])
    assert not draws[:, variances == 0].any()
    unit = draws[:, variances > 0] / np.sqrt(variances[variances > 0])
    moments, squares = unit.T @ unit / len(unit), (unit**2).T @ unit**2 / len(unit)
    errors = np.sqrt((squares - moments**2) / len(unit))
    assert (np.abs(moments - np.eye(len(moments))) <= 5 * errors).all()
    assert np.abs(unit.mean(axis=0)).max() < 5 / math.sqrt(len(unit))


@pytest.mark.parametrize(
    ("prior", "level", "amplitude"),
    [
        (bi.BesovPrior(SPLINES), 0, 1),
        (bi.BesovPrior(bi.BSplineBasis(dim=3), alpha=2, log_power=3), 4, 2**-14 / 8),
        (bi.BesovPrior(bi.BSplineBasis(anisotropy=(1, 4)), alpha=(1, 4), log_power=0), 8, 2 ** (-8 * (2 + 1.25) / 2)),
        (bi.BesovPrior(SPLINES, alpha=2, p=1, log_power=0), 4, 2**-6),
        (bi.SequencePrior(bi.SequenceBasis([2, 4])), 5, 2 ** (-4 * (2 + 1 / 2) / 2) / 4),
    ],
)
def test_amplitudes(prior, level, amplitude):
    assert prior.amplitude(level) == pytest.approx(amplitude)


@pytest.mark.parametrize(("law", "exact"), [("uniform", stats.uniform(-1, 2)), ("gaussian", stats.norm(0, 3**-0.5))])
def test_the_law_of_a_coefficient(law, exact):
    prior = bi.BesovPrior(SPLINES, depth=3, law=law)
    assert stats.kstest(prior.sample(2000).coefficients[3].ravel() / prior.amplitude(3), exact.cdf).pvalue > 1e-3


def test_below_p_two_each_level_holds_one_spike_at_a_uniform_place():
    blocks = bi.BesovPrior(SPLINES, alpha=2, p=1, depth=4).sample(5000).coefficients
    assert all((np.count_nonzero(block, axis=1) == 1).all() for block in blocks)
    assert stats.chisquare(np.count_nonzero(blocks[4], axis=0)).pvalue > 1e-3


@pytest.mark.parametrize("p", [0.5, 1, 1.9, math.inf])
@pytest.mark.parametrize("alpha", [2, (2, 2), (2, 3)])
def test_tasks_fill_the_unit_ball_at_any_depth(p, alpha):
    prior = bi.BesovPrior(bi.BSplineBasis(1, anisotropy=alpha), alpha=alpha, p=p, log_power=0, depth=6)
    tasks = prior.sample(50)
    # Where an axis has yet to refine, a spike sits on a cell twice as wide as its level's nominal one.
    slack = 2 ** max(0, (1 / p - 1 / 2) * (alpha == (2, 3)))
    assert 0.9 < bi.coefficient_norm(tasks, alpha=alpha, p=p).max() <= slack
    assert bi.coefficient_norm(tasks, alpha=np.multiply(alpha, 1.5), p=p).max() > 30


def test_a_function_of_an_earlier_level_gets_no_second_coefficient():
    for basis in (bi.FourierBasis(), PRIORS[5].basis):
        coarse = basis.at(2).size
        variances = bi.BesovPrior(basis).variances(3)
        assert not variances[:coarse].any()
        assert variances[coarse:].all()


@pytest.mark.parametrize("options", [{}, {"p": 1}, {"law": "gaussian"}])
def test_a_larger_count_or_depth_extends_the_same_tasks(options):
    few, many = (bi.BesovPrior(SPLINES, depth=size, **options).sample(size, seed=7) for size in (3, 6))
    for small, large in zip(few.coefficients, many.coefficients[:4], strict=True):
        np.testing.assert_array_equal(small, large[:3])


def test_seeds():
    def first(seed):
        return bi.BesovPrior(SPLINES).sample(1, seed=seed).coefficients[0].tolist()

    generator = np.random.default_rng(3)
    assert first(3) == first(generator) == first(np.random.SeedSequence(3))
    assert first(4) != first(3) != first(generator)


def test_the_default_depth_keeps_the_last_level_small():
    assert [bi.BesovPrior(bi.BSplineBasis(dim=dim)).depth for dim in (1, 3, 8)] == [7, 5, 1]


@pytest.mark.parametrize("prior", [prior for prior in PRIORS if "Custom" not in repr(prior)], ids=repr)
def test_a_prior_prints_as_the_call_that_builds_it(prior):
    rebuilt = eval(repr(prior), {name: getattr(bi, name) for name in bi.__all__ if name.endswith(("Prior", "Basis"))})
    np.testing.assert_array_equal(np.hstack(rebuilt.sample(2).coefficients), np.hstack(prior.sample(2).coefficients))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bi.BesovPrior("bspline"), "must be a Basis"),
        (lambda: bi.BesovPrior(SPLINES, alpha=-1), "alpha must"),
        (lambda: bi.BesovPrior(SPLINES, alpha="1"), "alpha must"),
        (lambda: bi.BesovPrior(SPLINES, alpha=(1, 2)), "one for each"),
        (lambda: bi.BesovPrior(bi.BSplineBasis(dim=2), alpha=(1, 2)), "anisotropy=alpha"),
        (lambda: bi.BesovPrior(SPLINES, p=0), "p must"),
        (lambda: bi.BesovPrior(SPLINES, log_power=math.nan), "log_power must"),
        (lambda: bi.BesovPrior(SPLINES, depth=1.5), "depth must"),
        (lambda: bi.BesovPrior(SPLINES, law="cauchy"), "uniform, gaussian"),
        (lambda: bi.BesovPrior(bi.SequenceBasis([1, 2])), "SequencePrior"),
        (lambda: bi.SequencePrior(SPLINES), "must be a SequenceBasis"),
        (lambda: bi.BesovPrior(SPLINES).sample(-1), "count must"),
        (lambda: bi.BesovPrior(SPLINES).sample(1, seed=None), "seed must"),
        (lambda: bi.BesovPrior(SPLINES).sample(10**9), "Draw fewer"),
        (lambda: bi.BesovPrior(bi.BSplineBasis(dim=4), depth=20).variances(20), "lower depth"),
        (lambda: bi.BesovPrior(SPLINES).amplitude(-1), "level must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(bi.InputError, match=message):
        call()
