"""`figureground score`."""

import json
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import figureground
from figureground.cli.options import Json, Threads
from figureground.cli.output import printable


def score(
    result: Annotated[
        Path, Argument(metavar="RESULT", help="Mattes or masks: a video, an image or a folder.")
    ],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="The true ones, or a CDnet folder.")],
    masks: Annotated[
        bool, Option("--masks", help="Score by CDnet's rules, as a CDnet folder always is.")
    ] = False,
    frames: Annotated[
        str | None, Option(metavar="FIRST-LAST", help="The masks that count, from 1.")
    ] = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Measure mattes against true ones: SAD and three more errors. For masks, CDnet's measures."""
    from figureground.files.datasets.cdnet import sequences_in

    if masks or frames or sequences_in(truth):
        _score_masks(result, truth, frames, threads, as_json)
        return
    report = figureground.score(result, truth, threads=threads)
    if as_json:
        print(json.dumps({"input": str(result), **vars(report)}))
        return
    print(f"frames        {report.frames}")
    print(f"SAD           {report.sad:.3f}")
    print(f"MSE           {report.mse:.6f}")
    print(f"gradient      {report.gradient:.3f}")
    print(f"connectivity  {report.connectivity:.3f}")


def _score_masks(
    result: Path, truth: Path, frames: str | None, threads: int | None, as_json: bool
) -> None:
    from figureground.workflows.scoring.masks import mean_measures

    ends = re.fullmatch(r"\s*(\d+)[-:, ]+(\d+)\s*", frames or "")
    if frames and not ends:
        raise BadParameter(f"{frames!r} is not a range of frames such as 470-1700.")
    span = (int(ends[1]), int(ends[2])) if ends else None
    reports = figureground.score_masks(result, truth, frames=span, threads=threads)
    if as_json:
        for one in reports:
            counted = {"frames": one.frames, **one.counts.measures, **vars(one.counts)}
            print(json.dumps({"input": str(one.result), **counted}))
        return
    rows = [(printable(str(one.result)), list(one.counts.measures.values())) for one in reports]
    if len(rows) > 1:
        rows.append(("mean", list(mean_measures(reports).values())))
    print("".join(f"{name:>12}" for name in reports[0].counts.measures))
    for name, values in rows:
        print("".join(f"{'-':>12}" if one is None else f"{one:12.4f}" for one in values), "", name)
