"""Decoding many image files at once.

Pillow frees the GIL while it unpacks pixels, so threads suit large files. A small file is mostly
header, parsed in Python: two threads are slower than one. There, one thread decodes, and the others
hand their files to worker processes.
"""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from samplesift.data.decode import decode_all
from samplesift.data.files import File
from samplesift.errors import InputError
from samplesift.kernels import threads

Decoder = Callable[[list[File]], list[np.ndarray | InputError]]

_SMALL_FILE = 32 << 10
_WORTH_PROCESSES = 5000  # fewer are done before a process has started


def parallel_decoder(files: Sequence[File]) -> Decoder:
    """A `decode_all` for the current number of threads to call side by side."""
    if threads.count() == 1 or files[len(files) // 2].size() > _SMALL_FILE:
        return decode_all
    turn, warming = Lock(), None
    if len(files) >= _WORTH_PROCESSES:
        from joblib.externals.loky import get_reusable_executor

        workers = get_reusable_executor(threads.count() - 1, timeout=3)
        warming = workers.submit(decode_all, [files[0]])

    def decode(block: list[File]) -> list[np.ndarray | InputError]:
        if not turn.acquire(blocking=not (warming and warming.done())):
            return workers.submit(decode_all, block).result()
        try:
            return decode_all(block)
        finally:
            turn.release()

    return decode
