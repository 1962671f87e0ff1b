"""Translate with required terms, and study how models search."""
