import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from figureground.background.model.change import UNSEEN, Cues, describe
from figureground.background.model.differences import difference, find_windows
from figureground.background.model.lighting import GainField
from figureground.background.model.outlines import without_edges
from figureground.background.model.running_average import RunningAverage
from figureground.background.model.samples import take_samples
from figureground.background.plate.view_weights import weigh_views
from figureground.background.skin.colour_bins import BINS, colour_bins
from figureground.vision.windows import Window

seeds, sides = st.integers(0, 1000), st.integers(1, 70)


def pictures(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)


@given(seeds, sides, sides)
def test_differences_and_features(seed, height, width):
    frame, plate = pictures(seed, 2, height, width)
    change = frame.astype(float) - plate
    distances, gray = difference(frame, plate)
    np.testing.assert_array_equal(distances, np.abs(change).max(2))
    np.testing.assert_allclose(gray, change @ [0.299, 0.587, 0.114], atol=1e-3)

    spread = distances.astype(np.float32)
    now, known = frame + 8.0, np.where(spread[..., None] >= UNSEEN, frame, plate) + 8.0
    gain = now.sum(2) / known.sum(2)
    wanted = np.dstack(
        [
            frame / 255 - 0.5,
            (now - known) * 2 / 255,
            np.sqrt(np.abs(now - known).max(2) / 64),
            2 * (gain - 1) / (gain + 1),
            np.sqrt(np.abs(now - gain[..., None] * known)[..., ::2].sum(2) / (32 + 32 * gain)),
            np.sqrt(spread / 32),
            gray / np.sqrt(64 * np.abs(gray) + 64),
        ]
    )
    window = Window.around(width // 2, height // 2, width, height, 32)
    wanted = window.of(np.pad(wanted.transpose(2, 0, 1), ((0, 0), (0, 32), (0, 32)), "edge"))
    np.testing.assert_allclose(
        describe(Cues(frame, plate, spread, gray), window), wanted, atol=3e-3
    )


@given(seeds)
def test_windows_cover_what_has_changed_once(seed):
    distances, cover = np.zeros((2, 200, 300), np.uint8)
    for y, x in np.random.default_rng(seed).integers(0, (196, 296), (seed % 7, 2)) // 4 * 4:
        distances[y : y + 4, x : x + 4] = 50
    for window in find_windows(distances, np.ones((200, 300), np.float32), distances < 0):
        window.of(cover)[:] += 1
    assert cover.max() == (seed % 7 > 0)
    assert cover[cv2.dilate(distances, np.ones((25, 25))) > 0].all()


def test_light_is_fitted_around_a_figure_and_can_be_taken_out(scene):
    gains = np.linspace(0.7, 0.9, 256)[:, None] * [1, 1.05, 1.1]
    room = (scene.room * gains).astype(np.uint8)
    light = GainField(192, 256)
    light.fit(scene.frame(room=room), scene.room)
    assert np.abs(light.apply(scene.room.astype(np.float32)) - room.astype(int)).mean() < 2
    assert np.abs(light.remove(room) - scene.room.astype(int)).mean() < 2.5


def test_a_scene_learns_a_running_mean_only_where_no_figure_is():
    frames = pictures(0, 6, 20, 30)
    scene, probabilities = RunningAverage(frames[0]), np.zeros((2, 20, 30), np.uint8)
    probabilities[0, :, :10] = 255
    for frame in frames[1:]:
        scene.learn(frame, *difference(frame, scene.plate), probabilities, 1000)
    np.testing.assert_array_equal(scene.plate[:, :12], frames[0, :, :12])
    np.testing.assert_allclose(scene.mean[:, 12:], frames.mean(0)[:, 12:], atol=1e-3)


@given(seeds)
def test_colour_bins(seed):
    colours = pictures(seed, 200)
    red, green, blue = 30 * np.log(colours.T + 8.0)
    places = np.array([colours[:, :2].sum(1) / 32, red - green + 12.001, green - blue + 15.001])
    wanted = np.ravel_multi_index(places.astype(int), BINS, mode="clip")
    assert np.mean(colour_bins(colours) != wanted) < 0.01


def test_samples_are_few_and_keep_a_glimpse(scene):
    stay = scene.frame()[::4, ::4]
    samples, _ = take_samples([stay] * 500 + [scene.room[::4, ::4]] * 3 + [stay] * 500)
    assert len(samples) == 40 and sum(sample.count for sample in samples) == 1003
    assert any(500 <= sample.index < 503 for sample in samples)


def test_a_figure_has_no_edges_if_its_outline_is_in_the_plate(scene):
    here, there = scene.alpha(-4) > 0.5, scene.alpha(12) > 0.5
    np.testing.assert_array_equal(
        without_edges(here | there, scene.frame(-4), scene.frame(12)), there
    )


@given(st.integers(1, 5), st.integers(1, 40), st.integers(1, 40))
def test_views_are_weighed_by_their_formulas(count, height, width):
    rng = np.random.default_rng(height * width)
    probabilities = rng.integers(0, 256, (count, 2, height, width), np.uint8)
    weights, reliability = 1 + 3 * rng.random((2, count, height, width), np.float32)
    figure, ghost = probabilities[:, 0] / 255, probabilities[:, 1] / 255
    sees_ghost, sees_figure = ghost * (1 - figure), figure * (1 - ghost)
    for_ghost, for_figure = (
        cv2.blur((weights * one**2).sum(0), (5, 5)) for one in (sees_ghost, sees_figure)
    )
    has_ghost = for_ghost > 0.5 + for_figure / 2
    wanted = reliability * (np.where(has_ghost, sees_ghost**3, (1 - figure) ** 2) + 1e-3)
    wanted /= wanted.max(0)
    wanted = np.where(~has_ghost & (wanted > 0.02), np.sqrt(wanted), wanted)
    weigh_views(probabilities, weights, reliability)
    np.testing.assert_allclose(reliability, wanted, rtol=1e-3)
