"""Glossaries: reading them, finding their terms in a sentence, and the constraints that follow."""
