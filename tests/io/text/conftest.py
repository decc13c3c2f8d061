import pytest

import fastent as fe


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode(encoding))
        return fe.read(path, **options)

    return read
