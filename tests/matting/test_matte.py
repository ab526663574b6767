import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.matting import Matte, Matter


@given(st.integers(1, 9), st.integers(1, 100))
def test_over_is_the_matting_equation(height, width):
    rng = np.random.default_rng(width)
    rgba = rng.integers(0, 256, (height, width, 4), np.uint8)
    rgba[:, : width // 2, 3] = 0
    matte, behind = Matte(rgba), rng.integers(0, 256, (height, width, 3), np.uint8)
    alpha = matte.alpha[..., None]
    wanted = alpha * matte.foreground + (1 - alpha) * behind
    assert np.abs(matte.over(behind) - wanted).max() < 0.501


def test_a_background_of_another_size_is_refused():
    with pytest.raises(UsageError, match=r"\(4, 5\)"):
        Matte(np.zeros((4, 5, 4), np.uint8)).over(np.zeros((5, 4, 3), np.uint8))


@pytest.mark.parametrize(
    "colour", ["#0033ff", (0, 51, 255), [0, 0.2, 1], np.full((4, 5, 3), (0, 51, 255))]
)
def test_a_background_may_be_a_colour_or_of_any_plain_type(colour):
    assert (Matte(np.zeros((4, 5, 4), np.uint8)).over(colour) == (0, 51, 255)).all()


@pytest.mark.parametrize(
    "wrong", ["beach.jpg", "blur", None, (0, 300, 0), (0, -1, 0), (0, 2.0, 0), (1, 2)]
)
def test_any_other_background_is_refused(wrong):
    with pytest.raises(UsageError, match=r"`background`|`frame`"):
        Matte(np.zeros((4, 5, 4), np.uint8)).over(wrong)


def test_a_matte_needs_alpha():
    with pytest.raises(UsageError, match="`rgba`"):
        Matte(np.zeros((4, 5, 3), np.uint8))


def test_a_colour_may_have_a_name():
    assert (Matte(np.zeros((4, 5, 4), np.uint8)).over("Teal") == (0, 128, 128)).all()


@pytest.mark.parametrize("blur", [None, 2, 40])
def test_a_blur_has_none_of_the_subject_s_colour(blur):
    alpha = np.zeros((601, 803, 1))
    alpha[200:, 300:500] = 1
    alpha[200:, 500:560] = 0.4  # motion blur
    alpha[100:200, 401] = 1  # a strand of hair
    frame = np.rint(alpha * (255, 0, 0) + (1 - alpha) * (0, 90, 200)).astype(np.uint8)
    rgba = np.rint(np.dstack([np.full_like(frame, (255, 0, 0)), 255 * alpha])).astype(np.uint8)
    assert np.abs(Matte(rgba, frame=frame).over("blur", blur=blur) - frame.astype(int)).max() <= 1


@pytest.mark.parametrize("blur", [2, 5, 12])
def test_a_blur_is_a_gaussian_of_so_many_pixels(blur):
    frame = np.zeros((600, 800, 3), np.uint8)
    frame[:, 400:] = 255
    found = Matte(np.zeros((600, 800, 4), np.uint8), frame=frame).over("blur", blur=blur)
    assert np.abs(found - cv2.GaussianBlur(frame, (0, 0), blur).astype(int)).max() < 8


def test_a_matter_s_matte_knows_its_frame(scene, model):
    blurred = Matter(scene.room, model=model).matte(scene.frame()).over("blur")
    assert np.array_equal(blurred[98, 120], scene.frame()[98, 120])
    assert (
        cv2.Laplacian(blurred, cv2.CV_32F)[:, :60].std()
        < 2
        < cv2.Laplacian(scene.room, cv2.CV_32F).std()
    )


def test_a_notebook_shows_a_matte_on_checks():
    rgba = np.zeros((1080, 1920, 4), np.uint8)
    rgba[:, 960:] = 200, 0, 0, 255
    shown = cv2.imdecode(np.frombuffer(Matte(rgba)._repr_png_(), np.uint8), cv2.IMREAD_COLOR_RGB)
    assert shown.shape == (540, 960, 3) and (shown[:, 480:] == (200, 0, 0)).all()
    assert np.unique(shown[:, :480]).tolist() == [153, 204]
    assert repr(Matte(rgba)) == "<Matte 1920x1080, 50% subject>"
