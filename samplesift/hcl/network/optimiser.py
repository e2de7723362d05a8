"""Muon (Jordan and others, 2024) for convolutions: momentum, with every step made orthogonal.

PyTorch's own Muon takes only matrices, and computes in bfloat16 on any processor.
"""

from collections.abc import Iterable
from typing import Any

import torch

from samplesift.hcl.network.device import fast_precision

_MOMENTUM = 0.85
_POLYNOMIALS = (
    (4.0848, -6.8946, 2.9270),
    (3.7418, -5.5913, 2.3037),
    (3.4445, -4.7750, 2.0315),
    (2.8366, -3.0525, 1.2012),
)
"""Each maps a singular value s to a s + b s^3 + c s^5. Together they bring it close to 1."""


class Muon(torch.optim.Optimizer):
    """For filters that a batch normalisation follows. Their length then has no effect on the
    output, so it is held at 1, and `lr` alone says how far a step turns them."""

    def __init__(self, filters: Iterable[torch.Tensor], lr: float) -> None:
        super().__init__(filters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for filters in group["params"]:
                state = self.state[filters]
                velocity = state.setdefault("velocity", torch.zeros_like(filters))
                velocity.mul_(_MOMENTUM).add_(filters.grad)
                ahead = filters.grad.add(velocity, alpha=_MOMENTUM)  # Nesterov's form
                with fast_precision():
                    step = orthogonalised(ahead.flatten(1)).view(filters.shape)
                filters.mul_(len(filters) ** 0.5 / filters.norm()).sub_(step, alpha=group["lr"])


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with the same singular vectors, and singular values near 1 (Newton-Schulz)."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for a, b, c in _POLYNOMIALS:
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
