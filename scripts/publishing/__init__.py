"""The steps of `publish.py`, and the script that builds the site."""
