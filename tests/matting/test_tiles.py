import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from figureground.matting import tiles
from figureground.matting.tiles import HALO, SPAN, TILE

sides, ratios = st.integers(1, 70), st.integers(1, 4)


def bilinear(plane, y, x):
    y, x = np.clip(y, 0, plane.shape[0] - 1), np.clip(x, 0, plane.shape[1] - 1)
    total = 0
    for row in np.floor(y), np.floor(y) + 1:
        for column in np.floor(x), np.floor(x) + 1:
            at = np.minimum(row, plane.shape[0] - 1), np.minimum(column, plane.shape[1] - 1)
            weight = (1 - np.abs(y - row)) * (1 - np.abs(x - column))
            total = total + weight * plane[at[0].astype(int), at[1].astype(int)]
    return total


def unfold(blocks):
    """From the space-to-depth layout to plain planes."""
    side = blocks.shape[-1]
    return (
        blocks.reshape(-1, 2, 2, side, side)
        .transpose(0, 3, 1, 4, 2)
        .reshape(-1, 2 * side, 2 * side)
    )


def describe_slowly(frame, plate, to_plate, coarse, corner):
    y, x = np.indices((SPAN, SPAN)) + corner[:, None, None] - HALO
    small = (y + 0.5) / coarse.alpha_ratio - 0.5, (x + 0.5) / coarse.alpha_ratio - 0.5
    prior = bilinear(coarse.alpha, *small)
    inside = small[0] - coarse.guide_top, small[1] - coarse.guide_left
    guide = np.array([bilinear(plane, *inside) for plane in coarse.guide])
    front, behind, blurred, covered = guide[:3], guide[3:6], guide[6:9], guide[9]
    y, x = np.clip(y, 0, frame.shape[0] - 1), np.clip(x, 0, frame.shape[1] - 1)
    u, v, w = np.tensordot(to_plate, [x, y, np.ones_like(x)], 1)
    seen = frame[y, x].transpose(2, 0, 1) / 255
    detailed = np.array([bilinear(plate[..., c] / 255, v / w, u / w) for c in range(3)])
    back = behind + covered * (behind + 0.1) / (blurred + 0.1) * (detailed - blurred)
    contrast = np.square(4 * (front - back)).sum(0)
    mix = ((16 * (seen - back) * (front - back)).sum(0) + 0.02 * prior) / (contrast + 0.02)
    last = [prior, np.clip(mix, -0.5, 1.5), covered * contrast / (contrast + 0.5)]
    return np.concatenate([seen - 0.5, 4 * (seen - back), 4 * (seen - front), last])


@given(sides, sides, ratios, st.integers(0, 3))
def test_describe_matches_its_formulas(height, width, ratio, offset):
    rng = np.random.default_rng(height * width)
    frame = rng.integers(0, 256, (height, width, 3), np.uint8)
    plate = rng.integers(0, 256, (height + 5, width + 3, 3), np.uint8)
    small = -(-height // ratio), -(-width // ratio)
    alpha, guide = rng.random(small, np.float32), rng.random((10, *small), np.float32)
    coarse = tiles.Coarse(alpha, ratio, guide, ratio, offset, 2 * offset)
    to_plate = np.eye(3) + rng.normal(0, [[0.02, 0.02, 3]] * 2 + [[1e-4, 1e-4, 0]])
    corners = tiles.edge_corners(np.full_like(tiles.classify(coarse, height, width), tiles.EDGE))
    found = tiles.describe(frame, tiles.pack(plate), to_plate, coarse, corners)
    for features, corner in zip(found, corners, strict=True):
        wanted = describe_slowly(frame, plate, to_plate, coarse, corner)
        np.testing.assert_allclose(unfold(features), wanted, atol=3e-3)


@given(sides, sides, ratios, st.integers(0, 70))
def test_settled_tiles_agree_with_the_enlarged_alpha(height, width, ratio, radius):
    alpha = cv2.circle(np.zeros((height, width), np.float32), (5, 9), radius, 1, -1)
    large = cv2.resize(alpha, None, fx=ratio, fy=ratio)
    kinds = tiles.classify(tiles.Coarse(alpha, ratio, None, ratio), *large.shape)
    near = cv2.morphologyEx(large, cv2.MORPH_GRADIENT, np.ones((13, 13))) > 0
    for (row, column), kind in np.ndenumerate(kinds):
        tile = np.s_[row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE]
        if kind == tiles.EDGE:
            assert near[tile].any()
        else:
            assert np.allclose(large[tile], kind == tiles.SOLID, atol=1e-4)


@given(sides, sides)
def test_painting_puts_each_kind_of_tile_in_place(height, width):
    rng = np.random.default_rng(height + width)
    frame = rng.integers(0, 256, (height, width, 3), np.uint8)
    kinds = rng.integers(0, 3, (-(-height // TILE), -(-width // TILE)), np.uint8)
    corners = tiles.edge_corners(kinds)
    answers = rng.random((len(corners), 16, TILE // 2, TILE // 2), np.float32)
    answers[:, 12:] = np.where(answers[:, 12:] < 0.3, 0, answers[:, 12:])
    solid = np.kron(kinds == tiles.SOLID, np.ones((TILE, TILE)))[:height, :width, None]
    wanted = solid * cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA)
    for answer, (y, x) in zip(answers, corners, strict=True):
        tile = 255 * unfold(answer).transpose(1, 2, 0)
        mean = np.average(tile[..., :3], (0, 1), tile[..., 3])
        tile[tile[..., 3] == 0, :3] = mean
        wanted[y : y + TILE, x : x + TILE] = tile[: height - y, : width - x]
    rgba = tiles.paint_settled(frame, kinds)
    tiles.paint_refined(answers, corners, rgba)
    assert np.abs(rgba - wanted).max() < 0.51
