"""`figureground score`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

import figureground
from figureground.cli.options import Json, Threads


def score(
    result: Annotated[
        Path, Argument(metavar="RESULT", help="Mattes: a video, an image or a folder.")
    ],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="The true mattes.")],
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Measure mattes against true ones: SAD, MSE, gradient and connectivity errors."""
    report = figureground.score(result, truth, threads=threads)
    if as_json:
        print(json.dumps({"input": str(result), **vars(report)}))
        return
    print(f"frames        {report.frames}")
    print(f"SAD           {report.sad:.3f}")
    print(f"MSE           {report.mse:.6f}")
    print(f"gradient      {report.gradient:.3f}")
    print(f"connectivity  {report.connectivity:.3f}")
