"""The notebooks' `nb`: their parameters, their data and their outputs."""
