from pathlib import Path

import numpy as np
import pytest
from footage import iou
from stand_ins import ColourPeople

from figureground import InputError, UsageError
from figureground._core.archive import write_archive
from figureground._core.sessions import Session
from figureground.matting import Matter, MattingModel
from figureground.matting.history import smooth
from figureground.matting.model import FORMAT, SHIPPED_MODEL

VERSION_1 = Path(__file__).with_name("stored") / "matting-v1.npz"
BAD_MODELS = {
    "cannot be read": lambda path: None,
    "is damaged": lambda path: path.write_bytes(SHIPPED_MODEL.read_bytes()[:9999]),
    "not a figureground": lambda path: np.savez(path, header=np.array([print], object)),
    "holds a gallery": lambda path: write_archive(path, "gallery", 1, {}, {}),
    "newer": lambda path: write_archive(path, "matting model", FORMAT.version + 1, {}, {}),
    "do not load": lambda path: FORMAT.save(path, [b"junk"] * 4, {}),
}


@pytest.mark.parametrize("cause", BAD_MODELS)
def test_a_bad_model_is_named_with_its_cause(tmp_path, cause):
    BAD_MODELS[cause](tmp_path / "model.npz")
    with pytest.raises(InputError, match=f"model.npz: .*{cause}"):
        MattingModel(tmp_path / "model.npz")


def test_an_absent_device_lists_those_present():
    with pytest.raises(UsageError, match=r"'abacus' is not available.*cpu"):
        MattingModel(device="abacus")


def test_the_shipped_graphs_hold_no_source_paths():
    with np.load(SHIPPED_MODEL) as archive:
        assert not any(b'.py"' in archive[name].tobytes() for name in ("coarse", "refiner"))


@pytest.mark.parametrize("has_plate", [True, False])
def test_a_model_without_8_bit_copies_opens_and_agrees_with_them(tmp_path, walker, has_plate):
    FORMAT.save(tmp_path / "exact.npz", FORMAT.graphs(SHIPPED_MODEL), {})
    frame, plate = walker
    quick, exact = (
        Matter(plate if has_plate else None, model=MattingModel(path)).matte(frame).alpha
        for path in (SHIPPED_MODEL, tmp_path / "exact.npz")
    )
    edge = (exact > 0) & (exact < 1)
    assert 0 < np.abs(quick - exact)[edge].mean() < (0.01 if has_plate else 0.02)


@pytest.mark.parametrize("has_plate", [True, False])
def test_a_model_of_version_1_mattes_with_one_coarse_network_and_no_memory(scene, has_plate):
    """Its graphs have the inputs and outputs of that version, and only threshold their cues."""
    model = MattingModel(VERSION_1)
    matter = Matter(scene.room if has_plate else None, model=model, people=ColourPeople())
    *_, last = map(matter.matte, scene.frames(3))
    assert not model.has_memory and iou(last.alpha, scene.alpha(2)) > 0.85


def test_a_model_with_no_memory_is_steadied_where_nothing_moves():
    motion = np.zeros((20, 40), np.float32)
    motion[:, 20:] = 0.1
    alpha = smooth(np.full_like(motion, 0.6), np.full_like(motion, 0.5), motion)
    assert alpha[:, :15].max() < 0.55 and alpha[:, 20:] == pytest.approx(0.6)


def test_a_gpu_is_shown_few_shapes_and_gives_the_same_matte(scene, monkeypatch):
    model, shapes, run = MattingModel(), set(), Session.run
    matter = Matter(scene.room, has_people=False, model=model)
    wanted = [matter.matte(frame).alpha for frame in scene.frames(4)]

    def note(session, outputs, inputs):
        shapes.add(inputs["input"].shape)
        return run(session, outputs, inputs)

    monkeypatch.setattr(Session, "run", note)
    model.is_on_cpu = False
    matter = Matter(scene.room, has_people=False, model=model, people=ColourPeople())
    found = [matter.matte(frame).alpha for frame in scene.frames(4)]
    assert len(shapes) == 2 and np.abs(np.subtract(found, wanted)).mean() < 1e-3
