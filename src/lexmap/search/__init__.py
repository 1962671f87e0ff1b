"""The searches. Each sees a lattice or a step function, and never a model."""
