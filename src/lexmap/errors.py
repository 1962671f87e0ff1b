"""The errors that lexmap raises on purpose. Each message is one line that a user can act on."""


class LexmapError(ValueError):
    """Bad input, settings or files."""


class Infeasible(LexmapError):
    """No output can meet the constraints."""
