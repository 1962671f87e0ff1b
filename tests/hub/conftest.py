import os

import pytest
import transformers as hf
from hub.tiny_models import FAMILIES, T5, save


@pytest.fixture(scope="package")
def saved(tmp_path_factory):
    return {name: save(name, tmp_path_factory.mktemp(name)) for name in FAMILIES}


@pytest.fixture(scope="package")
def t5():
    try:
        return hf.AutoTokenizer.from_pretrained(T5), hf.AutoModelForSeq2SeqLM.from_pretrained(T5)
    except OSError:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"{T5} cannot be downloaded")
