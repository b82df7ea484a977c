"""What the notebooks display: figures, tables, widgets and exercises."""
