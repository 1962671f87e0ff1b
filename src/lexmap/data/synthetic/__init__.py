"""A synthetic English-German corpus and its dictionary, so that the demo needs no download."""

from lexmap.data.synthetic.grammar import dictionary_entries, sentence_pairs

__all__ = ["dictionary_entries", "sentence_pairs"]
