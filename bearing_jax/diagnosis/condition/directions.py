"""Which way a sensor points, as far as its name tells."""

from collections.abc import Iterable


def is_axial(name: str, names: Iterable[str]) -> bool:
    """Whether it lies along the shaft: "axial", or "1A" beside "1H" or "1V"."""
    return "axial" in name.lower() or (name[-1:] in ("a", "A") and _is_one_of("ahv", name, names))


def is_axis(name: str, names: Iterable[str]) -> bool:
    """Whether it is one of several directions at a point, such as "acc_y" beside "acc_x"."""
    return any(_is_one_of(letters, name, names) for letters in ("xyz", "ahv"))


def _is_one_of(letters: str, name: str, names: Iterable[str]) -> bool:
    """Whether this name and another differ only in ending with two of these letters."""
    name = name.lower()
    family = {name[:-1] + letter for letter in letters}
    return name in family and len(family & {other.lower() for other in names}) > 1
