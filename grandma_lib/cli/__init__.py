"""The `grandma` command."""
