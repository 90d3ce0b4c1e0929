"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DATA_HELP = (
    "A manifest CSV, a folder with one subfolder a class, a folder of CWRU files, or `cwru`."
)

Files = Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")]
ModelFile = Annotated[Path, typer.Argument(help="A model file written by `train`.")]
Fs = Annotated[
    float | None, typer.Option("--fs", help="Sample rate in Hz, in place of the file's.")
]
Channel = Annotated[str | None, typer.Option(help="A channel's name, or its index from 0.")]
Seed = Annotated[int, typer.Option(help="Seeds everything left to chance.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
ModelCode = Annotated[
    str | None, typer.Option(help="FILE.py:CLASS, if the model was trained with your own module.")
]
Plot = Annotated[Path | None, typer.Option(help="A .png, .pdf or .svg file, or a folder.")]
