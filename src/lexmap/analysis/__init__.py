"""From saved n-best lists to tidy tables. docs/analyses.md describes every column."""
