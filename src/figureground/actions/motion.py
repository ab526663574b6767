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

# Those of the authors' program.
_CORNER_QUALITY = 0.001  # of the frame's strongest corner
_LEAST_MATCHES = 50
_LEAST_INLIERS = 25
_FARTHEST_MATCH = 25  # pixels
_BORDER = 5  # pixels of a frame that are not used in warping it
# Chosen by hand.
_FLOW_MATCHES = {"fast": 200, "paper": 1000}  # about so many corners are matched by the flow
_TRACKED_CORNERS = 50  # of those, "fast" matches so many again by Lucas-Kanade
_SMALL_SIDE = 180  # pixels; "fast" shrinks such a frame less
_ORB = {"nfeatures": 400, "scaleFactor": 1.4, "nlevels": 3, "edgeThreshold": 16}
_ORB |= {"patchSize": 21, "fastThreshold": 12}
_NOISE = 3  # levels of change between stabilised frames that are not motion
_EDGE_TOLERANCE = 0.25  # nor is this share of the local contrast
_FULL_MOTION = 3  # levels beyond both, from which the flow counts in full


class FrameFeatures(NamedTuple):
    """One frame at each scale, and all that depends on it alone."""

    pixels: Pixels
    grays: list[Pixels]
    textured: list[Mask]  # for each cell of the sampling grid
    corners: Floats
    expansion: list[Floats]  # "fast" leaves out the finest scales
    keypoints: tuple[Floats, Pixels | None] | None  # ORB's points and descriptors, for "paper"


def frame_features(
    frame: Pixels, sizes: list[tuple[int, int]], settings: Settings
) -> FrameFeatures:
    """The `FrameFeatures` of an RGB frame."""
    grays = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)]
    for size in sizes[1:]:
        grays.append(cv2.resize(grays[-1], size))
    strengths = [cv2.cornerMinEigenVal(gray, 3) for gray in grays]
    stride = settings.stride
    textured = []
    for strength in strengths:
        down, across = (side // stride for side in strength.shape)
        cells = strength[stride // 2 :: stride, stride // 2 :: stride][:down, :across]
        textured.append(cells > _CORNER_QUALITY * strength.max())
    cell_side = max(3, round(np.sqrt(grays[0].size / _FLOW_MATCHES[settings.preset])))
    corners = _best_in_cells(strengths[0], cell_side)
    if settings.preset == "fast":
        # Half the size is as fine as the flow is worth; small frames need more of what they have.
        skipped = min(len(sizes) - 1, 2 if min(sizes[0]) > _SMALL_SIDE else 1)
        expansion = farneback.expand(grays[0], sizes, skipped)
        return FrameFeatures(frame, grays, textured, corners, expansion, None)
    points, descriptors = cv2.ORB.create(**_ORB).detectAndCompute(grays[0], None)
    places = np.array([point.pt for point in points], np.float32).reshape(-1, 2)
    expansion = farneback.expand(grays[0], sizes)
    return FrameFeatures(frame, grays, textured, corners, expansion, (places, descriptors))


def flows_between(before: FrameFeatures, after: FrameFeatures) -> list[Floats]:
    """The median-filtered flow at each scale, in that scale's pixels."""
    flows = farneback.flow_between(before.expansion, after.expansion)
    skipped = len(before.grays) - len(flows)
    finer = [
        cv2.resize(flows[0] * np.float32(2 ** ((skipped - scale) / 2)), gray.shape[::-1])
        for scale, gray in enumerate(before.grays[:skipped])
    ]
    return finer + flows


def camera_between(
    before: FrameFeatures, after: FrameFeatures, flow: Floats, people: Floats
) -> Homography:
    """The homography of feature and flow matches that lie outside the boxes of `people`."""
    columns, rows = before.corners.T.astype(int)
    one, other = _matches(before, after, flow)
    one = np.vstack([one, before.corners])
    other = np.vstack([other, before.corners + flow[rows, columns]])
    free = ~touching(np.hstack([one, one]), people)
    # If people fill the picture, what little is left must do.
    if np.count_nonzero(free) <= (_LEAST_INLIERS if len(people) else _LEAST_MATCHES):
        return np.eye(3)
    homography, inliers = fit_homography(one[free], other[free], flow.shape[1], len(flow))
    return homography if inliers > _LEAST_INLIERS else np.eye(3)


def warped_flows(
    before: FrameFeatures, after: FrameFeatures, flows: list[Floats], camera: Homography
) -> list[Floats]:
    """The flows that would have been if the camera had held still."""
    if before.keypoints is not None:
        steady = _stabilised(before.grays[0], after.grays[0], camera)
        sizes = [one.shape[::-1] for one in after.grays]
        return farneback.flow_between(before.expansion, farneback.expand(steady, sizes))
    # On plain ground and at the border the flow misses the camera's motion, which would leave
    # some over. So nothing is left where the stabilised frames agree.
    level = len(before.grays) - len(before.expansion)
    gray = before.grays[level]
    steady = _stabilised(gray, after.grays[level], at_scale(camera, 2 ** (-level / 2)))
    change = cv2.absdiff(gray, steady)
    edges = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    excess = cv2.blur(cv2.addWeighted(change, 1, edges, -_EDGE_TOLERANCE, -_NOISE), (3, 3))
    excess = cv2.dilate(excess, np.ones((7, 7), np.uint8))
    moving = np.minimum(excess, _FULL_MOTION).astype(np.float32) / _FULL_MOTION
    return [
        _subtract_camera(
            flow,
            at_scale(camera, 2 ** (-scale / 2)).astype(np.float32),
            cv2.resize(moving, flow.shape[1::-1]),
        )
        for scale, flow in enumerate(flows)
    ]


def _stabilised(before: Pixels, after: Pixels, camera: Homography) -> Pixels:
    """`after` as the camera saw `before`. Where it has looked away, nothing has changed."""
    inner = after[_BORDER:-_BORDER, _BORDER:-_BORDER]
    warp = np.array([[1, 0, -_BORDER], [0, 1, -_BORDER], [0, 0, 1]]) @ camera
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = before.shape[::-1]
    return cv2.warpPerspective(inner, warp, size, before.copy(), flags, cv2.BORDER_TRANSPARENT)


def _matches(before: FrameFeatures, after: FrameFeatures, flow: Floats) -> tuple[Floats, Floats]:
    """Matching points of two frames: by ORB if they have it, or else by Lucas-Kanade."""
    one, one_descriptors = before.keypoints or (before.corners, None)
    other, other_descriptors = after.keypoints or (before.corners, None)
    if one_descriptors is not None and other_descriptors is not None:
        x, y = (np.abs(other[:, axis, None] - one[:, axis]) < _FARTHEST_MATCH for axis in (0, 1))
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING).match(
            other_descriptors, one_descriptors, (x & y).view(np.uint8)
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
    least = _CORNER_QUALITY * strength.max()
    count = 0
    corners = np.empty((strength.size // side**2, 2), np.float32)
    for top in range(0, len(strength) - side + 1, side):
        for left in range(0, strength.shape[1] - side + 1, side):
            best = least
            for y in range(top, top + side):
                for x in range(left, left + side):
                    if strength[y, x] > best:
                        best = strength[y, x]
                        corners[count, 0], corners[count, 1] = x, y
            count += int(best > least)
    return corners[:count]


@kernel
def _subtract_camera(flow: Floats, camera: Floats, shares: Floats) -> Floats:
    """`flow` less that of the homography `camera`, times each pixel's share."""
    real = np.float32
    residual = np.empty_like(flow)
    (a, b, c), (d, e, f), (g, h, i) = camera[0], camera[1], camera[2]
    for y in range(len(flow)):
        row, out, share = flow[y].ravel(), residual[y].ravel(), shares[y]
        for x in range(flow.shape[1]):
            scale = real(1) / (g * real(x) + h * real(y) + i)
            out[2 * x] = share[x] * (row[2 * x] + real(x) - scale * (a * real(x) + b * real(y) + c))
            out[2 * x + 1] = share[x] * (
                row[2 * x + 1] + real(y) - scale * (d * real(x) + e * real(y) + f)
            )
    return residual
