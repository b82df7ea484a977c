"""The tree explorer. `document` and `open_corpus` hold its state, and `views` draw it."""
