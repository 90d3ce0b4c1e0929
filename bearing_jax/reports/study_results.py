"""The layout of an experiment's `results.json`."""

from typing import Any, NotRequired, TypedDict


class CellResult(TypedDict):
    """One cell, which is a row of its table.

    Attributes:
        row: The settings that tell it from the table's other cells.
        published: The published figure to print beside it, or "".
        kind: "classification", "denoising" or "unseen-bearings".
        settings: All that the experiment file set for it.
        resolved: Its recipe or denoiser as text, with every default filled in.
        seeds: The seeds that it ran from.
        data_sha256: A digest of each recording's samples, by its name.
        versions: The libraries' versions, by name.
        device: The kind of device that it ran on.
        python: Python's version.
        measures: Each measure's values, mostly one a seed.
        details: What figures are drawn from, such as `curves` and `confusion`.
    """

    row: dict[str, Any]
    published: str
    kind: str
    settings: dict[str, Any]
    resolved: str
    seeds: list[int]
    data_sha256: dict[str, str]
    versions: dict[str, str]
    device: str
    python: str
    measures: dict[str, list[float]]
    details: dict[str, Any]


class TableResult(TypedDict):
    """One table of an experiment.

    Attributes:
        name: The name that its files take.
        title: Its heading.
        show: The measures to tabulate, or all if it is empty.
        pivot: The setting whose values become its columns, if any.
        cells: Its rows.
    """

    name: str
    title: str
    show: list[str]
    pivot: NotRequired[str | None]
    cells: list[CellResult]


class StudyResults(TypedDict):
    """All that an experiment found.

    Attributes:
        version: The version of this layout.
        title: The experiment's title.
        tables: The tables that were run.
    """

    version: int
    title: str
    tables: list[TableResult]
