"""The data sets, programs and packages that a benchmark may need. README.md describes each."""

import importlib.util
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

DATA_VARIABLE = "FIGUREGROUND_DATA"


@dataclass(frozen=True)
class DataSet:
    """A folder under FIGUREGROUND_DATA, in which each of `patterns` must match a file."""

    folder: str
    title: str
    patterns: tuple[str, ...]

    def __str__(self) -> str:
        return f"data set {self.folder} ({self.title})"

    @property
    def path(self) -> Path:
        return Path(os.environ[DATA_VARIABLE]).expanduser().absolute() / self.folder

    def problem(self) -> str | None:
        if not os.environ.get(DATA_VARIABLE):
            return f"{self} is missing: set {DATA_VARIABLE}; see benchmarks/README.md"
        for pattern in self.patterns:
            if not any(self.path.glob(pattern)):
                return f"{self} is missing: no {self.path / pattern}; see benchmarks/README.md"
        return None


@dataclass(frozen=True)
class Program:
    name: str

    def __str__(self) -> str:
        return f"program {self.name}"

    def problem(self) -> str | None:
        return None if shutil.which(self.name) else f"{self} is missing: put it on the PATH"


@dataclass(frozen=True)
class Package:
    module: str
    uv_option: str

    def __str__(self) -> str:
        return f"package {self.module} ({self.uv_option})"

    def problem(self) -> str | None:
        if importlib.util.find_spec(self.module):
            return None
        return f"package {self.module} is missing: add {self.uv_option} to `uv run`"


Need = DataSet | Program | Package

FOREGROUNDS = DataSet(
    "matting/foregrounds",
    "people and toys, cut out",
    ("alphamatting/*.webp", "ccp/*.webp", "interfaces/*.webp", "london/*.webp"),
)
BACKGROUNDS = DataSet(
    "matting/backgrounds",
    "photos without people",
    ("cid22/*.webp", "houses/*.webp", "kodak/*.webp", "pexels/*.webp"),
)
INTEL = DataSet(
    "matting/captures/intel",
    "people in a room, with plates",
    ("person[1-4].mp4", "person[1-4]_back.png"),
)
GRAZ = DataSet("matting/people/graz", "photos with person masks", ("*.webp", "*_mask.png"))
KEYED = DataSet(
    "matting/keyed", "presenters keyed from a green screen", ("*.mp4", "*_plate.png", "*_alpha.mkv")
)
REAL = DataSet("real", "ordinary clips with model-labelled masks", ("*.mp4", "*.png"))
MOTION = DataSet("motion", "CDnet and SBI sequences", ("*/input.mp4", "*/truth.mkv", "*/meta.json"))
SKIN_PHOTOS = DataSet("skin", "Pratheepan and HGR photos", ("images/*.jpg", "truth/*.png"))
SIGNING = DataSet("skin/clips", "signing clips", ("*.mp4",))
PALMS = DataSet("skin", "model-labelled palms", ("hands.csv",))
MSRC = DataSet("grabcut", "MSRC photos", ("boxes.json", "images/*", "truth/*.png"))
CASIA_A = DataSet("gait/casia-a", "CASIA A silhouettes", ("casia*",))
CASIA_B = DataSet("gait/casia-b-gei-sample", "CASIA B energy images", ("casia*",))
WEIZMANN_FIXED = DataSet("actions/weizmann-fixed", "ten actions", ("clips.csv", "*/*.mp4"))
WEIZMANN_SHAKY = DataSet("actions/weizmann-shaky", "with camera shake", ("clips.csv", "*/*.mp4"))
FIGHTS = DataSet("actions/fights", "surveillance clips", ("splits.csv", "*/*.mp4"))
ACTION_SAMPLES = DataSet(
    "actions/samples", "KTH and UCF clips", ("boxing/*.avi", "Diving/*.mp4", "biking/*.mp4")
)
AUTHORS_TRAJECTORIES = DataSet("actions/reference", "Wang and Schmid's output", ("*.npz",))

FFMPEG = Program("ffmpeg")
FFPROBE = Program("ffprobe")
PYMATTING = Package("pymatting", "--group benchmarks")
TORCH = Package("torch", "--extra train")
