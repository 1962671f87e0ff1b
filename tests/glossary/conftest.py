import warnings

import pytest

import lexmap


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """A glossary from a file's content. The file is called `terms`, which hides its format."""
    path = tmp_path_factory.mktemp("glossary") / "terms"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            glossary = lexmap.Glossary.load(path, **options)
        assert sum(each.category is UserWarning for each in caught) == bool(glossary.skipped)
        glossary.skipped = [message.removeprefix(f"{path}, ") for message in glossary.skipped]
        return glossary

    return load
