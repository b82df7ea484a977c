"""Drive the explorer as a user would, but without a browser."""

import grandma_lib as gl


def explore(text="", corpus=None, corrections=None):
    """An explorer with the quicker parser."""
    return gl.explore(text, corpus, "masc", corrections)


def ask(explorer, button, query=""):
    """Type a query, press a button, and return the HTML of the results."""
    explorer.browser.query.value = query
    explorer.browser.buttons[button].click()
    return explorer.browser.results.value
