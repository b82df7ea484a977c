"""Experiments: splits, sweeps, controls, statistics and the probe."""
