"""Errors, profiles, the cache, downloads, and what a punctuation mark is."""
