"""Model files taken apart and put together again."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pytest

import fastent as fe

STATE = "classifier.skops"


def unzip(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(members, compression=0):
    file = io.BytesIO()
    with ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_manifest(members, **changes):
    return members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}


def trained(classifier, signals):
    if classifier == "xgboost":
        pytest.importorskip("xgboost")
    model = fe.ModulationRecognizer("radar7", classifier)
    return model.fit(signals[0].frames, signals[0].labels, np.arange(90) ** 2 // 200)
