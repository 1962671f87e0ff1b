"""Scoring translations. Each metric is an entry of `METRICS`."""
