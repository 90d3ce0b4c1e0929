"""FLAC files, scaled as WAV files are."""

from pathlib import Path

from bearing_jax.core.errors import FileError, import_extra
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.wav import sound_contents
from bearing_jax.io.limits import check_bytes, check_samples

UNKNOWN_LENGTH = 2**62  # libsndfile reports more than this


def read_flac(path: Path, options: ReadingOptions) -> Contents:
    """Read each of the file's channels, at the header's rate."""
    with import_extra("soundfile", "formats").SoundFile(path) as file:
        if file.frames > UNKNOWN_LENGTH:
            raise FileError("its header gives no length; encode it again to a file, not a pipe")
        check_samples(file.frames)
        check_bytes(4 * file.frames * file.channels)
        frames = file.read(dtype="float32")
        if len(frames) < max(file.frames, 2):
            raise FileError(f"truncated: {len(frames):,} of {file.frames:,} samples")
        return sound_contents(frames, file.samplerate, "the FLAC header")
