import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import besovicl as bi
from besovicl import strategies as bs
from besovicl.testing import assert_assumptions

FEW = settings(max_examples=max(1, settings().max_examples // 2))
SEARCH = settings(max_examples=300, derandomize=True, phases=[Phase.generate, Phase.shrink])


def smallest(strategy, condition=lambda _: True):
    return find(strategy, condition, settings=SEARCH)


def rebuilt(thing):
    text = repr(thing)
    return eval(text, {name: getattr(bi, name) for name in bi.__all__ if f"{name}(" in text})


def run_python(folder, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("strategy", "printed"),
    [
        (bs.bases(), "BSplineBasis(degree=0, dim=1)"),
        (bs.sequence_bases(), "SequenceBasis([1], kind='mixed')"),
        (bs.points(), "array([[0.]])"),
        (bs.densities(), "Density('1', dim=1)"),
        (bs.densities(vanishing=True), "Density('x', dim=1)"),
        (bs.measures(), "Uniform(dim=1)"),
        (bs.samples(), "Sample([[0.0]])"),
        (bs.samples(measure=bs.measures()), "Sample(Uniform(dim=1).sample(1, seed=0))"),
        (bs.priors(), "BesovPrior(BSplineBasis(degree=0, dim=1), alpha=1, log_power=2, depth=0)"),
        (bs.tasks(), "Task(BSplineBasis(degree=0, dim=1), [[0.0]])"),
        (bs.bounds(), "'1/N + N/n'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_strategy_shrinks_to_its_simplest_case(strategy, printed):
    assert repr(smallest(strategy)) == printed


@pytest.mark.parametrize("family", [bi.BSplineBasis, bi.FourierBasis, bi.LegendreBasis, bi.DaubechiesBasis])
def test_every_family_is_reached_with_anisotropy(family):
    assert smallest(bs.bases(), lambda basis: isinstance(basis, family) and "anisotropy" in repr(basis)).dim == 2


def test_points_reach_the_faces_and_the_knots():
    assert smallest(bs.points(dim=1, size=1), lambda points: points.item() == 3 / 8).shape == (1, 1)
    assert smallest(bs.points(), lambda points: (points == 1).any()).tolist() == [[1]]


@given(st.data(), st.booleans())
def test_an_argument_is_a_value_or_a_strategy(data, wrap):
    def draw(strategy, **arguments):
        return data.draw(strategy(**{name: st.just(value) if wrap else value for name, value in arguments.items()}))

    splines = bi.BSplineBasis(7, anisotropy=(1, 4))
    assert draw(bs.bases, degree=7, anisotropy=(1, 4)) == splines
    assert draw(bs.bases, order=9, dim=5, anisotropy=False) == bi.DaubechiesBasis(9, dim=5)
    assert draw(bs.bases, family="fourier", dim=1) == bi.FourierBasis()
    assert draw(bs.sequence_bases, alpha=[3, 2], kind="anisotropic") == bi.SequenceBasis([3, 2], kind="anisotropic")
    assert draw(bs.sequence_bases, tokens=12).dim == 12
    assert draw(bs.samples, dim=4, size=3).points.shape == (3, 4)
    assert draw(bs.samples, measure=bi.Uniform(2), size=50).points.shape == (50, 2)
    options = {"log_power": 0, "depth": 1, "p": 1, "q": 2, "law": "gaussian"}
    prior = draw(bs.priors, basis=splines, alpha=0.5, **options)
    assert repr(prior) == repr(bi.BesovPrior(splines, alpha=(0.5, 2), **options))
    assert draw(bs.tasks, prior=prior).basis == splines
    assert draw(bs.setups, prior=prior)[::2] == (splines, prior)
    assert {part.dim for part in draw(bs.setups, measure=bi.Uniform(4))} == {4}
    bound = draw(bs.bounds, tune=["N", "M"], grow="T", extra_terms=0, exponents=0.5, log_powers=2)
    assert bound == "1/N^(1/2) + 1/M^(1/2) + N^(1/2)*M^(1/2)*log(N)^2/T^(1/2)"


@given(bs.densities(dim=st.sampled_from([1, 2, 3, 20]), contrast=2.5))
def test_densities_keep_to_their_contrast(density):
    assert density.bounds.proved
    assert 0 < density.bounds.upper <= 2.5 * 1.01 * density.bounds.lower


@FEW
@given(bs.densities(dim=1, vanishing=True))
def test_a_vanishing_density_breaks_the_assumptions(density):
    basis = bi.BSplineBasis()
    with pytest.raises(AssertionError, match="4, density fails"):
        assert_assumptions(basis, density, bi.BesovPrior(basis))


@FEW
@given(bs.setups(bs.bases(dim=st.integers(1, 2)) | bs.sequence_bases(tokens=st.integers(1, 2))))
def test_default_setups_meet_the_assumptions(setup):
    assert_assumptions(*setup, levels=2)


@given(st.data(), bs.priors(bs.bases() | bs.sequence_bases()) | bs.priors(p=1))
def test_tasks_lie_in_the_support_of_their_prior(data, prior):
    task = data.draw(bs.tasks(prior))
    for level, block in zip(prior.levels, task.coefficients, strict=True):
        assert (np.abs(block) <= prior.amplitude(level) * (prior.variances(level) > 0)).all()
        assert prior.p >= 2 or np.count_nonzero(block) <= 1


def test_a_large_task_shrinks_to_one_coefficient_and_prints_it():
    prior = bi.BesovPrior(bi.BSplineBasis(0), log_power=0, depth=6)
    task = smallest(bs.tasks(prior), lambda task: task.coefficients[0][0] >= 1)
    assert repr(task).endswith("non-zero at (level, index): {(0, 0): 1.0}>")


@given(bs.bases(), bs.samples() | bs.samples(measure=bs.measures(dim=1)), bs.tasks(bs.priors(bs.bases(dim=1))))
def test_what_is_printed_rebuilds_the_example(basis, sample, task):
    assert rebuilt(basis) == basis
    np.testing.assert_array_equal(rebuilt(sample).points, sample.points)
    if sum(map(len, task.coefficients)) <= 60:
        np.testing.assert_array_equal(np.hstack(rebuilt(task).coefficients), np.hstack(task.coefficients))


@given(bs.bounds(log_powers=0))
def test_bounds_have_the_optimum_that_a_search_finds(bound):
    result = bi.optimize_rate(bound, tune=["N"])
    (n,), (N,) = result.grow, result.bound.free_symbols - set(result.grow)
    powers = [term.as_powers_dict() for term in sympy.Add.make_args(result.bound)]
    slopes = np.linspace(0, 15, 150_001)  # N = n^slope
    searched = np.max([float(term[N]) * slopes + float(term[n]) for term in powers], axis=0).min()
    assert math.isclose(Fraction(str(result.rate.as_powers_dict()[n])), searched, abs_tol=1e-3)


@given(bs.bounds() | bs.bounds(tune=["N", "M"], grow=["n", "T"], log_powers=0))
def test_the_optimiser_certifies_every_bound(bound):
    names = {"tune": ["N", "M"], "grow": ["n", "T"]} if "M" in bound else {"tune": ["N"]}
    assert bi.optimize_rate(bound, **names).certificate.verify()


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (bs.bases(family="haar"), "family must"),
        (bs.bases(dim=3, anisotropy=(1, 2)), "each of 3 axes"),
        (bs.densities(contrast=0.5), "contrast must"),
        (bs.samples(dim=2, measure=bi.Uniform()), "does not match"),
        (bs.priors("bspline"), "must be a Basis"),
        (bs.priors(bi.SequenceBasis([1, 2]), alpha=1), "own smoothness"),
        (bs.tasks(bi.BSplineBasis()), "must be a Prior"),
        (bs.setups(measure="1 + x"), "must be a Measure"),
        (bs.bounds(tune="n"), "must all differ"),
        (bs.bounds(tune="N + 1"), "variable's name"),
        (bs.bounds(exponents=0), "exponents must"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(strategy, message):
    with pytest.raises(bi.InputError, match=message):
        smallest(strategy)


def test_the_example_prints_the_smallest_failing_case(tmp_path):
    run = run_python(tmp_path, Path(__file__).parents[1] / "examples" / "find_a_flaw_with_hypothesis.py")
    assert run.returncode == 0, run.stderr
    assert "density=Density('1', dim=2)" in run.stdout
    assert "level=1" in run.stdout


# The clock jumps a minute at each import and compilation, so the outcome does not depend on the machine's speed.
USERS_TEST = """
import sys, time
skipped = [0.0]
time.perf_counter = lambda: skipped[0]

class SlowImports:
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] in ("scipy", "sympy", "numba", "lark", "z3", "mpmath", "pywt"):
            skipped[0] += 60

from hypothesis import given, settings, strategies as st
import besovicl as bi
sys.meta_path.insert(0, SlowImports())

def slow_compilation():
    from numba.core.dispatcher import Dispatcher
    original = Dispatcher.add_overload
    def add_overload(self, result):
        skipped[0] += 60
        return original(self, result)
    Dispatcher.add_overload = add_overload

def passes(body, strategy=st.booleans()):
    test = given(strategy)(lambda x: body(x) and None)
    settings(settings.get_profile("default"), max_examples=3, database=None)(test)()

passes(lambda _: bi.BSplineBasis)
slow_compilation()
splines = bi.BSplineBasis()
passes(lambda _: splines.at(2).design([0.5]).nnz)
from besovicl import strategies
passes(lambda _: True, strategies.densities(terms=1))
passes(lambda _: bi.gram(bi.CustomBasis(lambda x, level: x, dim=4).at(0), bi.Uniform(4)).spectrum())
passes(lambda _: bi.optimize_rate("N^(-2*s) + N^a/n + N^b/n", tune=["N"], assume=["a > b"]))
passes(lambda _: bi.check_assumptions(splines, bi.Uniform(), bi.BesovPrior(splines), levels=2))
try:
    passes(lambda _: skipped.__setitem__(0, skipped[0] + 1))
except Exception as error:
    print(type(error).__name__)
"""


def test_start_up_costs_do_not_count_against_a_users_deadline(tmp_path):
    (tmp_path / "user.py").write_text(USERS_TEST)
    run = run_python(tmp_path, "user.py")
    assert run.returncode == 0, run.stderr
    assert run.stdout.strip() == "DeadlineExceeded"  # the user's own slowness still counts
