"""The flow between two frames, the camera's share of it, and what is left."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.actions import farneback
from figureground.actions.people import touching
from figureground.actions.settings import Settings
from figureground.vision.fitting import fit_homography
from figureground.vision.resample import at_scale

_LEAST_MATCHES, _LEAST_INLIERS = 50, 25
_FARTHEST_MATCH = 25  # pixels
_FLOW_MATCHES = {"fast": 200, "paper": 1000}
_SMALL = 180
_TRACKED_CORNERS = 50


class View(NamedTuple):
    """One frame at each scale, and all that depends on it alone."""

    pixels: Pixels
    grays: list[Pixels]
    textured: list[Mask]  # for each cell of the sampling grid
    corners: Floats
    expansion: list[Floats]  # "fast" leaves out the finest scales
    features: tuple[Floats, Pixels | None] | None  # of "paper" only


def look(frame: Pixels, sizes: list[tuple[int, int]], settings: Settings) -> View:
    """The `View` of an RGB frame."""
    grays, stride = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)], settings.stride
    for size in sizes[1:]:
        grays.append(cv2.resize(grays[-1], size))
    strengths, textured = [cv2.cornerMinEigenVal(gray, 3) for gray in grays], []
    for strength in strengths:
        down, across = (side // stride for side in strength.shape)
        cells = strength[stride // 2 :: stride, stride // 2 :: stride][:down, :across]
        textured.append(cells > 0.001 * strength.max())
    corners = _best_in_cells(
        strengths[0], max(3, round(np.sqrt(grays[0].size / _FLOW_MATCHES[settings.preset])))
    )
    if settings.preset == "fast":
        # Half the size is as fine as the flow is worth; small frames need more of what they have.
        skipped = min(len(sizes) - 1, 2 if min(sizes[0]) > _SMALL else 1)
        expansion = farneback.expand(grays[0], sizes, skipped)
        return View(frame, grays, textured, corners, expansion, None)
    points, descriptors = cv2.ORB.create(
        400, 1.4, 3, 16, patchSize=21, fastThreshold=12
    ).detectAndCompute(grays[0], None)
    places = np.array([point.pt for point in points], np.float32).reshape(-1, 2)
    return View(
        frame, grays, textured, corners, farneback.expand(grays[0], sizes), (places, descriptors)
    )


def flows_between(before: View, after: View) -> list[Floats]:
    """The median-filtered flow at each scale, in that scale's pixels."""
    flows = farneback.flow_between(before.expansion, after.expansion)
    skipped = len(before.grays) - len(flows)
    finer = [
        cv2.resize(flows[0] * np.float32(2 ** ((skipped - scale) / 2)), gray.shape[::-1])
        for scale, gray in enumerate(before.grays[:skipped])
    ]
    return finer + flows


def camera_between(before: View, after: View, flow: Floats, people: Floats) -> Homography:
    """The homography of feature and flow matches that lie outside the boxes of `people`."""
    columns, rows = before.corners.T.astype(int)
    one, other = _matches(before, after, flow)
    one, other = (
        np.vstack([one, before.corners]),
        np.vstack([other, before.corners + flow[rows, columns]]),
    )
    free = ~touching(np.hstack([one, one]), people)
    # If people fill the picture, what little is left must do.
    if np.count_nonzero(free) <= (_LEAST_INLIERS if len(people) else _LEAST_MATCHES):
        return np.eye(3)
    homography, inliers = fit_homography(one[free], other[free], flow.shape[1], len(flow))
    return homography if inliers > _LEAST_INLIERS else np.eye(3)


def warped_flows(
    before: View, after: View, flows: list[Floats], camera: Homography
) -> list[Floats]:
    """The flows that would have been if the camera had held still."""
    if before.features is not None:
        steady, sizes = (
            _steadied(before.grays[0], after.grays[0], camera),
            [one.shape[::-1] for one in after.grays],
        )
        return farneback.flow_between(before.expansion, farneback.expand(steady, sizes))
    # On plain ground and at the border the flow misses the camera's motion, which would leave
    # some over. So nothing is left where the steadied frames agree.
    level = len(before.grays) - len(before.expansion)
    gray = before.grays[level]
    change = cv2.absdiff(
        gray, _steadied(gray, after.grays[level], at_scale(camera, 2 ** (-level / 2)))
    )
    edges = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    excess = cv2.blur(cv2.addWeighted(change, 1, edges, -0.25, -3), (3, 3))
    moving = np.minimum(cv2.dilate(excess, np.ones((7, 7), np.uint8)), 3).astype(np.float32) / 3
    return [
        _less_camera(
            flow,
            at_scale(camera, 2 ** (-scale / 2)).astype(np.float32),
            cv2.resize(moving, flow.shape[1::-1]),
        )
        for scale, flow in enumerate(flows)
    ]


def _steadied(before: Pixels, after: Pixels, camera: Homography) -> Pixels:
    """`after` as the camera saw `before`. Where it has looked away, nothing has changed."""
    inner = np.array([[1, 0, -5], [0, 1, -5], [0, 0, 1]]) @ camera
    flags, transparent = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_TRANSPARENT
    return cv2.warpPerspective(
        after[5:-5, 5:-5], inner, before.shape[::-1], before.copy(), flags, transparent
    )


def _matches(before: View, after: View, flow: Floats) -> tuple[Floats, Floats]:
    unseen = before.corners, None
    (one, one_looks), (other, other_looks) = before.features or unseen, after.features or unseen
    if one_looks is not None and other_looks is not None:
        x, y = (np.abs(other[:, axis, None] - one[:, axis]) < _FARTHEST_MATCH for axis in (0, 1))
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING).match(
            other_looks, one_looks, (x & y).view(np.uint8)
        )
        return one[[pair.trainIdx for pair in pairs]], other[[pair.queryIdx for pair in pairs]]
    one = before.corners[:: 1 + len(before.corners) // _TRACKED_CORNERS].copy()
    if not len(one):
        return one, one
    guesses = one + flow[one[:, 1].astype(int), one[:, 0].astype(int)]
    other, found, _ = cv2.calcOpticalFlowPyrLK(
        before.grays[0],
        after.grays[0],
        one,
        guesses,
        winSize=(9, 9),
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return one[found[:, 0] > 0], other[found[:, 0] > 0]


@kernel
def _best_in_cells(strength: Floats, side: int) -> Floats:
    """The (x, y) of the strongest corner in each cell that has one."""
    least, count = 0.001 * strength.max(), 0
    corners = np.empty((strength.size // side**2, 2), np.float32)
    for top in range(0, len(strength) - side + 1, side):
        for left in range(0, strength.shape[1] - side + 1, side):
            best = least
            for y in range(top, top + side):
                for x in range(left, left + side):
                    if strength[y, x] > best:
                        best, corners[count, 0], corners[count, 1] = strength[y, x], x, y
            count += best > least
    return corners[:count]


@kernel
def _less_camera(flow: Floats, camera: Floats, shares: Floats) -> Floats:
    real, left = np.float32, np.empty_like(flow)
    (a, b, c), (d, e, f), (g, h, i) = camera[0], camera[1], camera[2]
    for y in range(len(flow)):
        row, out, share = flow[y].ravel(), left[y].ravel(), shares[y]
        for x in range(flow.shape[1]):
            scale = real(1) / (g * real(x) + h * real(y) + i)
            out[2 * x] = share[x] * (row[2 * x] + real(x) - scale * (a * real(x) + b * real(y) + c))
            out[2 * x + 1] = share[x] * (
                row[2 * x + 1] + real(y) - scale * (d * real(x) + e * real(y) + f)
            )
    return left
