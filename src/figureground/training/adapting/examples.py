"""Frames of the user's footage with the teacher's matte, and composites made of them."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats, Pixels
from figureground.matting import Matter, MattingModel
from figureground.matting.matter import last_cues
from figureground.matting.model import PERSON, STRIDE, run_coarse
from figureground.media import Excerpt
from figureground.vision import PersonModel
from figureground.vision.shapes import grow, parts_touching

_NEAR_A_PERSON = 8  # pixels
_HABIT = 0.1  # the share of frames in which a flaw of the scene shows

# The planes of an example follow the network's cues.
IMAGE = slice(0, 3)
MOTION = slice(9, 11)
CUES = slice(0, 11)
ALPHA = 11
WEIGHT = 12
FRONT = slice(13, 16)


Example = NDArray[np.float16]


def bursts(excerpt: Excerpt, count: int) -> Iterator[list[Pixels]]:
    """About `count` runs of three successive frames, spread over the excerpt."""
    span = excerpt.span
    due = excerpt.start
    if span == math.inf:  # the file does not say
        span = max((float(one.time) - due for one in excerpt.clip.timed(due, gap=1)), default=0) + 1
    gap = span / count
    recent: deque[Pixels] = deque(maxlen=3)
    for frame in excerpt.clip.timed(excerpt.start, excerpt.end):
        recent.append(frame.pixels)
        if frame.time >= due:
            due += gap
            yield list(recent)


def collect_examples(
    runs: Iterable[list[Pixels]], matter: Matter, teacher: MattingModel, people: PersonModel
) -> list[Example]:
    """For the last frame of each run, (16, H, W): cues, alpha, how far to believe it, and colour.

    The person model corrects the teacher. What stands apart from every person is background, also
    while someone passes it, and the sure middle of a person is solid. What a person holds is left
    as it is.
    """
    examples = []
    strays = np.zeros((1, 1))
    for run in runs:
        for frame in run:
            matter.estimate_coarse(frame)
        cues = last_cues(matter)
        height, width = (side // STRIDE * STRIDE for side in cues.shape[1:])
        if not (height and width):
            continue
        cues = np.ascontiguousarray(cues[:, :height, :width])
        person = people.probability(cv2.convertScaleAbs(cv2.merge(list(cues[IMAGE])), alpha=255))
        alpha, colours, _ = run_coarse(teacher, cues)
        held = grow(parts_touching(alpha > 0.2, person > 0.5), 3)
        strays = strays + alpha * ~held
        alpha = np.maximum(alpha * held, grow(person > 0.97, -_NEAR_A_PERSON))
        weight = 1 - 0.98 * (held & ~grow(person > 0.3, _NEAR_A_PERSON))
        examples.append(
            (
                np.concatenate([cues, [alpha, weight], colours[:3]], dtype=np.float16),
                person.astype(np.float16),
            )
        )
    for example, probability in examples:
        # Before a flaw of the scene, only the person model knows where the person ends.
        flaw = grow(strays > _HABIT * len(examples), 2)
        example[ALPHA, flaw] *= np.clip(3 * probability[flaw] - 1, 0, 1)
        example[WEIGHT, flaw] = 1
    return [example for example, _ in examples]


def practice(
    examples: list[Example], size: int, rng: np.random.Generator, *, pasted: bool
) -> Floats:
    """A float32 square of an example. If `pasted`, a person from another example stands in front.

    A pasted person's alpha is exact, and puts them beside each flaw of the scene in turn.
    """
    square = _square(examples, size, rng, on_subject=not pasted and rng.random() < 0.4)
    if pasted:
        other = _square(examples, size, rng, on_subject=True)
        alpha = other[ALPHA] * cv2.blur((other[WEIGHT] > 0.5).astype(np.float32), (3, 3))
        for part in IMAGE, FRONT:
            square[part] += alpha * (other[FRONT] - square[part])
        square[MOTION] += grow(alpha > 0.1, 3) * (other[MOTION] - square[MOTION])
        square[PERSON] = np.maximum(square[PERSON], other[PERSON])
        for plane in ALPHA, WEIGHT:
            square[plane] += alpha * (1 - square[plane])
    return square


def _square(
    examples: list[Example], size: int, rng: np.random.Generator, on_subject: bool
) -> Floats:
    example = examples[rng.integers(len(examples))]
    middle = rng.random(2) * example.shape[1:]
    if on_subject and len(solid := np.argwhere(example[PERSON, ::4, ::4] > 0.5)):
        middle = 4 * rng.choice(solid) + rng.uniform(-0.4, 0.4, 2) * size
    top, left = np.clip(middle - size / 2, 0, np.subtract(example.shape[1:], size)).astype(int)
    square = example[:, top : top + size, left : left + size].astype(np.float32)
    return square[..., ::-1].copy() if on_subject and rng.random() < 0.5 else square
