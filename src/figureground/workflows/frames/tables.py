"""Jobs that describe footage in a table, and need write no footage of their own."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from figureground._core.errors import TruncatedError
from figureground._core.types import PathLike, Pixels
from figureground.batch.job import JobFiles
from figureground.files.tables import AddRow, Row, open_table
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame
from figureground.media.excerpt import no_frames_error, share_done
from figureground.vision import PersonModel, TrackedPerson, track_people
from figureground.vision.people.identities import people_of_photo
from figureground.workflows.frames.jobs import VideoJob


@dataclass(frozen=True, kw_only=True)
class TableJob(VideoJob):
    """Its rows go to the file that `table_format` names, and to a caller in Python."""

    output: PathLike | None = field(default=None, kw_only=False)  # type: ignore[assignment]

    def masks_target(self, *, in_colour: bool) -> Target | None:
        if self.output is None:
            return None
        return Target.for_masks(self.path, self.output, self.format, in_colour=in_colour)

    def open_rows(self, files: JobFiles, stack: ExitStack) -> AddRow:
        """A function that adds a row; the file appears when `stack` closes without an error."""
        assert self.table_format
        role, columns = self.table_format
        target = files.results.get(role)
        write_row = stack.enter_context(open_table(target.path, columns)) if target else None

        def add_row(row: Row) -> None:
            if write_row:
                write_row(row)
            if files.rows is not None:
                files.rows.append(dict(zip(columns, row, strict=True)))

        return add_row

    def complete(
        self,
        files: JobFiles,
        frames: Generator[Frame],
        excerpt: Excerpt,
        stack: ExitStack,
        *,
        is_mask: bool,
    ) -> int:
        """Write `frames` or, with no `output`, only run through them; then close `stack`."""
        if self.output is not None:
            return self.write_frames(files, frames, excerpt, is_mask=is_mask, finish=stack.close)
        count = 0
        try:
            with closing(frames):
                for count, frame in enumerate(frames, 1):
                    if self.progress:
                        self.progress(count, share_done(excerpt, frame))
        except TruncatedError as error:
            stack.close()
            raise TruncatedError(f"{error} The rows of its {count} frames are kept.") from error
        if not count:
            raise no_frames_error(excerpt)
        return count


def with_people(
    frames: Generator[Frame], excerpt: Excerpt, model: PersonModel, stride: int = 1
) -> Generator[tuple[Frame, list[TrackedPerson]]]:
    """Each frame with the people in it. `frames` are every `stride`th of the excerpt's."""
    waiting: deque[Frame] = deque()

    def pictures() -> Iterator[Pixels]:
        for frame in frames:
            waiting.append(frame)
            yield frame.pixels

    with closing(frames):
        if excerpt.clip.is_still:
            yield from ((frame, people_of_photo(model, frame.pixels)) for frame in frames)
            return
        rate = float(excerpt.clip.rate / stride)
        for people in track_people(pictures(), rate=rate, model=model):
            yield waiting.popleft(), people


def as_person_model(
    model: PathLike | PersonModel | None, threads: int, device: str = "cpu"
) -> PersonModel:
    """While it runs, the other stages wait for it, so it should get all of a job's `threads`."""
    if isinstance(model, PersonModel):
        return model
    return PersonModel(model, device=device, threads=threads)
