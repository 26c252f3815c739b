"""The loss at each step, as a picture and as numbers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tacit_ls.training.job import LOSS_PLOT, Stage


def plot_losses(losses: Mapping[Stage, Sequence[tuple[int, float]]], folder: Path) -> None:
    figure = Figure(figsize=(5 * len(losses), 3.5), layout="constrained")
    for number, (stage, points) in enumerate(losses.items(), start=1):
        axes = figure.add_subplot(1, len(losses), number)
        axes.plot(*zip(*points, strict=True), marker=".")
        axes.set(title=stage.upper(), xlabel="step", ylabel="loss on the answer", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.savefig(folder / LOSS_PLOT)
    (folder / LOSS_PLOT).with_suffix(".json").write_text(json.dumps(losses))
