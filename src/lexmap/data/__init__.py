"""From raw corpora to training data and test sets."""
