"""Rewrite what the repository publishes: stored notebooks, figures/ and the tables in the docs."""

import argparse

from publishing import doc_tables, notebooks, summaries

if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    choice = options.add_mutually_exclusive_group()
    choice.add_argument("names", nargs="*", metavar="NOTEBOOK", default=[], help="default: all")
    choice.add_argument("--tables", action="store_true", help="run no notebook")
    args = options.parse_args()

    summaries.write()  # the notebooks read these tables
    if not args.tables:
        notebooks.publish(args.names)
    doc_tables.write()
