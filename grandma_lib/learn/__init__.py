"""Word vectors, batches, the seven models and their trainer."""
