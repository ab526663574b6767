import cv2
import numpy as np
from footage import filmed, iou
from hypothesis import given
from hypothesis import strategies as st

from figureground.cutout import Stroke
from figureground.cutout.corrections import REACH, Correction, Retouched

points = st.tuples(st.integers(-40, 290), st.integers(-40, 230))
strokes = st.builds(
    Stroke, st.lists(points, min_size=1, max_size=3), st.booleans(), st.floats(0.1, 40)
)
corrections = st.builds(Correction, strokes, st.booleans())


def cut_out(photo, mask):
    return cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA) * mask[..., None]


@given(corrections, corrections, st.booleans())
def test_a_correction_is_local_one_way_and_leaves_no_trace(scene, undone, correction, soft):
    photo = scene.frame()
    before = cut_out(photo, scene.alpha() > 0.5)
    retouched = Retouched(photo, before, soft=soft)
    retouched.under([undone, correction])
    after = retouched.under([correction])
    np.testing.assert_array_equal(after, Retouched(photo, before, soft=soft).under([correction]))
    stroke = correction.stroke
    near = np.zeros(photo.shape[:2], np.uint8)
    stroke._replace(radius=stroke.radius * (REACH if correction.snaps else 1) + 3).draw(near, 1)
    np.testing.assert_array_equal(after[near == 0], before[near == 0])
    more, less = (after, before) if stroke.keep else (before, after)
    assert (more[..., 3] >= less[..., 3]).all() and not after[after[..., 3] == 0].any()


def test_a_stroke_stops_at_an_edge_and_a_brush_at_its_own():
    ball = cv2.circle(np.zeros((120, 120), np.uint8), (60, 60), 20, 1, -1) > 0
    photo = filmed([np.where(ball[..., None], (200, 40, 40), 120)], 6)[0]
    for keep in True, False:
        retouched = Retouched(photo, cut_out(photo, np.full_like(ball, not keep)), soft=True)
        dab = Stroke([(58, 60)], keep, radius=10)
        changed = (retouched.under([Correction(dab, snaps=True)])[..., 3] > 127) == keep
        assert iou(changed, ball) > 0.95
        changed = (retouched.under([Correction(dab, snaps=False)])[..., 3] > 127) == keep
        assert 0.9 < changed.sum() / (np.pi * 10**2) < 1.1
