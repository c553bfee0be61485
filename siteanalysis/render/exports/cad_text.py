"""Words as CAD has to be given them."""

from siteanalysis.errors import printable


def literal(words: str) -> str:
    """Spell out the characters that CAD takes for codes and fields."""
    return printable(words)[:200].replace("\\", "\\U+005C").replace("^", "^ ").replace("%", "%%%")
