"""Write one tiny scene in the many awkward ways real devices and editors save it.

Needs ffmpeg 5.1+ with x264, x265, libvpx and libopus; HEIC needs pillow-heif.

truth/ holds the clean plate, the frames and their masks. manifest.json maps each file to what
a correct reader reports. "expect" is "video", "image", "error", or "partial" (damaged: warn or
fail, never succeed silently). Decoded frame i shows truth frame scene_frames[i] at times[i]
seconds after the first. "compare" says how to adapt the truth: "rgb" (as is), "gray", "crop"
(from the top left), "resize", or "hdr" (HLG, SDR white at 203 nits; tone mappers differ).
"duration" is the picture's; containers with audio may report a few hundredths of a second more.
"""

import json
import shlex
import struct
import subprocess
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

WIDTH = 320
HEIGHT = 240
FPS = 25
FRAMES = 60
ENTRY_FRAME = 25  # the first frame with the figure
STILL_FRAME = 45  # the frame used for stills
SAMPLE_RATE = 48000
BEEP_START_SECONDS = ENTRY_FRAME / FPS
BEEP_LENGTH_SECONDS = 0.2
BEEP_HERTZ = 880
EXIF_ORIENTATION = 0x0112
X264 = "-c:v libx264 -preset veryfast -crf 14"
X265 = "-c:v libx265 -preset ultrafast -crf 12 -tag:v hvc1 -x265-params pools=none:log-level=0"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 12 -b:v 0"
Pixels = NDArray[np.uint8]
Manifest = dict[str, dict[str, object]]


def make_plate() -> Pixels:
    """A textured wall with saturated patches, which expose a wrong colour matrix."""
    rng = np.random.RandomState(7)  # the legacy generator's output is frozen across versions
    coarse = Image.fromarray(rng.randint(90, 170, (HEIGHT // 8, WIDTH // 8, 3)).astype(np.uint8))
    wall = coarse.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    for i, colour in enumerate(["#e02020", "#20d030", "#2030e0", "#f0f0f0", "#101010"]):
        ImageDraw.Draw(wall).rectangle((8 + 40 * i, 8, 39 + 40 * i, 39), fill=colour)
    return np.asarray(wall)


def render(plate: Pixels, t: float) -> tuple[Pixels, Pixels]:
    """The frame and mask at frame number t: a walker, one arm raised, entering from the left."""
    layer = Image.new("RGBA", (WIDTH, HEIGHT))
    if t >= ENTRY_FRAME:
        x = round(6 * (t - ENTRY_FRAME))
        swing = round(20 * np.sin((t - ENTRY_FRAME) / 3))
        draw = ImageDraw.Draw(layer)
        draw.line((x, 160, x + swing, 222), fill="#102070", width=13)
        draw.line((x, 160, x - swing, 222), fill="#102070", width=13)
        draw.line((x + 10, 108, x + 46, 74), fill="#f0d020", width=10)
        draw.rectangle((x - 17, 96, x + 17, 164), fill="#d82818")
        draw.ellipse((x - 14, 66, x + 14, 97), fill="#ffd8b0")
    rgba = np.asarray(layer)
    return np.where(rgba[..., 3:] > 0, rgba[..., :3], plate), rgba[..., 3]


def to_hlg(frame: Pixels) -> NDArray[np.uint16]:
    """Map SDR BT.709 to 16-bit HLG BT.2020 by display light, as in ITU-R BT.2408."""
    gamut = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    light = 0.203 * (frame / 255) ** 2.4 @ gamut.T
    scene = light * np.maximum(light @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] ** (-1 / 6)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    return np.asarray(np.rint(signal * 65535), dtype="<u2")


def yuv(
    fmt: str = "yuv420p",
    matrix: str = "bt709",
    levels: str = "tv",
    pre: str = "null",
    primaries: str = "bt709",
    transfer: str = "bt709",
) -> str:
    """Options that apply the filter `pre`, convert RGB to YUV and tag the result truthfully."""
    return (
        f"-vf {pre},scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels}"
        f":flags=bicubic+accurate_rnd,format={fmt},setparams=colorspace={matrix}"
        f":range={levels}:color_primaries={primaries}:color_trc={transfer}"
    )


def ffmpeg(folder: Path, options: str, name: str, data: bytes = b"") -> None:
    """Run ffmpeg inside `folder` with one thread and reproducible output."""
    subprocess.run(
        [
            "ffmpeg",
            "-v",
            "error",
            "-y",
            "-filter_threads",
            "1",
            *shlex.split(options),
            "-threads",
            "1",
            "-fflags",
            "+bitexact",
            "-flags:a",
            "+bitexact",
            name,
        ],
        cwd=folder,
        input=data,
        check=True,
    )


def set_display_matrix(path: Path, a: int, b: int, c: int, d: int) -> None:
    """Patch the first track's matrix; ffmpeg's own option for this differs between versions."""
    data = bytearray(path.read_bytes())
    start = data.index(b"tkhd", data.rindex(b"moov")) + 44
    struct.pack_into(">9i", data, start, a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)
    path.write_bytes(data)


def video_entry(
    shown: Sequence[int] = range(FRAMES), fps: float = FPS, **overrides: object
) -> dict[str, object]:
    """The manifest entry of a clip that shows the given truth frames."""
    return {
        "expect": "video",
        "width": WIDTH,
        "height": HEIGHT,
        "frames": len(shown),
        "duration": round(FRAMES / fps, 4),
        "audio_tracks": 0,
        "compare": "rgb",
        "scene_frames": list(shown),
        "times": [round(i / fps, 4) for i in shown],
        **overrides,
    }


def write_videos(out: Path, plate: Pixels, frames: Pixels, manifest: Manifest) -> None:
    """Write every video variant. Sound is silence but for a beep as the figure enters."""

    def clip(
        name: str,
        options: str,
        pixels: NDArray[np.generic] = frames,
        rate: str = str(FPS),
        entry: dict[str, object] | None = None,
        **overrides: object,
    ) -> None:
        fmt = "rgb24" if pixels.dtype == np.uint8 else "rgb48le"
        source = f"-f rawvideo -pix_fmt {fmt} -s {pixels.shape[2]}x{pixels.shape[1]} -r {rate} -i -"
        ffmpeg(out, f"{source} {options}", name, pixels.tobytes())
        manifest[name] = entry or video_entry() | overrides

    def remux(name: str, options: str, **overrides: object) -> None:
        ffmpeg(out, f"-i clean.mp4 {options} -c:v copy", name)
        manifest[name] = video_entry() | overrides

    t = np.arange(SAMPLE_RATE * FRAMES // FPS) / SAMPLE_RATE
    sounding = (t >= BEEP_START_SECONDS) & (t < BEEP_START_SECONDS + BEEP_LENGTH_SECONDS)
    beep = np.sin(2 * np.pi * BEEP_HERTZ * t) * sounding
    with wave.open(str(out / "truth/beep.wav"), "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes((beep * 16000).astype("<i2").tobytes())
    h264 = f"{yuv()} {X264}"
    wav = "-i truth/beep.wav"
    clip("clean.mp4", h264)

    # Geometry. Phones store the sensor's pixels and a matrix that turns them for display.
    for degrees, matrix in {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}.items():
        clip(f"rotate_{degrees}.mp4", h264, np.rot90(frames, degrees // 90, (1, 2)))
        set_display_matrix(out / f"rotate_{degrees}.mp4", *matrix)
    clip("mirrored.mp4", h264, frames[:, :, ::-1])
    set_display_matrix(out / "mirrored.mp4", -1, 0, 0, 1)
    clip(
        "odd_size.webm",
        f"{yuv()} {VP9}",
        frames[:, :-1, :-1],
        width=WIDTH - 1,
        height=HEIGHT - 1,
        compare="crop",
    )
    clip("anamorphic.mp4", f"{yuv(pre='scale=240:240,setsar=4/3')} {X264}")
    clip("squeezed.mp4", f"{yuv(pre='scale=240:240,setsar=1')} {X264}")
    ffmpeg(out, "-i squeezed.mp4 -c copy -aspect 4:3", "anamorphic_container.mkv")
    manifest["anamorphic_container.mkv"] = video_entry()
    woven = frames.copy()  # the bottom field is captured half a frame later
    woven[:, 1::2] = [render(plate, i + 0.5)[0][1::2] for i in range(FRAMES)]
    fields = yuv(pre="setfield=tff").replace(":flags", ":interl=1:flags")
    clip("interlaced.MTS", f"{fields} {X264} -flags:v +ildct+ilme -f mpegts", woven)
    clip("first.ts", h264, frames[:40])
    clip(
        "second.ts",
        f"{yuv(pre='scale=640:480')} {X264} -bf 0 -output_ts_offset 1.68 "
        "-mpegts_flags initial_discontinuity",
        frames[40:],
    )
    halves = (out / "first.ts").read_bytes() + (out / "second.ts").read_bytes()
    (out / "resolution_change.ts").write_bytes(halves)
    manifest["resolution_change.ts"] = video_entry(compare="resize")

    # Timing.
    clip("ntsc_rate.mp4", h264, rate="30000/1001", entry=video_entry(fps=30000 / 1001))
    kept = [i for i in range(FRAMES) if i >= ENTRY_FRAME or i % 5 == 0]  # idle frames are dropped
    select = shlex.quote(f"select='gte(n,{ENTRY_FRAME})+not(mod(n,5))'")
    clip(
        "variable_rate.mp4",
        f"{yuv(pre=select)} {X264} -bf 0 -fps_mode vfr",
        entry=video_entry(kept),
    )
    clip("uncut.mp4", h264 + " -sc_threshold 0", np.concatenate([255 - frames[:10], frames]))
    ffmpeg(out, "-ss 0.4 -i uncut.mp4 -c copy", "edit_list.mp4")  # ten frames stay, hidden
    manifest["edit_list.mp4"] = video_entry()
    remux("late_start.mp4", f"{wav} -c:a aac -output_ts_offset 10", audio_tracks=1)
    remux("transport.ts", f"{wav} -c:a aac", audio_tracks=1)
    clip("no_duration.webm", f"{wav} {yuv()} {VP9} -c:a libopus -live 1", audio_tracks=1)

    # Colour and codecs.
    clip("bt601.mp4", f"{yuv(matrix='smpte170m')} {X264}")
    clip("full_range.mp4", f"{yuv(levels='pc')} {X264}")
    clip("full_range_10bit.mp4", f"{yuv('yuv420p10le', levels='pc')} {X265}")
    clip(
        "untagged_hd.mp4",
        "-vf scale=960:720:out_color_matrix=bt709,format=yuv420p,"
        f"setparams=colorspace=unknown {X264} -preset ultrafast",  # BT.709 by convention
        width=960,
        height=720,
        compare="resize",
    )
    clip("hevc_10bit.mp4", f"{yuv('yuv420p10le')} {X265}")
    hlg = yuv("yuv420p10le", "bt2020nc", primaries="bt2020", transfer="arib-std-b67")
    clip("hlg_hdr.MOV", f"{hlg} {X265}", np.stack([to_hlg(f) for f in frames]), compare="hdr")
    clip("gray.mkv", "-pix_fmt gray -c:v ffv1", compare="gray")
    clip("mjpeg.avi", "-pix_fmt yuvj422p -c:v mjpeg -q:v 2")
    clip("animation.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none")

    # Extra streams and names.
    remux("audio_aac.mp4", f"{wav} -c:a aac", audio_tracks=1)
    remux("audio_pcm_timecode.mov", f"{wav} -c:a pcm_s16le -timecode 01:00:00:00", audio_tracks=1)
    remux("audio_two_tracks.mkv", f"{wav} -map 0 -map 1 -map 1 -c:a aac", audio_tracks=2)
    remux("audio_first.mp4", f"{wav} -map 1 -map 0 -c:a aac", audio_tracks=1)
    remux("cover_art.mp4", "-i truth/plate.png -map 1 -map 0 -disposition:v:0 attached_pic")
    remux("vidéo 背景 (take 1) 100%.mp4", "")
    for name in ("squeezed.mp4", "first.ts", "second.ts", "uncut.mp4"):
        (out / name).unlink()
        del manifest[name]


def write_images(out: Path, frames: Pixels, manifest: Manifest) -> None:
    """Write a messy image sequence and the still variants."""
    (out / "sequence").mkdir()
    for i, frame in enumerate(frames):
        Image.fromarray(frame).save(
            out / f"sequence/shot{i + 1}.{'jpg' if i % 3 else 'JPG'}", quality=95
        )
    (out / "sequence/Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(60))
    (out / "sequence/._shot1.JPG").write_bytes(b"\x00\x05\x16\x07" + bytes(60))
    manifest["sequence"] = video_entry(duration=None, times=None)

    def still(name: str, compare: str = "rgb") -> Path:
        manifest[name] = {
            "expect": "image",
            "width": WIDTH,
            "height": HEIGHT,
            "frames": 1,
            "compare": compare,
            "scene_frames": [STILL_FRAME],
        }
        return out / name

    image = Image.fromarray(frames[STILL_FRAME])
    exif = Image.Exif()
    turn = Image.Transpose
    stored = {2: turn.FLIP_LEFT_RIGHT, 3: turn.ROTATE_180, 6: turn.ROTATE_90, 8: turn.ROTATE_270}
    for tag, method in stored.items():
        exif[EXIF_ORIENTATION] = tag
        image.transpose(method).save(still(f"exif_{tag}.jpg"), quality=95, exif=exif)
    image.save(still("clean.png"))
    image.save(still("фото 人物 1.JPG"), quality=95)
    image.convert("CMYK").save(still("cmyk.jpg"), quality=95)
    image.quantize(256).save(still("palette.png"))
    image.convert("RGBA").save(still("rgba.png"))
    gray16 = np.asarray(image.convert("L")).astype(np.uint16) * 257
    Image.fromarray(gray16).save(still("gray_16bit.png", "gray"))
    ffmpeg(out, "-i clean.png -pix_fmt rgb48be -update 1", still("rgb_16bit.png").name)
    try:
        import pillow_heif
    except ImportError:
        print("pillow-heif is not installed: no HEIC written")
        return
    pillow_heif.register_heif_opener()
    exif[EXIF_ORIENTATION] = 6
    image.transpose(stored[6]).save(still("rotated.HEIC"), quality=70, exif=exif.tobytes())
    image.save(still("tiled.heic"), quality=70, tile_size=128)  # phones store a grid of tiles


def write_broken(out: Path, manifest: Manifest) -> None:
    """Write the files that need a clear message instead of a result."""

    def broken(name: str, why: str, expect: str = "error") -> Path:
        manifest[name] = {"expect": expect, "why": why}
        return out / name

    broken("empty.mp4", "zero bytes").write_bytes(b"")
    broken("text.mp4", "not media").write_bytes(b"<html>Please sign in to download.</html>\n")
    for source, name, why in [
        ("clean.mp4", "truncated.mp4", "index (moov) missing"),
        ("exif_3.jpg", "truncated.jpg", "half the picture missing"),
    ]:
        data = (out / source).read_bytes()
        broken(name, why).write_bytes(data[: len(data) // 2])
    ffmpeg(out, "-i truth/beep.wav -c:a aac", broken("audio_only.mp4", "no video").name)
    ffmpeg(
        out,
        "-i truth/beep.wav -i truth/plate.png -map 0 -map 1 -c:a aac -c:v copy "
        "-disposition:v attached_pic",
        broken("audio_with_cover.m4a", "no video").name,
    )
    for name, options in [("cut_short.mp4", "-movflags +faststart"), ("cut_short.mkv", "")]:
        path = broken(name, f"header promises {FRAMES} frames, data ends early", "partial")
        ffmpeg(out, f"-i clean.mp4 -c copy {options}", name)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


def make(out: Path) -> None:
    """Fill an empty folder with the files, their truth and their manifest."""
    (out / "truth").mkdir(parents=True)
    plate = make_plate()
    Image.fromarray(plate).save(out / "truth/plate.png")
    scene = [render(plate, i) for i in range(FRAMES)]
    for i, (frame, mask) in enumerate(scene):
        Image.fromarray(frame).save(out / f"truth/frame_{i:03}.png", compress_level=1)
        Image.fromarray(mask).save(out / f"truth/mask_{i:03}.png")
    frames = np.stack([frame for frame, _ in scene])
    manifest: Manifest = {}
    write_videos(out, plate, frames, manifest)
    write_images(out, frames, manifest)
    write_broken(out, manifest)
    rows = ",\n".join(f" {json.dumps(name)}: {json.dumps(row)}" for name, row in manifest.items())
    (out / "manifest.json").write_text(f"{{\n{rows}\n}}\n", encoding="utf-8")
