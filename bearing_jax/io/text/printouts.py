"""Lines that a program printed, such as `10:15:20.000 -> X:0.12 g`, rewritten as a table."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.core.errors import FileError
from bearing_jax.io.names import is_unit, split_heading

LINES_JUDGED = 60
FEW_LABELS = 4
USUAL_SHARE = 0.1  # of the lines, for a wording to be a row's
_STAMP = r"(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d(?:[.:]\d+)?"
_NOT_IN_A_WORD = r"(?<![\w^.])"
VALUES = {
    mark: re.compile(
        rf"({_STAMP}|{_NOT_IN_A_WORD}[-+]?(?:\d+(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?|(?i:nan)\b))"
    )
    for mark in ".,"
}
# An arrow, a label before a number, a unit after one, or brackets around the line.
DECORATED = re.compile(
    r"->|[^\W\d][\w)\]]*\s*[:=]\s*[-+]?\d+(?![\d:])|^\s*[\[(][-+\d]"
    r"|(?:^|[,;\t\s\"])[-+]?\d+[.,]\d+(?:[eE][-+]?\d+)? ?"
    r"(?:[mµun]?s|m?[gV]|m?m/s\S{0,2})\"?\s*(?:[,;\t]|$)"
)
SEPARATOR = re.compile(r"\s*(?:->|[,;\t|])\s*")


class Rewritten(NamedTuple):
    """The table with tabs between its cells, and what was left out of it."""

    text: str
    notices: list[str]


def is_printout(lines: list[str]) -> bool:
    """Say whether the last of a file's first lines have words or marks stuck to their numbers."""
    body = [line for line in lines[-LINES_JUDGED:] if line.strip()]
    if not any(DECORATED.search(line[:200]) for line in body[-4:]):
        return False
    cells = {one for line in body for one in re.split("[,;\t|]", line) if DECORATED.search(one)}
    if 0 < len(cells) <= FEW_LABELS < len(body) / 2:  # such as a device's address in every row
        return False
    wordings = Counter(
        _parts(line, _decimal_of(body))[0] for line in body if DECORATED.search(line)
    )
    usual = sum(count for count in wordings.values() if count > max(2, USUAL_SHARE * len(body)))
    return usual > 0.7 * len(body)


def as_table(lines: list[str]) -> Rewritten:
    """Make a column of each number in the usual lines. Several wordings may take turns."""
    decimal = _decimal_of(lines[-LINES_JUDGED:])
    parsed = [_parts(line, decimal) for line in lines]
    counts = Counter(wording for wording, values in parsed if values)
    usual = [one for one, count in counts.items() if count > USUAL_SHARE * counts.total()]
    if not usual:
        raise FileError("its lines do not share one wording")
    numbers = [[i for i, (wording, _) in enumerate(parsed) if wording == one] for one in usual]
    start, end = min(own[0] for own in numbers), max(own[-1] for own in numbers)
    turns = list(zip(*numbers, strict=False))
    if any(max(turn) > min(later) for turn, later in pairwise(turns)):
        raise FileError("its lines differ in wording or unit, and do not take turns")
    rows = {min(turn): [cell for i in turn for cell in parsed[i][1]] for turn in turns}
    width = len(rows[start])
    strays = [i for i in range(start, len(lines)) if lines[i].strip() and parsed[i][0] not in usual]
    if len(usual) == 1:  # a garbled row is a lost sample, but a message is not
        rows |= {i: ["nan"] * width for i in strays if i < end and 2 * len(parsed[i][1]) > width}
    titles = [line for line in lines[:start] if line.strip()]
    header = _header([cell for one in usual for cell in _headings(one)], titles, lines[start])
    body = ("\t".join(rows[number]) for number in sorted(rows))
    text = "\n".join([*titles, "\t".join(header), *body, ""])
    notice = f"{len(strays)} line(s) of another wording were left out, from line "
    return Rewritten(text, [f"{notice}{strays[0] + 1}"] if strays else [])


def _decimal_of(lines: list[str]) -> str:
    text = re.sub(_STAMP, "", "".join(lines[-8:]))
    return "," if re.search(r"[;\t]", text) and not re.search(r"\d\.\d", text) else "."


def _parts(line: str, decimal: str) -> tuple[tuple[str, ...], list[str]]:
    """The words between a line's numbers, and the numbers."""
    parts = VALUES[decimal].split(line)
    wording = tuple(" ".join(words.replace("\t", ",").split()) for words in parts[::2])
    return wording, [value.replace(",", ".") for value in parts[1::2]]


def _headings(wording: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each number's name, from the words before it, and its unit, from those after it."""
    names, units = [], []
    for index, words in enumerate(wording):
        first = re.match(r"[^\s,;|\")\]]*", words)
        unit = first[0] if index and first and first[0] != "-" and is_unit(first[0]) else ""
        label = SEPARATOR.split(words.removeprefix(unit))[-1].strip(' "[]{}:=>')
        names.append(label if re.search(r"\w", label) else "")
        units.append(unit)
    names, units = names[:-1], units[1:]
    for at in range(len(names) - 2):
        x, y, z = names[at : at + 3]
        if (x[-1:] + y[-1:] + z[-1:]).upper() != "XYZ":
            continue
        # What the three axes share is written once: a name before them, and a unit after them.
        if len(y) == len(z) == 1:
            names[at + 1 : at + 3] = x[:-1] + y, x[:-1] + z
        if not any(units[at : at + 2]):
            units[at : at + 2] = [units[at + 2]] * 2
    return list(zip(names, units, strict=True))


def _header(headings: list[tuple[str, str]], titles: list[str], row: str) -> list[str]:
    """Numbers without labels take their names from the line above, if it has one for each."""
    above = SEPARATOR.split(titles[-1].strip(" ,;\t")) if titles else []
    if len(cells := SEPARATOR.split(row.strip(" ,;\t"))) == len(above):  # some cells may be words
        above = [name for name, cell in zip(above, cells, strict=True) if VALUES["."].search(cell)]
    if len(above) == len(headings) and not any(name for name, _ in headings):
        titles.pop()
        named = (split_heading(re.sub(_STAMP, "time", cell.strip('"'))) for cell in above)
        pairs = zip(named, headings, strict=True)
        headings = [(name, unit or stated or "") for (name, stated), (_, unit) in pairs]
    return [
        (name or f"column {number}") + (f" ({unit})" if unit else "")
        for number, (name, unit) in enumerate(headings, start=1)
    ]
