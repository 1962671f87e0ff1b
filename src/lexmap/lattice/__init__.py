"""A DAT's output as arrays, and dynamic programs over it."""
