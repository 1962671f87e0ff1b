"""Joining a model to a search."""
