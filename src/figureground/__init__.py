"""Separate people from the background of ordinary footage.

Each file-to-file job is one call from here; the subpackages work on arrays.
"""

import os

import lazy_loader

# Unless told so before it loads, ONNX Runtime reports to its maker on every model that it runs.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
# The names in __init__.pyi load on first use, so that `--help` imports nothing heavy.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name.lower() not in ("adapt", "adaptation")]  # need PyTorch
