"""A study: its config, its jobs, its analyses and its report. The library never imports it."""
