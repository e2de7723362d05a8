"""Speed and accuracy beside the peers. docs/results.md names each benchmark's command.

faiss brings an old OpenBLAS that picks a slow kernel on newer processors, and a machine may have
set a slow one for all. So before any BLAS loads, every one is told the best that the processor
runs. `harness.show` prints which ran.
"""

import os
from pathlib import Path

_INFO = Path("/proc/cpuinfo")
_FLAGS = set(_INFO.read_text().split()) if _INFO.exists() else set()

if "avx512bw" in _FLAGS and "NUMBA_CPU_NAME" not in os.environ:
    os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
elif "avx2" in _FLAGS:
    os.environ["OPENBLAS_CORETYPE"] = "Haswell"
os.environ.pop("OPENBLAS_L2_SIZE", None)
