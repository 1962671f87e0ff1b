"""Normalising text, cutting it into pieces, and putting pieces together."""
