"""What any analysis is built from: tidy tables, and the bootstrap."""
