import numba
import numpy as np
import pytest

import fastent as fe
from fastent import jit
from tests.signals import assert_close, make

pytestmark = pytest.mark.filterwarnings("ignore::fastent.UndefinedFeatureWarning")


@pytest.mark.parametrize("name", jit.__all__)
def test_same_values_as_the_public_function(name):
    frames = [make("tied", length) for length in (100, 1000, 40_000)]
    for x in [*frames, np.ones(50), np.r_[np.nan, frames[0]]]:
        assert_close(getattr(jit, name)(x), getattr(fe, name)(x), 1e-12)
    with pytest.raises(ValueError, match="long enough"):
        getattr(jit, name)(np.ones(1))


def test_keywords_strides_and_integers_inside_compiled_code():
    @numba.njit
    def of_columns(table, m):
        return [jit.sample_entropy(column, m=m, delay=2, tolerance=1) for column in table.T]

    table = make("tied", 900).astype(np.int16).reshape(300, 3)
    assert of_columns(table, 3) == list(fe.sample_entropy(table, m=3, delay=2, tolerance=1, axis=0))
    with pytest.raises(ValueError, match="out of range"):
        of_columns(table, 0)
