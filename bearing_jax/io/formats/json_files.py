"""JSON and JSON Lines, as sensor gateways write them."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.decoding import decoded
from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import MIN_SAMPLES
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.settings import LABEL_NAME, TIMESTAMP_NAME, Settings, struct_of
from bearing_jax.io.formats.variables import Arrays, contents_of
from bearing_jax.io.limits import MAX_JSON_BYTES, check_bytes
from bearing_jax.io.tabular import table_contents, waveform_in

USUAL_AXES = (1, 2, 3, 4, 6, 9)  # a list this long in each message is one sample of each axis
LONGEST_PACKET = 1023  # samples; a longer list is a recording of its own


class _Records(dict):
    """A list of objects that each hold one sample, as columns by name."""


class _Captures(list):
    """A list of objects that each hold a recording."""


def read_json(path: Path, options: ReadingOptions) -> Contents | list[Contents]:
    """Read arrays with settings beside them, a list of samples, or a list of recordings."""
    check_bytes(path.stat().st_size, MAX_JSON_BYTES)
    document, notices = _parsed(decoded(path.read_bytes(), options.encoding))
    found = _contents(dict(_flatten(document, "")))
    return (
        [one.noting(*notices) for one in found]
        if isinstance(found, list)
        else found.noting(*notices)
    )


def _parsed(text: str) -> tuple[Any, list[str]]:
    try:
        return json.loads(text), []
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            where = f"line {error.lineno}, column {error.colno}"
            raise FileError(f"not JSON, or truncated or damaged at {where}") from None
    lines, notices = text.strip().split("\n"), []
    if not lines[-1].endswith(("}", "]")):
        notices.append(f"line {len(lines)} is cut short, and was left out")
        lines.pop()
    try:
        return json.loads("[" + ",\n".join(filter(str.strip, lines)) + "]"), notices
    except json.JSONDecodeError as error:
        raise FileError(f"not JSON Lines, or damaged near line {error.lineno}") from None


def _contents(leaves: dict[str, Any]) -> Contents | list[Contents]:
    arrays: Arrays = {name: one for name, one in leaves.items() if isinstance(one, np.ndarray)}
    captures = [one for one in leaves.values() if isinstance(one, _Captures)]
    if captures:
        found = [_contents(arrays | one) for several in captures for one in several]
        return [one for part in found for one in (part if isinstance(part, list) else [part])]
    tables = [one for one in leaves.values() if isinstance(one, _Records)]
    if len(tables) == 1 and all(one.size < MIN_SAMPLES for one in arrays.values()):
        settings = {name: one.item() for name, one in arrays.items() if one.size == 1}
        return table_contents(tables[0], {n: v for n, v in settings.items() if v is not None})
    for name, table in leaves.items():
        if isinstance(table, _Records):
            arrays |= {f"{name}.{key}": column for key, column in table.items()}
    return contents_of(arrays)


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The arrays, single values, tables and lists of recordings, under paths as in a MAT file."""
    if isinstance(value, dict):
        if len(value) >= MIN_SAMPLES and all(map(str.isdecimal, value)):  # as pandas has a column
            yield from _flatten(list(value.values()), name)
            return
        if value.keys() == {"value", "unit"} and not isinstance(value["value"], list | dict):
            yield f"{name} ({value['unit']})", np.asarray(value["value"])
            return
        for key, field in value.items():
            yield from _flatten(field, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield from _flatten_objects([one for one in value if isinstance(one, dict)], name)
    elif isinstance(value, list):
        yield from _flatten_list(value, name or "signal")
    else:
        listed = waveform_in(value) if isinstance(value, str) else None
        yield name, np.asarray(value) if listed is None else listed


def _flatten_list(values: list, name: str) -> Iterator[tuple[str, Any]]:
    try:
        yield name, _array(values)
    except ValueError:  # its items differ in length
        if len(values) >= MIN_SAMPLES:
            raise FileError(f"the rows of `{name}` differ in length") from None
        for index, item in enumerate(values):
            yield from _flatten(item, f"{name}[{index}]")


def _flatten_objects(objects: list[dict], name: str) -> Iterator[tuple[str, Any]]:
    ends = [dict(_flatten(one, "")) for one in (*objects[:4], objects[-1])]
    holds_waveforms = any(_is_long(leaf) for one in ends for leaf in one.values())
    if len(objects) > 3 and (size := _packet_size(ends[:4])):
        yield name, _Records(_columns(objects, "", size))
    elif not holds_waveforms and len(objects) >= MIN_SAMPLES:
        yield name, _Records(_columns(objects, "", 1))
    elif not holds_waveforms and objects[1:] and all("name" in one for one in objects):
        # These describe the columns of a matrix beside them.
        units = [one.get("units") or one.get("unit") or "" for one in objects]
        yield f"{struct_of(name)}names", np.array([one["name"] for one in objects], str)
        yield f"{struct_of(name)}channel_units", np.array(units, str)
    elif holds_waveforms and len(objects) > 1 and not _are_channels(objects):
        each = (dict(_flatten(one, "")) for one in objects)
        yield name, _Captures(one for one in each if any(map(_is_long, one.values())))
    elif len(objects) == 1:
        yield from _flatten(objects[0], name)
    else:
        for index, one in enumerate(objects):
            yield from _flatten(one, f"{name}[{index}]")


def _packet_size(messages: list[dict[str, Any]]) -> int | None:
    """The samples in each of these first messages, if they are pieces of one stream."""
    if not all(isinstance(leaf, np.ndarray) for one in messages for leaf in one.values()):
        return None
    sizes = {len(leaf) for one in messages for leaf in one.values() if leaf.ndim}
    if len(sizes) != 1 or (size := sizes.pop()) in USUAL_AXES or size > LONGEST_PACKET:
        return None
    singles = (
        {name: one.item() for name, one in each.items() if not one.ndim} for each in messages
    )
    settings = [Settings({k: v for k, v in one.items() if v is not None}, ()) for one in singles]
    moments = [stated.value for one in settings if (stated := one.timestamp(""))]
    if len(moments) < len(messages):
        return size if size < MIN_SAMPLES else None
    step = min((later - earlier).total_seconds() for earlier, later in pairwise(moments))
    rate = settings[0].rate("")
    return size if 0 < step < (1.5 * size / rate.value if rate else 1) else None


def _is_long(leaf: Any) -> bool:
    return not isinstance(leaf, np.ndarray) or leaf.size >= MIN_SAMPLES


def _are_channels(objects: list[dict]) -> bool:
    """Whether each has a name of its own, and all were recorded at one time."""

    def distinct(pattern: re.Pattern) -> int:
        return len({str([v for k, v in one.items() if pattern.fullmatch(k)]) for one in objects})

    return distinct(LABEL_NAME) == len(objects) and distinct(TIMESTAMP_NAME) == 1


def _columns(objects: list[dict], prefix: str, size: int) -> Iterator[tuple[str, np.ndarray]]:
    """Each key's values through all the objects, which hold `size` samples each."""
    some = [*objects[:100], objects[-1]]
    for key, example in {k: v for one in some for k, v in one.items() if v is not None}.items():
        try:
            cells = list(map(itemgetter(key), objects))
        except KeyError:
            cells = [one.get(key) for one in objects]
        if isinstance(example, dict):
            yield from _columns([cell or {} for cell in cells], f"{prefix}{key}.", size)
        elif isinstance(example, list):
            matrix = _array([cell or [None] * len(example) for cell in cells])
            axes = matrix.reshape(len(cells) * size, -1).T
            for index, column in enumerate(axes):
                yield prefix + key + (f"[{index}]" if len(axes) > 1 else ""), column
        else:
            yield prefix + key, _array(cells).repeat(size)


def _array(values: list) -> np.ndarray:
    """Numbers where they can be, with NaN for null."""
    if values and isinstance(values[0], float):
        try:
            return np.fromiter(values, float, len(values))
        except (TypeError, ValueError):
            pass  # some are null or text
    array = np.array(values)
    if array.dtype.kind not in "OU":
        return array
    try:
        return array.astype(float)
    except (TypeError, ValueError):
        if len(values) >= MIN_SAMPLES and isinstance(values[0], int | float):
            stray = next(one for one in values if not isinstance(one, int | float | None))
            raise FileError(f"it has text where numbers belong: {str(stray)[:30]!r}") from None
        return array
