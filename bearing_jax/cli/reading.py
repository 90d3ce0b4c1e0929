"""The options of every command that reads recordings, for layouts that are not recognised."""

from typing import Annotated

import typer

PANEL = "Reading unusual files"

Encoding = Annotated[
    str | None,
    typer.Option(help="The encoding of text files, such as cp1251.", rich_help_panel=PANEL),
]
SkipRows = Annotated[
    int | None,
    typer.Option(help="The number of lines to ignore above a table.", rich_help_panel=PANEL),
]
Columns = Annotated[
    str | None,
    typer.Option(
        help="The columns to read, by name or index from 0, such as ax,ay. "
        "For a table without a header, a name for every column.",
        rich_help_panel=PANEL,
    ),
]
TimeColumn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN[:UNIT]",
        help="The column of times, by name or index from 0, such as ticks:us; or none.",
        rich_help_panel=PANEL,
    ),
]
