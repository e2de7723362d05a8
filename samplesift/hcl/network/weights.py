"""A trained network as plain arrays, with its batch normalisations folded into its weights."""

from dataclasses import dataclass

import numpy as np

from samplesift.data.stored_arrays import Arrays, array
from samplesift.hcl.network.maps import DIRECTIONS

TAPS = 3
POOLED = (True, False, True, False, False)
"""Whether 2 x 2 max pooling follows each of the convolutions."""


@dataclass(frozen=True)
class Weights(Arrays):
    """Five convolutions with ReLU, the mean over all cells, and a dense layer."""

    filters_1: np.ndarray = array("f4", "channels_1", "directions", "taps", "taps")
    bias_1: np.ndarray = array("f4", "channels_1")
    filters_2: np.ndarray = array("f4", "channels_2", "channels_1", "taps", "taps")
    bias_2: np.ndarray = array("f4", "channels_2")
    filters_3: np.ndarray = array("f4", "channels_3", "channels_2", "taps", "taps")
    bias_3: np.ndarray = array("f4", "channels_3")
    filters_4: np.ndarray = array("f4", "channels_4", "channels_3", "taps", "taps")
    bias_4: np.ndarray = array("f4", "channels_4")
    filters_5: np.ndarray = array("f4", "channels_5", "channels_4", "taps", "taps")
    bias_5: np.ndarray = array("f4", "channels_5")
    output: np.ndarray = array("f4", "classes", "channels_5")
    output_bias: np.ndarray = array("f4", "classes")

    def is_sound(self, sizes: dict[str, int]) -> bool:
        is_filled = all(part.size for part in self.to_arrays().values())
        return is_filled and (sizes["directions"], sizes["taps"]) == (DIRECTIONS, TAPS)
