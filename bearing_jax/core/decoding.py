"""Bytes to text."""

import charset_normalizer

from bearing_jax.core.errors import FileError

# Tables have too few words for statistics to choose among more. `--encoding` gives the others.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb2312"]
SAMPLE_BYTES = 2**16
HINT = "if it is text, give its encoding with --encoding, such as cp1251 or shift_jis"


def encoding_of(content: bytes, stated: str | None = None) -> str:
    """Name the encoding of text that is made of whole characters, unless one is `stated`."""
    if stated:
        return stated
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=10.0, preemptive_behaviour=False
    )
    if (match := matches.best()) is None:
        raise FileError(f"it is not text in an encoding that can be recognised; {HINT}")
    # Other encodings' letters are hardly ever valid UTF-8, so that outweighs any statistics.
    is_utf_8 = any("utf_8" in one.could_be_from_charset for one in matches)
    return "utf_8_sig" if is_utf_8 and b"\0" not in content[:4] else match.encoding


def whole_characters(start: bytes) -> bytes:
    """Cut a file's start after two ASCII bytes, which end a character in all those encodings."""
    ends = range(len(start) // 4 * 4, 0, -4)
    return start[: next((end for end in ends if start[end - 2 : end].isascii()), 0)]


def decoded(content: bytes, stated: str | None = None) -> str:
    """Return a whole file's text, without any byte-order mark."""
    encoding = encoding_of(content, stated)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise FileError(f"it is not text in {encoding}; {HINT}") from None
