"""The error that users see, and what messages share."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """An input cannot be used. The message names the file, the cause and the remedy."""


class SeveralLayersError(InputError):
    """A file has these layers, and none was chosen."""

    names: Sequence[str] = ()


def printable(text: str) -> str:
    """Replace the characters that would steer a terminal or reorder a line."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in text)


def did_you_mean(word: str, choices: Iterable[str], *, most: int = 1) -> str:
    """Return a sentence that offers the choices nearest to `word`, or "" if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=most)
    return f" Did you mean {' or '.join(repr(by_folded[n]) for n in near)}?" if near else ""


def missing_extra(what: str, extra: str, packages: str) -> InputError:
    """Return the error for something whose optional packages are not installed."""
    return InputError(
        f'{what} needs the {extra} extra. Run `pip install ".[{extra}]"` in the project\'s folder, '
        f"or `pip install {packages}` anywhere."
    )
