"""The directions in which vectors vary most, in time linear in their width."""

import numpy as np

_ROUNDS = 3


def main_axes(centred: np.ndarray, count: int, seed: int) -> np.ndarray:
    """An orthonormal basis, (features, count), for about the first principal axes.

    It is found by subspace iteration in single precision.
    """
    from scipy.linalg import qr  # slow to import; NumPy's would work in double precision

    centred = centred.astype(np.float32, copy=False)
    axes = np.random.default_rng(seed).standard_normal((centred.shape[1], count), np.float32)
    for _ in range(_ROUNDS):
        axes = qr(centred.T @ (centred @ axes), mode="economic", check_finite=False)[0]
    return axes
