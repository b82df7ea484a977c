"""The tree explorer. `document` and `shelf` hold its state, and `views` draw it."""
