"""An example of a package that adds to lexmap. Its entry points are in pyproject.toml."""
