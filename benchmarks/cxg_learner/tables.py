"""Markdown tables, printed a row at a time."""


def row(*cells: object) -> None:
    """Print a row, with three decimals for a float and commas in an integer."""
    shown = (f"{c:.3f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else str(c) for c in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def header(*names: str) -> None:
    """Begin a table whose columns after the first hold numbers."""
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")
