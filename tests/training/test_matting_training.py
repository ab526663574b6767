import cv2
import numpy as np
import pytest
from footage import Scene

pytest.importorskip("torch")

import torch

from figureground import InputError, UsageError
from figureground.matting import MattingModel, tiles
from figureground.matting.model import CUES, FORMAT, PERSON, SHIPPED_MODEL, run_coarse, run_refiner
from figureground.media import read_image, write_image
from figureground.training import run
from figureground.training.composites.canvas import Canvas, Layer, rgb
from figureground.training.composites.hair import add_mane
from figureground.training.composites.harvesting import cut_out
from figureground.training.composites.library import split_library
from figureground.training.matting import feeding, validation
from figureground.training.matting.answering import by_frame, cues_of, describe, enlarge_tiles
from figureground.training.matting.batches import Batches
from figureground.training.matting.cues import _around_loose_hair
from figureground.training.matting.feeding import feed, finish, steps_recalled
from figureground.training.matting.losses import _fairness, losses
from figureground.training.matting.network import MattingNetwork
from figureground.training.matting.recipe import BARE_RECIPE, RECIPE
from figureground.training.matting.storing import load_network
from figureground.training.optimiser import Optimiser


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(validation, "_BATCHES", 1)
    monkeypatch.setitem(feeding._FRAMES_SEEN, "cpu", 4)
    torch.set_num_threads(1)  # two would wait on each other on a busy machine


def lesson_of(folders, step, count):
    draft = Batches(split_library(*folders, hold_out=1)[0], seed=0, count=count)[step]
    return finish(draft, torch.device("cpu"))


def train(folders, output, recipe=RECIPE, **options):
    defaults = {"steps": 4, "batch": 1, "hold_out": 1, "validate_every": 2, "threads": 1}
    return run.train(recipe, *folders, output, **(defaults | options))


def test_the_first_cutouts_of_each_folder_are_never_trained_on(folders):
    trained, held = split_library(*folders, hold_out=1)
    assert [path.stem for path in held.cutouts + trained.cutouts] == ["0", "1", "2", "3"]
    assert held.backgrounds and not set(held.backgrounds) & set(trained.backgrounds)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_take_is_its_truth_plus_a_camera_s_noise(folders, is_mirrored):
    batch = lesson_of(folders, 0, 6).batch
    batch = batch.mirrored() if is_mirrored else batch
    light, alpha, behind, _ = by_frame(batch.truth).split([3, 1, 3, 1], 1)
    errors = (light + (1 - alpha) * behind - cues_of(batch)[:, :3]).abs().mean((1, 2, 3))
    assert errors.max() < 0.04
    assert 0.05 < alpha.mean() < 0.8
    assert (batch.truth[:, 0] - batch.truth[:, -1]).abs().float().mean() > 0.002
    enlarged = enlarge_tiles(batch.truth[:, 0, 3:4].float(), batch.corners, batch.ratio)
    inner = enlarged[:, 0, tiles.HALO : -tiles.HALO, tiles.HALO : -tiles.HALO]
    assert (inner - batch.true_tiles[:, 0, :, 3].flatten(0, 1)).abs().mean() < 0.03


def test_lessons_follow_from_the_recalled_steps_alone(folders, monkeypatch):
    monkeypatch.setattr(feeding, "_KEPT", 2)
    batches = Batches(split_library(*folders, hold_out=1)[0], seed=0, count=1)
    drafts = [batches[step] for step in range(15)]
    whole = [lesson.batch for lesson in feed(drafts, torch.device("cpu"))]
    *_, resumed = feed(drafts[14 - steps_recalled(batches) :], torch.device("cpu"))
    *_, alone = feed(drafts[14:], torch.device("cpu"))
    torch.testing.assert_close(resumed.batch, whole[14])
    assert not torch.equal(alone.batch.frames, whole[14].frames)
    assert {batch.frames.shape[:2] for batch in whole} == {(4, 1), (1, 4)}


def test_loose_hair_is_under_the_cue_as_one_mass_and_counts_in_full(folders):
    body = cv2.ellipse(np.zeros((160, 160), np.float32), (80, 130), (20, 50), 0, 0, 360, 1, -1)
    body = cv2.GaussianBlur(body, (0, 0), 0.5)
    batch = lesson_of(folders, 2, 1).batch.excerpt(slice(1), slice(None))
    batch = batch._replace(covered=0 * batch.covered, person=torch.ones_like(batch.person))
    under_cue = []
    for seed in range(10):
        canvas = Canvas(None, 160, 1, np.random.default_rng(seed))
        alpha = add_mane(canvas, Layer(rgb(body), body)).alpha
        is_thin = (body == 0) & (alpha > 0.1) & (alpha < 0.4)
        hairy, bald = _around_loose_hair(canvas, np.stack([alpha, body]))
        under_cue += hairy[is_thin].tolist()
        weight = _fairness(batch, torch.tensor(alpha)[None, None])[0, 0].numpy()
        assert weight[is_thin].min() == 1 and weight[-1, 0] < 0.2
        assert bald.mean() < 0.02
    assert len(under_cue) > 1000 and np.mean(under_cue) > 0.6


def test_training_describes_tiles_as_matting_does():
    rng = np.random.default_rng(0)
    frame, plate = rng.integers(256, size=(2, 48, 96, 3), dtype=np.uint8)
    small = rng.random((11, 16, 32), np.float32)
    corners = np.array([[0, 0], [16, 48], [32, 80]])
    coarse = tiles.Coarse(small[10], 3, small[:10], 3)
    wanted = tiles.describe(frame, tiles.pack(plate), np.eye(3), coarse, corners)
    padded = np.pad(np.dstack([frame, plate]), [(tiles.HALO,) * 2] * 2 + [(0, 0)], "edge")
    sharp = np.array([padded[y : y + tiles.SPAN, x : x + tiles.SPAN] for y, x in corners])
    smooth = enlarge_tiles(
        torch.tensor(small[None]), torch.tensor(corners[None]), torch.tensor([3])
    )
    found = describe(torch.tensor(sharp).permute(0, 3, 1, 2) / 255, smooth)
    np.testing.assert_allclose(found, wanted, atol=1e-3)


def test_a_cut_out_of_a_photo_has_the_soft_edge_that_its_label_lacks():
    shape = cv2.ellipse(np.zeros((260, 200), np.float32), (100, 130), (50, 110), 0, 0, 360, 1, -1)
    alpha = cv2.GaussianBlur(shape, (0, 0), 1.3)[..., None]
    label = np.roll(shape, 1, 1).astype(np.uint8)
    plain = np.full((260, 200, 3), (220, 220, 200), np.uint8)
    busy = np.random.default_rng(0).integers(256, size=plain.shape)
    photo, cluttered = (
        (alpha * (40, 60, 120) + (1 - alpha) * one).astype(np.uint8) for one in (plain, busy)
    )
    (cutout,) = cut_out(photo, label)
    truth = alpha[4:-3, 35:168, 0]
    assert np.abs(cutout[..., 3] / 255 - truth).sum() < 0.4 * np.abs(label - alpha[..., 0]).sum()
    assert np.abs(cutout[cutout[..., 3] > 100][:, :3].mean(0) - (40, 60, 120)).max() < 3
    assert not list(cut_out(cluttered, label))


@torch.no_grad()
def test_with_no_plate_the_person_cue_votes_in_use_and_not_in_training():
    network = MattingNetwork().with_fixed_norms()
    network.bare_coarse.alpha_head.weight.zero_()
    network.bare_coarse.alpha_head.bias.zero_()
    cues = torch.zeros(1, CUES, 16, 48)
    cues[0, PERSON] = torch.tensor([0, 0.5, 1]).repeat_interleave(16)
    assert (network.bare_coarse(cues).alpha == 0.5).all()
    alpha = network.eval().bare_coarse(cues).alpha[0, 0, 0, 8::16]
    np.testing.assert_allclose(alpha, [0, 0.5, 1], atol=1e-3)


@torch.no_grad()
@pytest.mark.parametrize(("shift", "coarse", "wanted"), [(9, 0.02, 0.08), (-9, 0.95, 0.8)])
def test_with_no_plate_the_refiner_stays_near_a_settled_alpha(shift, coarse, wanted):
    network = MattingNetwork().eval()
    features = torch.full((1, 4 * tiles.FEATURES, tiles.BLOCKS, tiles.BLOCKS), coarse)
    found = []
    for refiner in network.refiner, network.bare_refiner:
        refiner.answer.bias[:4] = shift
        found.append(refiner(features, torch.zeros(1, *tiles.MEMORY))[0][:, -4:])
    assert (found[0] == (shift > 0)).all()
    np.testing.assert_allclose(found[1], wanted, atol=1e-5)


def test_a_value_far_past_the_clipping_gets_no_gradient():
    values = torch.tensor([-9, -0.1, 0.5, 1.1, 9], requires_grad=True)
    clipped = MattingNetwork().refiner._clip(values)
    clipped.sum().backward()
    assert clipped.tolist() == [0, 0, 0.5, 1, 1] and values.grad.tolist() == [0, 1, 1, 1, 0]


def test_both_networks_learn(folders):
    torch.manual_seed(0)
    lesson = lesson_of(folders, 0, 1)
    network = MattingNetwork().to(memory_format=torch.channels_last)
    optimiser, history = Optimiser(network, 1e-2), []
    for step in range(20):
        found = losses(network, lesson)
        optimiser.descend(found.total, 40 + step, 1000)
        history.append([float(found.coarse_error), float(found.edge_error)])
    assert (np.array(history[-1]) < 0.5 * np.array(history[0])).all()


def test_a_resumed_run_ends_where_an_unbroken_one_does_and_exports_faithfully(folders, tmp_path):
    def crash(step, errors):
        if step == 8:
            raise KeyboardInterrupt

    # From the seventh step on, takes of before the crash are drawn on again.
    length = {"steps": 9, "validate_every": 7}
    with pytest.raises(KeyboardInterrupt):
        train(folders, tmp_path / "resumed.npz", progress=crash, **length)
    with pytest.raises(UsageError, match="repeat those settings"):
        train(folders, tmp_path / "resumed.npz", seed=1, **length)
    steps = []
    unexported = RECIPE._replace(export=lambda *_: None)
    train(
        folders,
        tmp_path / "resumed.npz",
        unexported,
        progress=lambda n, _: steps.append(n),
        **length,
    )
    train(folders, tmp_path / "whole.npz", threads=2, **length)
    resumed, whole = (
        torch.load(tmp_path / f"{name}.npz.run/checkpoint.pt")["network"]
        for name in ("resumed", "whole")
    )
    assert steps == [8, 9]
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert read_image(tmp_path / "whole.npz.run/step-000009.png").shape == (640, 128, 3)
    assert MattingModel(tmp_path / "whole.npz").settings["steps"] == 9
    stored = load_network(tmp_path / "whole.npz").state_dict()
    torch.testing.assert_close(stored, whole, rtol=1e-3, atol=1e-6)
    check_graphs_against_weights(tmp_path / "whole.npz", folders, tmp_path)


def check_graphs_against_weights(path, folders, tmp_path):
    """Frame by frame, the graphs give what training works out for a whole take at once."""
    FORMAT.save(tmp_path / "exact.npz", FORMAT.graphs(path), {})
    network, model = load_network(path), MattingModel(tmp_path / "exact.npz")
    cues = cues_of(lesson_of(folders, 0, 1).batch)
    features = torch.rand(1, 4, 48, 12, 12) + 0.02 * torch.rand(3, 4, 48, 12, 12)
    last = np.zeros((4, *tiles.MEMORY), np.float32)
    with torch.no_grad():
        coarse = network.coarse(cues, frames=len(cues))
        refined = network.refiner(features.flatten(0, 1), torch.tensor(last), 3)[0]
    states = None
    for frame in cues:
        alpha, colours, states = run_coarse(model, frame.contiguous().numpy(), states)
    for frame in features:
        rgba, last = run_refiner(model, frame.numpy(), last)
    np.testing.assert_allclose(alpha, coarse.alpha[-1, 0], atol=5e-3)
    np.testing.assert_allclose(colours, coarse.colours[-1], atol=5e-3)
    np.testing.assert_allclose(rgba, refined[-4:], atol=5e-3)


def test_the_shipped_file_holds_the_weights_of_its_graphs(folders, tmp_path):
    check_graphs_against_weights(SHIPPED_MODEL, folders, tmp_path)


def test_training_without_a_plate_leaves_the_other_networks_alone(folders, tmp_path):
    before, after = load_network(SHIPPED_MODEL).state_dict(), {}
    recipe = BARE_RECIPE._replace(export=lambda network, *_: after.update(network.state_dict()))
    train(folders, tmp_path / "m.npz", recipe, start_from=SHIPPED_MODEL, steps=1)
    changed = {
        name.split(".")[0] for name in before if not np.array_equal(before[name], after[name])
    }
    assert changed == {"bare_coarse", "bare_refiner"}


def test_a_model_without_weights_says_that_it_cannot_be_trained_further(folders, tmp_path):
    FORMAT.save(tmp_path / "old.npz", FORMAT.graphs(SHIPPED_MODEL), {})
    with pytest.raises(InputError, match="start from the shipped model"):
        train(folders, tmp_path / "m.npz", start_from=tmp_path / "old.npz")


def test_a_photo_among_the_cutouts_stops_the_run_at_once(folders, tmp_path):
    write_image(folders[0][0] / "a/photo.png", Scene().room)
    with pytest.raises(InputError, match=r"photo\.png: is not a cut-out"):
        train(folders, tmp_path / "model.npz")
