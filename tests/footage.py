"""Generated scenes with known alpha, and files of them written with plain PyAV."""

from fractions import Fraction

import av
import cv2
import numpy as np

BEEP_SECONDS = 0.5


class Scene:
    """A room with things on its wall, and a figure that crosses it."""

    def __init__(self, width=256, height=192, seed=0):
        rng = np.random.default_rng(seed)
        self.size, self.unit = (width, height), height / 192
        blotches = rng.integers(110, 200, (9, 12, 3), np.uint8)
        room = cv2.resize(blotches, self.size, interpolation=cv2.INTER_CUBIC)
        for _ in range(50):
            corner = rng.random(2) * self.size
            box = np.array([corner, corner + rng.uniform(5, 25, 2) * self.unit], int).tolist()
            cv2.rectangle(room, *box, rng.integers(80, 220, 3).tolist(), -1)
        self.room = cv2.GaussianBlur(room, (0, 0), 0.7)
        self.colour = np.full_like(self.room, (150, 30, 40))
        self.colour[: int(62 * self.unit)] = 70, 45, 30
        self.colour[int(125 * self.unit) :] = 20, 30, 80

    def alpha(self, index=5):
        mask, x = np.zeros(self.size[::-1], np.uint8), 90 + 6 * index
        for (dx, y), axes in [
            ((0, 45), (28, 34)),
            ((0, 98), (48, 80)),
            ((-12, 150), (18, 70)),
            ((12, 150), (18, 70)),
        ]:
            centre = (x + dx) * self.unit, y * self.unit
            cv2.ellipse(mask, (centre, [side * self.unit for side in axes], 0), 255, -1)
        return cv2.GaussianBlur(mask / np.float32(255), (0, 0), 0.9)

    def frame(self, index=5, room=None):
        alpha = self.alpha(index)
        return cv2.blendLinear(self.colour, self.room if room is None else room, alpha, 1 - alpha)

    def frames(self, count):
        return [self.frame(index) for index in range(count)]


def iou(alpha, truth):
    return ((alpha > 0.5) & (truth > 0.5)).sum() / ((alpha > 0.5) | (truth > 0.5)).sum()


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


def write_clip(
    path,
    frames,
    *,
    times=None,
    codec="libx264",
    pixel_format="yuv420p",
    matrix="ITU709",
    sounds=(),
    layout="mono",
    sound_from=0,
    prepare=lambda stream: None,
    options=None,
    codec_options=None,
):
    """Ten frames a second unless `times` says otherwise; each sound is silence but for a beep."""
    times = times or [index / 10 for index in range(len(frames))]
    with av.open(f"file:{path}", "w", container_options=options) as output:
        quality = {"crf": "10", "bf": "0"} if codec == "libx264" else {}
        video = output.add_stream(codec, 10, quality | (codec_options or {}))
        video.cctx.height, video.cctx.width = frames[0].shape[:2]
        video.cctx.pix_fmt, video.cctx.time_base = pixel_format, Fraction(1, 1000)
        video.cctx.colorspace = {"ITU709": 1, "ITU601": 6}[matrix]
        prepare(video)
        tracks = [output.add_stream(sound, 48000, layout=layout) for sound in sounds]
        for pixels, time in zip(frames, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame = frame.reformat(
                format=pixel_format,
                dst_colorspace=matrix,
                dst_color_range=video.cctx.color_range or 1,
            )
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            output.mux(video.encode(frame))
        output.mux(video.encode())
        for track in tracks:
            t = np.arange(round(48000 * sound_from), round(48000 * (times[-1] + 0.1))) / 48000
            beep = 0.5 * np.sin(5000 * t) * (np.abs(t - times[0] - BEEP_SECONDS - 0.05) < 0.05)
            samples = np.tile(beep.astype(np.float32), (track.cctx.channels, 1))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.rate, frame.pts = 48000, round(48000 * sound_from)
            frame.time_base = Fraction(1, 48000)
            output.mux([*track.encode(frame), *track.encode()])
    return path


def picture_times(path):
    with av.open(f"file:{path}") as container:
        return [frame.time for frame in container.decode(video=0)]


def hear(path, track=0):
    """When the beep starts and when the sound ends, on the file's own clock."""
    with av.open(f"file:{path}") as container:
        to_float, beep, end = av.AudioResampler("fltp", "mono"), None, 0
        for decoded in container.decode(audio=track):
            for frame in to_float.resample(decoded):
                loud = np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.1)
                if beep is None and len(loud):
                    beep = frame.time + loud[0] / frame.rate
                end = frame.time + frame.samples / frame.rate
    return beep, end


def cut_short(path, share=0.6):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])


def filmed(frames, noise=2, seed=0):
    """The frames with a sensor's noise."""
    rng = np.random.default_rng(seed)
    return [np.clip(f + rng.normal(0, noise, f.shape), 0, 255).astype(np.uint8) for f in frames]


class Signer:
    """A still head and body before a wall with a skin-coloured poster; the hands draw circles."""

    def __init__(self, skin=(224, 165, 135), count=24):
        self.skin, self.count, self.head = skin, count, (160, 60)

    def hands(self, index):
        """The signer's left hand, which is on the picture's right, and then the right."""
        turn = 2 * np.pi * index / self.count
        x, y = 22 * np.cos(turn), 22 * np.sin(turn)
        return (round(225 + x), round(160 + y)), (round(95 - x), round(160 - y))

    def mask(self, index):
        mask = np.zeros((240, 320), np.uint8)
        cv2.ellipse(mask, (self.head, (48, 64), 0), 1, -1)
        for hand in self.hands(index):
            cv2.circle(mask, hand, 15, 1, -1)
        return mask > 0

    def frames(self):
        room = np.full((240, 320, 3), (120, 150, 170), np.uint8)
        room[:50, :60], room[95:, 115:205] = self.skin, (25, 30, 60)
        skin = np.uint8(self.skin)
        return filmed(np.where(self.mask(i)[..., None], skin, room) for i in range(self.count))


def film_walker(masks, room, seed=0):
    """A walker's masks as frames: skin, a shirt and trousers before `room`, with a soft shadow."""
    rng = np.random.default_rng(seed)
    clothes = np.full_like(room, rng.integers(10, 70, 3))
    clothes[: len(room) // 2] = rng.permutation([20, 60, 190])
    clothes[: round(0.32 * len(room))] = 150, 100, 75
    for mask in masks:
        alpha = cv2.GaussianBlur(mask, (0, 0), 0.7) / np.float32(255)
        shade = 1 - 0.25 * cv2.blur(np.roll(alpha, len(room) // 20, 1), (15, 15))
        yield cv2.blendLinear(clothes, (room * shade[..., None]).astype(np.uint8), alpha, 1 - alpha)


def sliding(speed, pan=(0, 0), count=24, side=(44, 44), seed=0):
    """160x120 frames of a patterned thing that slides over a patterned scene as the camera pans."""
    rng = np.random.default_rng(seed)
    scene, thing = (
        cv2.GaussianBlur(rng.integers(0, 256, (*size, 3), np.uint8), (0, 0), 1.2)
        for size in ((300, 340), side[::-1])
    )
    frames = []
    for index in range(count):
        shift = index * np.array(pan)
        frame = cv2.warpAffine(scene, np.column_stack([np.eye(2), shift - 90.0]), (160, 120))
        place = (20, (120 - side[1]) / 2) + shift + index * np.array(speed)
        cv2.warpAffine(
            255 - thing,
            np.column_stack([np.eye(2), place]),
            (160, 120),
            frame,
            borderMode=cv2.BORDER_TRANSPARENT,
        )
        frames.append(frame)
    return frames
