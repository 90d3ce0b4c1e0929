"""An experiment file, expanded into tables of cells."""

import itertools
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from bearing_jax.core.errors import FileError, InputError, error_context
from bearing_jax.core.validation import check_choice, check_count

TABLE_KEYS = (
    "name",
    "title",
    "kind",
    "seeds",
    "settings",
    "grid",
    "cases",
    "figures",
    "show",
    "pivot",
    "quick",
)
SHARED_KEYS = ("title", "kind", "seeds", "settings", "quick", "tables")


class Cell(NamedTuple):
    """One run, which becomes a row of its table."""

    row: dict[str, Any]  # what tells it from the table's other cells
    settings: dict[str, Any]
    published: str  # the figure to print beside ours


class Table(NamedTuple):
    """Cells of one kind, which share their seeds and figures."""

    name: str
    title: str
    kind: str
    seeds: list[int]
    cells: list[Cell]
    figures: list[str]
    show: list[str]  # the measures to tabulate; all if empty
    pivot: str | None  # the setting whose values become the columns


class Plan(NamedTuple):
    """All that an experiment file asks for."""

    title: str
    tables: list[Table]


def read_plan(path: Path, quick: bool = False) -> Plan:
    """Read an experiment file.

    `quick` keeps each table's first cell and two seeds, with its `quick` settings on top.
    """
    with error_context(path):
        try:
            shared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise FileError(f"not a readable TOML file ({error})") from error
        for key in shared:
            check_choice("a top-level key", key, SHARED_KEYS)
        try:
            tables = [_table(shared, table, quick) for table in shared["tables"]]
        except KeyError as error:
            raise InputError(f"{error} is missing") from error
        except (TypeError, AttributeError) as error:
            raise InputError(f"a value has the wrong type ({error})") from error
        if len({table.name for table in tables}) < len(tables):
            raise InputError("two tables have the same name")
    return Plan(title=str(shared.get("title", path.stem)), tables=tables)


def _table(shared: dict, own: dict, quick: bool) -> Table:
    for key in own:
        check_choice("a table's key", key, TABLE_KEYS)
    name = own["name"]
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(
            f"a table's name becomes a file's: use letters, digits and -, not {name!r}"
        )
    seeds = own.get("seeds", shared.get("seeds", 1))
    seeds = seeds if isinstance(seeds, list) else list(range(seeds))
    for seed in seeds:
        check_count("seed", seed, 0)
    if not all(isinstance(own.get(key, []), list) for key in ("show", "figures")):
        raise InputError(f"{name}'s `show` and `figures` must be lists")
    cells = _cells(shared, own, quick)
    if not cells or not seeds:
        raise InputError(f"{name} has nothing to run")
    if "pivot" in own:
        check_choice(f"{name}'s `pivot`", own["pivot"], sorted({k for c in cells for k in c.row}))
    if quick:
        cells, seeds = cells[:1], seeds[:2]
    return Table(
        name=name,
        title=str(own.get("title", name)),
        kind=own.get("kind") or shared["kind"],
        seeds=seeds,
        cells=cells,
        figures=own.get("figures", []),
        show=own.get("show", []),
        pivot=own.get("pivot"),
    )


def _cells(shared: dict, own: dict, quick: bool) -> list[Cell]:
    """One for each case at each point of the grid."""
    grid = own.get("grid", {})
    if not all(isinstance(values, list) for values in grid.values()):
        raise InputError(f"each entry of {own['name']}'s grid must be a list")
    common = shared.get("settings", {}) | own.get("settings", {})
    on_top = (shared.get("quick", {}) | own.get("quick", {})) if quick else {}
    cells = []
    for listed, *values in itertools.product(own.get("cases", [{}]), *grid.values()):
        point = dict(zip(grid, values, strict=True))
        case = dict(listed)
        published = str(case.pop("published", ""))
        title = case.pop("title", None)
        row = ({"case": title} if title else case) | point
        cells.append(Cell(row=row, settings=common | case | point | on_top, published=published))
    return cells
