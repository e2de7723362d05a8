"""Which samples of a source are exported, and what has changed about them."""

from typing import NamedTuple

import numpy as np

from samplesift.data.source import Source
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.inputs.sources import Found


class Choice(NamedTuple):
    """Some samples of one source. Their labels are spelled as the input spells them."""

    settings: SourceSettings
    found: Found
    source: Source
    relabelled: np.ndarray
    """Which samples have another label than in the input."""
    weights: np.ndarray | None
