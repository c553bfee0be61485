"""Finding a parcel by its number or address, as a person types either."""

import re
from collections import Counter
from difflib import get_close_matches

from siteanalysis.core.addresses import SHORT_WORDS, address_words
from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.io.layers.parcel_rows import ParcelTable
from siteanalysis.io.layers.parcels import bare_number, numbers_like
from siteanalysis.schema.layers import ParcelRow, is_numbered, is_parcel

_MOST_LISTED = 8
# One wrong letter in four, or two that change places.
_LEAST_LIKENESS = 0.74
_LEAD_IN = re.compile(r"(?i)^\s*(parcel\b|pin\b)?\s*(no\b\.?|number\b)?\s*[#:]?\s*(?=\d)")
_DASHES = dict.fromkeys(range(0x2010, 0x2016), "-")


def features_for(table: ParcelTable, wanted: str) -> list[int]:
    """Return the features of the one parcel with this number or address."""
    wanted, path = wanted.strip(), table.file.path
    if not is_parcel(wanted):
        raise InputError(f"{path}: '{wanted}' labels right-of-way, water or a gap, not a parcel.")
    known = set(filter(is_numbered, table.ids.values()))
    alike = numbers_like(wanted, known)
    matches = [n for n, text in table.ids.items() if text in alike] or _at_address(table, wanted)
    parcels = {table.ids[n] if is_numbered(table.ids[n]) else n: n for n in matches}
    if len(parcels) == 1:
        number = table.ids[matches[0]]
        return (
            [n for n, text in table.ids.items() if text == number] if number in known else matches
        )
    if parcels:
        lines = [f"{table.ids[n]}  {table.addresses.get(n, '')}".strip() for n in parcels.values()]
        more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
        raise InputError(
            "\n  ".join(
                [
                    f"{path}: '{wanted}' fits {len(lines):,} parcels. Give one's number:",
                    *lines[:_MOST_LISTED],
                    *more,
                ]
            )
        )
    is_address = bool(re.search(r"[a-zA-Z]{2}", wanted))
    choices = set(table.addresses.values()) if is_address and table.addresses else known
    unread = " No address column was recognized: name it with address_field."
    raise InputError(
        f"{path}: no parcel has the number or address '{wanted}'."
        + did_you_mean(wanted, sorted(choices), most=3)
        + (unread if is_address and not table.addresses else "")
    )


class Suggestions:
    """The numbered parcels that fit what has been typed so far."""

    def __init__(self, rows: list[ParcelRow]) -> None:
        self._known = [
            (row, bare_number(row.parcel_id), address_words(row.address))
            for row in rows
            if is_numbered(row.parcel_id)
        ]
        words = {word for _, _, address in self._known for word in address if word.isalpha()}
        self._vocabulary = sorted(words | SHORT_WORDS.keys())

    def ranked(self, typed: str) -> tuple[list[ParcelRow], bool]:
        """Return the best fit first, and whether it is surely meant. A word may be half typed."""
        typed = _LEAD_IN.sub("", typed.translate(_DASHES))
        number, words = bare_number(typed), address_words(typed.partition(",")[0])
        whole, last = set(words[:-1]), words[-1] if words else None
        starts = {short for word, short in SHORT_WORDS.items() if last and word.startswith(last)}
        ranks: list[list[ParcelRow]] = [[], [], [], [], []]
        for row, theirs, address in self._known if number else []:
            fits_so_far = last is not None and whole.issubset(address)
            if theirs.lstrip("0") == number.lstrip("0"):
                ranks[0].append(row)
            elif fits_so_far and last in address:
                ranks[1 if len(words) == len(address) else 2].append(row)
            elif fits_so_far and any(w.startswith(str(last)) or w in starts for w in address):
                ranks[3].append(row)
            elif number in theirs:
                ranks[4].append(row)
        in_order = [row for rank in ranks for row in rank]
        return in_order, len(ranks[0] or ranks[1] or ranks[2] or in_order) == 1

    def near(self, typed: str) -> list[ParcelRow]:
        """Return the addresses that a misspelling may mean, or one with its town after it.

        A house number is never corrected, since the next one is another person's.
        """
        words = address_words(typed.partition(",")[0])
        readings = [{word, *self._spelt_like(word)} for word in words]
        fits: list[tuple[int, ParcelRow]] = []
        for row, _, address in self._known if words else []:
            is_there = [not reading.isdisjoint(address) for reading in readings]
            leading = [*is_there, False].index(False)
            has_house = words[0].isdigit() and leading > 1
            if leading == len(words) or has_house:
                fits.append((sum(is_there), row))
        return [row for _, row in sorted(fits, key=lambda fit: -fit[0])]

    def _spelt_like(self, word: str) -> list[str]:
        if not word.isalpha():
            return []
        alike = get_close_matches(word, self._vocabulary, n=5, cutoff=_LEAST_LIKENESS)
        return [SHORT_WORDS.get(each, each) for each in alike]


def _at_address(table: ParcelTable, wanted: str) -> list[int]:
    """Return the features with this address or, failing any, those that it is short for."""
    words = address_words(wanted)
    known = {n: address_words(address) for n, address in table.addresses.items() if address}
    # What follows a whole address is its town, unless it is a unit.
    fits = {
        n: len(theirs)
        for n, theirs in known.items()
        if theirs[1:] and words[: len(theirs)] == theirs and not _is_unit(words[len(theirs) :])
    }
    if longest := max(fits.values(), default=0):
        return [n for n, length in fits.items() if length == longest]
    first, *rest = wanted.split(",")
    words = address_words(
        " ".join([first, *(part for part in rest if _is_unit(address_words(part)))])
    )
    needed, has_number = Counter(words), bool(words) and words[0][0].isdigit()
    return [
        n
        for n, theirs in known.items()
        if words and needed <= Counter(theirs) and (not has_number or words[0] == theirs[0])
    ]


def _is_unit(words: list[str]) -> bool:
    return bool(words and re.fullmatch(r"unit|apt|suite|ste|\d{1,4}[a-z]?", words[0]))
