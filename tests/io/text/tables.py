"""Small tables whose numbers are known."""

import numpy as np

A = [1.5, -2.25, 0.125, 4.0, -5.5]
B = [10.5, 8.75, -30.0, 0.5, 2.5]
NAN = float("nan")
NOISE = np.random.default_rng(0).normal(size=(200, 3)).round(3)


def table(separator=",", decimal=".", end="\n", cell="{}"):
    rows = (
        separator.join(cell.format(v).replace(".", decimal) for v in row)
        for row in zip(A, B, strict=True)
    )
    return end.join(rows) + end


def rows(form):
    return "".join(form.format(*row, k=k, t=k / 2, n=k % 64) + "\n" for k, row in enumerate(NOISE))


def assert_channels(recordings, expected):
    assert [recording.name for recording in recordings] == list(expected)
    for recording, values in zip(recordings, expected.values(), strict=True):
        np.testing.assert_array_equal(recording.samples, values)
