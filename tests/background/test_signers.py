import numpy as np
import pytest
from footage import Signer, filmed, iou
from stand_ins import DrawnSigner

from figureground import InputError
from figureground.background import ReferenceSubtractor, SignerSubtractor, skin_mask

TONES = {"light": (238, 195, 175), "medium": (190, 135, 105), "dark": (88, 58, 46)}


@pytest.mark.parametrize("tone", TONES)
def test_skin_of_any_tone_is_found(tone):
    signer = Signer(TONES[tone])
    assert iou(skin_mask(signer.frames()[0])[:, 70:], signer.mask(0)[:, 70:]) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (120, 160)])
def test_pictures_without_skin_have_none(size):
    gray = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    assert not skin_mask(np.dstack([gray] * 3)).any()
    assert not skin_mask(np.full((*size, 3), (40, 120, 60), np.uint8)).any()


@pytest.mark.parametrize("tone", TONES)
def test_the_reference_method_keeps_face_and_hands_and_drops_the_poster(tone):
    signer = Signer(TONES[tone])
    frames = signer.frames()
    subtractor = SignerSubtractor(frames, people=DrawnSigner())
    for index, frame in enumerate(frames):
        mask = subtractor.update(frame)
        assert iou(mask, signer.mask(index)) > 0.88


def test_the_mixture_keeps_a_still_face_and_as_published_the_poster_too():
    signer = Signer()
    frames = signer.frames()
    subtractor = SignerSubtractor(frames, method="mixture", people=DrawnSigner())
    mask = [subtractor.update(frame) for frame in frames][-1]
    assert iou(mask[:, 70:], signer.mask(23)[:, 70:]) > 0.88


def test_gray_footage_is_refused():
    with pytest.raises(InputError, match="gray"):
        SignerSubtractor([frame[..., [1, 1, 1]] for frame in Signer().frames()])


def test_the_reference_alone_finds_what_moves(scene):
    frames = filmed(scene.frame(index) for index in range(-8, 20))
    assert iou(ReferenceSubtractor(frames).update(frames[13]), scene.alpha(5)) > 0.85
