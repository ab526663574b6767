"""Improved dense trajectories, and an action classifier on them."""

import lazy_loader

# The names in __init__.pyi load on first use, since one brings scikit-learn, which is slow to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
