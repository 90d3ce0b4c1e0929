"""The sheets of an Excel or OpenDocument workbook, as rows of cells."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from bearing_jax.core.errors import FileError, import_extra

ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ZIP_START, OLD_EXCEL_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_CELLS = 50_000_000  # in a sheet, counting the empty ones between
EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')

Rows = list[list[Any]]


def is_workbook(start: bytes) -> bool:
    """Say whether a file that starts with these bytes may be a workbook."""
    return start.startswith((ZIP_START, OLD_EXCEL_START))


def sheets_of(path: Path, max_bytes: int) -> Iterator[tuple[str, Rows]]:
    """Yield each visible sheet's name and rows, from its cell A1. An empty cell is ""."""
    calamine = import_extra("python_calamine", "formats")
    try:
        _check_size(path, max_bytes)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheets_metadata:
                is_shown = sheet.visible == calamine.SheetVisibleEnum.Visible
                if is_shown and sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    yield sheet.name, cells.to_python(skip_empty_area=False, preserve_errors=True)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise FileError(
            "not a workbook, or a truncated, damaged or password-protected one"
        ) from error


def as_text(rows: Iterable[Sequence[Any]]) -> str:
    """Write rows with tabs between their cells, one row a line."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        map(_cell_text, row) for row in rows
    )
    return text.getvalue()


def _cell_text(cell: Any) -> str:
    match cell:
        case float():
            return repr(cell).removesuffix(".0")
        case datetime():
            return cell.isoformat(" ")
        case time():
            return cell.isoformat()
        case timedelta():
            return (datetime.min + abs(cell)).time().isoformat()
    return " ".join(str(cell).split())


def _check_size(path: Path, max_bytes: int) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            for name in archive.namelist():
                if name.startswith("xl/worksheets/"):
                    with archive.open(name) as sheet:
                        _check_extent(sheet.read(4096))
    if size > max_bytes:
        raise FileError(
            f"it holds {size / 1e6:,.0f} MB once unpacked; the limit is {max_bytes / 1e6:,.0f} MB"
        )


def _check_extent(start: bytes) -> None:
    if extent := EXTENT.search(start):
        width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(extent[1])))
        if (cells := width * int(extent[2])) > MAX_CELLS:
            raise FileError(f"a sheet spans {cells:,} cells; the limit is {MAX_CELLS:,}")
