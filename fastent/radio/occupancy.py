"""The band that holds 99% of a signal's power, from a spectrum that also holds noise.

The last 1% is usually weaker than the noise. So the spectrum is cut into rings around the signal,
each wider than the last, and rings count only as far out as their power is significant on both
sides. Skirts that sink into the noise while falling as those of rectangular pulses do are carried
on by that law, up to where the transmitter's filter may end them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from fastent.radio.spectrogram import looks

_OUTSIDE = 0.01
_RING_GROWTH = 2**0.5
# Standard deviations that the next ring needs, that several together need, and side lobes.
_NEXT_RING, _MORE_RINGS, _LOBES = 2.6, 3.0, 2.0
_FLOOR_DOUBT = 0.015
# A tail is fitted to so many rings that were seen, and may go on for so many that were not.
_SEEN_RINGS, _UNSEEN_RINGS = 4, 8
_LOBE_DOUBT = 0.35  # side lobes make a ring's power stray this far from the law
_STEEPEST = 0.15  # from one octave to the next
# A signal's main part is taken to be at most so many times the band with this share of its power.
_MAIN_PARTS = {0.9: 2.5, 0.65: 6.0}
_SIDE_LOBE = 0.08  # of the density at the centre
_HUMP, _FAR = 2, 0.07  # times the density further in, and cycles a sample
_FAINT = 2  # times the noise
_LINE_BINS, _UNRESOLVED = 7, 3.5
# Skirts fall to a quarter in an octave, or to 0.4 where they fold. What keeps this much is level.
_LEVEL = 0.5


@dataclass(frozen=True)
class Occupancy:
    """A signal's power, spread over the `frequencies` of a spectrum and, as `tail`, beyond them.

    `bandwidth` holds 99% of it. `is_cut_off` says that a wider spectrum would tell more.
    """

    frequencies: np.ndarray
    powers: np.ndarray
    tail: float
    bandwidth: float
    is_cut_off: bool

    @property
    def power(self) -> float:
        return float(self.powers.sum()) + self.tail

    def band(self, share: float) -> tuple[float, float]:
        """The centre and width of the band with this share of the power."""
        return central_band(self.frequencies, self.powers, 1 - share)

    @property
    def is_one_line(self) -> bool:
        """Whether most of the power lies in a band that is too narrow to be resolved."""
        return self.band(0.8)[1] <= _UNRESOLVED * (self.frequencies[1] - self.frequencies[0])

    @property
    def main_width(self) -> float:
        """The bandwidth without far skirts, which tell nothing more of the modulation."""
        without_lines = ndimage.median_filter(self.powers, _LINE_BINS) + 1e-9 * self.powers
        widths = [
            times
            * max(central_band(self.frequencies, without_lines, 1 - share)[1], self.band(share)[1])
            for share, times in _MAIN_PARTS.items()
        ]
        return min(self.bandwidth, *widths)


def central_band(
    frequencies: np.ndarray, powers: np.ndarray, outside: float
) -> tuple[float, float]:
    """The centre and width of the band that has half of the share `outside` on each side."""
    step = frequencies[1] - frequencies[0]
    sums = np.concatenate([[0], np.maximum.accumulate(np.cumsum(powers))])
    edges = np.append(frequencies, frequencies[-1] + step) - step / 2
    low, high = np.interp(np.array([outside / 2, 1 - outside / 2]) * sums[-1], sums, edges)
    return float(low + high) / 2, float(high - low)


def occupancy(
    frequencies: np.ndarray,
    powers: np.ndarray,
    noise: np.ndarray,
    is_foreign: np.ndarray,
    core: float,
    frames: float,
) -> Occupancy | None:
    """Measure the signal that was found within `core` / 2 of zero; None if there is none.

    `powers` and `noise` are in each bin, from a mean of so many `frames`. Bins that hold other
    signals are taken to be like the rest of their ring.
    """
    in_core = abs(frequencies) <= core / 2
    is_own = in_core | ~is_foreign
    pedestal = _pedestal(frequencies[is_own], powers[is_own], noise[is_own], core, frames)
    noise = noise * pedestal
    excess = powers - noise
    if excess[in_core].sum() <= 0:
        return None
    middle, width = central_band(frequencies, np.where(in_core, excess, 0), 0.2)
    inner = max(width / 2, 2 * (frequencies[1] - frequencies[0]))
    distances = abs(frequencies - middle)
    rings = np.ceil(np.log(np.maximum(distances / inner, 1)) / np.log(_RING_GROWTH)).astype(int)
    radii = inner * _RING_GROWTH ** np.arange(rings.max() + 1)

    halves = 2 * rings + (frequencies > middle)
    half_powers, half_doubts = _ring_halves(halves, excess, noise, is_own, frames)
    is_outside = radii / _RING_GROWTH > core / 2 + abs(middle)
    # Beyond the band that was detected, what only one side holds is another signal's.
    most = 2 * np.maximum(half_powers[:, ::-1], 0) + 2.5 * np.hypot(*half_doubts.T)[:, None]
    is_limited = is_outside[:, None] & (half_doubts[:, ::-1] > 0)
    half_powers = np.where(is_limited & (half_powers > most), half_powers[:, ::-1], half_powers)
    ring_powers = half_powers.sum(axis=1)
    variances = (half_doubts**2).sum(axis=1) + (_FLOOR_DOUBT * np.bincount(rings, noise)) ** 2
    is_carrier = width < 2 * inner
    detected = max(1, int((~is_outside).sum()))
    sizes = np.maximum(np.bincount(rings), 1)
    limit = _own_rings(
        ring_powers, variances, np.bincount(rings, noise), sizes, detected, is_carrier
    )
    # A plain hump far out is a harmonic or an image, or it would have been detected as a part.
    densities = ring_powers / sizes
    nearer = np.max([np.roll(densities, shift) for shift in (1, 2, 3)], axis=0)
    is_hump = (densities > _HUMP * abs(nearer)) & (ring_powers > _FAINT * np.bincount(rings, noise))
    limit = min([limit, *np.flatnonzero(is_hump & is_outside & (radii > _FAR))])
    last = _last_ring(ring_powers[:limit], variances[:limit], is_carrier)

    goes_on = last >= len(radii) - 2
    is_whole_band = len(frequencies) * (frequencies[1] - frequencies[0]) > 0.99
    if last == len(radii) - 1 and last > detected and not is_whole_band:
        last -= 1  # the view cuts the outermost ring short

    shape = np.where(rings == 0, excess, ndimage.uniform_filter1d(excess * is_own, 3))
    shape = np.maximum(shape, 1e-6 * noise)
    scales = np.maximum(half_powers.ravel(), 0) / (
        np.bincount(halves, shape, half_powers.size) + 1e-300
    )
    own = np.where(rings <= last, shape * scales[halves], 0)
    if own.sum() <= 0:
        return None
    tails, chances = _tails(ring_powers[:limit], variances[:limit], last, radii[last])
    widths = [_bandwidth(frequencies, own, each, radii[last]) for each in tails]
    bandwidth = np.exp(chances @ np.log(widths))
    tail = float(chances @ tails.sum(axis=1))
    allowed = _OUTSIDE * (own.sum() + tail)
    goes_on &= ring_powers[last] > 0.1 * allowed
    is_buried = (pedestal - 1) / pedestal * noise.sum() > max(allowed, noise.sum() / 4)
    return Occupancy(frequencies, own, tail, float(bandwidth), bool(goes_on or is_buried))


def _pedestal(
    frequencies: np.ndarray, powers: np.ndarray, noise: np.ndarray, core: float, frames: float
) -> float:
    """The level far out, where it no longer falls: a raised gain, or another signal's skirts."""
    reach = abs(frequencies).max()
    if reach < core:
        return 1.0
    excess = powers - noise
    levels = []
    for side in (frequencies, -frequencies):
        far = side > 0.7 * reach
        near = (side > 0.35 * reach) & (side < 0.5 * reach)
        if far.any() and near.any():
            rise = min(excess[part].mean() / noise[part].mean() for part in (far, near))
            is_level = excess[far].mean() > _LEVEL * excess[near].mean()
            is_sure = rise > 3 / np.sqrt(looks(frames, far.sum()))
            levels.append(1 + float(rise) if is_level and is_sure else 1.0)
    return min(levels, default=1.0)


def _ring_halves(
    halves: np.ndarray, excess: np.ndarray, noise: np.ndarray, is_own: np.ndarray, frames: float
) -> tuple[np.ndarray, np.ndarray]:
    """The power in each side of each ring, and its standard deviation in noise: (rings, 2)."""
    count = (halves.max() | 1) + 1
    sizes = np.bincount(halves, minlength=count)
    own_sizes = np.bincount(halves, is_own, count)
    scale = sizes / np.maximum(own_sizes, 1)
    powers = np.bincount(halves, excess * is_own, count) * scale
    counts = np.array([looks(frames, size) for size in own_sizes])
    doubts = np.bincount(halves, noise * is_own, count) * scale / np.sqrt(counts)
    return powers.reshape(-1, 2), doubts.reshape(-1, 2)


def _own_rings(
    powers: np.ndarray,
    variances: np.ndarray,
    noise: np.ndarray,
    sizes: np.ndarray,
    detected: int,
    is_carrier: bool,
) -> int:
    """How many rings lie before the first whose power must be another signal's.

    The first few were `detected`. Further out, a plain neighbour is known and left out, but not
    its faint skirts.
    """
    densities = powers / sizes
    is_faint = powers < _FAINT * noise
    is_beyond = np.arange(len(powers)) >= detected
    is_sure = powers > _MORE_RINGS * np.sqrt(variances)
    is_foreign = np.cumsum(powers * (is_faint & is_beyond)) > powers[:detected].sum()
    if not is_carrier:  # whose sidebands may have any shape
        nearer = np.maximum(np.roll(densities, 2), np.roll(densities, 3))
        is_foreign |= (
            is_sure & is_faint & (densities > _LEVEL * nearer) & (np.arange(len(powers)) > 2)
        )
        is_foreign |= (
            is_sure & (densities > _SIDE_LOBE * densities[0]) & (np.arange(len(powers)) > detected)
        )
    return int(np.argmax(np.append(is_foreign & is_beyond, True)))


def _last_ring(powers: np.ndarray, variances: np.ndarray, is_carrier: bool) -> int:
    """Go outwards, each time by the run of rings that is most significant, while one is."""
    last = 0
    while last + 1 < len(powers):
        sums = np.cumsum(powers[last + 1 :])
        scores = sums / np.sqrt(np.cumsum(variances[last + 1 :]) + 1e-300)
        best = 0 if scores[0] > _NEXT_RING else int(np.argmax(scores))
        # Only a carrier's sidebands are likely to lie far out with nothing between.
        caution = 0.08 if is_carrier and last < 3 else 0.5
        # Once a side lobe has been seen beyond a null, more are expected.
        has_lobes = (
            powers[2 : last + 1] > powers[1:last] + 3 * np.sqrt(variances[2 : last + 1])
        ).any()
        if has_lobes and scores[:3].max() > _LOBES:
            best = int(np.argmax(scores[:3]))
        elif scores[best] <= (min(_MORE_RINGS + best * caution, 6) if best else _NEXT_RING):
            break
        last += best + 1
    return last


def _tails(
    powers: np.ndarray, variances: np.ndarray, last: int, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """What the rings beyond `last` may hold, as (guesses, rings), and the chance of each guess.

    If the last two octaves follow the law of rectangular pulses, each further one holds half of
    what the one before did. The guesses differ in where that ends, which noise may well hide.
    """
    nearer = powers[last - 3 : last - 1].sum()
    farther = powers[last - 1 : last + 1].sum()
    if last < 4 or radius >= 0.5 or not _STEEPEST * nearer < farther < nearer:
        return np.zeros((1, _UNSEEN_RINGS)), np.ones(1)
    steps = np.arange(1 - _SEEN_RINGS, _UNSEEN_RINGS + 1)
    law = _RING_GROWTH**-steps * (radius * _RING_GROWTH ** (steps - 1) < 0.5)
    shapes = law * (steps <= np.arange(_UNSEEN_RINGS + 1)[:, None])
    rings = slice(last + 1 - _SEEN_RINGS, last + 1 + _UNSEEN_RINGS)
    seen = powers[rings]
    rough = law[: len(seen)] * (nearer + farther) / law[:_SEEN_RINGS].sum()
    doubts = np.sqrt(variances[rings] + (_LOBE_DOUBT * rough) ** 2 + 1e-300)
    fitted = shapes[:, : len(seen)] / doubts
    scales = np.maximum(fitted @ (seen / doubts) / (fitted**2).sum(axis=1), 0)
    misfits = ((seen / doubts - scales[:, None] * fitted) ** 2).sum(axis=1)
    return scales[:, None] * shapes[:, _SEEN_RINGS:], softmax(-misfits / 2)


def _bandwidth(frequencies: np.ndarray, own: np.ndarray, tail: np.ndarray, radius: float) -> float:
    """That of 99% of the power, where `tail` has the rings beyond `radius`."""
    beyond = np.append(np.cumsum(tail[::-1])[::-1], 0)
    allowed = _OUTSIDE * (own.sum() + beyond[0])
    if beyond[0] < allowed:
        return central_band(frequencies, own, (allowed - beyond[0]) / own.sum())[1]
    rings = np.interp(-allowed, -beyond, np.arange(len(beyond)))
    return min(2 * radius * _RING_GROWTH**rings, 1)
