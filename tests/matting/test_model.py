import numpy as np
import pytest

from figureground import InputError, UsageError
from figureground._core.archive import write_archive
from figureground.matting import MattingModel
from figureground.matting.model import FORMAT, SHIPPED_MODEL

BAD_MODELS = {
    "cannot be read": lambda path: None,
    "is damaged": lambda path: path.write_bytes(SHIPPED_MODEL.read_bytes()[:9999]),
    "not a figureground": lambda path: np.savez(path, header=np.array([print], object)),
    "holds a gallery": lambda path: write_archive(path, "gallery", 1, {}, {}),
    "newer": lambda path: write_archive(path, "matting model", 2, {}, {}),
    "do not load": lambda path: FORMAT.save(path, [b"junk"] * 3, {}),
}


@pytest.mark.parametrize("cause", BAD_MODELS)
def test_a_bad_model_is_named_with_its_cause(tmp_path, cause):
    BAD_MODELS[cause](tmp_path / "model.npz")
    with pytest.raises(InputError, match=f"model.npz: .*{cause}"):
        MattingModel(tmp_path / "model.npz")


def test_an_absent_device_lists_those_present():
    with pytest.raises(UsageError, match=r"'abacus' is not available.*cpu"):
        MattingModel(device="abacus")


def test_the_shipped_graphs_hold_no_source_paths():
    with np.load(SHIPPED_MODEL) as archive:
        assert not any(b'.py"' in archive[name].tobytes() for name in ("coarse", "refiner"))
