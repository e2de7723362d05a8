import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

DATA = Path(os.environ.get("SAMPLESIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    if not DATA.is_dir():
        pytest.skip("the real data is absent: point SAMPLESIFT_DATA at its folder")
    return DATA.resolve()


@pytest.fixture
def rng():
    return np.random.default_rng(0)
