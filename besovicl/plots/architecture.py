"""A model as a stack of blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from besovicl.plots.style import COLOURS

_COLOURS = {"linear": COLOURS[2], "mlp": COLOURS[0], "attention": COLOURS[4]}
_LEFT, _RIGHT, _BYPASS, _HALF_HEIGHT = 0.15, 0.99, 0.06, 0.22
CENTRE = (_LEFT + _RIGHT) / 2


@dataclass(frozen=True)
class Block:
    """A step whose output has this `shape`. A `residual` one adds its input back; one with `labels` also reads y."""

    kind: str
    text: str
    shape: str
    weights: int
    residual: bool = False
    labels: bool = False


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 6}
    ax.annotate("", end, start, arrowprops=style)


def plot_architecture(ax: Axes, blocks: Sequence[Block]) -> None:
    """The first block at the bottom, with the shape of the data beside each arrow."""
    for height, block in enumerate(blocks):
        colour = _COLOURS.get(block.kind)
        size, face = (_RIGHT - _LEFT, 2 * _HALF_HEIGHT), to_rgba(colour, 0.2) if colour else "white"
        ax.add_patch(Rectangle((_LEFT, height - _HALF_HEIGHT), *size, fc=face, ec=colour or "0.4", linewidth=0.9))
        ax.text(CENTRE, height, block.text, ha="center", va="center", fontsize=7.5, linespacing=1)
        if height < len(blocks) - 1:
            _arrow(ax, (CENTRE, height + _HALF_HEIGHT), (CENTRE, height + 1 - _HALF_HEIGHT))
            ax.text(CENTRE + 0.05, height + 0.5, block.shape, va="center", fontsize=7, color="0.3")
        if block.residual:
            low, high = height - 0.42, height + 0.37
            ax.plot([CENTRE, _BYPASS, _BYPASS, CENTRE], [low, low, high, high], color="black", linewidth=0.7)
            ax.plot(CENTRE, high, "o", color="black", mfc="white", markersize=6, markeredgewidth=0.7, zorder=4)
            ax.plot(CENTRE, high, "+", color="black", markersize=6, markeredgewidth=0.7, zorder=5)
        if block.labels:
            ax.plot([_BYPASS, _BYPASS], [0.2, height], color="black", linewidth=0.7)
            _arrow(ax, (_BYPASS, height), (_LEFT, height))
            ax.text(_BYPASS, 0, "$y_k$", ha="center", va="center", fontsize=7.5)
    ax.set(xlim=(0, 1), ylim=(-0.33, len(blocks) - 0.67))
    ax.set_axis_off()
