"""Constituency trees: reading, comparing, searching and drawing them."""
