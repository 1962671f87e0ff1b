"""Importing fairseq's checkpoints, and running fairseq itself as a trainer or a decoder."""
