"""Numbers as tables spell them."""

import re
import unicodedata
from functools import cache

SPACED = re.compile(r"[+-]?[1-9]\d{0,2}([ ']\d{3})+[.,]\d+")


@cache
def number_pattern(decimal: str) -> re.Pattern:
    """Return the pattern of a number with this decimal mark."""
    mark, grouping = re.escape(decimal), "," if decimal == "." else r"\."
    grouped = rf"[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+{mark}\d+"
    bare = r"\d+\.?\d*|\.\d+" if decimal == "." else r"\d+(?:,\d+)?"
    return re.compile(
        rf"[+-]?(?:(?:{bare})(?:[eE][+-]?\d+)?|{grouped}|(?i:inf|infinity))", re.ASCII
    )


def as_number(cell: str, decimal: str) -> float | None:
    """Read a number in any spelling that can mean only one thing, or else return None."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    cell = cell.strip()
    if SPACED.fullmatch(cell):
        cell = re.sub("[ ']", "", cell)
    if not number_pattern(decimal).fullmatch(cell):
        return None
    return float(cell.replace("," if decimal == "." else ".", "").replace(",", "."))
