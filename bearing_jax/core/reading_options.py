"""What a user can say of a file whose layout is not recognised."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_count


@dataclass(frozen=True)
class ReadingOptions:
    """How to read files whose layout is not recognised. Most files need none of this.

    `read` takes the same as keywords, and `Machine` takes one of these as `reading=`.

    Attributes:
        encoding: The encoding of a text file, such as "cp1251" or "shift_jis".
        skip_rows: The number of lines, or rows of a sheet, to ignore at the top of a table.
        columns: The columns or variables to read, by name or by index from 0, as a list or as
            text with commas. For a table without a header, a new name for every column.
        time_column: The column that holds the time, by name or by index from 0. Its unit may
            follow a colon, as in "ticks:us". "none" says that no column is time.

    Example:
        >>> import bearing_jax as bj
        >>> bj.ReadingOptions(skip_rows=3, columns="ax, ay").columns
        ('ax', 'ay')
    """

    encoding: str | None = None
    skip_rows: int | None = None
    columns: str | Sequence[str | int] | None = None
    time_column: str | int | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.skip_rows is not None:
            check_count("skip_rows", self.skip_rows, 0)
        # A frozen dataclass refuses plain assignment.
        if self.columns is not None:
            vars(self).update(columns=_as_names(self.columns))
        if self.time_column is not None:
            vars(self).update(time_column=str(self.time_column).strip())


def _check_encoding(encoding: str) -> None:
    try:
        "".encode(codecs.lookup(encoding).name)  # this refuses codecs such as base64 too
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"encoding must be a name such as utf-8, cp1252 or gb18030; got {encoding!r}"
        ) from None


def _as_names(columns: object) -> tuple[str, ...]:
    given = columns if isinstance(columns, list | tuple | range) else str(columns).split(",")
    names = tuple(str(name).strip() for name in given)
    if not names or not all(names):
        raise InputError(f"columns must be names or indices, such as ax,ay; got {columns!r}")
    return names
