"""The network that anyone would write first: six convolutions on 64 x 64 pixels.

It gets the same care as ours: our cropped canvases, fresh distortions from our kernel, batch
normalisation, label smoothing, channels last, and bfloat16 where the processor has it.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from samplesift.data.samples import Scans
from samplesift.hcl.canvas import to_canvas
from samplesift.hcl.distortion import distort
from samplesift.hcl.network.device import fast_precision

BATCH = 32
PEAK_RATE = 3e-3


def fit(
    images: np.ndarray, labels: np.ndarray, epochs: int, seed: int = 0
) -> Callable[[np.ndarray], np.ndarray]:
    """Train by AdamW over one cycle. Returns the function from images to labels."""
    torch.manual_seed(seed)
    rng, canvases = np.random.default_rng(seed), to_canvas(Scans.of(images), margin=1)
    network = _layers(labels.max() + 1)
    batches = max(len(labels) // BATCH, 1)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    cycle = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, PEAK_RATE, total_steps=epochs * batches, pct_start=0.2, anneal_strategy="linear"
    )
    for _ in range(epochs):
        for rows in np.array_split(rng.permutation(len(labels)), batches):
            pixels = canvases[rows]
            pixels[BATCH // 4 :] = distort(pixels[BATCH // 4 :], rng)
            loss = nn.functional.cross_entropy(
                _scores(network, pixels), torch.from_numpy(labels[rows]), label_smoothing=0.1
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            cycle.step()
    return predictor(network)


def predictor(network: nn.Sequential) -> Callable[[np.ndarray], np.ndarray]:
    """Recognition at its fastest: the normalisations folded away, and small batches."""
    layers = list(network.eval())
    for at, layer in enumerate(layers):
        if isinstance(layer, nn.BatchNorm2d):
            layers[at - 1 : at + 1] = (
                nn.utils.fuse_conv_bn_eval(layers[at - 1], layer),
                nn.Identity(),
            )
    folded = nn.Sequential(*layers).to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def predict(images: np.ndarray) -> np.ndarray:
        canvases = to_canvas(Scans.of(images), margin=1)
        batches = np.array_split(canvases, max(len(canvases) // BATCH, 1))
        return np.concatenate([_scores(folded, batch).argmax(1).numpy() for batch in batches])

    return predict


def _layers(classes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, width in ((1, 32), (32, 64), (64, 128)):
        for inputs in (before, width):
            convolution = nn.Conv2d(inputs, width, 3, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        layers.append(nn.MaxPool2d(2))
    head = [nn.Linear(128 * 8 * 8, 256, bias=False), nn.BatchNorm1d(256), nn.ReLU(inplace=True)]
    network = nn.Sequential(*layers, nn.Flatten(), *head, nn.Linear(256, classes))
    return network.to(memory_format=torch.channels_last)


def _scores(network: nn.Module, canvases: np.ndarray) -> torch.Tensor:
    pixels = (torch.from_numpy(canvases)[:, None] / 255).to(memory_format=torch.channels_last)
    with fast_precision():
        return network(pixels).float()
