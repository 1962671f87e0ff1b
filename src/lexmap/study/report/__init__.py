"""From tables to what a reader sees: formatted tables, figures and the page."""
