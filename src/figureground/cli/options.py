"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

from figureground._core.errors import UsageError
from figureground._core.times import as_seconds

Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Cores to use.  [default: all]")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Files at once.  [default: up to 4]"),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to do the work.")
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Skip what is complete, and redo what is outdated.")
]
ReportFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A .json of each input's outcome and time.")
]
PersonModelFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own: .onnx, or from `train people`.")
]
Device = Annotated[
    str, typer.Option(metavar="NAME", help="ONNX Runtime provider: cpu, cuda, coreml, dml.")
]
ChangeModelFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A model from `train subtraction`.")
]
TrainingDevice = Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
Overlay = Annotated[bool, typer.Option("--overlay", help="Write the footage, tinted.")]
Sound = Annotated[
    bool | None,
    typer.Option(
        "--sound/--no-sound", show_default=False, help="Keep the sound.  [default: not in masks]"
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def seconds(text: str) -> float:
    try:
        return as_seconds(text)
    except UsageError as error:
        raise typer.BadParameter(str(error)) from error


Start = Annotated[
    float, typer.Option(parser=seconds, metavar="TIME", help="Where to begin: 12.5 or 1:30.")
]
End = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Where to stop.")]
Format = Annotated[
    str | None, typer.Option(metavar="EXT", help="In a folder: webm, mov, mkv, mp4 or png.")
]
Fps = Annotated[float, typer.Option(metavar="N", help="The rate of a folder of frames.")]
Videos = Annotated[
    list[Path],
    typer.Argument(metavar="VIDEO...", help="Videos, folders of frames, or folders of those."),
]
Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT...", help="Videos, photos, folders of frames or of clips."),
]
MaskOutput = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="An .mkv (lossless), .png, .mp4, or a folder ending in /. A table needs none.",
    ),
]
Background = Annotated[
    str | None, typer.Option(metavar="FILE|#rrggbb|blur", help="What to put behind the subject.")
]
