"""From tokens to trees: benepar, spaCy dependencies and the spaCy component."""
