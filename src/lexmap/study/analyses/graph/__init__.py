"""One sentence's graph for each set of the sweep, with the path that LexMAP chose."""

from typing import TYPE_CHECKING

from lexmap.errors import LexmapError
from lexmap.study.analyses.base import Analysis, Drawing, Plan, Step
from lexmap.study.calls import CODE, Arguments, Wildcards

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan | None:
    paths, systems = study.paths, study.own_systems
    drawn = {
        name: systems[system]
        for name, swept in study.swept.items()
        for system in reversed(swept)  # The first stands.
        if systems[system].search == "lexmap"
    }
    if not drawn:
        if "graph_vertices" in study.plots.changed():
            raise LexmapError("plots.graph_vertices has no effect, as the sweep has no LexMAP")
        return None

    def example(w: Wildcards) -> Arguments:
        model = paths.model(study.pair_of(w.set), drawn[w.set].model, w.seed)
        files = {"model": model, "examples": paths.sources(w.set)}
        return files | {"system": drawn[w.set], CODE: study.code_of(drawn[w.set])}

    graphs = {"files": {name: paths / f"graphs/{name}.json" for name in drawn}}
    tables = {name: paths.table(name) for name in ("graphs", "graph_words", "graph_links")}
    graph, figure = {"graph": paths / "graphs/{set}.json"}, f"{__name__}.figure:graph_figure"
    return Plan(
        steps=[
            Step("example_graph", f"{__name__}.example:graph_of_set", example, graph),
            Step("graph_tables", f"{__name__}.table:all_tables", graphs, tables),
        ],
        figures=[Drawing(f"graph_{name}", f"A graph of {name}", figure, [name]) for name in drawn],
    )


ANALYSIS = Analysis("One sentence's graph", plan, needs="LexMAP in the beam sweep")
