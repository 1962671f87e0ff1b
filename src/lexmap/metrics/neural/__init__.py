"""COMET, MetricX and perplexity. Reading their saved scores loads no model and no torch."""
