"""A study's folder outside the checkout: its copy of the workflow, and how that is kept current."""
