import numpy as np
import pytest

import besovicl as bi
from besovicl.experiments.risk import derived_exponents, risk_against_n, risk_against_size

LINE = bi.BSplineBasis(degree=2)


def family(basis=LINE, alpha=1, *, measure=None, log_power=0, noise=None, **prior):
    prior = bi.BesovPrior(basis, alpha, log_power=log_power, **prior)
    return bi.TaskFamily(prior, measure or bi.Uniform(basis.dim), noise=noise or bi.UniformNoise())


@pytest.mark.parametrize(
    ("basis", "alpha", "theory"),
    [
        (LINE, 1, -2 / 3),
        (bi.BSplineBasis(3), 2, -4 / 5),
        (bi.BSplineBasis(3, dim=2), 2, -2 / 3),
        (bi.BSplineBasis(3, anisotropy=(1, 2)), (1, 2), -4 / 7),
    ],
)
def test_the_chosen_range_shows_the_minimax_exponent(basis, alpha, theory):
    curve = risk_against_n(basis, family(basis, alpha))
    assert curve.fitted.value == pytest.approx(theory, abs=0.02)
    assert curve.fitted.lower < theory < curve.fitted.upper
    assert curve.notes == ()


def test_a_given_range_and_depth_are_kept():
    n, tasks = np.geomspace(1e3, 1e7, 9), family(depth=12)
    curve = risk_against_n(LINE, tasks, n=n, attention="inverse", max_level=8)
    risks = [bi.exact_risk(LINE.at(level), tasks, n=n, attention="inverse").value for level in range(9)]
    assert curve.depth == 12
    assert curve.risk == pytest.approx(np.min(risks, axis=0), rel=1e-12)
    assert curve.level.tolist() == np.argmin(risks, axis=0).tolist()


@pytest.mark.parametrize(
    ("depth", "n", "flags", "message"),
    [
        (None, (4, 100), (True, False), "too early"),
        (4, None, (True, False), "too early"),
        (4, (1e3, 1e7), (False, True), "too near the prior's depth, 4"),
        (None, (1e5, 1e11), (False, True), "too near the finest level, 7"),
    ],
)
def test_a_misleading_range_is_named(depth, n, flags, message):
    curve = risk_against_n(LINE, family(depth=depth), n=n and np.geomspace(*n, 9), max_level=7)
    assert abs(curve.fitted.value + 2 / 3) > 0.02
    assert (curve.too_early, curve.too_late) == flags
    assert message in curve.notes[0]


def test_the_log_factor_accounts_for_the_steeper_slope():
    curve = risk_against_n(LINE, family(log_power=2), max_level=8)
    shift = float(curve.notes[0].split("by about ")[1].split()[0])
    assert shift < -0.02
    assert curve.fitted.value - shift == pytest.approx(-2 / 3, abs=0.015)


def test_against_the_number_of_features():
    curve = risk_against_size(LINE, family(alpha=1.5), max_level=7)
    assert curve.fitted_truncation.value == pytest.approx(-3, abs=0.05)
    assert curve.fitted_variance.value == pytest.approx(1, abs=0.02)
    assert 1 < curve.risks["inverse"].argmin() < 6
    assert (curve.risks["optimal"] <= curve.risks["paper"]).all()


def test_boundary_functions_do_not_bend_the_truncation_slope():
    plane = bi.BSplineBasis(3, dim=2)
    fitted = risk_against_size(plane, family(plane, 2), n=1000).fitted_truncation
    assert -2.15 < fitted.lower < -2 < fitted.upper < -1.85


def test_noise_that_drowns_the_tasks_leaves_every_range_too_early():
    assert risk_against_n(LINE, family(noise=bi.UniformNoise(1e20)), max_level=6).too_early


def test_shallow_tasks_give_no_truncation_slope():
    curve = risk_against_size(LINE, family(depth=3), n=100)
    assert curve.fitted_truncation is None
    assert "Too few levels" in curve.notes[0]


def test_derived_exponents():
    derived = derived_exponents(LINE, family(log_power=2))
    found = derived.risk_in_n, derived.lower_bound, derived.truncation_in_N, derived.variance_in_N
    assert (derived.status, derived.notes) == ("holds", ())
    assert (*found, derived.excess_in_N, derived.excess_in_T) == pytest.approx((-2 / 3, -2 / 3, -2, 1, 2, -1))
    legendre = derived_exponents(bi.LegendreBasis(), family(bi.LegendreBasis(), 2, log_power=2))
    assert (legendre.risk_in_n, legendre.lower_bound, legendre.variance_in_N) == pytest.approx((-2 / 3, -4 / 5, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": bi.Density(lambda x: x * (1 - x))}, "1, Gram fails"),
        ({"log_power": 0}, "2, variance fails"),
        ({"noise": bi.GaussianNoise()}, "bounded noise"),
    ],
)
def test_unmet_assumptions_are_named(options, message):
    derived = derived_exponents(LINE, family(**{"log_power": 2} | options))
    assert derived.status == "fails"
    assert any(message in note for note in derived.notes)
