import numpy as np
import pytest

import besovicl as bi
from besovicl.experiments.risk import concentration_grid, risk_against_tasks, task_diversity
from besovicl.plots.concentration import plot_concentration
from besovicl.plots.risk import plot_risk_against_tasks, plot_task_diversity
from besovicl.plots.style import new_figure

LINE = bi.BSplineBasis(degree=2)
TASKS = bi.TaskFamily(bi.BesovPrior(LINE), bi.Uniform())


def vertical_lines(plot, record):
    with new_figure() as (_, (ax,)):
        plot(ax, record)
        return [line.get_xdata()[0] for line in ax.lines if len(set(line.get_xdata())) == 1]


def test_the_excess_scales_as_N_squared_over_T():
    curve = risk_against_tasks(LINE, TASKS)
    assert curve.fitted_T.value == pytest.approx(-1, abs=0.2)
    assert curve.fitted_N.value == pytest.approx(2, abs=0.2)
    constant = curve.excess[:, -1] * curve.T[-1] / curve.N**2 / (curve.optimal + TASKS.noise.variance)
    assert np.exp(np.log(constant).mean()) == pytest.approx(1.4, rel=0.3)
    known = ~np.isnan(curve.threshold)
    assert known[1:].all()
    assert (np.abs(np.log(curve.threshold / curve.N**2 / 4))[known] < np.log(2)).all()
    assert vertical_lines(plot_risk_against_tasks, curve) == curve.threshold[known].tolist()


def test_too_few_tasks_give_no_slope():
    curve = risk_against_tasks(LINE, TASKS, n=16, prompts=[20, 40], levels=[2], seeds=2)
    assert curve.fitted_T is curve.fitted_N is None
    assert "no slope in T or N" in curve.notes[0]


def test_levels_beyond_reach_are_named_before_any_run():
    powers = bi.CustomBasis(lambda x, level: x ** np.arange(1 + 12 * level))
    curve = risk_against_tasks(powers, TASKS, n=4, prompts=[20], levels=[0, 1], seeds=1)
    assert (curve.level.tolist(), curve.notes[0][:25]) == ([0], "Level 1 is not pretrained")
    with pytest.raises(bi.LimitError, match="Name numbers of tasks"):
        risk_against_tasks(cube := bi.BSplineBasis(dim=4), bi.TaskFamily(bi.BesovPrior(cube), bi.Uniform(4)))


def test_runs_that_did_not_converge_are_counted_and_left_out():
    def runner(points):
        good = [point["seed"] > 0 for point in points]
        risks = [1 + (1 / point["prompts"] if fine else 5) for point, fine in zip(points, good, strict=True)]
        return [{"risk": risk, "optimal": 1, "converged": fine} for risk, fine in zip(risks, good, strict=True)]

    curve = risk_against_tasks(LINE, TASKS, prompts=[1000, 4000], levels=[1], runner=runner)
    assert curve.fitted_T.value == pytest.approx(-1)
    assert "2 of 8 pretraining runs did not converge" in curve.notes[-1]


def test_a_small_pool_is_memorised_and_a_large_one_is_not():
    curve = task_diversity(LINE.at(2), TASKS, seeds=5)
    assert curve.pool_tasks[0] < curve.optimal < curve.new_tasks[0] / 5
    assert (curve.new_tasks >= curve.optimal).all()
    assert curve.new_tasks[-1] == pytest.approx(curve.optimal, rel=0.1)
    assert 2 < curve.threshold < 2 * curve.N
    assert vertical_lines(plot_task_diversity, curve) == [curve.threshold]


def test_lemma_a1_holds_with_one_constant():
    grid = concentration_grid(LINE, bi.Uniform(), levels=[1, 3, 5], n=[32, 512, 8192], repeats=30)
    ratios = [point.value / point.order for point in grid.points if point.n > 10 * point.N]
    assert all(point.value < point.bound for point in grid.points)
    assert max(ratios) < 10 * min(ratios)
    with new_figure() as (_, (ax,)):
        plot_concentration(ax, grid)
        assert [text.get_text() for text in ax.get_legend().get_texts()][-3:] == ["$N$ = 4", "$N$ = 10", "$N$ = 34"]


@pytest.mark.parametrize("options", [{"prompts": []}, {"prompts": [0]}, {"seeds": 0}, {"n": 10**12}, {"levels": [-1]}])
def test_bad_options(options):
    with pytest.raises(bi.InputError):
        risk_against_tasks(LINE, TASKS, **options)
