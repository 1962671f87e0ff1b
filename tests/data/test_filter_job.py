from lexmap.data.settings import Corpus, Filters
from lexmap.study.filtering import filter_pair


def test_columns_headed_by_languages_follow_the_pair_and_not_the_file(tmp_path):
    (tmp_path / "train.csv").write_text("Deutsch;English\nEin Hund rennt.;A dog runs.\n")
    (tmp_path / "valid.csv").write_text("Deutsch;English\nEine Katze sitzt.;A cat sits.\n")
    train, valid = ([Corpus(tsv=str(tmp_path / f"{name}.csv"))] for name in ("train", "valid"))
    outputs = tmp_path / "train.tsv", tmp_path / "valid.tsv"
    filter_pair("en-de", train, valid, Filters(), [], 1, *outputs)
    assert [path.read_text() for path in outputs] == [
        "A dog runs.\tEin Hund rennt.\n",
        "A cat sits.\tEine Katze sitzt.\n",
    ]
