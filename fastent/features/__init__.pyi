# Made by `nox -s generate` from the declarations.
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from fastent.features.time_frequency.planes import Plane

def approximate_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Approximate entropy: the drop in the log share of matches as templates grow, in nats.

    It is Φ(m) - Φ(m + 1), where Φ(k) is the mean over all templates of length k of the natural
    logarithm of the share that match, itself included (Pincus, 1991). It keeps its sign, and is 0
    for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template. At 0, all templates match.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def attention_entropy(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Attention entropy: how varied the intervals between peaks and troughs are, in bits.

    It is the mean of the Shannon entropies of four kinds of interval: peak to peak, trough to
    trough, peak to trough and trough to peak (Yang and others, 2020). A flat peak lies at its
    middle. A frame with fewer than two peaks or two troughs gives NaN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def band_entropy(
    x: ArrayLike, *, bands: int = 32, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Band entropy: how evenly the FFT's magnitudes spread over equal bands, from 0 to 1.

    It is the Shannon entropy of the sums over `bands` parts of the spectrum, divided by
    log2(bands), and NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    bands : int, default 32
        The number of equal bands.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def band_power(
    x: ArrayLike,
    *,
    bands: Any = "eeg",
    rate: float | None = None,
    relative: bool = True,
    decibels: bool = False,
    segment: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Band power: the power in each frequency band, such as the EEG's, by Welch's method.

    The spectrum is the mean periodogram of half-overlapping Hann windows, each of which loses its
    mean if it is real (Welch, 1967). A band holds the bins from its low edge up to, but without,
    its high one; one that reaches half the sampling rate ends with the last bin.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    bands : Any, default 'eeg'
        The rising edges of the bands, or a (low, high) pair for each, or a dict of those by
        name; in Hz given a `rate`, else in cycles a sample. A number gives so many equal bands.
        "eeg" is delta, theta, alpha, beta and gamma, with edges at 0.5, 4, 8, 13, 30 and 100
        Hz.
    rate : float | None, default None
        The sampling rate in Hz.
    relative : bool, default True
        Whether it is a share of all the power, or in the signal's units squared.
    decibels : bool, default False
        Give 10 log10 of it, which suits linear models.
    segment : int | None, default None
        The samples in Welch's windows. By default they hold two periods of the lowest edge
        above zero and at least 256 samples, or all of a shorter frame.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
    """

def band_profile(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Band profile: how a radio signal's power is spread around its mean frequency.

    The columns are the log shares of the power at 0 to 12 sixty-fourths of a cycle a sample from
    that frequency; the log mean square of the unit-mean spectrum in 32 to 2,048 bands; and the
    statistics of `frequency_shape`, with the spectrum for the distribution.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `ring0`, `ring1`, `ring2`, `ring3`, `ring4`, `ring5`, `ring6`, `ring7`,
        `ring8`, `ring9`, `ring10`, `ring11`, `ring12`, `peakiness32`, `peakiness128`,
        `peakiness512`, `peakiness2048`, `spread`, `skewness`, `kurtosis`, `comb1`, `comb2`,
        `comb3`, `comb4`, `comb5`, `comb6`, `comb7`, `comb8`, `comb9`, `comb10`, `comb11`,
        `comb12`, `comb13`.
    """

def band_shape(
    x: ArrayLike, *, carrier: float | None = None, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Band shape: the width and shape of the occupied band, and its strongest lines.

    The last axis of the result holds logarithms of: the evidence that there is a band; its width;
    the noise floor; the spectrum's flatness and peakiness; the power in nine rings around the
    carrier; and the 1st, 2nd, 4th, 8th and 16th highest peaks.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    carrier : float | None, default None
        In cycles a sample. It is a prior: a frame that contradicts it uses its own estimate.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `evidence`, `width`, `floor`, `flatness`, `peakiness`, `ring0`, `ring1`,
        `ring2`, `ring3`, `ring4`, `ring5`, `ring6`, `ring7`, `ring8`, `peak1`, `peak2`,
        `peak4`, `peak8`, `peak16`.
    """

def best_delay(
    x: ArrayLike,
    *,
    max_delay: int | None = None,
    bins: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Embedding delay: the first minimum of the mutual information of x[t] and x[t + delay].

    The method is Fraser and Swinney's (1986), on a histogram in which each sample is shared between
    its two nearest bins. They span all but the outer 0.5% of samples at each end. A minimum counts
    if nothing lower comes within 1.25 times its delay, or at once if it is at the level of chance.
    It is NaN if the information is still falling at `max_delay`, and for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    max_delay : int | None, default None
        The longest delay to try; by default N / 4, up to 1,000.
    bins : int | None, default None
        The histogram's bins; by default sqrt(N / 2), from 8 to 24.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def best_dimension(
    x: ArrayLike,
    *,
    delay: int = 1,
    method: str = "fnn",
    max_dimension: int = 20,
    theiler: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Embedding dimension: the shortest template, m, whose nearest neighbours are true ones.

    A neighbour is false if its next sample is over 10 times their Euclidean distance away, or takes
    that distance past 2 standard deviations (Kennel and others, 1992). "fnn" gives the first m at
    which at most 1% are false, or after which that share does not fall. "cao" gives the first m at
    which E(m + 1) / E(m) reaches 0.85, where E is the mean factor by which the next sample grows
    the Chebyshev distance (Cao, 1997). Noise gets an answer too, which says only how many
    dimensions the frame can fill. It is NaN if no m qualifies, and for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    delay : int, default 1
        How many samples apart those of a template are.
    method : str, default 'fnn'
        "fnn" is false nearest neighbours, and "cao" is Cao's averaged form of it.
    max_dimension : int, default 20
        The largest m to try.
    theiler : int | None, default None
        The Theiler window: neighbours start at least so many samples apart. By default, that is
        more than the period of the spectrum's mean frequency, but at most N / 4.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def bispectrum_entropy(
    x: ArrayLike, *, max_lag: int | None = None, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Bispectrum entropy: the Shannon entropy of the magnitudes of the bispectrum, in bits.

    With the mean removed, c(a, b) is the mean of conj(x[t]) x[t + a] x[t + b] for lags up to L.
    The bispectrum is the 4L by 4L FFT of c, tapered by Parzen windows in a, b and a - b. It is NaN
    for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    max_lag : int | None, default None
        L; by default min(32, N // 4).
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def bubble_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Bubble entropy: how the work of sorting templates spreads as they grow. It has no unit.

    With H(k) the Rényi entropy of order 2 of the numbers of swaps that bubble sort takes for the
    templates of k samples, it is (H(m + 1) - H(m)) / ln((m + 1) / (m - 1)) (Manis and others,
    2017). It settles as m grows. Equal samples are not swapped, so a constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def carrier_lines(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Carrier lines: those of a radio signal with its phase multiplied by 1, 2 and 4.

    AM and OOK have the first, BPSK the second and QPSK the third; MSK has a pair of the second.
    Each order gives the log share of the power in the strongest line of segments of 32, 128 and
    512 samples, which bear a drifting carrier, and in the two strongest of the whole frame. Then
    come the lines of the lag products at 8, 32 and 96 samples, which chirps have. The last columns
    are positive if the strongest line's sidebands are those of AM, and negative for FM: the asinh
    of a z-score, for means of 2 and 8 samples about means of 64 and 512.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `z1_segment32`, `z1_segment128`, `z1_segment512`, `z1_first`, `z1_second`,
        `z2_segment32`, `z2_segment128`, `z2_segment512`, `z2_first`, `z2_second`,
        `z4_segment32`, `z4_segment128`, `z4_segment512`, `z4_first`, `z4_second`, `sweep8`,
        `sweep32`, `sweep96`, `balance2_64`, `balance2_512`, `balance8_64`, `balance8_512`.
    """

def chirp_trains(
    x: ArrayLike, *, carrier: float | None = None, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Chirp trains: the strongest train of linear sweeps that a bank of matched filters finds.

    The last axis of the result holds: the train's log energy, and its presence, which is 1 for a
    clear train and about half that in noise; the logarithms of its chirp rate, period and
    time-bandwidth product; and, each times the presence, its direction, duty, depth of amplitude
    modulation, and how much better a pulse fits than a steady sweep, a swelling sweep than a
    steady one, and a swelling sweep than a pulse.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    carrier : float | None, default None
        In cycles a sample. It is a prior: a frame that contradicts it uses its own estimate.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `energy`, `presence`, `rate`, `period`, `product`, `direction`, `duty`,
        `depth`, `pulsed`, `swelling`, `smooth`.
    """

def clearance_factor(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Clearance factor, or margin factor: max(abs(z)) / mean(sqrt(abs(z)))**2.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def conditional_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    classes: int = 6,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Corrected conditional entropy: what a sample adds to the m - 1 before it, in nats.

    The range is cut into equal `classes`. It is H(m) - H(m - 1) + s * H(1): the entropies of the
    words of m classes, of those words without their last class, and of the samples, where s is the
    share of words that occur only once (Porta and others, 1998). That term keeps too few words
    from passing for regularity. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    classes : int, default 6
        The number of amplitude classes.
    normalize : bool, default False
        Divide by the entropy of the samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def correlation_dimension(
    x: ArrayLike,
    *,
    radii: ArrayLike = (0.025, 0.032, 0.04, 0.05, 0.063, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25),
    m: int = 2,
    delay: int = 1,
    metric: str = "euclidean",
    theiler: int = 1,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Correlation dimension (D2): how the number of close pairs of templates grows with the radius.

    It is the slope of the log of `correlation_sum` on the log radius, over the radii that hold any
    pair (Grassberger and Procaccia, 1983). It cannot pass `m`, which noise fills, so raise `m`
    until it settles. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    radii : ArrayLike, default (0.025, 0.032, 0.04, 0.05, 0.063, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25)
        The radii, in standard deviations.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    metric : str, default 'euclidean'
        The distance between templates: "chebyshev", "euclidean" or "manhattan".
    theiler : int, default 1
        The Theiler window: a pair's templates start at least so many samples apart. Raise it
        for a smooth signal, whose templates are near just because they follow each other.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def correlation_sum(
    x: ArrayLike,
    *,
    radii: ArrayLike = (0.025, 0.032, 0.04, 0.05, 0.063, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25),
    m: int = 2,
    delay: int = 1,
    metric: str = "euclidean",
    theiler: int = 1,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Correlation sum: the share of the pairs of templates that lie within each radius.

    A pair counts when its distance is at most radius * sd (Grassberger and Procaccia, 1983).
    A constant frame gives 1.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    radii : ArrayLike, default (0.025, 0.032, 0.04, 0.05, 0.063, 0.08, 0.1, 0.125, 0.16, 0.2, 0.25)
        The radii, in standard deviations.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    metric : str, default 'euclidean'
        The distance between templates: "chebyshev", "euclidean" or "manhattan".
    theiler : int, default 1
        The Theiler window: a pair's templates start at least so many samples apart. Raise it
        for a smooth signal, whose templates are near just because they follow each other.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., points)
    """

def cosine_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.1,
    center: str = "mean",
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Cosine similarity entropy: how unsure it is whether two templates point alike, in bits.

    It is -B log2 B - (1 - B) log2(1 - B), where B is the share of the pairs of templates whose
    angle is at most r * π (Chanwimalueang and Mandic, 2017). A template at the `center` has no
    direction and is left out, so a constant frame gives NaN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.1
        The tolerance, as a share of 180°.
    center : str, default 'mean'
        The level that templates point from: "mean" or "median".
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def crest_factor(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Crest factor: the peak over the RMS, or the largest abs(z).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cross_approximate_entropy(
    x: ArrayLike,
    y: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Cross-approximate entropy: how poorly `x` predicts the templates of `y`, in nats.

    Φ(k) is the mean over the templates of `y` of the log share of those of `x` that match; one
    with no match adds 0 (Pincus and Singer, 1996). It is not symmetric. `r` counts the pooled
    standard deviations of `cross_sample_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    y : array_like, (..., n)
        The second signal. Its length may differ, and the batches broadcast.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cross_fuzzy_entropy(
    x: ArrayLike,
    y: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    power: float = 2,
    r: float = 0.2,
    q: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Cross-fuzzy entropy: fuzzy entropy over a template of `x` and one of `y`, in nats.

    Each signal gives its first N - m * delay templates (Xie and others, 2010). The sd that sets q
    is the pooled one of `cross_sample_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    y : array_like, (..., n)
        The second signal. Its length may differ, and the batches broadcast.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    power : float, default 2
        The exponent of the distance.
    r : float, default 0.2
        Sets q to ``r * sd**power``, so that gain does not matter.
    q : ArrayLike | None, default None
        The width of the similarity, in the signal's units to that power, for all frames or for
        each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cross_recurrence(
    x: ArrayLike,
    y: ArrayLike,
    *,
    m: int = 3,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    density: float | None = None,
    metric: str = "chebyshev",
    theiler: int = 0,
    min_line: int = 2,
    min_vertical: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Cross-recurrence quantification (CRQA): `recurrence` of the templates of `x` in `y`.

    Each signal is standardised by itself, unless a `tolerance` compares them as they are (Zbilut
    and others, 1998). The main diagonal is a line like any other. Along a vertical line, `y` stays
    near one template of `x`, so those measures are not symmetric.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    y : array_like, (..., n)
        The second signal. Its length may differ, and the batches broadcast.
    m : int, default 3
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    density : float | None, default None
        The recurrence rate wanted. It replaces `r` with the least radius that gives each frame
        at least this rate.
    metric : str, default 'chebyshev'
        The distance between templates: "chebyshev", "euclidean" or "manhattan".
    theiler : int, default 0
        The Theiler window: cells whose templates start fewer than so many samples apart are
        left out of every measure. At 1, that is the main diagonal.
    min_line : int, default 2
        The fewest cells that count as a line.
    min_vertical : int | None, default None
        The same for vertical lines, if it differs from `min_line`.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `rate`, `determinism`, `mean_line`, `longest_line`, `line_entropy`,
        `laminarity`, `trapping_time`, `longest_vertical`.
    """

def cross_sample_entropy(
    x: ArrayLike,
    y: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Cross-sample entropy: sample entropy over a template of `x` and one of `y`, in nats.

    It is -ln(A / B), where B counts the matches among all templates of length m, and A among all
    of length m + 1 (Richman and Moorman, 2000). The signals are compared as they are, so
    standardise each if their units differ. `r` counts pooled standard deviations, the root of
    ((Nx - 1) var x + (Ny - 1) var y) / (Nx + Ny - 1). Two equal constants give 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    y : array_like, (..., n)
        The second signal. Its length may differ, and the batches broadcast.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cumulant(
    x: ArrayLike, *, p: int = 4, q: int = 2, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Higher-order cumulant: the magnitude of C_pq, of p - q copies of z and q of its conjugate.

    z is that of `moment`. Above order 2, Gaussian noise adds nothing to a cumulant (Swami and
    Sadler, 2000).

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    p : int, default 4
        The number of factors, up to 8.
    q : int, default 2
        How many of the factors are conjugated.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cwt_renyi_entropy(
    x: ArrayLike,
    *,
    order: float = 3,
    scales: int = 64,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """CWT Rényi entropy: how widely the Morlet `scalogram` spreads its power, in bits.

    See `stft_renyi_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    order : float, default 3
        The order of the Rényi entropy.
    scales : int, default 64
        The number of wavelets.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def cyclic_prefix(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Cyclic prefix of OFDM: the autocorrelation's peaks, and the symbol period.

    Lags run from 24 samples to a quarter of the frame. The columns are logarithms of: the peak's
    correlation; its power over the mean of all lags; that mean; and its lag. A prefix also
    comes and goes with each symbol. So the strength of such a cycle follows, at the highest peak,
    on average over the 12 highest, and at the best of them; then its period, the OFDM symbol's.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `correlation`, `prominence`, `background`, `lag`, `first_cycle`, `mean_cycle`,
        `cycle`, `period`.
    """

def detrended_fluctuation(
    x: ArrayLike,
    *,
    scales: ArrayLike | str | None = None,
    order: int = 1,
    overlap: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Detrended fluctuation analysis (DFA): the scaling exponent, which is 0.5 for white noise.

    It is the slope of the log of `fluctuation_function` on the log box size (Peng and others,
    1994). By default the sizes grow by 1.2 from 2 * order + 2 samples to N / 10, and four must
    fit. Sizes with no fluctuation are left out. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    scales : ArrayLike | str | None, default None
        The box sizes, in samples. "short" is 4 to 11 and "long" every size from 12 to (N + 1) /
        10, as for heartbeats. "few" is the default sizes even where only two fit, which gives
        an erratic exponent.
    order : int, default 1
        The degree of the polynomial fitted to each box.
    overlap : bool, default False
        Whether a box starts every size // 2 samples, before sample N - size.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def dispersion_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    classes: int = 3,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Dispersion entropy: how varied the patterns of amplitude classes are, in nats.

    The `classes` are equally likely under a normal distribution with the frame's mean and standard
    deviation, and a pattern is m of them, `delay` apart (Rostaghi and Azami, 2016). A sample on an
    edge takes the upper class. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    classes : int, default 3
        The number of amplitude classes.
    normalize : bool, default False
        Divide by ln(classes**m).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def distribution_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    bins: int | None = None,
    normalize: bool = True,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Distribution entropy: how varied the distances between all templates are, in bits.

    The Chebyshev distances are counted in `bins` from the least to the greatest (Li and others,
    2015). It needs no tolerance, and is defined for very short frames. A distance on an edge takes
    the upper bin. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    bins : int | None, default None
        The number of equal bins. By default it is 1 + log2 of the number of pairs, rounded up
        (Sturges). Fix it to compare frames of different lengths; the paper has 512.
    normalize : bool, default True
        Divide by log2(bins).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def divergence_curve(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    theiler: int | None = None,
    steps: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Divergence curve: the mean log distance between nearest neighbours 0, 1, 2... samples later.

    Each template that can be followed for all `steps` is paired with the nearest other that differs
    from it, the earliest if there are several (Rosenstein and others, 1993). Distances are
    Euclidean and in standard deviations, logarithms are natural, and pairs that come to coincide
    are left out there. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    theiler : int | None, default None
        The Theiler window: neighbours start at least so many samples apart. By default, that is
        more than the period of the spectrum's mean frequency, but at most N / 4.
    steps : int | None, default None
        At how many samples neighbours are compared, their own included; by default 8 * delay.
        The curve should still be straight at the last.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., points)
    """

def diversity_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    bins: int = 5,
    normalize: bool = True,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Diversity entropy: how varied the cosines between each template and the next are, in nats.

    Templates are vectors from the frame's mean, and their cosine similarities are counted in
    `bins` (Wang and others, 2021). A template at the mean has no direction and is left out, so a
    constant frame gives NaN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    bins : int, default 5
        The number of equal parts of the range from -1 to 1.
    normalize : bool, default True
        Divide by ln(bins).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def entropy_of_entropy(
    x: ArrayLike,
    *,
    segment: int = 10,
    classes: int = 10,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Entropy of entropy: how much the entropy varies from one segment to the next, in nats.

    The frame's range is cut into equal `classes`, and each whole segment gets the Shannon entropy
    of its samples' classes. The result is the Shannon entropy of those values (Hsu and others,
    2017). A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    segment : int, default 10
        The number of samples in a segment.
    classes : int, default 10
        The number of amplitude classes.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def envelope_shape(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Envelope shape: the distribution of a radio signal's amplitude, and how fast it changes.

    It parts OOK (two levels), FSK and FM (one), and noise-like signals. For the RMS envelope over
    1, 4, 16 and 64 samples, the columns are its log variance and the log shares of a histogram in
    quarters of the level of its pulses. Its log mean square changes over 1 to 256 samples follow.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `span1_variance`, `span1_level0`, `span1_level1`, `span1_level2`,
        `span1_level3`, `span1_level4`, `span1_level5`, `span1_level6`, `span1_level7`,
        `span4_variance`, `span4_level0`, `span4_level1`, `span4_level2`, `span4_level3`,
        `span4_level4`, `span4_level5`, `span4_level6`, `span4_level7`, `span16_variance`,
        `span16_level0`, `span16_level1`, `span16_level2`, `span16_level3`, `span16_level4`,
        `span16_level5`, `span16_level6`, `span16_level7`, `span64_variance`, `span64_level0`,
        `span64_level1`, `span64_level2`, `span64_level3`, `span64_level4`, `span64_level5`,
        `span64_level6`, `span64_level7`, `change1`, `change2`, `change4`, `change8`,
        `change16`, `change32`, `change64`, `change128`, `change256`.
    """

def envelope_spectrum_entropy(
    x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Envelope spectrum entropy: the Shannon entropy of the envelope's power spectrum, in bits.

    The envelope is the magnitude of a complex frame, or of the analytic signal of a real one, and
    it loses its mean. Knocks that come at one rate make it low.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def envelope_spectrum_kurtosis(
    x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Envelope spectrum kurtosis: the excess kurtosis of the magnitudes of the envelope's spectrum.

    The magnitudes are the roots of the powers of `envelope_spectrum_entropy`, without the bin at
    zero. Knocks that come at one rate make it high.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def fluctuation_function(
    x: ArrayLike,
    *,
    scales: ArrayLike | str | None = None,
    order: int = 1,
    overlap: bool = False,
    q: float | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Fluctuation function of DFA: F at each box size, in standard deviations.

    The running sum of the frame is cut into boxes from its start, and F is its RMS about each
    box's polynomial (Peng and others, 1994). The sizes are those of `detrended_fluctuation`, and
    name the columns in `extract`. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    scales : ArrayLike | str | None, default None
        The box sizes, in samples. "short" is 4 to 11 and "long" every size from 12 to (N + 1) /
        10, as for heartbeats. "few" is the default sizes even where only two fit, which gives
        an erratic exponent.
    order : int, default 1
        The degree of the polynomial fitted to each box.
    overlap : bool, default False
        Whether a box starts every size // 2 samples, before sample N - size.
    q : float | None, default None
        Give the curve that `multifractal_dfa` fits for this power.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., points)
    """

def frequency_shape(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Instantaneous frequency of a radio signal: its distribution, and how fast it changes.

    It parts FSK (a few tones), FM (a smooth spread) and chirps (a steady slope). The frequency is
    the angle of the mean lag product over 2, 6, 16 and 48 samples, and the magnitude is its weight.
    Each span gives the mean weight, log spread, asinh |skewness|, log(1 + kurtosis), and 13 values
    of the standardised characteristic function: two tones make ``comb3`` high, and four ``comb6``.
    Then come the log mean and RMS of the change over 3 to 384 samples, and how one-way it is.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `span2_weight`, `span2_spread`, `span2_skewness`, `span2_kurtosis`,
        `span2_comb1`, `span2_comb2`, `span2_comb3`, `span2_comb4`, `span2_comb5`,
        `span2_comb6`, `span2_comb7`, `span2_comb8`, `span2_comb9`, `span2_comb10`,
        `span2_comb11`, `span2_comb12`, `span2_comb13`, `span6_weight`, `span6_spread`,
        `span6_skewness`, `span6_kurtosis`, `span6_comb1`, `span6_comb2`, `span6_comb3`,
        `span6_comb4`, `span6_comb5`, `span6_comb6`, `span6_comb7`, `span6_comb8`,
        `span6_comb9`, `span6_comb10`, `span6_comb11`, `span6_comb12`, `span6_comb13`,
        `span16_weight`, `span16_spread`, `span16_skewness`, `span16_kurtosis`, `span16_comb1`,
        `span16_comb2`, `span16_comb3`, `span16_comb4`, `span16_comb5`, `span16_comb6`,
        `span16_comb7`, `span16_comb8`, `span16_comb9`, `span16_comb10`, `span16_comb11`,
        `span16_comb12`, `span16_comb13`, `span48_weight`, `span48_spread`, `span48_skewness`,
        `span48_kurtosis`, `span48_comb1`, `span48_comb2`, `span48_comb3`, `span48_comb4`,
        `span48_comb5`, `span48_comb6`, `span48_comb7`, `span48_comb8`, `span48_comb9`,
        `span48_comb10`, `span48_comb11`, `span48_comb12`, `span48_comb13`, `change3_mean`,
        `change3_rms`, `change3_direction`, `change6_mean`, `change6_rms`, `change6_direction`,
        `change12_mean`, `change12_rms`, `change12_direction`, `change24_mean`, `change24_rms`,
        `change24_direction`, `change48_mean`, `change48_rms`, `change48_direction`,
        `change96_mean`, `change96_rms`, `change96_direction`, `change192_mean`,
        `change192_rms`, `change192_direction`, `change384_mean`, `change384_rms`,
        `change384_direction`.
    """

def frequency_tracks(
    x: ArrayLike, *, carrier: float | None = None, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Frequency tracks: how the frequency moves in a spectrogram, and its best sinusoidal track.

    The last axis of the result holds: the spectrogram's sparsity (minus its Rényi entropy of
    order 2), and the part of that due to change over time; then, for the best track, its log
    power, its score over noise, its share of the ridge, its lead over tracks of other rates, and
    its deviation.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    carrier : float | None, default None
        In cycles a sample. It is a prior: a frame that contradicts it uses its own estimate.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `sparsity`, `agility`, `sine`, `sine_score`, `sine_share`, `sine_contrast`,
        `sine_deviation`.
    """

def fuzzy_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    power: float = 2,
    r: float = 0.2,
    q: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Fuzzy entropy: sample entropy with a graded similarity in place of a match, in nats.

    It is ln S(m) - ln S(m + 1). S adds up exp(-d**power / q) over the pairs among the first
    N - m * delay templates, each minus its own mean, at Chebyshev distance d (Chen and others,
    2007). A constant frame gives 0. For m up to 2 at power 1 or 2 it takes O(N log N) time.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    power : float, default 2
        The exponent of the distance.
    r : float, default 0.2
        Sets q to ``r * sd**power``, so that gain does not matter.
    q : ArrayLike | None, default None
        The width of the similarity, in the signal's units to that power, for all frames or for
        each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def gridded_entropy(
    x: ArrayLike,
    *,
    classes: int = 3,
    delay: int = 1,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Gridded distribution entropy: how evenly the Poincaré plot fills a grid, in nats.

    The plot has each sample against the one `delay` later, and the grid cuts the frame's range
    into equal `classes` along both axes (Yan and others, 2019). A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    classes : int, default 3
        The number of amplitude classes.
    delay : int, default 1
        How many samples apart those of a template are.
    normalize : bool, default False
        Divide by ln(classes**2).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def gst_energy_entropy(
    x: ArrayLike,
    *,
    blocks: int = 8,
    width: float = 1.0,
    exponent: float = 0.9,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Generalised S-transform energy entropy, in bits.

    It is `stockwell_energy_entropy` with voices of another width.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    blocks : int, default 8
        The number of parts of each axis.
    width : float, default 1.0
        Voice k has the width ``w = width * abs(k)**exponent``.
    exponent : float, default 0.9
        See `width`. With both at 1, it is the standard transform.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def gst_renyi_entropy(
    x: ArrayLike,
    *,
    order: float = 3,
    width: float = 1.0,
    exponent: float = 0.9,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Generalised S-transform Rényi entropy, in bits.

    It is `stockwell_renyi_entropy` with voices of another width.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    order : float, default 3
        The order of the Rényi entropy.
    width : float, default 1.0
        Voice k has the width ``w = width * abs(k)**exponent``.
    exponent : float, default 0.9
        See `width`. With both at 1, it is the standard transform.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def heart_rate_asymmetry(
    x: ArrayLike,
    *,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Heart-rate asymmetry: how decelerations and accelerations share the Poincaré plot.

    Decelerations are the points above the diagonal. In percent, they hold `gi` of the distances
    from it (Guzik's index), `si` of the angles from it (the slope index) and `ai` of the areas of
    the sectors (Yan and others, 2017). Porta's index `pi` is the percentage of the points off the
    diagonal that are accelerations. The other columns split the short-term (1), long-term (2) and
    total variance between decelerations (d) and accelerations (a): as shares `c`, and as standard
    deviations in the samples' units (Piskorski and Guzik, 2011). Intervals should be positive.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    delay : int, default 1
        How many samples apart those of a pair are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `gi`, `si`, `ai`, `pi`, `c1d`, `c1a`, `sd1d`, `sd1a`, `c2d`, `c2a`, `sd2d`,
        `sd2a`, `cd`, `ca`, `sdnnd`, `sdnna`.
    """

def heart_rate_fragmentation(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Heart-rate fragmentation: how often the intervals change direction (Costa and others, 2017).

    `pip` is the share of intervals that are inflection points, where the product of the differences
    before and after is not positive. A segment is a run of differences of one sign, and `ials` is
    the inverse of their mean length. `pss` is the share of the differences that are not in a
    segment of three or more, and `pas` the share in a run of four or more that alternate in sign.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `pip`, `ials`, `pss`, `pas`.
    """

def higuchi_fd(
    x: ArrayLike, *, kmax: int = 10, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Higuchi fractal dimension: how fast a waveform's length grows as it is sampled more finely.

    It is the least-squares slope of ln L(k) on ln(1 / k) for k up to `kmax`. L(k) is the mean over
    the k offsets of the mean absolute step of ``x[offset::k]``, times (N - 1) / k**2 (Higuchi,
    1988). It is NaN if the frame is constant or repeats within `kmax` samples.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    kmax : int, default 10
        The longest stride.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def histogram_entropy(
    x: ArrayLike,
    *,
    bins: int | None = None,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Shannon entropy: how evenly the samples fill a histogram, whatever their order, in bits.

    Without `bins` it counts the distinct values (Shannon, 1948), which suits symbols and quantised
    data such as beat intervals. Give `bins` for any other signal: if no two samples are equal, the
    result is just log2(N). A sample on an edge takes the upper bin. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    bins : int | None, default None
        The number of equal parts of the frame's range. By default, each value is a bin.
    normalize : bool, default False
        Divide by log2(bins), or by log2(N) without `bins`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def hjorth_activity(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Hjorth activity: the variance of the frame (Hjorth, 1970). It depends on gain.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def hjorth_complexity(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Hjorth complexity, which is 1 for a tone and grows with bandwidth (Hjorth, 1970).

    It is the mobility of diff x over that of x, and NaN for a constant frame or a straight line.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def hjorth_mobility(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Hjorth mobility: a mean frequency in radians a sample (Hjorth, 1970).

    It is sqrt(var(diff x) / var x), and NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def hurst_exponent(
    x: ArrayLike,
    *,
    scales: ArrayLike | None = None,
    corrected: bool = True,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Hurst exponent by the rescaled range (R/S): 0.5 for white noise, more for a long memory.

    In each box, R is the range of the running sum about the box's mean and S the sample standard
    deviation. The exponent is 0.5 plus the slope on log size of the log of their mean ratio over
    that of white noise (Anis and Lloyd, 1976, as Weron, 2002, gives it). The default sizes are 15
    from N**(3/8) towards N**(5/8). Constant boxes are left out, and a constant frame gives NaN.
    It cannot pass 1 by much, so give it the steps of a signal that wanders.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    scales : ArrayLike | None, default None
        The box sizes, in samples.
    corrected : bool, default True
        Whether to take out the bias that white noise has at these sizes.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def impulse_factor(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Impulse factor: the peak over the mean magnitude, or max(abs(z)) / mean(abs(z)).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def increment_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    resolution: int = 4,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Increment entropy: how varied the signs and sizes of successive steps are, in bits.

    A step v becomes sign(v) * min(R, floor(abs(v) * R / s)), where R is the `resolution` and s is
    the standard deviation (ddof 1) of the m steps of its word (Liu and others, 2016). A word of
    equal steps is all zeros, so a constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of steps in a word.
    delay : int, default 1
        How many samples apart a word's steps are.
    resolution : int, default 4
        The largest size of a step.
    normalize : bool, default False
        Divide by m - 1.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def katz_fd(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Katz fractal dimension: how rough a signal is, from the length and extent of its waveform.

    It is log(N - 1) / log(d / a), where a is the mean absolute step and d the largest distance
    from the first sample (Katz, 1988). It is NaN for a constant frame, and where d is no larger
    than a, as for some fast tones.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def kolmogorov_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Kolmogorov entropy (K2): how fast close templates part, in nats a sample.

    It is ln(C(m) / C(m + 1)) / delay, where C(k) is the share of the pairs of templates of k
    samples within a Euclidean distance of r * sd (Grassberger and Procaccia, 1983). For small r
    and large m it is a lower bound of the Kolmogorov-Sinai entropy. No close pair of longer
    templates gives +inf, none at all NaN, and a constant frame 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def kurtosis(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Excess kurtosis: the mean of z**4 less 3, which is 0 for Gaussian noise.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def lempel_ziv_complexity(
    x: ArrayLike,
    *,
    symbols: bool = False,
    threshold: str | float = "median",
    order: int | None = None,
    delay: int = 1,
    normalize: bool = True,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Lempel-Ziv complexity: the number of new phrases in the signal split at a threshold.

    Samples above the threshold are 1 and the others 0; if none is above the median, those at it are
    1 (Lempel and Ziv, 1976). A constant frame has two phrases.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    symbols : bool, default False
        Whether each distinct value is a symbol, as it is for a string.
    threshold : str | float, default 'median'
        "median", "mean", or a level in the signal's units.
    order : int | None, default None
        If given, the symbols are the ordinal patterns of templates of so many samples, as in
        `permutation_entropy` (Bai and others, 2015).
    delay : int, default 1
        How many samples apart those of a template are.
    normalize : bool, default True
        Divide by N / log_b(N) for N symbols of b kinds, which makes noise about 1.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def line_length(
    x: ArrayLike,
    *,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Line length: the mean absolute difference of successive samples, in their own units.

    Times N - 1, it is the length that Esteller and others (2001) add up.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    delay : int, default 1
        How many samples apart those of a pair are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def lyapunov_exponent(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    theiler: int | None = None,
    steps: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Largest Lyapunov exponent: how fast nearby trajectories part, in nats a sample.

    It is the least-squares slope of `divergence_curve` (Rosenstein and others, 1993). Multiply it
    by the sampling rate for nats a second. Noise gives a positive value too, so it shows chaos only
    where that curve is straight. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    theiler : int | None, default None
        The Theiler window: neighbours start at least so many samples apart. By default, that is
        more than the period of the spectrum's mean frequency, but at most N / 4.
    steps : int | None, default None
        At how many samples neighbours are compared, their own included; by default 8 * delay.
        The curve should still be straight at the last.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def mean(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Mean of the samples, in their own units.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def moment(
    x: ArrayLike, *, p: int = 4, q: int = 2, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Higher-order moment: the magnitude of M_pq, the mean of z**(p - q) * conj(z)**q.

    z is a complex frame, or the analytic signal of a real one, at unit power. Pass real baseband
    symbols as ``x + 0j``. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    p : int, default 4
        The number of factors, up to 8.
    q : int, default 2
        How many of the factors are conjugated.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def multifractal_dfa(
    x: ArrayLike,
    *,
    scales: ArrayLike | str | None = None,
    q: ArrayLike = (-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5),
    order: int = 1,
    overlap: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Multifractal DFA (MFDFA): the singularity spectrum's shape, and the exponents h(q).

    h(q) is the exponent of DFA with the boxes' RMS values averaged at the power q (Kantelhardt and
    others, 2002). Boxes are laid from both ends unless they overlap, and those that the polynomial
    fits exactly are left out. By default the sizes grow by 1.2 from 2 * order + 8 samples to N / 4.
    With tau = q h - 1, the spectrum is f = q alpha - tau against alpha = d tau / dq, taken by
    central differences. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    scales : ArrayLike | str | None, default None
        The box sizes, in samples. "short" is 4 to 11 and "long" every size from 12 to (N + 1) /
        10, as for heartbeats. "few" is the default sizes even where only two fit, which gives
        an erratic exponent.
    q : ArrayLike, default (-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5)
        The powers q. Negative ones weigh the small fluctuations, and positive ones the large.
    order : int, default 1
        The degree of the polynomial fitted to each box.
    overlap : bool, default False
        Whether a box starts every size // 2 samples, before sample N - size.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., 8 + len(q))
        In order: `width`, the range of alpha; `peak`, the alpha of the highest f; `mean`, the
        middle of the range; `max`, f at the largest alpha; `delta`, that less f at the smallest;
        `asymmetry`, (smallest alpha - peak) / width, which is -0.5 for a symmetric spectrum;
        `fluctuation`, the sum of h's squared second differences over 2 max abs(q) + 2;
        `increment`, the sum of its squared differences over those of q; then h at each q.
    """

def multiscale_entropy(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    scales: ArrayLike | None = None,
    entropy: str | Callable[..., Any] = "sample",
    method: str = "plain",
    area: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
    **parameters: Any,
) -> Any:
    """Multiscale entropy: an entropy of the means of blocks of 1, 2, 3, ... samples.

    The tolerance, and the classes of dispersion entropy, come from the original frame at every
    scale (Costa and others, 2002). A cross entropy takes a second signal `y`, and a multivariate
    one takes (..., channels, n). The unit is that of the entropy. The area is also known as the
    complexity index.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    y : array_like, (..., n), optional
        The second signal. Its length may differ, and the batches broadcast.
    scales : ArrayLike | None, default None
        The block lengths, or the largest of 1, 2, 3, ...; by default 10. For the hierarchical
        method they count its levels, and the default is 3.
    entropy : str | Callable[..., Any], default 'sample'
        Any feature with one value a frame, by its function or its name, in which "_entropy" may
        be left out.
    method : str, default 'plain'
        "plain" blocks start at the first sample. "composite" is the mean over every offset of
        the blocks. "refined" composite pools the offsets' counts first, so it is less often
        undefined. "modified" takes the moving mean, with a delay that many times as long (Wu
        and others, 2013 and 2014). "hierarchical" splits each series of a level into the halved
        sums and differences of its pairs, and gives a value for each node of that tree, level
        by level (Jiang and others, 2011).
    area : bool, default False
        Add a last value: the area under the curve, which is the sum of the others.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.
    **parameters
        Those of the wrapped feature, with its defaults.

    Returns
    -------
    ndarray, (..., points)
    """

def multivariate_dispersion_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    classes: int = 3,
    joint: bool = True,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Multivariate dispersion entropy: dispersion entropy of all channels at once, in nats.

    It takes (..., channels, n). Each channel is cut into `classes` as for `dispersion_entropy`,
    and a pattern has m classes of every channel. That is mvDE II of Azami and others (2019), and
    ``joint=False`` is their mvDE I. The value cannot pass ln N, so the classes**(m * channels)
    patterns should be fewer than the samples.

    Parameters
    ----------
    x : array_like, (..., channels, n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    classes : int, default 3
        The number of amplitude classes.
    joint : bool, default True
        Whether a pattern spans all channels. If not, each channel's own patterns are counted
        together, which suits many channels or short frames.
    normalize : bool, default False
        Divide by the log of the number of patterns.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def multivariate_fuzzy_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    power: float = 2,
    r: float = 0.2,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Multivariate fuzzy entropy: fuzzy entropy of all channels at once, in nats.

    It takes (..., channels, n), and is `multivariate_sample_entropy` with the similarity
    exp(-d**power / r) in place of a match (Ahmed and others, 2017). Each template of the
    standardised channels loses its own mean first, and d is the Chebyshev distance.

    Parameters
    ----------
    x : array_like, (..., channels, n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    power : float, default 2
        The exponent of the distance.
    r : float, default 0.2
        The width of the similarity.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def multivariate_permutation_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    joint: bool = True,
    normalize: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Multivariate permutation entropy: permutation entropy of all channels at once, in bits.

    It takes (..., channels, n). A pattern is the order of m samples of every standardised channel,
    all ranked together, as in EntropyHub (Flood and Grimm, 2021). The value cannot pass log2 N, so
    the (m * channels)! patterns should be fewer than the samples. ``joint=False`` gives the pooled
    form of Morabito and others (2012). Of two equal samples, that of the earlier channel, or else
    the earlier one, ranks lower.

    Parameters
    ----------
    x : array_like, (..., channels, n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    joint : bool, default True
        Whether a pattern spans all channels. If not, each channel's own patterns are counted
        together, which suits many channels or short frames.
    normalize : bool, default False
        Divide by the log of the number of patterns.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def multivariate_sample_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Multivariate sample entropy: sample entropy of all channels at once, in nats.

    It takes (..., channels, n), and is -ln(A / B) (Ahmed and Mandic, 2011). B is the share of the
    pairs that match among the first N - m * delay templates of m samples of every standardised
    channel. A is that share among the templates that grow by one sample in any one channel. It can
    be negative. No longer match gives +inf, and no match at all NaN.

    Parameters
    ----------
    x : array_like, (..., channels, n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float | None, default None
        The tolerance, in each channel's standard deviations. By default it is 0.2 times the
        number of channels, as the paper scales it by their total variation.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def peak_to_peak(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Peak-to-peak amplitude: the largest sample less the smallest, in their own units.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def permutation_entropy(
    x: ArrayLike,
    *,
    order: int = 3,
    delay: int = 1,
    normalize: bool = False,
    weighted: bool = False,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Permutation entropy: how varied the orders of neighbouring samples are, in bits.

    It is the Shannon entropy of the templates' ordinal patterns (Bandt and Pompe, 2002). Of two
    equal samples, the earlier ranks lower, so a constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    order : int, default 3
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    normalize : bool, default False
        Divide by log2(order!).
    weighted : bool, default False
        Count each template by its variance (Fadlallah and others, 2013).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def petrosian_fd(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Petrosian fractal dimension: how rough a signal is, from how often it turns.

    It is log N / (log N + log(N / (N + 0.4 M))), where M counts the sign changes among the
    non-zero differences (Petrosian, 1995). A constant frame gives 1.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def phase_entropy(
    x: ArrayLike,
    *,
    sectors: int = 4,
    delay: int = 1,
    normalize: bool = True,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Phase entropy: how the second-order difference plot spreads round its origin, in nats.

    The plot has each step against the one before it. Each sector weighs as the sum of its points'
    angles, from 0 up to 2π (Rohila and Sharma, 2019). A point on an edge takes the later sector.
    A constant frame gives NaN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    sectors : int, default 4
        The number of equal sectors.
    delay : int, default 1
        How many samples apart those of a template are.
    normalize : bool, default True
        Divide by ln(sectors).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def poincare(
    x: ArrayLike,
    *,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Poincaré plot: the spread of the points (x[i], x[i + delay]), in the samples' own units.

    `sd1` and `sd2` are the standard deviations (ddof 1) across the diagonal and along it, `ratio`
    is sd1 / sd2, and `area` is π sd1 sd2 (Brennan and others, 2001). The cardiac sympathetic index
    `csi` is sd2 / sd1, and the vagal index `cvi` is log10(16 sd1 sd2) (Toichi and others, 1997).
    `modified_csi` is 4 sd2**2 / sd1 (Jeppesen and others, 2014).

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    delay : int, default 1
        How many samples apart those of a pair are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `sd1`, `sd2`, `ratio`, `area`, `csi`, `cvi`, `modified_csi`.
    """

def power_lines(
    x: ArrayLike, *, carrier: float | None = None, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Power lines: the evidence for a spectral line at the carrier in z, z² and z⁴.

    AM and ASK have the first, BPSK and PAM the second, QPSK and QAM the third. The last axis of
    the result holds asinh(L / 2) for each power after moving averages of several spans, where L
    is the log likelihood ratio averaged over the carriers that the frame allows.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    carrier : float | None, default None
        In cycles a sample. It is a prior: a frame that contradicts it uses its own estimate.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `z1_span1`, `z2_span2`, `z2_span3`, `z2_span5`, `z2_span8`, `z2_span16`,
        `z4_span3`, `z4_span8`.
    """

def range_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Range entropy (RangeEn B): sample entropy with a distance that ignores amplitude, in nats.

    The distance is (max - min) / (max + min) of the absolute differences of two templates, so it
    lies between 0 and 1 (Omidvarnia and others, 2018). Equal templates have no such distance and
    do not match. No longer match gives +inf, and no match at all or a constant frame NaN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance of the range distance.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def recurrence(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    m: int = 3,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    density: float | None = None,
    metric: str = "chebyshev",
    theiler: int = 0,
    min_line: int = 2,
    min_vertical: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Recurrence quantification analysis (RQA): the lines of the recurrence plot.

    Two templates recur when their distance is at most r * sd (Marwan and others, 2007). The plot is
    never stored. Its main diagonal counts in the rate and in vertical lines, but is no diagonal
    line. With `y`, this is `cross_recurrence`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    y : array_like, (..., n), optional
        The second signal. Its length may differ, and the batches broadcast.
    m : int, default 3
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    density : float | None, default None
        The recurrence rate wanted. It replaces `r` with the least radius that gives each frame
        at least this rate.
    metric : str, default 'chebyshev'
        The distance between templates: "chebyshev", "euclidean" or "manhattan".
    theiler : int, default 0
        The Theiler window: cells whose templates start fewer than so many samples apart are
        left out of every measure. At 1, that is the main diagonal.
    min_line : int, default 2
        The fewest cells that count as a line.
    min_vertical : int | None, default None
        The same for vertical lines, if it differs from `min_line`.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., 8)
        In order: `rate`, the share of the cells that recur; `determinism`, the share of those that
        are in diagonal lines; `mean_line` and `longest_line`, in cells; `line_entropy`, of their
        lengths, in nats; then `laminarity`, `trapping_time` and `longest_vertical`, the share, mean
        and longest of the vertical lines. A measure with nothing to measure is 0.
    """

def rms(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Root mean square of the samples, offset included, in their own units.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def rmssd(
    x: ArrayLike,
    *,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """RMSSD: the root mean square of the differences of successive samples, in their own units.

    It is the usual measure of short-term heart-rate variability (Task Force of the ESC and NASPE,
    1996).

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    delay : int, default 1
        How many samples apart those of a pair are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def sample_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    r: float = 0.2,
    tolerance: ArrayLike | None = None,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Sample entropy: how seldom templates that match go on matching for one more sample, in nats.

    It is -ln(A / B), where B and A count the pairs among the first N - m * delay templates that
    match at lengths m and m + 1 (Richman and Moorman, 2000). Samples match when
    ``abs(a - b) <= r * sd``. No longer match gives +inf, no match at all NaN, a constant frame 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template. At 0, all templates match.
    delay : int, default 1
        How many samples apart those of a template are.
    r : float, default 0.2
        The tolerance, in standard deviations.
    tolerance : ArrayLike | None, default None
        The tolerance in the signal's units, for all frames or for each. It replaces `r`.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def scalogram(
    x: ArrayLike,
    *,
    scales: int = 64,
    frequencies: ArrayLike | None = None,
    rate: float | None = None,
    band: ArrayLike | None = None,
    periodic: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Plane:
    """Scalogram: the squared magnitude of the Morlet wavelet transform.

    The filter at centre c is exp(-18 * (f / c - 1)**2) on c's side of zero. There are `scales`
    centres in geometric steps across the `band`, or by default from 4 / N to 0.4 cycles a sample.
    A complex frame has as many again among the negative frequencies.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    scales : int, default 64
        The number of wavelets.
    frequencies : ArrayLike | None, default None
        The centres, rising: in Hz given a `rate`, else in cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    band : ArrayLike | None, default None
        The lowest and the highest centre, in the same unit.
    periodic : bool, default False
        Whether the end of the frame wraps round to its start, as in the plane that the Rényi
        entropy reduces. Otherwise a real frame is mirrored at its ends, and a complex one
        continues at its mean.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.
    """

def shape_factor(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Shape factor: the RMS over the mean magnitude, or 1 / mean(abs(z)).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def skewness(
    x: ArrayLike, *, missing: str = "nan", axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Skewness: the mean of z**3, which is 0 for a symmetric distribution.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def slope_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    angles: ArrayLike = (5, 45),
    standardize: bool = True,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Slope entropy: how varied the patterns of a signal's slopes are, in bits.

    Each difference becomes 0, ±1, ±2, ... by how many of the `angles` its slope exceeds, and
    patterns are m - 1 such symbols in a row (Cuesta-Frau, 2019). A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a pattern.
    delay : int, default 1
        How many samples apart those of a template are.
    angles : ArrayLike, default (5, 45)
        The angles, in degrees, that part the slopes.
    standardize : bool, default True
        Whether slopes are in standard deviations a sample, or the signal's units.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_centroid(
    x: ArrayLike,
    *,
    band: ArrayLike | None = None,
    rate: float | None = None,
    segment: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Spectral centroid: the mean frequency, weighted by power.

    It is in Hz given a rate, else in cycles a sample. The spectrum is Welch's, as in `band_power`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_edge(
    x: ArrayLike,
    *,
    share: float = 0.95,
    band: ArrayLike | None = None,
    rate: float | None = None,
    segment: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Spectral edge frequency: the first frequency by which a share of the power is reached.

    It is in Hz given a rate, else in cycles a sample. The spectrum is Welch's, as in `band_power`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    share : float, default 0.95
        The share of the power; 0.5 gives the median.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_entropy(
    x: ArrayLike,
    *,
    method: str = "fft",
    segment: int | None = None,
    band: ArrayLike | None = None,
    rate: float | None = None,
    normalize: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Spectral entropy: the Shannon entropy of the power spectrum, in bits.

    A real frame loses its mean and has a one-sided spectrum; a complex one has all N bins. It is
    NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    method : str, default 'fft'
        "fft" is the periodogram, and "welch" its mean over half-overlapping Hann windows.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    normalize : bool, default False
        Divide by log2 of the number of bins.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_exp_entropy(
    x: ArrayLike,
    *,
    method: str = "fft",
    segment: int | None = None,
    band: ArrayLike | None = None,
    rate: float | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Exponential spectral entropy: from 1 for a tone toward e for noise.

    It is the sum of p * exp(1 - p) over the shares p of the bins of `spectral_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    method : str, default 'fft'
        "fft" is the periodogram, and "welch" its mean over half-overlapping Hann windows.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_flatness(
    x: ArrayLike,
    *,
    band: ArrayLike | None = None,
    rate: float | None = None,
    segment: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Spectral flatness, or Wiener entropy: the geometric mean of the powers over their mean.

    It is 1 for a flat spectrum, and 0 where a bin is empty (Gray and Markel, 1974). The spectrum is
    Welch's, as in `band_power`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectral_slope(
    x: ArrayLike,
    *,
    band: ArrayLike | None = None,
    rate: float | None = None,
    segment: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Spectral slope: the exponent of the power law that fits the spectrum, such as -1 for 1/f.

    It is the least-squares slope of log power on log abs(frequency), without the bins at zero and
    at half the sampling rate. The spectrum is Welch's, as in `band_power`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    rate : float | None, default None
        The sampling rate in Hz.
    segment : int | None, default None
        The samples in Welch's windows; by default 256, or a shorter frame.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def spectrogram(
    x: ArrayLike,
    *,
    segment: int | None = None,
    step: int | None = None,
    rate: float | None = None,
    band: ArrayLike | None = None,
    periodic: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Plane:
    """Spectrogram: the squared magnitude of the short-time Fourier transform.

    Periodic Hamming windows of `segment` samples start `step` apart, with no padding, and a
    column's time is the middle of its window. A real frame is made analytic, so its negative
    frequencies hold only leakage.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    segment : int | None, default None
        The samples in a window; by default the largest power of two up to N / 4, within 16 to
        256.
    step : int | None, default None
        The samples between windows; by default a quarter of one.
    rate : float | None, default None
        The sampling rate in Hz.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    periodic : bool, default False
        Whether the end of the frame wraps round to its start, as in the plane that the Rényi
        entropy reduces. Otherwise a real frame is mirrored at its ends, and a complex one
        continues at its mean.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.
    """

def spwvd(
    x: ArrayLike,
    *,
    rate: float | None = None,
    band: ArrayLike | None = None,
    periodic: bool = True,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Plane:
    """Smoothed pseudo Wigner-Ville distribution, which may be negative.

    It has min(N, 2048) frequencies: from 0 to 1/2 for a real frame, which is made analytic, and
    from -1/2 for a complex one, which is upsampled so that nothing aliases. The Hamming windows
    reach min(N // 20, 128) in time and min(N // 8, 256) in lag.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    rate : float | None, default None
        The sampling rate in Hz.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    periodic : bool, default True
        Whether the end of the frame wraps round to its start, as in the plane that the Rényi
        entropy reduces. Otherwise a real frame is mirrored at its ends, and a complex one
        continues at its mean.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.
    """

def spwvd_renyi_entropy(
    x: ArrayLike, *, order: float = 3, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """SPWVD Rényi entropy: how spread the smoothed pseudo Wigner-Ville distribution is, in bits.

    The plane, `spwvd`, keeps its sign at odd integer orders from 3, so that cross terms cancel;
    other orders take its magnitude. See `stft_renyi_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    order : float, default 3
        The order of the Rényi entropy.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def statistical_complexity(
    x: ArrayLike,
    *,
    m: int = 3,
    delay: int = 1,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Statistical complexity (Jensen-Shannon): structure that is neither order nor noise, 0 to 1.

    It is the normalised permutation entropy times the Jensen-Shannon divergence of the ordinal
    patterns from an even spread, as a share of its largest value (Rosso and others, 2007). With
    ``permutation_entropy(x, order=m, normalize=True)`` it makes the complexity-entropy plane. Of
    two equal samples, the earlier ranks lower, so a constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 3
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def std(
    x: ArrayLike,
    *,
    ddof: int = 0,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Standard deviation of the samples, in their own units.

    Of heartbeat intervals, with ``ddof=1``, it is the SDNN.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    ddof : int, default 0
        The variance is divided by N - ddof.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def stft_renyi_entropy(
    x: ArrayLike,
    *,
    order: float = 3,
    segment: int | None = None,
    step: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """STFT Rényi entropy: how widely the `spectrogram` spreads its power, in bits.

    For the shares p of a plane's cells it is log2(sum of p**order) / (1 - order), and Shannon's
    at order 1. It gains a bit when the number of well-separated components doubles (Baraniuk and
    others, 2001), and is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    order : float, default 3
        The order of the Rényi entropy.
    segment : int | None, default None
        The samples in a window; by default the largest power of two up to N / 4, within 16 to
        256.
    step : int | None, default None
        The samples between windows; by default a quarter of one.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def stockwell(
    x: ArrayLike,
    *,
    width: float = 1.0,
    exponent: float = 1.0,
    rate: float | None = None,
    band: ArrayLike | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Plane:
    """S-transform: the complex plane of Stockwell and others (1996), or a generalised one.

    Voice k is the inverse FFT over j of Z[j + k] * exp(-2 * (π * j / w)**2), where Z is the FFT of
    a complex frame, or of the analytic signal of a real one less its mean. The voices are 1 to
    N // 2, after the negative ones for a complex frame. It is periodic by this definition: the end
    of the frame wraps round to its start.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    width : float, default 1.0
        Voice k has the width ``w = width * abs(k)**exponent``.
    exponent : float, default 1.0
        See `width`. With both at 1, it is the standard transform.
    rate : float | None, default None
        The sampling rate in Hz.
    band : ArrayLike | None, default None
        Keep only the frequencies from low to high, ends included: in Hz given a `rate`, else in
        cycles a sample.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.
    """

def stockwell_energy_entropy(
    x: ArrayLike, *, blocks: int = 8, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """S-transform energy entropy: the Shannon entropy of the energies of its blocks, in bits.

    The voices and the time axis of `stockwell` are each split into `blocks` parts. It is NaN for a
    constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    blocks : int, default 8
        The number of parts of each axis.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def stockwell_renyi_entropy(
    x: ArrayLike, *, order: float = 3, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """S-transform Rényi entropy: how widely the `stockwell` transform spreads its power, in bits.

    See `stft_renyi_entropy`. At a whole order from 2 it takes O(N log N) time.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    order : float, default 3
        The order of the Rényi entropy.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def svd_entropy(
    x: ArrayLike,
    *,
    m: int = 16,
    delay: int = 1,
    standardize: bool = True,
    normalize: bool = False,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """SVD entropy: the Shannon entropy of the singular spectrum, in bits.

    The singular values are those of the matrix of all templates of m samples, `delay` apart
    (Roberts and others, 1999). It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    m : int, default 16
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    standardize : bool, default True
        Without it, a real frame keeps its mean.
    normalize : bool, default False
        Divide by log2(m).
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def svd_exp_entropy(
    x: ArrayLike,
    *,
    m: int = 16,
    delay: int = 1,
    standardize: bool = True,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Exponential SVD entropy: from 1 for a complex tone toward e for noise.

    It is the sum of p * exp(1 - p) over the shares p of the singular values of `svd_entropy`.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    m : int, default 16
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    standardize : bool, default True
        Without it, a real frame keeps its mean.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def symbol_clock(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Symbol clock: periods from the spectral lines of edges in phase, amplitude and frequency.

    For each of the three, the columns are logarithms of the strongest clear line's period in
    samples, its power over that around it, and its share of the edges' variance. The best
    clearance and score in each octave of periods, from 2 to 512 samples, follow.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `phase_period`, `phase_clearance`, `phase_share`, `phase_clearance2`,
        `phase_clearance4`, `phase_clearance8`, `phase_clearance16`, `phase_clearance32`,
        `phase_clearance64`, `phase_clearance128`, `phase_clearance256`, `phase_score2`,
        `phase_score4`, `phase_score8`, `phase_score16`, `phase_score32`, `phase_score64`,
        `phase_score128`, `phase_score256`, `amplitude_period`, `amplitude_clearance`,
        `amplitude_share`, `amplitude_clearance2`, `amplitude_clearance4`,
        `amplitude_clearance8`, `amplitude_clearance16`, `amplitude_clearance32`,
        `amplitude_clearance64`, `amplitude_clearance128`, `amplitude_clearance256`,
        `amplitude_score2`, `amplitude_score4`, `amplitude_score8`, `amplitude_score16`,
        `amplitude_score32`, `amplitude_score64`, `amplitude_score128`, `amplitude_score256`,
        `frequency_period`, `frequency_clearance`, `frequency_share`, `frequency_clearance2`,
        `frequency_clearance4`, `frequency_clearance8`, `frequency_clearance16`,
        `frequency_clearance32`, `frequency_clearance64`, `frequency_clearance128`,
        `frequency_clearance256`, `frequency_score2`, `frequency_score4`, `frequency_score8`,
        `frequency_score16`, `frequency_score32`, `frequency_score64`, `frequency_score128`,
        `frequency_score256`.
    """

def symbol_constellation(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """Constellation: the amplitudes and phases of symbols, which part PSK orders and QAM.

    The symbols are taken at the phase clock of `symbol_clock`. Their amplitudes are described as in
    `envelope_shape`, before and after a blind equaliser (Godard, 1980). With their phases
    multiplied by 2, 4 and 8, they give lines as in `carrier_lines`, in segments of 32 to 1,024
    symbols, and the real part and magnitude of the correlation of neighbours.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `filtered_variance`, `filtered_level0`, `filtered_level1`, `filtered_level2`,
        `filtered_level3`, `filtered_level4`, `filtered_level5`, `filtered_level6`,
        `filtered_level7`, `filtered_level8`, `filtered_level9`, `filtered_level10`,
        `equalised_variance`, `equalised_level0`, `equalised_level1`, `equalised_level2`,
        `equalised_level3`, `equalised_level4`, `equalised_level5`, `equalised_level6`,
        `equalised_level7`, `equalised_level8`, `equalised_level9`, `equalised_level10`,
        `z2_segment32`, `z2_segment128`, `z2_segment1024`, `z2_step`, `z2_step_size`,
        `z4_segment32`, `z4_segment128`, `z4_segment1024`, `z4_step`, `z4_step_size`,
        `z8_segment32`, `z8_segment128`, `z8_segment1024`, `z8_step`, `z8_step_size`.
    """

def symbol_statistics(
    x: ArrayLike,
    *,
    carrier: float | None = None,
    symbol_period: float | None = None,
    symbol_start: float | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Symbol statistics: cumulants, constellation odds and FSK tones at the symbol instants.

    The last axis of the result holds: the strength and period of the symbol clock; how well a
    rectangular or root-raised-cosine filter fits; noise-corrected cumulants; lines in the 1st,
    2nd, 4th and 8th power of the symbols; asinh of half the log odds of nine constellations, and
    of five close pairs; and statistics of tones 1/2, 3/2, 5/2 and 7/2 symbol rates off the carrier.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    carrier : float | None, default None
        In cycles a sample. It is a prior: a frame that contradicts it uses its own estimate.
    symbol_period : float | None, default None
        In samples. It is a prior: a frame that contradicts it uses its own estimate.
    symbol_start : float | None, default None
        The sample at which any symbol begins. It is a prior: a frame that contradicts it uses
        its own estimate.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `clock`, `period`, `pulse`, `captured`, `snr`, `memory`, `magnitude`, `c42`,
        `c63`, `line1`, `line2`, `line4`, `line8`, `evidence`, `fit`, `2ask`, `4ask`, `bpsk`,
        `4pam`, `qpsk`, `8psk`, `16qam`, `32qam`, `64qam`, `2ask_4ask`, `qpsk_8psk`,
        `qpsk_16qam`, `16qam_32qam`, `16qam_64qam`, `tone_power0`, `tone_power1`, `tone_power2`,
        `tone_power3`, `tone_kurtosis0`, `tone_kurtosis1`, `tone_kurtosis2`, `tone_kurtosis3`,
        `tone_strongest0`, `tone_strongest1`, `tone_strongest2`, `tone_strongest3`,
        `tone_line0`, `tone_line1`, `tone_line2`, `tone_line3`.
    """

def symbol_tones(x: ArrayLike, *, axis: int | None = None, n_jobs: int | None = -1) -> Any:
    """FSK tones: the distribution of the frequencies of symbols, which parts 2FSK and 4FSK.

    The symbols are taken at the frequency clock of `symbol_clock`. The columns are the statistics
    of `frequency_shape`, for the tones as they are, and less a fifth of each neighbour, which
    undoes Gaussian shaping.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `plain_spread`, `plain_skewness`, `plain_kurtosis`, `plain_comb1`,
        `plain_comb2`, `plain_comb3`, `plain_comb4`, `plain_comb5`, `plain_comb6`,
        `plain_comb7`, `plain_comb8`, `plain_comb9`, `plain_comb10`, `plain_comb11`,
        `plain_comb12`, `plain_comb13`, `sharp_spread`, `sharp_skewness`, `sharp_kurtosis`,
        `sharp_comb1`, `sharp_comb2`, `sharp_comb3`, `sharp_comb4`, `sharp_comb5`,
        `sharp_comb6`, `sharp_comb7`, `sharp_comb8`, `sharp_comb9`, `sharp_comb10`,
        `sharp_comb11`, `sharp_comb12`, `sharp_comb13`.
    """

def symbolic_dynamics(
    x: ArrayLike,
    *,
    classes: int = 4,
    spacing: str = "quantile",
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Symbolic dynamics: the shares of words of three symbols, by how they vary.

    Each sample becomes the number of its class; one on an edge takes the upper class. A word has no
    variation (`0v`), one (`1v`), two like ones (`2lv`) or two unlike ones (`2uv`). Porta and others
    (2001) use six classes of the range, and Cysarz and others (2013) quantiles.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    classes : int, default 4
        The number of symbols.
    spacing : str, default 'quantile'
        Whether the classes hold equal shares of the samples, or of their range.
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., columns)
        In order: `0v`, `1v`, `2lv`, `2uv`.
    """

def symbolic_entropy(
    x: ArrayLike,
    *,
    m: int = 2,
    delay: int = 1,
    classes: int = 3,
    normalize: bool = True,
    missing: str = "nan",
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Symbolic dynamic entropy: how varied the words of classes and their sequels are, in nats.

    The `classes` hold equal shares of the samples. With P(w) the share of each word of m classes,
    and P(c | w) that of each class c that opens the word after it, it is -Σ P(w) ln P(w) -
    Σ P(w) ln(P(w) P(c | w)) (Li and others, 2017). The second sum has a term for each transition
    that occurs, so the value passes 1 even when normalised. A constant frame gives 0.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    m : int, default 2
        The number of samples in a template.
    delay : int, default 1
        How many samples apart those of a template are.
    classes : int, default 3
        The number of amplitude classes.
    normalize : bool, default True
        Divide by ln(classes**(m + 1)).
    missing : str, default 'nan'
        What a missing sample does: "nan" makes the value NaN, and "skip" leaves out just the
        templates that touch it, without joining the samples on its two sides.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def wavelet_entropy(
    x: ArrayLike,
    *,
    wavelet: Any = "db4",
    level: int | None = None,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> Any:
    """Wavelet entropy: the Shannon entropy of the energies of the wavelet levels, in bits.

    The levels are the approximation and the details of ``pywt.wavedec(mode="periodization")`` of
    the standardised frame (Rosso and others, 2001). It is NaN for a constant frame.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames of n samples.
    wavelet : Any, default 'db4'
        Any discrete wavelet of PyWavelets, or its name.
    level : int | None, default None
        The number of levels; by default 5, or as many as fit.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """

def zero_crossings(
    x: ArrayLike, *, normalize: bool = False, axis: int | None = None, n_jobs: int | None = -1
) -> Any:
    """Zero crossings: how often the signal passes between negative and non-negative.

    It depends on offset.

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples.
    normalize : bool, default False
        Divide the count by N.
    axis : int | None, default None
        The time axis; by default the last.
    n_jobs : int | None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    float or ndarray, (...)
        A value for each frame.
    """
