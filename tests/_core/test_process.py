import subprocess
import sys

import pytest

SCRIPT = """
import atexit, gc, sys
from figureground._core.process import tune_process
atexit.register(lambda: print(gc.get_freeze_count() > frozen))  # runs last
frozen = gc.get_freeze_count()
tune_process()
sys.modules[sys.argv[1]] = sys
"""


@pytest.mark.parametrize(("loaded", "is_skipped"), [("numba", True), ("torch", False)])
def test_the_last_collection_is_skipped_unless_torch_would_report_leaks(loaded, is_skipped):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, loaded], text=True)
    assert printed.strip() == str(is_skipped)
