"""The study as code: where its data comes from, what its plans run, and what they compare."""
