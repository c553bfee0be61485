"""What every summary for the terminal is built from."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from siteanalysis.errors import printable

STYLES = {
    **dict.fromkeys(["required", "yes", "not met"], "bold red"),
    **dict.fromkeys(["undetermined", "may apply", "to be shown"], "bold yellow"),
    **dict.fromkeys(["not_required", "exempt", "met"], "bold cyan"),
}


def plain(words: str, style: str = "") -> Text:
    """Wrap words so that rich reads no markup in them."""
    return Text(printable(words), style)


def new_console() -> Console:
    """Return a console that is no wider than is easy to read."""
    console = Console(highlight=False)
    console.width = min(console.width, 110)
    return console


def print_list(console: Console, heading: str, items: list[str]) -> None:
    """Print a heading and its items, if there are any."""
    if items:
        table = Table.grid(padding=(0, 1))
        table.add_column()
        table.add_column(overflow="fold")
        for item in items:
            table.add_row("  -", plain(item))
        console.print(Text(f"\n{heading}", "bold"), table)


def ruled_table(first: str, *others: str) -> Table:
    """Return a table of one column of words, and others of figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", overflow="fold")
    return table
