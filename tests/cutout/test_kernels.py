import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, maximum_flow
from scipy.stats import multivariate_normal

from figureground.cutout import soft
from figureground.cutout.graph import PixelGraph
from figureground.cutout.labels import shrink_labels
from figureground.cutout.maxflow import STEPS, FlowGraph
from figureground.cutout.mixtures import Mixture
from figureground.cutout.priors import _geodesic

seeds, sides = st.integers(0, 10_000), st.integers(1, 14)


def neighbours(height, width):
    numbers = np.arange(height * width).reshape(height, width)
    padded = np.pad(numbers, 1, constant_values=-1)
    near = np.stack([padded[1 + y :, 1 + x :][:height, :width].ravel() for y, x in STEPS], 1)
    return np.where(near < 0, numbers.reshape(-1, 1), near)


@settings(max_examples=150)
@given(seeds, sides, sides, st.sampled_from([1, 4, 60]), st.sampled_from([2, 30, 400]))
def test_each_cut_s_value_is_the_maximum_flow_as_terminals_change(
    seed, height, width, wide, strong
):
    rng, near, count = np.random.default_rng(seed), neighbours(height, width), height * width
    nodes = np.arange(count)
    capacities = rng.integers(0, wide + 1, near.shape) * (near != nodes[:, None])
    graph = FlowGraph(np.hstack([near, capacities]).astype(np.int32))
    for _ in range(3):
        pulls = rng.integers(-strong, strong + 1, count).astype(np.int32)
        dense = np.zeros((count + 2, count + 2), np.int32)
        dense[nodes[:, None], near] = capacities
        dense[-2, :count], dense[:count, -1] = pulls.clip(0), (-pulls).clip(0)
        side = np.append(graph.cut(pulls), [True, False])
        assert (
            dense[side][:, ~side].sum()
            == maximum_flow(csr_array(dense), count, count + 1).flow_value
        )
        afresh = FlowGraph(np.hstack([near, capacities]).astype(np.int32))
        np.testing.assert_array_equal(afresh.cut(pulls), side[:count])


@given(seeds)
def test_a_cut_has_the_least_energy_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    image, mask = rng.integers(0, 60, (3, 4, 3), np.uint8), rng.random((3, 4)) < 0.5
    open_ = rng.random((3, 4)) < 0.55
    graph, preference = PixelGraph(image, open_, mask, 2, 1e-3), rng.normal(0, 4, open_.sum())
    near, colours = neighbours(3, 4), image.reshape(-1, 3).astype(float)
    links = 2 * np.exp(-1e-3 * ((colours[:, None] - colours[near]) ** 2).sum(2))
    links /= np.hypot(*np.transpose(STEPS))

    def energy(labels):
        mask[open_] = labels
        outline = (links * (mask.reshape(-1, 1) != mask.ravel()[near])).sum() / 2
        assert graph.outline_cost(mask) == pytest.approx(outline, abs=0.2)
        return outline - preference @ labels

    least = min(energy(n >> np.arange(len(preference)) & 1) for n in range(2 ** len(preference)))
    assert energy(graph.cut(preference.astype(np.float32))) <= least + 0.2


@given(seeds, st.integers(1, 600))
def test_a_mixture_s_costs_and_fit(seed, count):
    colours = np.random.default_rng(seed).integers(0, 256, (count, 3), np.uint8)
    mixture = Mixture.fit(colours)
    parts = [part for part in zip(*mixture, strict=True) if part[0] > 0]
    costs = np.array([-np.log(w) - multivariate_normal(m, c).logpdf(colours) for w, m, c in parts])
    costs = costs.reshape(len(parts), -1) - 1.5 * np.log(2 * np.pi)
    np.testing.assert_allclose(mixture.costs(colours), costs.min(0), rtol=1e-3)
    own, first = colours[costs.argmin(0) == 0], np.flatnonzero(mixture.weights)[0]
    weight, mean, covariance = (part[first] for part in mixture.refitted(colours))
    np.testing.assert_allclose([weight, *mean], [len(own) / count, *own.mean(0)])
    np.testing.assert_allclose(covariance, np.cov(own.T, bias=True) + 4 * np.eye(3), atol=1e-6)


@given(seeds, sides, sides, st.integers(2, 4))
def test_shrinking_keeps_every_sure_label_that_it_can(seed, height, width, ratio):
    labels = np.random.default_rng(seed).choice(4, (height, width), p=[0.1, 0.1, 0.7, 0.1])
    for (y, x), found in np.ndenumerate(shrink_labels(labels.astype(np.uint8), ratio)):
        block = set(labels[y * ratio :, x * ratio :][:ratio, :ratio].ravel())
        sure = block & {0, 1}
        assert found == (sure.pop() if len(sure) == 1 else 3 if 3 in block else 2)


@given(seeds)
def test_raster_scans_come_close_to_the_shortest_paths(seed):
    image = cv2.blur(np.random.default_rng(seed).integers(0, 256, (9, 11, 3), np.uint8), (5, 5))
    near, colours = neighbours(9, 11)[:, :4], image.reshape(-1, 3).astype(int)
    steps = np.zeros((99, 99))
    steps[np.arange(99)[:, None], near] = 2 + (
        abs(colours[:, None] - colours[near]).max(2) - 3
    ).clip(0)
    wanted = dijkstra(steps, indices=49)
    found = _geodesic(image, np.arange(99).reshape(9, 11) == 49, np.float32(2)).ravel()
    assert (found >= wanted - 1e-3).all() and found.mean() < 1.05 * wanted.mean()


@given(seeds)
def test_the_matting_laplacian_of_a_window(seed):
    rng = np.random.default_rng(seed)
    pixels, values = rng.integers(0, 1 + seed % 255, (9, 3), np.uint8), rng.random(9, np.float32)
    centred = pixels / 255 - pixels.mean(0) / 255
    inverse = np.linalg.inv(centred.T @ centred / 9 + soft._EPSILON * np.eye(3))
    sums, centre = np.zeros(9, np.float32), np.array([4])
    soft._laplacian(soft._whiten(pixels, centre, 3), centre, 3, values, sums)
    np.testing.assert_allclose(
        sums, (np.eye(9) - (1 + centred @ inverse @ centred.T) / 9) @ values, atol=1e-4
    )
