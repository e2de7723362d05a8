"""Where PyTorch computes, in which precision, and on how many threads."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch


def best_device() -> torch.device:
    """A GPU, if PyTorch sees one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16() -> bool:
    """Whether the processor computes in bfloat16. Emulating it is far slower than not using it."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fast_precision() -> AbstractContextManager[object]:
    """Inside the block, products on the processor are in bfloat16, if it has that."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16())


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Inside the block, PyTorch uses `count` threads."""
    before = torch.get_num_threads()
    if before == count:  # setting it would empty PyTorch's cache of compiled convolutions
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
