import os
import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from figureground._core.jit import kernel

@kernel
def roots(values):
    return np.sqrt(values)

print(roots(np.array([9.0])), sum(roots.stats.cache_hits.values()), "scipy.linalg" in sys.modules)
"""


def test_a_second_run_loads_its_kernel_without_the_compiler_s_imports(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (
        subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment).split()
        for _ in range(2)
    )
    assert first[:2] == [b"[3.]", b"0"]
    assert second == [b"[3.]", b"1", b"False"]
