"""Compiling ahead of time."""

import os
import subprocess
import sys
from contextlib import nullcontext

import numba
import numpy as np
import pytest

from fastent.cli import main
from fastent.core import companion, warmup
from fastent.core.parsing import parse_features
from fastent.core.plan import Plan
from fastent.core.registry import FEATURES


def test_every_feature_is_run_on_some_frames(monkeypatch):
    monkeypatch.setattr(warmup.Plan, "run", lambda *frames, n_jobs: None)
    specs = parse_features([name for name, feature in FEATURES.items() if feature.is_ours])
    assert warmup.compile_specs(specs) == list(specs)


def test_another_process_leaves_its_kernels_in_the_cache(tmp_path):
    """The first process is held back until all the work is claimed, so it only loads."""
    code = """if True:
        import pathlib, time
        from fastent.core import warmup
        claims = warmup._claims

        def late(folder, count):
            while not pathlib.Path(folder, str(count - 1)).exists():
                time.sleep(0.05)
            yield from claims(folder, count)

        warmup._claims = late
        warmup.warmup("zero_crossings,petrosian_fd", n_jobs=2)
        from fastent.kernels.support.levels import measure_levels
        print(sum(measure_levels.stats.cache_hits.values()), len(measure_levels.stats.cache_misses))
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).split() == [
        b"1",
        b"0",
    ]


@pytest.fixture
def orders(monkeypatch):
    """Those of the processes that would have been started."""
    given = []
    monkeypatch.setattr(
        companion, "compiling_process", lambda order: nullcontext(given.append(order))
    )
    return given


def compile_a_kernel(*arguments):
    def one():
        return 1

    one.__module__ = "fastent.kernels.new"
    return numba.njit(one)()


@pytest.mark.parametrize(
    ("features", "n_jobs", "is_cold", "count"),
    [("radar7", 2, True, 1), ("radar7", 2, False, 0), ("radar7", 1, True, 0), ("std", 2, True, 0)],
)
def test_only_a_cold_set_on_several_cores_gets_a_companion(
    orders, features, n_jobs, is_cold, count
):
    x = np.random.default_rng(0).normal(size=300)
    Plan(features, length=300, is_complex=False).run(x, n_jobs=1)
    plan = Plan(features, length=300, is_complex=False)
    for _ in range(2):
        plan.run(x, n_jobs=n_jobs, advance=compile_a_kernel if is_cold else None)
    assert [order["features"][0] for order in orders] == ["hjorth_complexity"] * count


def test_a_companion_fills_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    order = {"features": ["zero_crossings"], "length": 10**8, "is_complex": False}
    with companion.compiling_process(order) as process:
        assert process.wait() == 0
    assert list(tmp_path.rglob("hjorth.zero_crossings*.nbc"))


def test_an_application_that_embeds_python_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/viewer/viewer")
    monkeypatch.delattr(subprocess, "Popen")
    with companion.compiling_process({}) as process:
        assert process is None


@pytest.mark.parametrize(
    ("features", "status", "words"), [("hjorth_activity", 0, "ready"), ("radar8", 1, "radar7")]
)
def test_the_command(capsys, features, status, words):
    assert main(["warmup", features]) == status
    assert words in capsys.readouterr().err
