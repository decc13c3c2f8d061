import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real recordings, which are not part of the project."""
    folder = os.environ.get("FASTENT_TEST_DATA")
    if not folder:
        pytest.skip("FASTENT_TEST_DATA is not set")
    return Path(folder).resolve()
