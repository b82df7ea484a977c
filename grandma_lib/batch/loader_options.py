"""The parameters that are passed on to `load_corpus`. `grandma --help` imports this module."""

LOADER_PARAMETERS = "text label group mapping split encoding trees language unit".split()
# An audit trains nothing, so it has no use for a split or for trees.
AUDIT_LOADER_PARAMETERS = [name for name in LOADER_PARAMETERS if name not in ("split", "trees")]
