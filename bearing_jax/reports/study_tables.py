"""An experiment's tables as Markdown, LaTeX and CSV."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.reports.study_results import CellResult, StudyResults, TableResult

DECIMALS = {"auroc": 3, "rmse": 3, "fitness": 4, "alpha": 0, "ms": 0, "k": 1, "kept": 1}
LOWER_IS_BETTER = ("rmse", "fitness", "ms", "training_s")
UNRANKED = ("alpha", "k", "kept")
LATEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
} | {character: "\\" + character for character in "&%$#_{}"}


def spell(value: object) -> str:
    """Write a setting's value as text, and a list without its brackets."""
    return ", ".join(map(spell, value)) if isinstance(value, list) else str(value)


def _mean_and_spread(name: str, values: list[float]) -> str:
    decimals = DECIMALS.get(name.split()[0], 2)
    if len(values) < 2:
        return "".join(f"{value:.{decimals}f}" for value in values)
    return f"{np.mean(values):.{decimals}f} ± {np.std(values, ddof=1):.{decimals}f}"


class _Entry(NamedTuple):
    text: str
    is_best: bool = False


def _ranked(name: str, cells: Sequence[CellResult | None]) -> list[_Entry]:
    """One measure of cells that compete. Those that tie as printed are all the best."""
    texts = [_mean_and_spread(name, c["measures"].get(name, [])) if c else "" for c in cells]
    means = [float(text.split()[0]) if text else None for text in texts]
    rivals = {mean for mean in means if mean is not None}
    if len(rivals) < 2 or name.split()[0] in UNRANKED:
        return [_Entry(text) for text in texts]
    best = min(rivals) if name.split()[0] in LOWER_IS_BETTER else max(rivals)
    return [_Entry(text, mean == best) for text, mean in zip(texts, means, strict=True)]


def _names(table: TableResult) -> tuple[list[str], list[str]]:
    """Its settings and its measures. A name in `show` also selects those that start with it."""
    cells = table["cells"]
    keys = list(dict.fromkeys(key for cell in cells for key in cell["row"]))
    names = list(dict.fromkeys(name for cell in cells for name in cell["measures"]))
    if table["show"]:
        names = [
            name for wanted in table["show"] for name in names if wanted in (name, name.split()[0])
        ]
    return keys, names


def _plain_grid(table: TableResult) -> list[list[_Entry]]:
    """The header, then a row a cell. The best is found down each column."""
    cells, (keys, names) = table["cells"], _names(table)
    columns = [
        [_Entry(key), *(_Entry(spell(c["row"].get(key, ""))) for c in cells)] for key in keys
    ]
    columns += [[_Entry(name), *_ranked(name, cells)] for name in names]
    if any(cell["published"] for cell in cells):
        columns.append([_Entry("published"), *(_Entry(cell["published"]) for cell in cells)])
    return [list(row) for row in zip(*columns, strict=True)]


def _pivoted_grid(table: TableResult, pivot: str) -> list[list[_Entry]]:
    """A column for each value of the pivot, and a row a measure. The best is found along each."""
    keys, names = _names(table)
    keys = [key for key in keys if key != pivot]
    by_row: dict[tuple[str, ...], dict[str, CellResult]] = {}
    for cell in table["cells"]:
        settings = tuple(spell(cell["row"].get(key, "")) for key in keys)
        by_row.setdefault(settings, {})[spell(cell["row"].get(pivot, ""))] = cell
    values = list(dict.fromkeys(value for row in by_row.values() for value in row))
    grid = [[_Entry(text) for text in (*keys, "measure", *values)]]
    for settings, by_value in by_row.items():
        cells = [by_value.get(value) for value in values]
        start = [_Entry(text) for text in settings]
        grid += [[*start, _Entry(name), *_ranked(name, cells)] for name in names]
        published = [cell["published"] if cell else "" for cell in cells]
        if any(published):
            grid.append([*start, *map(_Entry, ["published", *published])])
    return grid


def _grid(table: TableResult, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    pivot = table.get("pivot")
    grid = _pivoted_grid(table, pivot) if pivot else _plain_grid(table)
    return [[bold % escape(text) if best else escape(text) for text, best in row] for row in grid]


def csv_rows(table: TableResult) -> list[dict[str, Any]]:
    """Give each cell a row, with every measure's mean and standard deviation as numbers."""
    rows = []
    for cell in table["cells"]:
        row = dict(cell["row"])
        for name, values in cell["measures"].items():
            row[name] = np.mean(values) if values else None
            row[f"{name} sd"] = np.std(values, ddof=1) if len(values) > 1 else None
        rows.append(row | {"published": cell["published"]})
    return rows


def _as_text(text: str) -> str:
    return re.sub(r"([\\|<>*`\[&])", r"\\\1", " ".join(text.split()))


def markdown(table: TableResult) -> str:
    """Write one table as Markdown."""
    header, *rows = _grid(table, _as_text, "**%s**")
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def markdown_report(results: StudyResults) -> str:
    """Write every table as Markdown, each with its seeds, device and version of JAX."""
    sections = [f"# {_as_text(results['title'])}\n"]
    for table in results["tables"]:
        first = table["cells"][0]
        devices = ", ".join(sorted({cell["device"] for cell in table["cells"]}))
        method = f"Seeds: {len(first['seeds'])}. Device: {devices}. jax {first['versions']['jax']}."
        sections.append(f"## {_as_text(table['title'])}\n\n{markdown(table)}\n{method}\n")
    return "\n".join(sections)


def latex(table: TableResult) -> str:
    """Write one table as a `tabular` that needs the booktabs package."""
    escapes = str.maketrans(LATEX_ESCAPES)
    grid = _grid(table, lambda text: text.translate(escapes), r"\textbf{%s}")
    header, *rows = (" & ".join(row) + r" \\" for row in grid)
    begin = r"\begin{tabular}{" + "l" * len(grid[0]) + "}"
    lines = [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
