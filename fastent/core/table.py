"""The result of `extract`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from fastent.core.errors import UnknownNameError, import_extra

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class FeatureTable:
    """Feature values with their names. `np.asarray(table)` is `values`; `table[name]` a column.

    Attributes
    ----------
    values : ndarray, (..., features)
        The leading axes of the input, then one for the windows if there are any.
    names : list of str
        One for each column.
    parameters : dict
        Every parameter of every feature, by specification.
    starts : ndarray or None
        The first sample of each window.
    times : ndarray or None
        When each window starts: by the input's own clock, or else in seconds from its start.
    channels : list of str or None
        Names for the `channel_axis`, if the input has them. If a feature takes several channels,
        they are channels, pairs as in ``"Fz|Cz"``, or ``"all"``, and a feature is NaN in the rows
        of another kind.
    channel_axis : int or None
        The axis of `values` that `channels` names. It is the one before the windows or the
        features, unless an xarray has its channels elsewhere.
    rate : float or None
        The sampling rate.
    window_counts : ndarray or None
        For a list of series, how many windows each has. NaN fills the rest of its place.
    """

    values: np.ndarray
    names: list[str]
    parameters: dict[str, dict[str, Any]]
    starts: np.ndarray | None = None
    channels: list[str] | None = None
    rate: float | None = None
    window_counts: np.ndarray | None = None
    clock: np.ndarray | None = None
    channel_axis: int | None = None

    @property
    def times(self) -> np.ndarray | None:
        if self.clock is None and self.starts is not None and self.rate is not None:
            return self.starts / self.rate
        return self.clock

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, key: Any) -> Any:
        """A column by name; anything else indexes `values`."""
        if not isinstance(key, str):
            return self.values[key]
        if key not in self.names:
            raise KeyError(str(UnknownNameError("column", key, self.names)))
        return self.values[..., self.names.index(key)][()]

    def __repr__(self) -> str:
        return f"FeatureTable(shape={self.shape}, names={self.names})"

    def to_pandas(self) -> "pandas.DataFrame":
        """One row a frame, indexed by the leading axes and by the start of each window.

        If the input had a clock of its own, the index also has each window's time.
        """
        pandas = import_extra("pandas", "pandas")
        axes: list[tuple[str, Any]] = [
            (f"axis_{axis}", range(size)) for axis, size in enumerate(self.shape[:-1])
        ]
        if self.channel_axis is not None:
            axes[self.channel_axis] = "channel", self.channels
        if self.starts is not None:
            axes[-1] = "start", self.starts
        levels = dict(axes)
        index = None
        if levels:
            index = pandas.MultiIndex.from_product(list(levels.values()), names=list(levels))
            index = index.get_level_values(0) if len(levels) == 1 else index
        rows = self.values.reshape(-1, len(self.names))
        frame = pandas.DataFrame(rows, index=index, columns=self.names)
        if self.clock is not None:
            times = pandas.Index(np.resize(self.clock, len(rows)), name="time")
            return frame.set_index(times, append=True)
        if self.window_counts is not None:
            counts = self.window_counts.reshape(-1, *[1] * (self.values.ndim - 2))
            return frame[
                np.broadcast_to(np.arange(self.shape[-2]) < counts, self.shape[:-1]).ravel()
            ]
        return frame
