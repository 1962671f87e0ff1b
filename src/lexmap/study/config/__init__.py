"""Typed settings, checked before any work starts."""
