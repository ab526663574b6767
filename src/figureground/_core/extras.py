"""The optional parts of an install."""

import shlex
import subprocess
import sys
from importlib.util import find_spec

from figureground._core.errors import UsageError

_MODULES = {
    "train": ["torch", "onnx", "onnxscript", "huggingface_hub", "safetensors", "transformers"],
    "cluster": ["distributed"],
}


def require_extra(extra: str, feature: str) -> None:
    """Refuse `feature` without its extra, and give the command that adds it to this very Python."""
    if all(map(find_spec, _MODULES[extra])):
        return
    installer = (
        [sys.executable, "-m", "pip", "install"]
        if find_spec("pip")
        else ["uv", "pip", "install", "--python", sys.executable]
    )
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    command = join([*installer, f"figureground[{extra}]"])
    raise UsageError(f"{feature} needs the {extra} extra; run: {command}")
