"""`figureground gait`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Exit, Option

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
)
from figureground.cli.output import complain, printable, say, showing_progress

if TYPE_CHECKING:
    from figureground.gait import GaitMeasures
    from figureground.workflows.gait.enrolment import Enrolment
    from figureground.workflows.gait.walkers import Choice

app = typer.Typer(
    help="Recognise people by their walk, or measure it. It is biometric data: get their consent.",
    rich_markup_mode=None,
)

GalleryFile = Annotated[Path, Argument(metavar="GALLERY", help="The gallery's file.")]
Walks = Annotated[
    list[Path], Argument(metavar="WALK...", help="Videos, mask videos or folders of silhouettes.")
]
Method = Annotated[
    Literal["strips", "paper"], Option(case_sensitive=False, help="Ours, or Li and Wang's.")
]
WalkerChoice = Annotated[
    str | None,
    Option(metavar="N[,N]|all", help="Which of a clip's walkers, in order of appearance."),
]


def _choice(text: str | None) -> Choice:
    if text is None:
        return None
    if text.casefold() == "all":
        return "all"
    try:
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"--walker is 2, or 1,3, or all; not {text!r}.") from None


def _pace(cycles: float, cadence: float) -> str:
    return f"{cycles:g} cycles at {cadence:.0f} steps a minute" if cycles else "steps not counted"


@app.command()
def enroll(
    gallery: GalleryFile,
    words: Annotated[
        list[str],
        Argument(
            metavar="NAME WALK... | FOLDER | CSV",
            help="One person's walks, a folder of name folders, or a CSV of path and name.",
        ),
    ],
    walker: WalkerChoice = None,
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Add people's walks to a gallery, which is made if need be."""
    from figureground.workflows.gait import enrolment as job

    if len(words) > 1 and Path(words[0]).is_file():
        raise typer.BadParameter(f"{words[0]} is a file; put the person's name before their walks.")

    def report(done: Enrolment) -> None:
        if done.error:
            complain(done.error)
            for one in done.walkers:
                say(f"  {one}")
        else:
            say(f"{done.label}: {done.input} ({_pace(done.cycles, done.cadence)})")
        if as_json:
            print(json.dumps(asdict(done), default=str), flush=True)

    name, sources = (words[0], words[1:]) if len(words) > 1 else (None, words)
    done = job.enroll(
        gallery,
        sources,
        name=name,
        walker=_choice(walker),
        start=start,
        end=end,
        fps=fps,
        jobs=jobs,
        cluster=cluster,
        threads=threads,
        report=report,
    )
    raise Exit(any(one.error for one in done))


@app.command()
def identify(
    gallery: GalleryFile,
    inputs: Walks,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="OUT", help="A video with the names, or a folder."),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Candidates to show.")] = 5,
    threshold: Annotated[
        float | None, Option(min=0, metavar="D", help="The farthest match.  [default: calibrated]")
    ] = None,
    method: Method = "strips",
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Name the walkers in footage; a stranger is "unknown"."""
    from figureground.batch.runner import Runner
    from figureground.workflows.gait import identification as job

    known = job.open_gallery(gallery, method)
    answers = Answers(as_json)
    limit = known.threshold if threshold is None else threshold
    batch = partial(
        job.identify_each,
        known,
        inputs,
        Runner(jobs, threads, cluster),
        threshold=limit,
        output=output,
        start=start,
        end=end,
        fps=fps,
        overwrite=overwrite,
    )
    for source, identifications in answers.of(batch):
        if output:
            say(f"Wrote {source} with names to {output}")
        if as_json:
            walkers = [
                vars(one) | {"candidates": [each._asdict() for each in one.candidates[:top]]}
                for one in identifications
            ]
            found = {**walkers[0], "threshold": limit, "walkers": walkers}
            print(json.dumps({"input": str(source), **found}), flush=True)
            continue
        for one in identifications:
            when = f"{one.start:.1f} to {one.end:.1f} s, {_pace(one.cycles, one.cadence)}"
            print(printable(f"{source}: {one.label} ({when})"))
            for candidate in one.candidates[:top]:
                print(printable(f"  {candidate.distance:6.3f}  {candidate.name}"))
    raise Exit(answers.failed)


@app.command()
def measure(
    inputs: Walks,
    table: Annotated[
        str | None, Option(metavar="FILE", help="A .csv or .json of steps, or a folder.")
    ] = None,
    body_height: Annotated[
        float | None, Option(metavar="METRES", help="The walker's, for lengths in metres.")
    ] = None,
    walker: WalkerChoice = None,
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Time each step, and give cadence, variability, symmetry, stride and speed."""
    from figureground.batch.runner import Runner
    from figureground.workflows.gait.measurement import measure_each

    answers = Answers(as_json)
    batch = partial(
        measure_each,
        inputs,
        Runner(jobs, threads, cluster),
        table=table,
        body_height=body_height,
        walker=_choice(walker),
        start=start,
        end=end,
        fps=fps,
        overwrite=overwrite,
    )
    for source, walks in answers.of(batch):
        if as_json:
            print(json.dumps({"input": str(source), "walks": list(map(asdict, walks))}), flush=True)
            continue
        for walk in walks:
            print(
                printable(f"{source}: walker {walk.walker}, {walk.start:.1f} to {walk.end:.1f} s")
            )
            print(*_measure_lines(walk), sep="\n")
    if table:
        say(f"Wrote {table}")
    raise Exit(answers.failed)


def _measure_lines(walk: GaitMeasures) -> list[str]:
    times = " ".join(f"{step.end - step.start:.2f}" for step in walk.steps)
    few_steps = "too few steps seen from the side"
    not_across = "too few steps across the picture"
    rows = [
        ("step times", times or None, "{} s", few_steps),
        ("cadence", walk.cadence, "{:.0f} steps a minute", "the outline is too rough"),
        ("variability", walk.variability, "{:.1%}", few_steps),
        ("symmetry", walk.symmetry, "{:.2f}", few_steps),
        ("stride", walk.stride, f"{{:.2f}} {walk.unit}", not_across),
        ("speed", walk.speed, f"{{:.2f}} {walk.unit} a second", not_across),
    ]
    return [
        f"  {name:13}{f'unknown: {reason}' if value is None else form.format(value)}"
        for name, value, form, reason in rows
    ]


@app.command("list")
def list_people(gallery: GalleryFile, as_json: Json = False) -> None:
    """Show who is enrolled, with how many walks."""
    from figureground.gait import Gallery

    for name, walks in Gallery.load(gallery).people.items():
        print(
            json.dumps({"label": name, "walks": walks})
            if as_json
            else printable(f"{walks:4}  {name}")
        )


@app.command()
def remove(gallery: GalleryFile, names: Annotated[list[str], Argument(metavar="NAME...")]) -> None:
    """Take people out of a gallery, leaving no trace of them in it."""
    from figureground.gait import Gallery

    Gallery.load(gallery)  # editing would make one that is missing
    with Gallery.editing(gallery) as known:
        for name in names:
            known.remove(name)
    say(f"Removed {', '.join(names)}.")


@app.command()
def energy(
    inputs: Walks,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A .png, or a folder ending in /.")
    ],
    start: Start = 0,
    end: End = None,
    fps: Fps = 25,
    jobs: Jobs = None,
    cluster: Cluster = None,
    resume: Resume = False,
    report: ReportFile = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Draw each walk's energy image, leg region and cycle signal."""
    from figureground.workflows.gait.energy import EnergyJob

    job = EnergyJob(
        inputs[0], output, start=start, end=end, fps=fps, overwrite=overwrite, threads=threads
    )
    run_job(job, inputs, BatchOptions(jobs, cluster, resume, report, as_json))


@app.command()
def evaluate(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="CASIA A, B or C, unpacked.")],
    plot: Annotated[
        Path | None, Option("--plot", "-o", metavar="FILE", help="A .png of match and ROC curves.")
    ] = None,
    method: Method = "strips",
    threads: Threads = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Run a CASIA data set's usual protocol, on silhouettes or energy images."""
    from figureground.workflows.gait.evaluation import evaluate_casia

    with showing_progress("reading", "walks") as progress:
        data_set, rows = evaluate_casia(
            folder,
            method=method,
            plot=plot,
            overwrite=overwrite,
            threads=threads,
            progress=progress,
        )
    if not as_json:
        print(f"{'CASIA ' + data_set:20}{'probes':>8}{'rank-1':>8}{'rank-5':>8}")
    for name, row in rows.items():
        figures = {"probes": len(row.ranks), "rank1": row.within(1), "rank5": row.within(5)}
        line = f"{name:20}{len(row.ranks):8}{row.within(1):8.1%}{row.within(5):8.1%}"
        print(json.dumps({"set": data_set, "condition": name, **figures}) if as_json else line)
