import numpy as np
import pytest
from footage import Scene

from figureground.media import write_image


@pytest.fixture
def folders(tmp_path):
    for index in range(4):
        scene = Scene(seed=index)
        cutout = np.dstack([scene.colour, (255 * scene.alpha(index)).astype(np.uint8)])
        write_image(tmp_path / f"people/{'ab'[index % 2]}/{index}.png", cutout)
        write_image(tmp_path / f"rooms/{index}.png", scene.room)
    return [tmp_path / "people"], [tmp_path / "rooms"]
