"""How an analysis says what wandb should show of it."""

from lexmap.settings import Settings


class Curve(Settings):
    """Line plots from a table. Each line is logged under the key `TITLE/BY`.

    Attributes:
        title: A plot's name, like `sweep/{test_set}/{y}`. `{COLUMN}` is a row's cell and `{y}` the
            plotted column's name, and each name that results is a plot of its own.
        table: The table's file name, without `.csv`. If the study lacks it, nothing is logged.
        x: The column on the horizontal axis.
        y: The columns to plot; by default every other column of numbers.
        by: The column whose values name the lines.
        where: A pandas query for the rows to use, like `selection == 'top1'`.
    """

    title: str
    table: str
    x: str
    y: tuple[str, ...] = ()
    by: str
    where: str = ""


class Section(Settings):
    """A part of the W&B Report. Sections with one title are joined, and an empty one is left out.

    Attributes:
        title: The heading.
        text: Markdown to show below it.
        tables: The tables to show, by file name without `.csv`, where the study has them.
        figures: Likewise the figures. Those that no section names are shown together.
        curves: The curves to log. A plot whose lines all have one point is not shown.
    """

    title: str
    text: str = ""
    tables: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    curves: tuple[Curve, ...] = ()
