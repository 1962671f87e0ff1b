"""A table of scores says which of them mislead."""

import pandas as pd
from analysis.cases import BOOTSTRAP, run, sentence
from report.saved import config, pair_config

from lexmap.study.analyses.scores.report import scores_display
from lexmap.study.analyses.scores.table import main_table, measure, significance_tables
from lexmap.study.config.study import Study


def test_notes_name_the_scores_that_a_system_chose_by_and_a_bleu_without_words():
    pair = pair_config("test", validation="valid")
    pair["validation_sets"]["valid"] = {"corpus": {"tsv": "valid.tsv"}}
    tune = {"set": "valid", "mbr": {"scale": [0, 1]}}
    systems = {"voter": {"model": "dat", "search": "lexmap", "mbr": {}, "tune": tune}}
    study = Study.parse(config(pairs={"en-th": pair}, systems=systems))
    tables = {
        "sets": pd.DataFrame({"test_set": ["test", "valid"]}).assign(
            pair="en-th", sentences=1, terms=0
        )
    }
    for split, name in {"validation": "valid", "main": "test"}.items():
        runs = [
            run(each, [sentence("ก", "ก")], test_set=name, pair="en-th")
            for each in ("dat", "voter")
        ]
        tables[split] = main_table(measure(runs))
    tables["main_intervals"], _ = significance_tables(measure(runs), BOOTSTRAP)
    main, validation = (
        scores_display(study, tables, split).notes for split in ("main", "validation")
    )
    assert main[-2:] == [
        "sacreBLEU finds no words in the language th, so go by chrF and not by BLEU.",
        "voter selects by chrF, so that metric flatters it.",
    ]
    assert validation[-1] == "voter was tuned on valid, which flatters it there."
