import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.made import Project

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


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def _blas_as_in_the_command():
    """The command limits BLAS before NumPy loads; here NumPy is loaded already."""
    with threadpool_limits(1):
        yield
