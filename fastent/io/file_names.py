"""What a file's name tells: its format, and for a capture its sampling rate and tuning."""

import re
from pathlib import Path

from fastent.core.errors import UnknownNameError, import_extra
from fastent.io.formats.raw import SAMPLE_TYPE
from fastent.io.options import Reading

# Each format's module and function, which are imported when a file needs them.
READERS = {
    "npy": ("numpy_files", "read_npy"),
    "npz": ("numpy_files", "read_npz"),
    "mat": ("matlab", "read_matlab"),
    "hdf5": ("hdf5", "read_hdf5"),
    "audio": ("audio", "read_audio"),
    "edf": ("edf", "read_edf"),
    "sigmf": ("sigmf", "read_sigmf"),
    "radioml": ("radioml", "read_radioml"),
    "text": ("text.table", "read_text"),
    "brainvision": ("mne_files", "read_brainvision"),
    "eeglab": ("mne_files", "read_eeglab"),
    "fif": ("mne_files", "read_fif"),
    "wfdb": ("wfdb_records", "read_wfdb"),
    "tdms": ("tdms", "read_tdms"),
    "parquet": ("parquet", "read_parquet"),
    "excel": ("excel", "read_excel"),
}
RAW_READER = ("raw", "read_raw")
# The library that a format needs, and the extra that installs it.
_EXTRAS = {
    **dict.fromkeys(["brainvision", "eeglab", "fif"], ("mne", "mne")),
    "wfdb": ("wfdb", "wfdb"),
    "tdms": ("nptdms", "tdms"),
    "parquet": ("pyarrow.parquet", "parquet"),
    "excel": ("python_calamine", "excel"),
}

_OTHER_NAMES = {
    "hdf5": "h5 hdf he5",
    "audio": "wav wave flac w64 aif aiff aifc",
    "edf": "bdf",
    "sigmf": "sigmf-meta sigmf-data sigmf.gz sigmf.xz sigmf.zip",
    "radioml": "pkl pickle",
    "text": "txt csv tsv tab asc prn",
    "brainvision": "vhdr",
    "eeglab": "set",
    "fif": "fif.gz",
    "wfdb": "hea",
    "parquet": "pq",
    "excel": "xlsx xlsm xlsb xls ods",
    "cu8": "complex16u uc8",
    "cs8": "complex16s sc8",
    "cu16": "complex32u",
    "cs16": "complex32s sc16",
    "cf32": "complex cfile fc32",
    "cf64": "fc64",
    "rf32": "f32",
    "rs16": "s16",
}
_FORMATS = {name: known for known, names in _OTHER_NAMES.items() for name in names.split()}
# Samples of some kind, but the extension does not say which.
UNTOLD = {".bin", ".dat", ".data", ".iq", ".raw"}

_TYPE_IN_NAME = re.compile(r"(?<![a-z\d])(c[fisu]\d+(_[lb]e)?|[fs]c\d+)(?![a-z\d])")
_GQRX = re.compile(r"gqrx_\d{8}_\d{6}_(?P<centre>\d+)_(?P<rate>\d+)_fc")
# As rtl_433 reads names: 250k and 2.4Msps are rates, and 433.92M is the frequency.
_RATE_IN_NAME = re.compile(r"(?<![a-z\d.,])(\d+(?:[.,]\d+)?)(k|[kmg]?sps)(?![a-z\d])")
# After a frequency, an underscore is a decimal point: 433_92MHz-2_4MSps.
_UNDERSCORED = re.compile(r"(hz-\d+)_(?=\d+[kmg]?sps)")
# Elsewhere it may as well follow the number of a take.
_DOUBTFUL = re.compile(r"(?<![a-z\d.])\d{1,3}_(\d+[mg]|\d\d?k)sps")
# A bare M must be a capital, since 70cm and 10m are bands.
_FREQUENCY_IN_NAME = re.compile(
    r"(?<![a-zA-Z\d.,])(?P<before>[1-9]\d{0,3}_)?(?P<number>\d+(?:[.,]\d+)?)"
    r"(?P<unit>M|(?i:[kmg]?hz))(?![a-zA-Z\d])(?P<before_rate>-[\d_]+(?i:[kmg]?sps))?"
)


def _known(name: str) -> str | None:
    return name if name in READERS or SAMPLE_TYPE.fullmatch(name) else _FORMATS.get(name)


def check_format(name: str) -> str:
    """The format that a value of `format`, or an extension, stands for."""
    if known := _known(name.lower().lstrip(".")):
        return known
    raise UnknownNameError("format", name, [*READERS, "cu8", "cs8", "cs16", "cf32", "cf64"])


def check_extra(kind: str | None) -> None:
    """Raise an ImportError that says how to install the library of a format that lacks it."""
    if kind in _EXTRAS:
        import_extra(*_EXTRAS[kind])


def told_format(path: Path) -> str | None:
    stem, dot, extension = path.name.lower().rpartition(".")
    if not dot:
        return None
    if extension == "rf64" and path.is_file():  # both a container and a type of raw samples
        with path.open("rb") as file:
            return "audio" if file.read(12)[8:] == b"WAVE" else extension
    if dot + extension not in UNTOLD:
        return _known(extension) or _FORMATS.get(f"{stem.rpartition('.')[2]}.{extension}")
    if _GQRX.match(stem):
        return "cf32"
    return next(filter(None, (_known(match[0]) for match in _TYPE_IN_NAME.finditer(stem))), None)


def told_rate(reading: Reading) -> float | None:
    """The rate in the name of a raw capture. A bare 250k is one only beside I/Q."""
    stem = _UNDERSCORED.sub(r"\1.", reading.path.stem.lower())
    if match := _GQRX.match(stem):
        return reading.inferred_rate({"its name": float(match["rate"])})
    found = _RATE_IN_NAME.findall(stem)
    explicit = [(number, unit) for number, unit in found if unit != "k"]
    rates = {
        float(f"{number.replace(',', '.')}e{3 * 'skmg'.index(unit[0])}")
        for number, unit in (explicit or (found if reading.format[0] == "c" else []))
    }
    if len(rates) > 1 or _DOUBTFUL.search(stem):
        reading.notes.append("the rate in its name can be read two ways, so none was; see `rate=`")
        return None
    return reading.inferred_rate({"its name": rates.pop()}) if rates else None


def told_frequencies(path: Path, rate: float) -> set[float]:
    """The centres that a capture's name may give, as rtl_433, Gqrx, SDR# and URH write them.

    What is not well above the sampling rate is that rate itself, or a bandwidth.
    """
    if match := _GQRX.match(path.stem.lower()):
        return {float(match["centre"])} - {0.0}
    found = set()
    for match in _FREQUENCY_IN_NAME.finditer(path.stem):
        exponent = 3 * "hkmg".index(match["unit"][0].lower())
        readings = [match["number"].replace(",", ".")]
        if match["before"] and match["number"].isdigit() and exponent > 3:
            readings.append(match["before"].replace("_", ".") + match["number"])
        centres = [float(f"{number}e{exponent}") for number in readings]
        if match["before_rate"]:  # URH, whose decimal point is an underscore
            return {centres[-1]}
        found.update(centres)
    return {centre for centre in found if centre > 1.5 * rate}
