"""The tables that `doc_tables.py` writes into the docs."""
