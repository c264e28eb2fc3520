"""Results as Markdown tables, which read well in a terminal and can be pasted into the docs."""


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    """The first column is a label; the others are figures, aligned to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    print(f"\n{title}\n")
    for label, *figures in (header, rule, *rows):
        cells = [label.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        print("|", " | ".join(cells), "|")
