"""The network in PyTorch: as it is trained, and as it recognises."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from samplesift.hcl.network.device import best_device, fast_precision, torch_threads
from samplesift.hcl.network.maps import DIRECTIONS
from samplesift.hcl.network.weights import POOLED, TAPS, Weights
from samplesift.kernels import threads

_WIDTHS = (1, 2, 2, 4, 4)
_TYPICAL_LEVEL = 32  # of a map's bytes, and about their spread too
_MAPS_AT_ONCE = 64  # their activations stay in the processor's cache


class TrainableNetwork(nn.Module):
    """The layers of `Weights`, with batch normalisation. The first has `width` channels.

    The first weights come from the caller's generator and never from PyTorch's global one, so
    that networks on different threads leave one another, and the user's own, alone.
    """

    def __init__(self, width: int, classes: int, rng: np.random.Generator) -> None:
        super().__init__()
        channels = [DIRECTIONS, *(width * times for times in _WIDTHS)]
        self.filters = nn.ParameterList(
            _random(rng, after, before, TAPS, TAPS) for before, after in pairwise(channels)
        )
        self.norms: Any = nn.ModuleList(map(nn.BatchNorm2d, channels[1:]))
        self.output = _random(rng, classes, channels[-1])
        self.output_bias = nn.Parameter(torch.zeros(classes))
        self.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, maps: np.ndarray) -> torch.Tensor:
        """The log-odds of each class."""
        signal = _as_input(maps, self.output.device)
        for filters, norm, pooled in zip(self.filters, self.norms, POOLED, strict=True):
            signal = functional.conv2d(signal, filters, padding=1)
            if pooled:  # first, which leaves the normalisation a quarter of the work
                signal = functional.max_pool2d(signal, 2)
            signal = norm(signal).relu_()
        return functional.linear(signal.mean((2, 3)), self.output, self.output_bias)

    @torch.no_grad()
    def folded(self) -> Weights:
        """The same function as plain arrays."""
        tensors = []
        for filters, norm in zip(self.filters, self.norms, strict=True):
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            tensors += [filters * gain.view(-1, 1, 1, 1), norm.bias - gain * norm.running_mean]
        tensors += [self.output, self.output_bias]
        return Weights(*(np.array(tensor.numpy(force=True), order="C") for tensor in tensors))

    @torch.no_grad()
    def keep_gains_positive(self) -> None:
        """Only a positive gain can be moved from after the max pooling to before it."""
        for norm in self.norms:
            norm.weight.clamp_(min=0)


class TrainedNetwork:
    """Stored weights, ready to run."""

    def __init__(self, weights: Weights) -> None:
        self._device = best_device()
        tensors = [torch.tensor(part, device=self._device) for part in weights.to_arrays().values()]
        *convolutions, self._output = zip(tensors[::2], tensors[1::2], strict=True)
        self._convolutions = [
            (filters.to(memory_format=torch.channels_last), bias) for filters, bias in convolutions
        ]

    def log_probabilities(self, maps: np.ndarray) -> np.ndarray:
        """(samples, classes), on one thread: callers share blocks of samples among theirs."""
        with torch_threads(1), torch.no_grad(), fast_precision():
            batches = threads.blocks(len(maps), _MAPS_AT_ONCE)
            log_odds = torch.cat([self._log_odds(maps[batch]) for batch in batches])
            return log_odds.float().log_softmax(1).numpy(force=True)

    def _log_odds(self, maps: np.ndarray) -> torch.Tensor:
        signal = _as_input(maps, self._device)
        for (filters, bias), pooled in zip(self._convolutions, POOLED, strict=True):
            signal = functional.conv2d(signal, filters, bias, padding=1)
            if pooled:  # max_pool2d is slower, since it also notes where each maximum was
                signal = torch.maximum(signal[:, :, ::2], signal[:, :, 1::2])
                signal = torch.maximum(signal[..., ::2], signal[..., 1::2])
            signal = signal.relu_()
        return functional.linear(signal.mean((2, 3)), *self._output)


def _random(rng: np.random.Generator, *shape: int) -> nn.Parameter:
    """PyTorch's usual first weights."""
    limit = np.prod(shape[1:]) ** -0.5
    return nn.Parameter(torch.from_numpy(rng.uniform(-limit, limit, shape).astype(np.float32)))


def _as_input(maps: np.ndarray, device: torch.device) -> torch.Tensor:
    levels = torch.from_numpy(maps).to(device).float()
    return levels.div_(_TYPICAL_LEVEL).sub_(1).permute(0, 3, 1, 2)
