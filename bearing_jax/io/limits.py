"""How much one file may hold. Readers check what a file declares before they load it."""

from bearing_jax.core.errors import FileError

MAX_SAMPLES = 250_000_000  # in one channel
MAX_CHANNELS = 1024
MAX_BYTES = 8 * 10**9  # on disk, and once expanded
# These are parsed whole, into several times their size.
MAX_JSON_BYTES = MAX_WORKBOOK_BYTES = MAX_LOOSE_TEXT_BYTES = 10**9
MAX_RECORDINGS = 100_000  # in one file


def check_bytes(count: float, limit: int = MAX_BYTES) -> None:
    """Refuse a file that holds more than `limit` bytes."""
    if count > limit:
        raise FileError(f"it holds {count / 1e9:,.1f} GB; the limit is {limit / 1e9:g} GB")


def check_channels(count: int) -> None:
    """Refuse a file with more than `MAX_CHANNELS` columns."""
    if count > MAX_CHANNELS:
        raise FileError(f"it has {count:,} columns; the limit is {MAX_CHANNELS:,}")


def check_recordings(count: int) -> None:
    """Refuse a file with more than `MAX_RECORDINGS` waveforms, one in each row."""
    if count > MAX_RECORDINGS:
        raise FileError(f"it holds {count:,} recordings; the limit is {MAX_RECORDINGS:,}")


def check_samples(count: float) -> None:
    """Refuse a file with a channel longer than `MAX_SAMPLES`."""
    if count > MAX_SAMPLES:
        raise FileError(f"it holds {count:,.0f} samples a channel; the limit is {MAX_SAMPLES:,}")
