"""Drawing prompts and reducing each to what linear attention sees of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from besovicl._arrays import Floats, Seed, read_only
from besovicl.bases.features import FeatureMap
from besovicl.bases.protocols import PolynomialPieces, Separable
from besovicl.errors import require_affordable
from besovicl.icl.model import context_means
from besovicl.kernels.prompts import Splines, simulate_prompts
from besovicl.kernels.splines import lengths
from besovicl.kernels.threads import run_spans, spans
from besovicl.tasks import TaskFamily, Tasks

_BATCH_ENTRIES = 2**22
_SPAN_ENTRIES = 2**19
_WIDEST_ROW = 2**14  # the kernel's scratch space holds a few hundred rows


@dataclass(frozen=True, eq=False)
class Summaries:
    """One row a prompt: the query, h = (1/n) sum_k y_k phi(x_k), and the query's noisy label and noiseless target."""

    query: Floats
    means: Floats
    label: Floats
    target: Floats


def describe_splines(features: FeatureMap, points: int) -> Splines | None:
    """The kernel's description of these features, if they are splines. Many `points` make it worth specialising."""
    if not isinstance(features, Separable) or not isinstance(axis := features.axes[0], PolynomialPieces):
        return None
    if features._row_entries > _WIDEST_ROW:
        return None
    powers, cells = axis.piece_powers(), tuple(own.pieces[0] for own in features.axes)
    within_cell = np.indices((len(powers),) * features.dim).reshape(features.dim, -1)
    offsets = np.ravel_multi_index(tuple(within_cell), [own.size for own in features.axes])
    scale = math.prod(cells) ** (0.5 / features.dim)
    return lengths(cells, points), lengths((0,) * len(powers), points), powers * scale, np.asarray(offsets)


def _fused(
    points: Floats, noise: Floats, tasks: Splines, coefficients: Floats, features: Splines, size: int
) -> tuple[Floats, Floats]:
    means, targets = np.zeros((len(points), size)), np.empty(len(points))
    arguments = read_only(points.reshape(len(points), -1)), read_only(noise), tasks, read_only(coefficients), features
    step = _SPAN_ENTRIES // (noise.shape[1] * len(features[3]))
    run_spans(lambda start, stop: simulate_prompts(*arguments, start, stop, means, targets), spans(len(points), step))
    return means, targets


def _summarise(features: FeatureMap, tasks: Tasks, points: Floats, noise: Floats, total: int) -> Summaries:
    own, theirs = describe_splines(features, total), describe_splines(tasks.basis.at(tasks.depth), total)
    if own and theirs:
        means, target = _fused(points, noise, theirs, tasks.aggregated(), own, features.size)
    else:
        clean = tasks.evaluate(points)
        labels, target = clean + noise, clean[:, -1]
        if own:  # finished labels pass through the kernel as the noise on a task that is zero
            means, _ = _fused(points, labels, own, np.zeros((len(points), features.size)), own, features.size)
        else:
            means = context_means(features, points[:, :-1], labels[:, :-1])
    return Summaries(read_only(points[:, -1]), means, target + noise[:, -1], target)


def require_drawable(features: FeatureMap, tasks: TaskFamily, count: int, n: int) -> None:
    finest = tasks.prior.basis.at(tasks.prior.depth)
    each = (n + 1) * (100 * tasks.dim + 4 * (features._row_entries + finest._row_entries)) + 100 * finest.size
    fix = "Use fewer prompts or a smaller n. exact_risk reaches any n."
    require_affordable(
        f"Simulating {count:,} prompts of {n:,} points",
        fix,
        memory=64 * (n * tasks.dim + features.size + finest.size),
        operations=count * (each + features.size * features._row_entries),
    )


def summaries(features: FeatureMap, tasks: TaskFamily, count: int, n: int, seed: Seed) -> Iterator[Summaries]:
    """Batches for the very prompts that ``tasks.prompts(count, n=n, seed=seed)`` gives."""
    for drawn, points, noise in tasks._draws(count, n, seed):
        for start, stop in spans(len(points), _BATCH_ENTRIES // features.size):
            yield _summarise(features, drawn[start:stop], points[start:stop], noise[start:stop], count * n)
