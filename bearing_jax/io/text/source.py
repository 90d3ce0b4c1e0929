"""Text to read a table from, in a file or in memory."""

import io
import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from bearing_jax.core.decoding import SAMPLE_BYTES, encoding_of, whole_characters
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.limits import MAX_LOOSE_TEXT_BYTES, check_bytes

HEAD_CHARACTERS = 2**16
FEWEST_LINES = 4  # in the head, however long they are
LONGEST_LINE = 2**26
END_BYTES = 4096


class Source(NamedTuple):
    """A table's text.

    Attributes:
        path: The file, unless the text is in memory.
        text: The text, if it is in memory.
        encoding: The file's.
        skipped: The lines at its top that the user said to ignore.
    """

    path: Path | None = None
    text: str = ""
    encoding: str = "utf_8"
    skipped: int = 0

    @classmethod
    def of_file(cls, path: Path, options: ReadingOptions) -> "Source":
        """Settle a file's encoding from its start."""
        with path.open("rb") as file:
            start = file.read(SAMPLE_BYTES)
        sample = whole_characters(start) if len(start) == SAMPLE_BYTES else start
        encoding = encoding_of(sample, options.encoding)
        return cls(path=path, encoding=encoding, skipped=options.skip_rows or 0)

    @classmethod
    def of_text(cls, text: str, skipped: int = 0) -> "Source":
        """Take text that is already in memory."""
        return cls(text=text, skipped=skipped)

    @property
    def size(self) -> int:
        """Its length in bytes or characters."""
        return self.path.stat().st_size if self.path else len(self.text)

    def open(self) -> TextIO:
        """Open it at the first line that is not skipped."""
        file: TextIO = io.StringIO(self.text, newline=None)
        if self.path:
            file = self.path.open(encoding=self.encoding, errors="replace")
        for _ in islice(file, self.skipped):
            pass
        return file

    def head(self) -> list[str]:
        """Return its first lines, each of them whole."""
        with self.open() as file:
            text = file.read(HEAD_CHARACTERS)
            for _ in range(max(FEWEST_LINES - text.count("\n"), 1)):
                text += file.readline(LONGEST_LINE)
        return text.removeprefix("\ufeff").rstrip("\0\x1a").split("\n")

    def lines(self) -> list[str]:
        """Return all its lines, for a layout that must be taken apart line by line."""
        check_bytes(self.size, MAX_LOOSE_TEXT_BYTES)
        with self.open() as file:
            return file.read().removeprefix("\ufeff").rstrip("\0\x1a").split("\n")

    def unended_line(self) -> str:
        """Return its last line if no newline follows, as when a recorder lost its power."""
        end = self.text[-END_BYTES:]
        if self.path:
            with self.path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - END_BYTES, 0))
                end = file.read().replace(b"\0", b"").decode("ascii", errors="replace")
        return end.replace("\r", "\n").rpartition("\n")[2]
