import numpy as np
import pytest
from footage import Scene, write_clip

pytest.importorskip("torch")

import torch
from safetensors.torch import save_file

import figureground
from figureground import InputError
from figureground.background import ChangeModel
from figureground.background.skin import SkinModel, face_colours
from figureground.matting import Matter, MattingModel
from figureground.matting.model import SHIPPED_MODEL
from figureground.media import read_image, write_image
from figureground.training import run
from figureground.training.adapting import adapt as adapting
from figureground.training.composites.library import split_library
from figureground.training.matting import recipe as matting
from figureground.training.people.network import PersonNetwork
from figureground.training.people.recipe import people_recipe
from figureground.training.skin import fit_skin
from figureground.training.subtraction import recipe as subtraction
from figureground.vision import PersonModel

BRIEFLY = {"steps": 3, "batch": 2, "hold_out": 1, "threads": 1}


def test_a_subtraction_model_is_trained_and_loads(folders, tmp_path):
    run.train(subtraction.RECIPE, *folders, tmp_path / "m.npz", **BRIEFLY)
    assert ChangeModel(tmp_path / "m.npz").settings["steps"] == 3


def test_a_person_model_is_trained_and_exported_faithfully(folders, tmp_path, scene):
    for name in "0", "9":
        write_image(tmp_path / f"photos/{name}.png", scene.frame())
        write_image(tmp_path / f"photos/{name}_mask.png", (255 * scene.alpha()).astype(np.uint8))
    trained, held = split_library(*folders, 1, [tmp_path / "photos"])
    assert [[path.stem for path in one.photos] for one in (trained, held)] == [["9"], ["0"]]
    network = PersonNetwork().eval()
    save_file(network.pretrained.state_dict(), tmp_path / "encoder.safetensors")
    recipe = people_recipe(str(tmp_path / "encoder.safetensors"))
    run.train(recipe, *folders, tmp_path / "m.npz", photos=[tmp_path / "photos"], **BRIEFLY)
    network.load_state_dict(torch.load(tmp_path / "m.npz.run/checkpoint.pt")["network"])
    with torch.no_grad():
        wanted = network(torch.from_numpy(scene.room).permute(2, 0, 1)[None] / 255).sigmoid()[0, 0]
    found = PersonModel(tmp_path / "m.npz").probability(scene.room, pixels=192 * 256)
    np.testing.assert_allclose(found, wanted, atol=2e-3)


def test_training_goes_on_from_a_model_file_with_its_results_intact(folders):
    batches = matting.Batches(split_library(*folders, 1)[0], 0, 2)
    network, cues = matting.RECIPE.start_from(SHIPPED_MODEL, batches).eval(), batches[0].cues[0]
    with torch.no_grad():
        found = network.coarse(cues.permute(2, 0, 1)[None])[0].sigmoid()[0, 0]
    np.testing.assert_allclose(
        found, MattingModel().estimate(cues.permute(2, 0, 1).numpy())[0], atol=1e-3
    )


def test_a_skin_model_is_fitted_to_the_middle_of_a_face(tmp_path, scene):
    face = face_colours(scene.colour, scene.alpha() > 0.5)
    assert len(face) > 100 and (face == (70, 45, 30)).all()
    fit_skin([(face, 1)], [(scene.room.reshape(-1, 3), 1)], tmp_path / "skin.npz")
    with np.load(tmp_path / "skin.npz") as arrays:
        mask = SkinModel(arrays["odds"].astype(np.float32)).mask(scene.frame())
    assert mask[45, 120] and not mask[70:].any()


@pytest.fixture
def flawed(tmp_path, walker):
    """A clip in which a poster hangs that the plate lacks."""
    frame, plate = (np.ascontiguousarray(one[28:540:2, 224:736:2]) for one in walker)
    write_image(tmp_path / "take_back.png", plate)
    frame[20:70, 10:70] = Scene(seed=2).room[:50, :60] // 2
    return write_clip(tmp_path / "take.mp4", [frame] * 15), frame, plate


def test_adapting_unlearns_a_fault_and_keeps_the_person(flawed, tmp_path):
    clip, frame, plate = flawed
    done = figureground.adapt(clip, tmp_path / "room.npz", steps=60, threads=1)
    before, after = (
        Matter(plate, model=MattingModel(path)).matte(frame).alpha for path in (None, done.output)
    )
    assert after[20:70, 10:70].mean() < 0.5 * before[20:70, 10:70].mean()
    assert after[:, 80:].sum() > 0.9 * before[:, 80:].sum()
    assert read_image(done.picture).shape[0] == 3 * 256


def test_a_worse_model_is_not_written(flawed, tmp_path, monkeypatch):
    def spoil(student, *_):
        student.alpha_head.bias.data += 9

    monkeypatch.setattr(adapting, "teach", spoil)
    with pytest.raises(InputError, match="did not help"):
        figureground.adapt(flawed[0], tmp_path / "room.npz", threads=1)
    assert not (tmp_path / "room.npz").exists()
