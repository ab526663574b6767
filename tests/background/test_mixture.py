import numpy as np
import pytest
from footage import filmed, iou
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.background import MixtureSubtractor


def slow_mixture(values, rate, share):
    """One pixel's labels and heaviest mean; a Gaussian is [weight, variance, mean]."""
    gaussians, labels = [], []
    for count, value in enumerate(values.astype(float), 1):
        pace, total = max(rate, 1 / (2 * count)), sum(one[0] for one in gaussians)
        near = [((value - mean) ** 2).sum() < 18.75 * variance for _, variance, mean in gaussians]
        rank = near.index(True) if any(near) else None
        heavier = sum(one[0] for one in gaussians[:rank])
        labels.append(count > 1 and (rank is None or heavier >= share * total))
        for one in gaussians:
            one[0] *= 1 - pace
        if rank is None:
            gaussians = [*gaussians[:2], [pace, 150, value]]
        else:
            one = gaussians[rank]
            one[0] += pace
            step = pace / one[0]
            one[1] = np.clip(one[1] + step * (((value - one[2]) ** 2).sum() / 3 - one[1]), 40, 900)
            one[2] = one[2] + step * (value - one[2])
        gaussians.sort(key=lambda one: -one[0])
    return labels, gaussians[0][2]


@given(st.integers(0, 1000), st.integers(1, 70), st.sampled_from([0.0, 0.02, 0.4]))
def test_the_kernel_equals_a_slow_mixture(seed, width, unrest):
    rng = np.random.default_rng(seed)
    palettes = rng.integers(20, 235, (4, 2, width, 3))
    picks = rng.integers(0, 4, (30, 2, width, 1)) * (rng.random((30, 2, width, 1)) < unrest)
    frames = np.array(filmed(np.choose(picks, palettes), 3, seed))
    subtractor = MixtureSubtractor(rate=0.03, background_share=0.71, shadows=False)
    masks = np.array([subtractor.update(frame) for frame in frames]).reshape(30, -1)
    wanted = [slow_mixture(one, 0.03, 0.71) for one in frames.reshape(30, -1, 3).swapaxes(0, 1)]
    assert np.mean([labels for labels, _ in wanted] != masks.T) < 0.005
    misses = np.abs(subtractor.background.reshape(-1, 3) - np.array([mean for _, mean in wanted]))
    assert np.mean(misses > 1) < 0.02


def settled(scene, **options):
    subtractor = MixtureSubtractor(**options)
    for frame in filmed([scene.room] * 10):
        subtractor.update(frame)
    return subtractor


def test_a_still_figure_fades_unless_it_is_never_learned_or_learning_is_frozen(scene):
    figure = scene.alpha() > 0.02
    plain, masked, frozen = (settled(scene, rate=0.05) for _ in range(3))
    frozen.frozen = True
    for _ in range(30):
        faded, held = plain.update(scene.frame()), frozen.update(scene.frame())
        kept = masked.update(scene.frame(), never_learn=figure)
    assert not faded.any()
    assert iou(kept, scene.alpha()) > 0.9 and iou(held, scene.alpha()) > 0.9
    assert np.abs(masked.background.astype(int) - scene.room).max() < 8


def test_a_shadow_is_background(scene):
    shaded = (scene.room * 0.7).astype(np.uint8)
    assert not settled(scene).update(shaded).any()
    assert settled(scene, shadows=False).update(shaded).mean() > 0.9


def test_the_age_picture_lightens_while_a_pixel_is_hidden(scene):
    subtractor, levels = settled(scene), []
    subtractor.frozen = True
    for frame in [scene.frame()] * 3 + [scene.room]:
        subtractor.update(frame)
        levels.append(int(subtractor.age_picture[98, 120]))
    assert levels == [5, 10, 15, 0] and not subtractor.age_picture.any()


def test_threads_change_nothing():
    frames = np.random.default_rng(0).integers(0, 255, (3, 701, 801, 3), np.uint8)
    one, two = MixtureSubtractor(threads=1), MixtureSubtractor(threads=2)
    assert all(np.array_equal(one.update(frame), two.update(frame)) for frame in frames)


def test_mistakes_are_named(scene):
    with pytest.raises(UsageError, match="is 100x192 but those before it were 256x192"):
        settled(scene).update(scene.room[:, :100])
    with pytest.raises(UsageError, match=r"never_learn`? must be bool"):
        settled(scene).update(scene.room, never_learn=np.zeros((3, 3), bool))
    with pytest.raises(UsageError, match="give update"):
        _ = MixtureSubtractor().background
