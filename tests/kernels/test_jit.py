import subprocess
import sys

import pytest

RUN = "from samplesift.hcl.bitmaps import _new_length; print(_new_length(9, 9))"


@pytest.mark.parametrize(
    "change",
    [
        "import sys; sys.modules['samplesift.kernels.disk_cache'] = None",
        "import numba.core.caching as c; del c.Cache._load_overload",
        "import numba.core.caching as c; del c.Cache._index_key",
    ],
)
def test_kernels_still_run_when_numba_changes_its_private_names(change):
    assert subprocess.check_output([sys.executable, "-c", f"{change}; {RUN}"]).strip() == b"64"
