"""The sizes at which a frame is worked on."""

_COARSE_PIXELS = 140_000  # a little over 480x270
_PYRAMIDS = [
    *[(ratio, 1) for ratio in (1, 2, 3, 4)],
    (6, 2, 1),
    (8, 2, 1),
    (12, 3, 1),
    (16, 4, 1),
    (24, 6, 2, 1),
    (32, 8, 2, 1),
    (48, 12, 3, 1),
]


def working_ratios(width: int, height: int) -> tuple[int, ...]:
    """How many times the frame is shrunk for the coarse network, then for each refinement.

    The refiner is trained to enlarge up to four times, so large frames take several rounds.
    """
    fitting = (one for one in _PYRAMIDS if width * height <= _COARSE_PIXELS * one[0] ** 2)
    return next(fitting, _PYRAMIDS[-1])
