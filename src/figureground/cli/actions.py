"""`figureground actions`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Exit, Option

from figureground._core.errors import UsageError
from figureground.cli.jobs import Answers, BatchOptions, run_job
from figureground.cli.options import (
    Cluster,
    End,
    Fps,
    Jobs,
    Json,
    Overwrite,
    ReportFile,
    Resume,
    Start,
    Threads,
    Videos,
    seconds,
)
from figureground.cli.output import printable, say, showing_progress

app = typer.Typer(help="Recognise actions by improved dense trajectories.", rich_markup_mode=None)

Preset = Annotated[
    Literal["fast", "paper"],
    Option(case_sensitive=False, help="paper follows the authors' program."),
]
Clips = Annotated[
    Path, Argument(metavar="CLIPS", help="A folder of class folders, or a CSV of path and label.")
]
Components = Annotated[
    int | None, Option(min=1, max=1024, metavar="N", help="Gaussians.  [default: by the data]")
]


@app.command()
def extract(
    inputs: Videos,
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="An .npz, a .txt, a folder ending in /, or - to print.",
        ),
    ] = "-",
    preset: Preset = "fast",
    first: Annotated[int, Option("-S", metavar="N", help="The first frame, from 0.")] = 0,
    last: Annotated[int | None, Option("-E", metavar="N", help="The last frame.")] = None,
    start: Start = 0,
    end: End = None,
    length: Annotated[int, Option("-L", metavar="N", help="Steps of a trajectory.")] = 15,
    stride: Annotated[int, Option("-W", metavar="N", help="Pixels between samples.")] = 5,
    patch: Annotated[int, Option("-N", metavar="N", help="The side of a patch.")] = 32,
    cells: Annotated[int, Option("-s", metavar="N", help="Cells a side.")] = 2,
    temporal_cells: Annotated[int, Option("-t", metavar="N", help="Cells in time.")] = 3,
    scales: Annotated[int, Option("-A", metavar="N", help="The most scales.")] = 8,
    refresh: Annotated[int, Option("-I", metavar="N", help="Frames between samplings.")] = 1,
    boxes: Annotated[
        Path | None, Option("-H", metavar="FILE", help="People, as a .bb file.")
    ] = None,
    people: Annotated[
        bool | None,
        Option(
            "--people/--no-people", help="Find people, to ignore their motion.  [default: if fast]"
        ),
    ] = None,
    show: Annotated[
        str | None,
        Option(metavar="FILE", help="A video of kept and dropped trajectories, or a folder."),
    ] = None,
    format: Annotated[
        Literal["npz", "txt"], Option(case_sensitive=False, help="In a folder.")
    ] = "npz",
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a video's trajectories and descriptors, as the authors' program does."""
    if output == "-" and (as_json or resume):
        raise UsageError("--json and --resume need -o; they cannot go with printing.")
    if output == "-" and cluster is not None:
        raise UsageError("--cluster needs -o, with a place that its workers can reach.")
    from figureground.workflows.actions.extract import ExtractJob

    job = ExtractJob(
        inputs[0],
        output,
        preset=preset,
        first=first,
        last=last,
        start=start,
        end=end,
        length=length,
        stride=stride,
        patch=patch,
        cells=cells,
        temporal_cells=temporal_cells,
        scales=scales,
        refresh=refresh,
        boxes=boxes,
        people=people,
        show=show,
        format=format,
        overwrite=overwrite,
        threads=threads,
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))


@app.command()
def train(
    clips: Clips,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model (.npz).")],
    preset: Preset = "fast",
    components: Components = None,
    start: Start = 0,
    end: End = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model. Bad clips are named and left out, and the exit status is then 1."""
    from figureground.workflows.actions.training import train_actions

    with showing_progress("extracting", "clips") as progress:
        done = train_actions(
            clips,
            output,
            preset=preset,
            components=components,
            start=start,
            end=end,
            overwrite=overwrite,
            jobs=jobs,
            cluster=cluster,
            threads=threads,
            progress=progress,
        )
    rest = f"; {len(done.left_out)} left out" if done.left_out else ""
    say(f"Wrote {done.output} ({len(done.classes)} classes from {done.clips} clips{rest})")
    raise Exit(bool(done.left_out))


@app.command()
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="From `actions train`.")],
    inputs: Videos,
    window: Annotated[
        float | None,
        Option(parser=seconds, metavar="TIME", help="Seconds judged together.  [segments: 1]"),
    ] = None,
    step: Annotated[
        float | None,
        Option(parser=seconds, metavar="TIME", help="Overlap windows, and merge into segments."),
    ] = None,
    table: Annotated[
        str | None, Option(metavar="FILE", help="A .csv or .json of segments, or a folder.")
    ] = None,
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Label clips, or the segments of long ones. A score above zero speaks for its class."""
    from figureground.batch.runner import Runner
    from figureground.workflows.actions.prediction import NONE, predict_each

    answers = Answers(as_json)
    batch = partial(
        predict_each,
        model,
        inputs,
        Runner(jobs, threads, cluster),
        window=window,
        step=step,
        table=table,
        start=start,
        end=end,
        fps=fps,
        overwrite=overwrite,
    )
    for source, found in answers.of(batch):
        for one in found:
            when = f" {one.start:.2f} to {one.end:.2f} s" if window or step or table else ""
            best = ", ".join(f"{name} {score:.2f}" for name, score in list(one.scores.items())[:3])
            answer = f"{one.label} ({best})" if one.label else f"{NONE}; it {one.reason}"
            line = printable(f"{source}{when}: {answer}")
            print(json.dumps({"input": str(source), **vars(one)}) if as_json else line, flush=True)
    if table:
        say(f"Wrote {table}")
    raise Exit(answers.failed)


@app.command()
def evaluate(
    clips: Clips,
    splits: Annotated[
        Path | None, Option(metavar="FOLDER", help="UCF's or HMDB51's split files.")
    ] = None,
    split: Annotated[int, Option(min=1, metavar="N", help="Which of those splits.")] = 1,
    plot: Annotated[
        Path | None, Option("--plot", "-o", metavar="FILE", help="A .png of the confusion matrix.")
    ] = None,
    preset: Preset = "fast",
    components: Components = None,
    start: Start = 0,
    end: End = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train and test, with the clips of a group kept on one side."""
    from figureground.workflows.actions.evaluation import evaluate_actions

    with showing_progress("extracting", "clips") as progress:
        done = evaluate_actions(
            clips,
            splits=splits,
            split=split,
            plot=plot,
            preset=preset,
            components=components,
            start=start,
            end=end,
            overwrite=overwrite,
            jobs=jobs,
            cluster=cluster,
            threads=threads,
            progress=progress,
        )
    if as_json:
        print(json.dumps({"input": str(clips), **vars(done)}))
        return
    print(f"clips tested            {done.clips} (folds: {done.folds})")
    print(f"accuracy                {done.accuracy:.1%}")
    print(f"mean average precision  {done.mean_average_precision:.1%}")
