"""Draw the example: `walk.mp4`, its `plate.jpg`, and the README's picture of the result.

Run from the top of the checkout: uv run python examples/render_walk.py
"""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from figureground.matting import Matter
from figureground.media import open_clip, read_image

HERE = Path(__file__).parent
WIDTH, HEIGHT, RATE, FRAMES = 960, 540, 30, 120
FINE = 2  # everything is drawn this many times larger, then shrunk
STEP_SECONDS = 0.6
SOUND_RATE = 48000
SKIN, HAIR, COAT, SLEEVE = (198, 140, 104), (58, 36, 26), (200, 72, 48), (168, 56, 40)


class Sheet:
    """An RGBA drawing, in the coordinates of the finished frame."""

    def __init__(self) -> None:
        self.pixels = np.zeros((FINE * HEIGHT, FINE * WIDTH, 4), np.uint8)

    def line(self, points, colour, width: float) -> None:
        path = [np.round(FINE * np.array(points)).astype(np.int32)]
        cv2.polylines(self.pixels, path, False, (*map(float, colour), 255), round(FINE * width))

    def shape(self, points, colour) -> None:
        path = [np.round(FINE * np.array(points)).astype(np.int32)]
        cv2.fillPoly(self.pixels, path, (*map(float, colour), 255))

    def box(self, x, y, width, height, colour) -> None:
        self.shape([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def oval(self, centre, size, colour, degrees: float = 0) -> None:
        frame = (FINE * np.array(centre)).tolist(), (FINE * np.array(size)).tolist(), degrees
        cv2.ellipse(self.pixels, frame, (*map(float, colour), 255), -1)

    def finish(self) -> np.ndarray:
        """Premultiplied float RGBA."""
        small = cv2.resize(self.pixels, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.5)


def draw_room() -> np.ndarray:
    rng, sheet = np.random.default_rng(1), Sheet()
    sheet.box(0, 0, WIDTH, 420, (214, 208, 194))
    for row, top in enumerate(range(420, HEIGHT, 20)):
        for left in range(-60 * (row % 3), WIDTH, 180):
            sheet.box(left, top, 180, 20, (96, 66, 42))
            sheet.box(left + 1, top + 1, 178, 18, np.array([172, 128, 84]) * rng.uniform(0.85, 1.1))
    sheet.box(0, 404, WIDTH, 16, (238, 236, 230))
    sheet.box(90, 70, 230, 220, (244, 244, 240))
    for x in 100, 210:
        for y, sky in (80, (140, 184, 226)), (185, (178, 208, 232)):
            sheet.box(x, y, 100, 95, sky)
    sheet.box(420, 110, 130, 96, (60, 52, 46))
    sheet.box(427, 117, 116, 82, (236, 214, 160))
    sheet.shape([(427, 199), (470, 140), (495, 176), (515, 156), (543, 199)], (84, 120, 124))
    sheet.box(660, 120, 210, 300, (104, 74, 52))
    for shelf in range(196, 420, 72):
        sheet.box(668, shelf - 66, 194, 66, (70, 48, 34))
        for x in range(672, 846, 15):
            tall = rng.uniform(38, 60)
            sheet.box(x, shelf - tall, 12, tall, rng.uniform(70, 210, 3))
    for _ in range(40):
        leaf = rng.normal((372, 320), (17, 26))
        sheet.oval(leaf, (34, 12), rng.uniform((40, 96, 44), (70, 140, 70)), rng.uniform(0, 180))
    sheet.shape([(348, 376), (396, 376), (388, 428), (356, 428)], (226, 222, 214))
    y, x = np.indices((HEIGHT, WIDTH))
    daylight = 1.04 - 0.22 * np.hypot(x - 200, y - 180) / WIDTH
    return (sheet.finish()[..., :3] * daylight[..., None]).astype(np.float32)


def draw_walker(seconds: float) -> np.ndarray:
    sheet, phase = Sheet(), np.pi * seconds / STEP_SECONDS
    hip = np.array([60 + 215 * seconds, 322 + 4 * np.cos(2 * phase)])
    shoulder, head = np.add(hip, (5, -112)), np.add(hip, (10, -162))

    def reach(start, angle, length):
        return start + length * np.array([np.sin(angle), np.cos(angle)])

    def limbs(phase, trousers, sleeve) -> None:
        swing = 0.42 * np.sin(phase)
        knee = reach(hip, swing + 0.1, 84)
        ankle = reach(knee, swing - 0.75 * max(0, np.cos(phase + 0.5)), 82)
        sheet.line([hip, knee, ankle], trousers, 28)
        sheet.line([np.add(ankle, (-4, 10)), np.add(ankle, (26, 12))], (236, 232, 224), 16)
        sheet.line([np.add(hip, (0, -4)), shoulder], COAT, 54)
        elbow = reach(shoulder, -1.2 * swing, 62)
        sheet.oval(reach(elbow, 0.5 - 1.2 * swing, 62), (20, 20), SKIN)
        sheet.line([shoulder, elbow, reach(elbow, 0.5 - 1.2 * swing, 48)], sleeve, 21)

    sheet.line([shoulder, head], SKIN, 18)
    limbs(phase + np.pi, (34, 46, 78), SLEEVE)
    limbs(phase, (48, 64, 104), SLEEVE)
    sheet.oval(np.add(head, (-5, -6)), (52, 52), HAIR)
    sheet.oval(np.add(head, (5, 3)), (38, 46), SKIN)
    sheet.oval(np.add(head, (15, -1)), (4, 5), HAIR)
    rng, along = np.random.default_rng(2), np.linspace(0, 1, 12)[:, None]
    for _ in range(110):
        flutter = 9 * np.sin(2 * phase - 4 * along + rng.normal(0, 0.6)) * along
        fall = along * rng.normal((-52, 8), (11, 12)) + along**2 * (0, 40) + flutter * (0.3, 1)
        sheet.line(head + rng.normal((-16, -16), 4) + fall, HAIR, 0.5)
    return sheet.finish()


def film(room: np.ndarray, seconds: float) -> np.ndarray:
    """The walker in the room, with a shadow and an exposure that drifts."""
    walker = draw_walker(seconds)
    alpha = walker[..., 3] / 255
    cast = cv2.warpAffine(alpha, np.array([[1.0, -0.1, 75], [0, 0.92, 30]]), (WIDTH, HEIGHT))
    lit = (1 - alpha) * (1 - 0.25 * cv2.GaussianBlur(cast, (0, 0), 9))
    light = walker[..., :3] + room * lit[..., None]
    return cv2.convertScaleAbs(light, alpha=1 + 0.05 * np.sin(1.5 * seconds))


def footsteps() -> av.AudioFrame:
    seconds = np.arange(SOUND_RATE * FRAMES // RATE) / SOUND_RATE
    since = (seconds - STEP_SECONDS / 2) % STEP_SECONDS
    thuds = 0.4 * np.sin(2 * np.pi * 130 * since) * np.exp(-40 * since)
    frame = av.AudioFrame.from_ndarray(thuds[None].astype(np.float32), "fltp", "mono")
    frame.rate, frame.pts, frame.time_base = SOUND_RATE, 0, Fraction(1, SOUND_RATE)
    return frame


def write_footage(room: np.ndarray) -> None:
    with av.open(str(HERE / "walk.mp4"), "w") as output:
        video = output.add_stream("libx264", RATE, {"crf": "18"}, width=WIDTH, height=HEIGHT)
        video.cctx.colorspace = 1  # BT.709
        sound = output.add_stream("aac", SOUND_RATE, layout="mono")
        for index in range(FRAMES):
            frame = av.VideoFrame.from_ndarray(film(room, index / RATE), "rgb24")
            output.mux(video.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
        output.mux([*video.encode(), *sound.encode(footsteps()), *sound.encode()])


def write_picture() -> None:
    plate = read_image(HERE / "plate.jpg")
    frame = next(open_clip(HERE / "walk.mp4").timed(start=2.7)).pixels
    checks = 200 + 40 * ((np.indices((HEIGHT, WIDTH)) // 20).sum(0) % 2)
    cut_out = Matter(plate).matte(frame).over(np.dstack([checks.astype(np.uint8)] * 3))
    strip = np.hstack([image[:, 400:900] for image in (frame, plate, cut_out)])
    Image.fromarray(strip).save(HERE.parent / "docs/example.jpg", quality=88)


def main() -> None:
    room = draw_room()
    write_footage(room)
    # Like a real plate, this one is a little askew, darker and warmer than the footage.
    askew = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0.5, 1.0)
    plate = cv2.warpAffine(room, askew, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    plate = cv2.convertScaleAbs(plate * np.float32([0.95, 0.92, 0.88]))
    Image.fromarray(plate).save(HERE / "plate.jpg", quality=92)
    write_picture()


if __name__ == "__main__":
    main()
