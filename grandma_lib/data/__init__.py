"""Corpora, their tokens, and the punctuation conditions."""
