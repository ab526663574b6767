import numpy as np
import pytest
from footage import Scene, write_clip

pytest.importorskip("torch")
pytest.importorskip("transformers")

import torch
import transformers

import figureground
from figureground import InputError
from figureground.background import ChangeModel
from figureground.background.skin.model import SkinModel, face_colours
from figureground.cli import train
from figureground.matting import Matter, MattingModel
from figureground.matting.model import CUES
from figureground.media import read_image, write_image
from figureground.training import run
from figureground.training.adapting import adapt as adapting
from figureground.training.composites.library import split_library
from figureground.training.labelling.folders import label_folders
from figureground.training.matting.network import Memory
from figureground.training.people.encoder import load_encoder
from figureground.training.people.network import PersonNetwork
from figureground.training.people.recipe import people_recipe
from figureground.training.skin import fit_skin
from figureground.training.subtraction import recipe as subtraction
from figureground.vision import PersonModel
from figureground.vision.people.model import segment

BRIEFLY = {"steps": 3, "batch": 2, "hold_out": 1, "threads": 1}


def test_a_subtraction_model_is_trained_and_loads(folders, tmp_path):
    run.train(subtraction.RECIPE, *folders, tmp_path / "m.npz", **BRIEFLY)
    assert ChangeModel(tmp_path / "m.npz").settings["steps"] == 3


def tiny_encoder(path, width=64):
    """Random weights in DINOv2's layout."""
    config = transformers.Dinov2Config(
        hidden_size=width, num_hidden_layers=4, num_attention_heads=1, image_size=56
    )
    model = transformers.Dinov2Model(config).eval()
    for weight in model.parameters():
        weight.data += 0.02 * torch.randn_like(weight)  # or many would be all 0 or all 1
    model.save_pretrained(path)
    return model, str(path / "model.safetensors")


def test_the_encoder_computes_what_the_published_one_does(tmp_path):
    published, name = tiny_encoder(tmp_path)
    patches = torch.rand(16, 3, 16, 16)
    shrunk = torch.nn.functional.interpolate(patches, 14, mode="bicubic")
    image, small = (
        one.unflatten(0, (4, 4)).permute(2, 0, 3, 1, 4).reshape(1, 3, 4 * one.shape[2], -1)
        for one in (patches, shrunk)
    )
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    with torch.no_grad():
        wanted = published((small - mean) / spread).last_hidden_state[:, 1:]
        found = published.layernorm(load_encoder(name).eval()(image)[-1].flatten(1, 2))
    torch.testing.assert_close(found, wanted, atol=1e-3, rtol=0)


def test_a_person_model_is_trained_and_exported_faithfully(folders, tmp_path, scene):
    for name in "0", "9":
        write_image(tmp_path / f"photos/{name}.png", scene.frame())
        write_image(tmp_path / f"photos/{name}_mask.png", (255 * scene.alpha()).astype(np.uint8))
    photos = label_folders([tmp_path / "photos"], tmp_path / "labels", None, 1, print)
    trained, held = split_library(*folders, 1, photos)
    assert [[path.stem for path, _ in one.photos] for one in (trained, held)] == [["9"], ["0"]]
    encoder = tiny_encoder(tmp_path)[1]
    run.train(people_recipe(encoder), *folders, tmp_path / "m.npz", photos=photos, **BRIEFLY)
    network = PersonNetwork(load_encoder(encoder)).eval()
    network.load_state_dict(torch.load(tmp_path / "m.npz.run/checkpoint.pt")["network"])
    with torch.no_grad():
        wanted = network(torch.from_numpy(scene.room).permute(2, 0, 1)[None] / 255)
    found = segment(PersonModel(tmp_path / "m.npz"), scene.room, 192 * 256)
    np.testing.assert_allclose(found.probability, wanted.person.sigmoid()[0, 0], atol=2e-3)
    embeddings = wanted.embeddings[0].permute(1, 2, 0).numpy()
    assert np.abs(found.embeddings - embeddings).mean() < 0.05 * embeddings.std()

    recipe = people_recipe(encoder)
    again = recipe.start_from(tmp_path / "m.npz", recipe.batches(trained, 0, 2)).eval()
    with torch.no_grad():
        resumed = again(torch.from_numpy(scene.room).permute(2, 0, 1)[None] / 255)
    assert (resumed.embeddings - wanted.embeddings).abs().mean() < 0.05 * embeddings.std()


def test_a_skin_model_is_fitted_to_the_middle_of_a_face(tmp_path, scene):
    face = face_colours(scene.colour, scene.alpha() > 0.5)
    assert len(face) > 100 and (face == (70, 45, 30)).all()
    fit_skin([(face, 1)], [(scene.room.reshape(-1, 3), 1)], tmp_path / "skin.npz")
    with np.load(tmp_path / "skin.npz") as arrays:
        mask = SkinModel(arrays["odds"].astype(np.float32)).mask(scene.frame())
    assert mask[45, 120] and not mask[70:].any()


@pytest.fixture(scope="module")
def probability_once():
    """`PersonModel.probability`, run once for each picture: it is half of the time of `adapt`."""
    run, answers = PersonModel.probability, {}

    def probability(model, image):
        if (key := image.tobytes()) not in answers:
            answers[key] = run(model, image)
        return answers[key].copy()

    return probability


@pytest.fixture
def flawed(tmp_path, walker, probability_once, monkeypatch):
    """A clip in which a poster hangs that the plate lacks."""
    monkeypatch.setattr(PersonModel, "probability", probability_once)
    frame, plate = (np.ascontiguousarray(one[28:540:2, 224:736:2]) for one in walker)
    write_image(tmp_path / "take_back.png", plate)
    frame[20:70, 10:70] = Scene(seed=2).room[:50, :60] // 2
    return write_clip(tmp_path / "take.mp4", [frame] * 15), frame, plate


def test_adapting_unlearns_a_fault_and_keeps_the_person(flawed, tmp_path):
    clip, frame, plate = flawed
    done = figureground.adapt(clip, tmp_path / "room.npz", steps=60, threads=1)
    before, after = (
        Matter(plate, has_people=False, model=MattingModel(path)).matte(frame).alpha
        for path in (None, done.output)
    )
    assert after[20:70, 10:70].mean() < 0.5 * before[20:70, 10:70].mean()
    assert after[:, 80:].sum() > 0.9 * before[:, 80:].sum()
    assert read_image(done.picture).shape[0] == 3 * 256


def test_a_student_from_nothing_ignores_earlier_frames(flawed, tmp_path, monkeypatch):
    monkeypatch.setattr(adapting, "_compare", lambda *_: [1, 0])
    written = []
    monkeypatch.setattr(adapting, "export_model", lambda network, *_: written.append(network))
    figureground.adapt(flawed[0], tmp_path / "room.npz", afresh=True, steps=3, threads=1)
    cues = torch.rand(1, CUES, 64, 64)
    remembered = Memory(*(state + 2 for state in Memory.blank(cues)))
    student = written[0].coarse
    assert torch.allclose(student(cues, remembered).alpha, student(cues).alpha)


def test_a_worse_model_is_not_written(flawed, tmp_path, monkeypatch):
    def spoil(student, *_):
        student.alpha_head.bias.data += 9

    monkeypatch.setattr(adapting, "teach", spoil)
    with pytest.raises(InputError, match="did not help"):
        figureground.adapt(flawed[0], tmp_path / "room.npz", threads=1)
    assert not (tmp_path / "room.npz").exists()


def test_an_encoder_is_refused_beside_a_model_to_start_from(folders, tmp_path):
    with pytest.raises(figureground.UsageError, match="brings its own encoder"):
        train.people(*folders, tmp_path / "m.npz", encoder="other", start_from=tmp_path / "a.npz")
