"""Higher-order moments and cumulants."""

from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal, shared
from fastent.features.spectral.spectra import analytic
from fastent.kernels.statistics import moments

Factors = Annotated[int, Parameter(integer(1, moments.HIGHEST), "The number of factors, up to 8.")]
Conjugates = Annotated[int, Parameter(integer(0), "How many of the factors are conjugated.")]


def _highest(p: int) -> int:
    """All orders up to this one are found together."""
    return 4 if p <= 4 else moments.HIGHEST


@shared
def _moments(x: Signal, highest: int) -> np.ndarray:
    return moments.moments(analytic(x), highest)


@shared
def _cumulants(x: Signal, highest: int) -> np.ndarray:
    return moments.cumulants(_moments(x, highest))


def _fits(p: int, q: int) -> None:
    if q > p:
        raise ValueError(f"q counts the conjugates among p factors, so at most {p}; got {q}")


_MIXED = Rules(min_length=2, fits=_fits, cost=lambda length: 2e-9 * (length + 200), constant=np.nan)


@feature(**_MIXED)
def moment(x: Signal, *, p: Factors = 4, q: Conjugates = 2) -> Scalar:
    """Higher-order moment: the magnitude of M_pq, the mean of z**(p - q) * conj(z)**q.

    z is a complex frame, or the analytic signal of a real one, at unit power. Pass real baseband
    symbols as ``x + 0j``. It is NaN for a constant frame.

    Examples
    --------
    The fourth power of every QPSK symbol is the same, so M40 is 1.

    >>> round(moment([1, 1j, -1, -1j], p=4, q=0), 9)
    1.0
    """
    return np.abs(_moments(x, _highest(p))[:, p - q, q])


@feature(**_MIXED)
def cumulant(x: Signal, *, p: Factors = 4, q: Conjugates = 2) -> Scalar:
    """Higher-order cumulant: the magnitude of C_pq, of p - q copies of z and q of its conjugate.

    z is that of `moment`. Above order 2, Gaussian noise adds nothing to a cumulant (Swami and
    Sadler, 2000).

    Examples
    --------
    C40 is 2 for BPSK, where it is 1 for QPSK.

    >>> round(cumulant([1 + 0j, -1], p=4, q=0), 9)
    2.0
    """
    return np.abs(_cumulants(x, _highest(p))[:, p - q, q])
