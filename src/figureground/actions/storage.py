"""Reading the trajectories that `actions extract` stores."""

from pathlib import Path

from figureground._core.archive import read_archive
from figureground._core.errors import InputError
from figureground._core.types import PathLike
from figureground.actions.trajectories import Trajectories

KIND = "set of trajectories"
VERSION = 1


def load_trajectories(path: PathLike) -> Trajectories:
    """Read the trajectories that `figureground.extract` wrote.

    Parameters
    ----------
    path
        An .npz file.

    Returns
    -------
    Trajectories
        Their descriptors are float16.

    Examples
    --------
    >>> _ = figureground.extract("clips/wave/1.mp4", "wave.npz")
    >>> load_trajectories("wave.npz").hog.shape[1]
    96
    """
    try:
        return Trajectories(**read_archive(Path(path), KIND, VERSION)[1])
    except TypeError as error:
        raise InputError(f"{path}: is damaged; extract it again.") from error
