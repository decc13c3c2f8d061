"""A chunk of frames as features see it, with the intermediates that they share."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.workers import INLINE, Workers
from fastent.kernels.support import levels as kernels

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Suffixes of the two real views of complex frames.
VIEWS = ("magnitude", "frequency")


def shared(
    function: Callable[Concatenate["Signal", Arguments], Result],
) -> Callable[Concatenate["Signal", Arguments], Result]:
    """Compute an intermediate once a chunk for each set of positional arguments.

    Its users must not write to the result.
    """

    @functools.wraps(function)
    def remembered(x: "Signal", /, *arguments: Any) -> Result:
        key = (function, arguments)
        try:
            known = key in x.memo
        except TypeError:  # an array with a value for each frame, which only one feature has
            return function(x, *arguments)  # type: ignore[call-arg]
        if not known:
            x.memo[key] = function(x, *arguments)  # type: ignore[call-arg]
        return x.memo[key]

    return remembered  # type: ignore[return-value]


class Signal:
    """Some frames of one signal, as a feature gets them. None of them has a missing sample,
    unless the feature has the rule `skip`.

    Attributes
    ----------
    samples : ndarray, (frames, length)
        Float64 or complex128, and C-contiguous.
    standardized : ndarray, (frames, length)
        Real frames at zero mean and unit standard deviation, and complex ones at unit RMS.
        A constant frame is all zeros.
    sd : ndarray, (frames,)
        Each frame's standard deviation, or its RMS if it is complex.
    length : int
    is_complex : bool
    """

    __slots__ = (
        "has_gaps",
        "is_flawed",
        "levels",
        "measured",
        "memo",
        "rows",
        "samples",
        "ties",
        "workers",
    )

    def __init__(
        self,
        samples: np.ndarray,
        workers: Workers = INLINE,
        rows: int | np.ndarray = 0,
        ties: float = 0.0,
        levels: np.ndarray | None = None,
        may_be_flawed: bool = True,
        skips: bool = False,
    ) -> None:
        self.samples = samples
        #: For a feature that splits the work on one long frame.
        self.workers = workers
        #: The place of each frame in the caller's batch, or that of the first of a run.
        self.rows = rows
        #: Samples that differ by at most this share of the peak count as equal. It is above zero
        #: where the samples were computed, so that rounding may have parted equal values.
        self.ties = ties
        self.memo: dict[Hashable, Any] = {}
        if levels is not None:
            flaws = may_be_flawed and kernels.count_flawed(levels)
        else:
            levels = np.empty((len(samples), kernels.COLUMNS))
            flaws = self._measure_present(levels) if skips else self._measure(levels, None)
        #: A row for each frame, as in `kernels.support.levels`.
        self.levels = levels
        #: The length of the frames that the levels were measured on.
        self.measured = samples.shape[1]
        #: Whether any frame may hold NaN, with the levels of its other samples.
        self.has_gaps = skips and bool(levels[:, kernels.MISSING].any())
        #: Whether any frame is constant, or has no levels for lack of samples.
        self.is_flawed = flaws > 0

    def _measure(self, levels: np.ndarray, skips: bool | None) -> int:
        if self.samples.dtype.kind == "c":
            return kernels.measure_levels(self.samples.view(np.float64), 2, levels, skips)
        return kernels.measure_levels(self.samples, 1, levels, skips)

    def _measure_present(self, levels: np.ndarray) -> int:
        """Kernels know a missing sample as NaN, in both parts if it is complex."""
        if not self.is_complex:
            flaws = self._measure(levels, True)
            if not (flaws and np.isinf(levels[:, kernels.PEAK]).any()):
                return flaws
        gap = complex(np.nan, np.nan) if self.is_complex else np.nan
        self.samples = np.where(np.isfinite(self.samples), self.samples, gap)
        return self._measure(levels, True)

    @property
    def length(self) -> int:
        return self.samples.shape[1]

    @property
    def is_complex(self) -> bool:
        return self.samples.dtype.kind == "c"

    @property
    def components(self) -> int:
        """How many floats a sample is."""
        return self.samples.itemsize // 8

    @property
    def sd(self) -> np.ndarray:
        return kernels.sd_times(self.levels, 1.0)

    @property
    def present(self) -> np.ndarray:
        """How many samples each frame's levels were measured on."""
        return self.measured - self.levels[:, kernels.MISSING]

    @property
    @shared
    def standardized(self) -> np.ndarray:
        floats = kernels.standardize(self.samples.view(np.float64), self.levels)
        return floats.view(self.samples.dtype)

    def sd_times(self, factor: float) -> np.ndarray:
        """As ``factor * sd``, but quicker and without a warning of overflow."""
        return kernels.sd_times(self.levels, factor)

    def per_frame(self, parameter: ArrayLike) -> np.ndarray:
        """These frames' values of a parameter that has one value, or one for each in the batch."""
        if not isinstance(parameter, np.ndarray):
            return np.full(len(self.samples), parameter)
        values = parameter[self._places()]
        if np.isnan(values).any():
            raise ValueError("a parameter may be NaN only for a frame that has no value anyway")
        return values

    def _places(self) -> np.ndarray:
        if isinstance(self.rows, int):
            return np.arange(self.rows, self.rows + len(self.samples))
        return self.rows

    def _like(self, samples: np.ndarray, rows: int | np.ndarray, levels: np.ndarray) -> "Signal":
        other = Signal(samples, self.workers, rows, self.ties, levels, self.is_flawed)
        other.measured = self.measured
        other.has_gaps = self.has_gaps and bool(levels[:, kernels.MISSING].any())
        return other

    def where(self, kept: np.ndarray) -> "Signal":
        """The frames that a mask selects. Features that ask for the same ones share them."""
        if kept.all():
            return self
        key = kept.tobytes()
        if key not in self.memo:
            self.memo[key] = self._like(self.samples[kept], self._places()[kept], self.levels[kept])
        return self.memo[key]

    def derived(self, samples: np.ndarray, *, anchored: bool = False) -> "Signal":
        """Frames computed from these: the same number from each, one after the other.

        If `anchored`, they keep the mean and standard deviation of the frames that they came from.
        """
        rows, levels = self.rows, self.levels
        if (each := len(samples) // len(self.samples)) > 1:
            rows, levels = self._places().repeat(each), levels.repeat(each, axis=0)
        derived = (
            self._like(samples, rows, levels) if anchored else Signal(samples, self.workers, rows)
        )
        derived.ties = kernels.NOISE
        return derived

    def gapped(self) -> "Signal":
        """With NaN for all that is missing, and the levels of the other samples."""
        if self.has_gaps or not self.is_flawed:
            return self
        return self._remeasured()

    @shared
    def _remeasured(self) -> "Signal":
        return Signal(self.samples, self.workers, self.rows, self.ties, skips=True)

    def run(self, frames: slice) -> "Signal":
        """Some frames that follow each other."""
        return self._like(self.samples[frames], self._places()[frames], self.levels[frames])

    def merged(self, samples: np.ndarray) -> "Signal":
        """One frame without gaps that stands for these, with the levels of the first."""
        merged = self._like(samples[None], self._places()[:1], self.levels[:1])
        merged.has_gaps = False
        return merged

    def copy(self) -> "Signal":
        """For code that cannot be trusted to leave its input as it is."""
        return self._like(self.samples.copy(), self.rows, self.levels)

    @shared
    def view(self, name: str, flatness: float) -> "Signal":
        """The magnitude or frequency of complex frames; constant if it varies within `flatness`."""
        if name == "magnitude":
            samples = kernels.magnitudes(self.samples, self.levels)
            kernels.flatten(samples, flatness, 0.0)
        else:
            sines, cosines = kernels.phase_steps(self.samples, self.levels)
            samples = np.arctan2(sines, cosines, out=sines)
            kernels.flatten(samples, 0.0, flatness)
        return self.derived(samples)


class Channels(tuple[Signal, ...]):
    """The same frames of all channels, as a tuple with a `Signal` for each channel.

    Attributes
    ----------
    samples, standardized : ndarray, (frames, channels, length)
        Those of the signals, stacked.
    """

    __slots__ = ()

    @property
    def samples(self) -> np.ndarray:
        return np.stack([signal.samples for signal in self], axis=1)

    @property
    def standardized(self) -> np.ndarray:
        return np.stack([signal.standardized for signal in self], axis=1)
