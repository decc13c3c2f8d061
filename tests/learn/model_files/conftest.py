import pytest

import fastent as fe
from tests.learn.model_files.archives import unzip


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fastent"


@pytest.fixture
def members(model, path):
    fe.save_model(model, path)
    return unzip(path.read_bytes())
