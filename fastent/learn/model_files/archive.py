"""Model files: a zip of a JSON manifest, the training features and the fitted classifier.

The fitted state depends on scikit-learn's private attributes, so it may not outlive an upgrade.
The rest does not, and is enough to fit the classifier again.
"""

import io
import json
import os
import warnings
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from fastent._version import __version__
from fastent.core.framing import check_axis
from fastent.core.parsing import parse_features
from fastent.core.specs import Spec
from fastent.core.workers import check_jobs
from fastent.io.atomic import atomic_write
from fastent.learn import recipes
from fastent.learn.estimators import fingerprints
from fastent.learn.estimators.familiarity import Noise
from fastent.learn.estimators.intake import Intake
from fastent.learn.estimators.layout import Bank, Layout
from fastent.learn.estimators.recognizer import ModulationRecognizer
from fastent.learn.model_files.state import dump_state, load_state, open_archive

FORMAT = "fastent-model"
FORMAT_VERSION = 2
_MANIFEST, _STATE = "manifest.json", "classifier.skops"
# Arrays that a model may lack, with a value for each training row.
_OF_ROWS = ("groups", "weights", "prints")
# Below this, the default box sizes are too few to be taken unasked.
_DFA_SAMPLES = 83
_MOST_GROUPS = 2**28
_PROBE_ROWS = 64
_PROBE_TOLERANCE = 1e-6


class ModelRefitWarning(UserWarning):
    """A model's classifier was fitted again from the training features in its file."""


def save_model(model: ModulationRecognizer, path: str | os.PathLike[str]) -> None:
    """Write a fitted recogniser to `path`, which changes only once the file is complete.

    The file holds the features of the training frames, but no samples.
    """
    if not isinstance(model, ModulationRecognizer):
        raise ValueError(f"a model file holds a ModulationRecognizer; got {type(model).__name__}")
    check_is_fitted(model, "classifier_")
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": {"fastent": __version__, "scikit-learn": sklearn.__version__},
        "settings": {
            "features": model.features if isinstance(model.features, str) else model.features_,
            "rate": model.rate_,
            "channels": None if model.channels is None else model.channels_,
            "iq_axis": model.iq_axis,
            "n_jobs": model.n_jobs,
        },
        "banks": [
            {
                "channels": bank.channels,
                "window": bank.length,
                "is_complex": bank.is_complex,
                "rate": bank.rate,
                "features": plan.parameters,
            }
            for bank, plan in zip(model.layout_.banks, model.layout_.plans, strict=True)
        ],
        "intake": model.intake_._asdict(),
        "columns": model.feature_names_,
        "classes": model.classes_,
        "classifier": recipes.recipe_of(model.classifier_),
    }
    probes = _probe_rows(model.training_table_)
    arrays = {
        "table": model.training_table_,
        "codes": model.training_codes_,
        "probes": probes,
        "answers": model.table_probabilities(probes),
        "noise": model.noise_.table,
    }
    optional = model.training_groups_, model.training_weights_, model.training_prints_
    arrays |= {k: array for k, array in zip(_OF_ROWS, optional, strict=True) if array is not None}
    state = dump_state(model.classifier_)
    with atomic_write(path) as partial, ZipFile(partial, "w") as archive:
        archive.writestr(_MANIFEST, _to_json(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        archive.writestr(_STATE, state)


def load_model(path: str | os.PathLike[str]) -> ModulationRecognizer:
    """Read a file from `save_model`. Nothing in the file is run as code.

    The classifier must give its stored answers for some probe rows. If it does not, or this
    scikit-learn cannot load it, it is fitted again with a `ModelRefitWarning`.

    Raises
    ------
    ValueError
        For a damaged file, one that is no fastent model, or one of a newer format.
    """
    with Path(path).open("rb") as file:
        try:
            return _read(open_archive(file, os.fstat(file.fileno()).st_size), path)
        except (ModuleNotFoundError, Warning):
            raise
        except Exception as error:  # each library that parses a damaged part has its own errors
            raise ValueError(
                f"{path} cannot be read as a fastent model: {_reason(error)}"
            ) from error


def _read(archive: ZipFile, path: object) -> ModulationRecognizer:
    manifest = json.loads(archive.read(_MANIFEST)) if _MANIFEST in archive.namelist() else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError("it is some other zip file")
    if manifest["format_version"] == 1:
        manifest = _from_version_1(manifest)
    elif manifest["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"its format version is {manifest['format_version']!r} and this release reads up to "
            f"{FORMAT_VERSION}; a newer file needs a newer fastent"
        )
    arrays = {
        name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    model, state = _without_classifier(manifest, arrays), archive.read(_STATE)
    try:
        model.classifier_ = load_state(state)
        answers = model.table_probabilities(arrays["probes"])
        if not np.allclose(answers, arrays["answers"], rtol=0, atol=_PROBE_TOLERANCE):
            raise ValueError("it answers differently")
    except Exception as error:  # whatever another scikit-learn makes of this one's attributes
        model.fit_table(
            arrays["table"], model.classes_[arrays["codes"]], *map(arrays.get, _OF_ROWS)
        )
        theirs = manifest.get("written_by", {}).get("scikit-learn", sklearn.__version__)
        is_same = theirs == sklearn.__version__
        cause = _reason(error) if is_same else f"it is from scikit-learn {theirs!s:.20}"
        warnings.warn(
            f"the classifier in {path} was fitted again from its training features, because the "
            f"stored one is unusable here ({cause}); save the model again to skip this",
            ModelRefitWarning,
            stacklevel=3,
        )
    return model


def _from_version_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Such a model took each channel alone, labelled every frame, and may have been gated."""
    bank = {name: manifest[name] for name in ("window", "is_complex", "features")}
    return manifest | {
        "banks": [bank | {"channels": ["0"], "rate": manifest["settings"]["rate"]}],
        "intake": {"gate": True if bank["is_complex"] else None, "refuses": False},
    }


def _without_classifier(
    manifest: dict[str, Any], arrays: dict[str, NDArray]
) -> ModulationRecognizer:
    model = ModulationRecognizer(
        classifier=recipes.build(manifest["classifier"]), random_state=0, **manifest["settings"]
    )
    check_jobs(model.n_jobs)
    if model.iq_axis is not None:
        check_axis("iq_axis", model.iq_axis, (1, 2, 1))
    model.use_layout(Layout(tuple(map(_bank, manifest["banks"]))))
    model.intake_ = Intake(**manifest["intake"])
    if not set(model.intake_) <= {True, False, None}:
        raise ValueError("it does not say how its frames were taken")
    if _stems(model.feature_names_) != _stems(manifest["columns"]):
        raise ValueError("its features are not those that this release computes")

    classes, table, codes = np.array(manifest["classes"]), arrays["table"], arrays["codes"]
    if (
        table.dtype != np.float64
        or table.shape != (len(codes), len(model.feature_names_))
        or not np.array_equal(np.unique(classes), classes)
        or not np.array_equal(np.unique(codes), np.arange(len(classes)))
        or not _suit_table(arrays, table)
    ):
        raise ValueError("its training table does not match its manifest")
    model.classes_ = classes
    model.noise_ = Noise(model.layout_, model.n_jobs, arrays.get("noise"))
    model.use_table(table, codes, *map(arrays.get, _OF_ROWS))
    return model


def _suit_table(arrays: dict[str, NDArray], table: NDArray) -> bool:
    groups, weights, prints = map(arrays.get, _OF_ROWS)
    rows = len(table)
    noise = arrays.get("noise", table)
    checks = [noise.dtype == table.dtype, noise.shape[1:] == table.shape[1:]]
    if groups is not None:
        checks += [groups.shape == (rows,), groups.dtype.kind == "i", groups.min() >= 0]
        checks.append(groups.max() < _MOST_GROUPS)
    if weights is not None:
        checks += [weights.shape == (rows,), 0 < weights.min() <= weights.max() < np.inf]
    if prints is not None:
        checks += [prints.shape == (rows, fingerprints.WIDTH), prints.dtype == np.uint64]
    return all(checks)


def _bank(stored: dict[str, Any]) -> Bank:
    rate = stored["rate"]
    real_samples = stored["window"] - bool(stored["is_complex"])
    features = stored["features"].items()
    specs = tuple(_as_stored(text, own, rate, real_samples) for text, own in features)
    channels = tuple(map(str, stored["channels"]))
    return Bank(channels, stored["window"], bool(stored["is_complex"]), rate, specs)


def _as_stored(text: str, stored: dict[str, Any], rate: float | None, samples: int) -> Spec:
    """With the stored parameters spelled out where this release has other defaults."""
    (spec,) = parse_features(text)
    is_old_dfa = spec.feature.name == "detrended_fluctuation" and "scales" not in stored
    if is_old_dfa and samples < _DFA_SAMPLES:
        spec = spec.with_parameters(scales="few")
    current = json.loads(_to_json(spec.at_rate(rate).parameters))
    rivals = (spec.base or spec).feature.rules["exclusive"]
    unused = rivals if spec.given.keys() & rivals else ()
    changed = {
        name: value
        for name, value in stored.items()
        if name not in unused and value is not None and value != current.get(name)
    }
    return spec.with_parameters(**changed)


def _stems(columns: list[str]) -> list[str]:
    return [name.partition(":")[0] for name in columns]


def _probe_rows(table: NDArray) -> NDArray:
    """Training rows, and blends of two, on which most classifiers are less than certain."""
    first, second = table[np.random.default_rng(0).integers(len(table), size=(2, _PROBE_ROWS // 2))]
    both_finite = np.isfinite(first) & np.isfinite(second)
    return np.vstack([first, (first + np.where(both_finite, second, first)) / 2])


def _to_json(value: Any) -> str:
    return json.dumps(value, indent=1, default=lambda array: array.tolist())


def _reason(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it is damaged and lacks {error}"[:200]
    text = str(error).strip().partition("\n")[0][:200] or type(error).__name__
    return text if type(error) is ValueError else f"it is damaged or foreign: {text}"
