import os
import pickle
import random
import tracemalloc

import numpy as np
import pytest

import fastent as fe

FRAMES = np.random.default_rng(0).normal(size=(2, 3, 2, 8)).astype(np.float32)
SETS = {("QPSK", -4): FRAMES[0], ("AM-DSB", np.int64(18)): np.asfortranarray(FRAMES[1])}


def python_2_pickle():
    """Protocol 0 as Python 2 wrote it, where an array's data is an escaped string."""
    entries = [
        f"(S'{label}'\nI{snr}\ntcnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\n"
        "tR(I1\n(I3\nI2\nI8\ntcnumpy\ndtype\n(S'f4'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntbI00\n"
        f"S{repr(frames.tobytes())[1:]}\ntbs"
        for (label, snr), frames in SETS.items()
    ]
    return f"(dp0\n{''.join(entries)}.".encode()


PICKLES = [python_2_pickle(), *(pickle.dumps(SETS, protocol) for protocol in range(6))]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "set.pkl").write_bytes(content)
        return fe.read(tmp_path / "set.pkl")

    return read


@pytest.mark.parametrize("content", PICKLES, ids=["python2", *map(str, range(6))])
def test_frames_labels_and_snr(read, content):
    recordings = read(content)
    assert [(list(one.labels), list(one.snr)) for one in recordings] == [
        (["AM-DSB"] * 3, [18] * 3),
        (["QPSK"] * 3, [-4] * 3),
    ]
    np.testing.assert_array_equal(recordings, FRAMES[::-1, :, 0] + 1j * FRAMES[::-1, :, 1])


@pytest.mark.parametrize("protocol", [0, 5])
def test_nothing_is_run(read, tmp_path, protocol):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(ValueError, match=r"asks to run '\w+ mkdir'"):
        read(pickle.dumps({("AM", 0): MakesFolder()}, protocol))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "value", [{}, [1], 5, {"a": 1}, {("AM", 0): np.zeros(4)}, {("AM", 0): "x"}]
)
def test_other_pickles_are_refused(read, value):
    with pytest.raises(ValueError, match="not a RadioML dictionary"):
        read(pickle.dumps(value))


@pytest.mark.filterwarnings("ignore:.*invalid (octal )?escape")
def test_fuzzed_pickles_give_frames_or_an_error_in_little_memory(read):
    generator = random.Random(0)
    costly = [
        b"Nr\xff\xff\xff\x7f.",  # a far memo slot
        b"\x8e" + (2**40).to_bytes(8, "little"),  # a terabyte of bytes
        b"})" + b"q\x00h\x00\x86" * 200 + b"Ns.",  # a key that takes 2**200 steps to hash
    ]
    outcomes = {"read": 0, "refused": 0}
    tracemalloc.start()
    for index in range(1000):
        content = bytearray(costly[index] if index < len(costly) else generator.choice(PICKLES))
        for _ in range(generator.randint(1, 3) * (index >= len(costly))):
            at = generator.randrange(len(content))
            content[at : at + generator.choice([1, 1, 1, 0, 9])] = generator.randbytes(1)
        try:
            assert all(one.samples.shape == one.shape for one in read(content))
            outcomes["read"] += 1
        except ValueError:
            outcomes["refused"] += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert min(outcomes.values()) > 50
    assert peak < 20e6
