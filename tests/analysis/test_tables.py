import csv

import pandas as pd
import pytest

from lexmap.analysis.tables import read_table, table, write_table
from lexmap.errors import LexmapError

AWKWARD = ["null", "NA", "007", "", " a ", 'a,"b"', "a\rb", "a\nb", "a\u2028b", "北京", "'tis"]
FORMULAS = ["=1+1", "+49", "-Zeit", "@home", "\t=1", "'=1", "''-"]


def test_text_comes_back_as_it_was(tmp_path):
    texts = AWKWARD + FORMULAS
    write_table(tmp_path / "t.csv", pd.DataFrame({"text": texts, "value": -1.5}))
    back = read_table(tmp_path / "t.csv")
    assert list(back["text"]) == texts
    assert set(back["value"]) == {-1.5}


def test_no_cell_of_text_is_a_spreadsheet_formula(tmp_path):
    write_table(tmp_path / "t.csv", pd.DataFrame({"text": FORMULAS, "value": -1}))
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file))[1:] == [[f"'{text}", "-1"] for text in FORMULAS]


def test_a_missing_number_is_an_empty_cell(tmp_path):
    rows = [{"test_set": "2016", "bleu": 1 / 3}, {"test_set": "007"}]
    write_table(tmp_path / "t.csv", table(rows, "test_set bleu"))
    assert (tmp_path / "t.csv").read_bytes() == b"test_set,bleu\n2016,0.3333333333\n007,\n"
    back = read_table(tmp_path / "t.csv")
    assert list(back["test_set"]) == ["2016", "007"]
    assert list(back["bleu"].isna()) == [False, True]


def test_a_table_without_rows_keeps_its_columns(tmp_path):
    write_table(tmp_path / "t.csv", table([], "term line"))
    assert list(read_table(tmp_path / "t.csv").columns) == ["term", "line"]


def test_text_stays_text_in_a_column_of_any_name(tmp_path):
    remarks = ["=1", "", "null", "'+"]
    write_table(tmp_path / "t.csv", pd.DataFrame({"n": range(4), "remark": remarks}))
    assert "0,'=1" in (tmp_path / "t.csv").read_text()
    assert list(read_table(tmp_path / "t.csv")["remark"]) == remarks


def test_a_bad_file_is_named(tmp_path):
    with pytest.raises(LexmapError, match=r"t\.csv: No such file"):
        read_table(tmp_path / "t.csv")
    (tmp_path / "t.csv").touch()
    with pytest.raises(LexmapError, match=r"t\.csv: not a CSV table"):
        read_table(tmp_path / "t.csv")
