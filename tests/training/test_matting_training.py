import numpy as np
import onnxruntime
import pytest
from footage import Scene

pytest.importorskip("torch")

import torch

from figureground import InputError, UsageError
from figureground.matting import MattingModel
from figureground.matting.model import FORMAT, run_coarse, run_refiner
from figureground.media import read_image, write_image
from figureground.training import run
from figureground.training.composites.library import split_library
from figureground.training.matting.batches import Batches
from figureground.training.matting.losses import coarse_loss, refiner_loss
from figureground.training.matting.network import MattingNetwork
from figureground.training.matting.recipe import RECIPE
from figureground.training.optimiser import Optimiser


def train(folders, output, **options):
    defaults = {"steps": 4, "batch": 2, "hold_out": 1, "validate_every": 2, "threads": 1}
    return run.train(RECIPE, *folders, output, **(defaults | options))


def test_the_first_cutouts_of_each_folder_are_never_trained_on(folders):
    trained, held = split_library(*folders, hold_out=1)
    assert [path.stem for path in held.cutouts + trained.cutouts] == ["0", "1", "2", "3"]
    assert held.backgrounds and not set(held.backgrounds) & set(trained.backgrounds)


def test_a_composite_is_its_truth_plus_a_camera_s_noise(folders):
    batch = Batches(split_library(*folders, hold_out=1)[0], seed=0, count=24)[0]
    alpha, _, front, behind = batch.truth.split([1, 1, 3, 3], -1)
    errors = (alpha * front + (1 - alpha) * behind - batch.cues[..., :3]).abs().mean((1, 2, 3))
    assert errors.max() < 0.04
    assert 0.05 < alpha.mean() < 0.8


def test_both_networks_learn(folders):
    torch.manual_seed(0)
    torch.set_num_threads(1)  # two would wait on each other on a busy machine
    batch = Batches(split_library(*folders, hold_out=1)[0], seed=0, count=3)[0]
    network = MattingNetwork().to(memory_format=torch.channels_last)
    optimiser, history = Optimiser(network, 1e-2), []
    for step in range(30):
        losses = (
            coarse_loss(network.coarse, batch),
            refiner_loss(network, batch),
        )
        optimiser.descend(losses[0][0] + losses[1][0], 30 + step, 1000)
        history.append([float(error) for _, error in losses])
    assert (np.array(history[-1]) < 0.5 * np.array(history[0])).all()


def test_a_resumed_run_ends_where_an_unbroken_one_does_and_exports_faithfully(folders, tmp_path):
    def crash(step, errors):
        if step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(folders, tmp_path / "resumed.npz", progress=crash)
    with pytest.raises(UsageError, match="repeat those settings"):
        train(folders, tmp_path / "resumed.npz", seed=1)
    steps = []
    train(folders, tmp_path / "resumed.npz", progress=lambda step, _: steps.append(step))
    train(folders, tmp_path / "whole.npz", threads=2)
    resumed, whole = (
        torch.load(tmp_path / f"{name}.npz.run/checkpoint.pt")["network"]
        for name in ("resumed", "whole")
    )
    assert steps == [3, 4]
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert read_image(tmp_path / "whole.npz.run/step-000004.png").shape == (640, 2048, 3)

    network, model = MattingNetwork().eval(), MattingModel(tmp_path / "whole.npz")
    network.load_state_dict(whole)
    cues, features = torch.rand(1, 11, 48, 16), torch.rand(5, 48, 12, 12)
    with torch.no_grad():
        logit, colours = network.coarse(cues)
        wanted = logit.sigmoid()[0, 0], colours[0], network.refiner(features)
    exact = onnxruntime.InferenceSession(FORMAT.graphs(tmp_path / "whole.npz")[2])
    found = *run_coarse(model, cues[0].numpy()), *exact.run(None, {"input": features.numpy()})
    for exported, original in zip(found, wanted, strict=True):
        np.testing.assert_allclose(exported, original, atol=1e-5)
    refined = run_refiner(model, features.numpy())
    assert np.abs(refined - wanted[2].numpy()).mean() < 0.002  # in 8 bits
    assert model.settings["steps"] == 4


def test_a_photo_among_the_cutouts_stops_the_run_at_once(folders, tmp_path):
    write_image(folders[0][0] / "a/photo.png", Scene().room)
    with pytest.raises(InputError, match=r"photo\.png: is not a cut-out"):
        train(folders, tmp_path / "model.npz")
