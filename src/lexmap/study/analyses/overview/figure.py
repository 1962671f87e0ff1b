"""The training curves."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.analysis import Plots
from lexmap.study.report.names import model_name
from lexmap.study.report.panels import (
    DASHED,
    band,
    legend,
    line_key,
    panel_grid,
)
from lexmap.study.report.style import model_looks


def _over_seeds(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(loss=rows["smoothed_loss"].astype(float).fillna(rows["loss"]))
    updates = rows.groupby("update")[["loss", "valid_loss", "valid_bleu"]]
    return updates.mean().join(updates.std().add_suffix("_std")).reset_index()


def training_figure(tables: Tables, plots: Plots) -> Figure:
    """Loss and validation BLEU. The training loss is the smoothed one, if the log has that."""
    training = tables["training"]
    looks = model_looks(training["model"])
    pairs = dict(by(training, "pair"))
    figure, grid = panel_grid(plots, len(pairs), 2)
    for (loss, bleu), (pair, of_pair) in zip(grid, pairs.items(), strict=True):
        for model, of_model in by(of_pair, "model"):
            look = looks[model]
            rows = _over_seeds(of_model)
            trained, valid = rows.dropna(subset="loss"), rows.dropna(subset="valid_bleu")
            band(loss, {"color": look["color"], **DASHED}, trained, "loss", against="update")
            band(loss, look, valid, "valid_loss", against="update")
            band(bleu, look, valid, "valid_bleu", against="update")
        loss.set(title=pair, ylabel="Loss", ylim=(0, None))
        bleu.set(title=pair, ylabel="Validation BLEU", ylim=(0, None))
        for axes in (loss, bleu):
            axes.set(xlabel="Update", xlim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    models = [Line2D([], [], label=model_name(m), **look) for m, look in looks.items()]
    legend(figure, [*models, line_key("Validation"), line_key("Training", **DASHED)])
    return figure
