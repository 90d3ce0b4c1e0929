"""Where results may go: never over a file that is not an earlier result of the same kind.

CSV and NumPy files have no place for a mark, so each output is noted in the user's state folder.
A file without a note, or one that has changed since its note, counts as the user's own.
"""

import contextlib
import hashlib
import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from bearing_jax.core.errors import FileError
from bearing_jax.io.writing import check_format
from bearing_jax.runtime.writes import write_text

log = logging.getLogger(__name__)

OUTPUT_MARK = "_denoised"  # ends the names that we choose for denoised recordings
MODES_MARK = "_modes"  # and for decompositions
RESULTS_KIND = "table of results"
# These kinds say what they are near their start or end, so they are known on any machine.
IDENTIFYING_TEXT = {"model": b'"format": "bearing-jax model"', "report": b" by bearing-jax "}
BYTES_AT_EACH_END = 4096


class Note(NamedTuple):
    """What was written to a path.

    Attributes:
        kind: What the file is, such as "simulation" or "plot".
        origin: The recording behind it, if any. See `origin_of`.
        size: Its size in bytes.
        modified_ns: When it was written, in nanoseconds since 1970.
    """

    kind: str
    origin: str | None
    size: int
    modified_ns: int

    def describes(self, path: Path) -> bool:
        """Say whether the file is unchanged since this note."""
        stat = path.stat()
        return (self.size, self.modified_ns) == (stat.st_size, stat.st_mtime_ns)


def real_path(path: str | os.PathLike) -> Path:
    """Resolve a path as `Path.resolve` does, but let a loop of links pass."""
    return Path(os.path.realpath(path))


def origin_of(file: str | os.PathLike, channel: str | None) -> str:
    """Name a result's source, so as to tell apart files of one name and channels of one file."""
    return f"{real_path(file)}\n{channel or ''}"


def note_written(path: str | os.PathLike, kind: str, origin: str | None = None) -> None:
    """Remember that we wrote this file, so that a later result of its kind may replace it."""
    stat = Path(path).stat()
    note = Note(kind=kind, origin=origin, size=stat.st_size, modified_ns=stat.st_mtime_ns)
    with contextlib.suppress(FileError):  # without its note, a file is only harder to replace
        write_text(_note_file(Path(path)), json.dumps(note))


def _note_file(path: Path) -> Path:
    name = hashlib.sha256(bytes(real_path(path))).hexdigest()[:32]
    return platformdirs.user_state_path("bearing-jax") / "written" / f"{name}.json"


def _note_on(path: Path) -> Note | None:
    try:
        return Note._make(json.loads(_note_file(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_ours(path: Path, kind: str) -> bool:
    """Say whether this is a result of that kind, as we wrote it."""
    if not path.is_file():
        return False
    if note := _note_on(path):
        return note.kind == kind and note.describes(path)
    return kind in IDENTIFYING_TEXT and IDENTIFYING_TEXT[kind] in _both_ends(path)


def _both_ends(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(BYTES_AT_EACH_END)
        file.seek(max(path.stat().st_size - BYTES_AT_EACH_END, 0))
        return start + file.read()


def _is_result_of(path: Path, origin: str) -> bool:
    note = _note_on(path)
    return bool(note and note.origin == origin and path.is_file() and note.describes(path))


def check_outputs(
    outputs: Iterable[Path], inputs: Iterable[str | os.PathLike] = (), kind: str = "result"
) -> None:
    """Refuse, before any work, an output that would cost the user a file.

    Args:
        outputs: The files about to be written.
        inputs: The files being read, which are never replaced.
        kind: What the outputs are. Only an earlier output of this kind may be replaced.
    """

    def identity(path: Path) -> object:
        return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path

    taken = {identity(real_path(path)): "it is an input" for path in inputs}
    for given in outputs:
        path = real_path(given)
        if problem := taken.get(identity(path)) or _obstacle(path, kind):
            raise FileError(f"will not write {given}: {problem}")
        taken[identity(path)] = "two results would share that name"


def _obstacle(path: Path, kind: str) -> str | None:
    if path.is_dir():
        return "it is a folder"
    # Once resolved, a path holds a link only where the link leads back to itself.
    if any(part.is_symlink() for part in (path, *path.parents)):
        return "it is a loop of links"
    if not next(parent for parent in path.parents if parent.exists()).is_dir():
        return "its folder is a file"
    is_blank = not path.exists() or (path.is_file() and path.stat().st_size == 0)
    if is_blank or is_ours(path, kind):
        return None
    return (
        f"it exists, and is not known as an unchanged {kind} from bearing-jax; "
        "choose another name, or delete it first"
    )


def output_paths(
    files: Sequence[Path],
    target: Path,
    formats: Sequence[str],
    *,
    mark: str = OUTPUT_MARK,
    channel: str | None = None,
    replace: bool = True,
) -> dict[Path, Path]:
    """Name each input's output.

    Args:
        files: The inputs.
        target: The one output, or a folder. There, a name that is taken gets a number.
        formats: The endings allowed. Names in a folder get the first.
        mark: Follows the input's name.
        channel: The channel asked for. Each has its own output.
        replace: Whether an input's own earlier result in the folder gives up its name.

    Returns:
        The outputs, by input.
    """
    if target.suffix and not target.is_dir():
        check_format(target, formats)
        if len(files) > 1:
            raise FileError(f"{target} can hold one result, not {len(files)}; name a folder")
        return {files[0]: target}

    outputs: dict[Path, Path] = {}
    taken: set[str] = set()  # in lower case, as some file systems ignore case
    for file in dict.fromkeys(files):
        plain = target / f"{stem_of(file)}{mark}{formats[0]}"
        for path in _numbered(plain):
            if path.name.lower() in taken:
                continue
            if not os.path.lexists(path):
                break
            if replace and _is_result_of(path, origin_of(file, channel)):
                break
        if replace and path != plain:
            log.info("%s is taken, so %s goes to %s.", plain, file, path.name)
        outputs[file] = path
        taken.add(path.name.lower())
    return outputs


def without_own_results(files: Sequence[Path], folder: Path, channel: str | None) -> list[Path]:
    """Leave out the files in the output folder that an earlier run made from the others."""
    origins = {origin_of(file, channel) for file in files}
    others = []
    for file in files:
        note = _note_on(file) if real_path(file).parent == real_path(folder) else None
        if note and note.origin in origins and _is_result_of(file, note.origin):
            log.warning("Leaving out %s: it is the result of another of these files.", file)
        else:
            others.append(file)
    return others


def stem_of(file: Path) -> str:
    """Return the file's name without its ending."""
    return file.name if file.suffix[1:].isdigit() else file.stem  # a date may end in .39


def unused_path(path: Path) -> Path:
    """Return `path`, or the first of name-2, name-3 and so on that does not exist."""
    return next(free for free in _numbered(path) if not os.path.lexists(free))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")
