"""Named lists of features."""

# Orders p and numbers of conjugates q.
MOMENT_ORDERS = [(p, q) for p in (2, 4, 6, 8) for q in range(p // 2 + 1)]
CUMULANT_ORDERS = [(p, q) for p, q in MOMENT_ORDERS if p <= 6]

FEATURE_SETS: dict[str, tuple[str, ...]] = {
    "radar7": (
        "fuzzy_entropy",
        "slope_entropy",
        "band_entropy",
        "petrosian_fd",
        "higuchi_fd",
        "hjorth_mobility",
        "hjorth_complexity",
    ),
    "entropy16": (
        "spectral_entropy",
        "spectral_exp_entropy",
        "svd_entropy",
        "svd_exp_entropy",
        "wavelet_entropy",
        "bispectrum_entropy",
        "approximate_entropy",
        "sample_entropy",
        "fuzzy_entropy",
        "stft_renyi_entropy",
        "spwvd_renyi_entropy",
        "cwt_renyi_entropy",
        "stockwell_renyi_entropy",
        "gst_renyi_entropy",
        "stockwell_energy_entropy",
        "gst_energy_entropy",
    ),
    "modulation": (
        "band_shape",
        "power_lines",
        "chirp_trains",
        "frequency_tracks",
        "symbol_statistics",
    ),
    "eeg": (
        "band_power",
        "band_power:bands=(0.5,2,4,6,8,10,13,16,20,25,30,100):relative=False:decibels=True"
        ":as=band_db",
        *("std", "peak_to_peak", "line_length"),
        *("skewness", "kurtosis", "crest_factor", "shape_factor"),
        *("hjorth_mobility", "hjorth_complexity"),
        *("spectral_centroid", "spectral_edge", "spectral_slope", "spectral_flatness"),
        *("spectral_entropy:method=welch", "svd_entropy", "wavelet_entropy"),
        *("bispectrum_entropy", "stft_renyi_entropy"),
        *("sample_entropy", "fuzzy_entropy"),
        "multiscale_entropy:scales=(2,4,8):entropy=fuzzy:as=multiscale_fuzzy",
        *("permutation_entropy", "permutation_entropy:order=5", "permutation_entropy:delay=4"),
        *("dispersion_entropy:classes=6", "slope_entropy:m=3", "lempel_ziv_complexity"),
        *("higuchi_fd", "petrosian_fd", "detrended_fluctuation"),
    ),
    "vibration": (
        *("std", "peak_to_peak"),
        *("skewness", "kurtosis", "crest_factor", "shape_factor"),
        *("impulse_factor", "clearance_factor"),
        "band_power:bands=16:decibels=True:as=band_share_db",
        *("spectral_centroid", "spectral_edge", "spectral_slope", "spectral_flatness"),
        *("hjorth_mobility", "hjorth_complexity"),
        *("envelope_spectrum_entropy", "envelope_spectrum_kurtosis"),
        *("spectral_entropy:method=welch", "svd_entropy", "wavelet_entropy"),
        *("sample_entropy", "permutation_entropy"),
    ),
    "hrv": (
        *("mean", "std:ddof=1", "rmssd"),
        *("poincare", "heart_rate_fragmentation", "heart_rate_asymmetry", "symbolic_dynamics"),
        *(
            f"{name}:scales={scales}:overlap=True:as={name}_{scales}"
            for scales in ("short", "long")
            for name in ("detrended_fluctuation", "multifractal_dfa")
        ),
        *("approximate_entropy", "sample_entropy", "fuzzy_entropy", "histogram_entropy"),
        *(
            f"multiscale_entropy:scales=5:method={method}:area=True:as=multiscale_{method}"
            for method in ("plain", "composite", "refined")
        ),
        # Smaller radii would fall between the steps in which intervals are measured.
        "correlation_dimension:radii=(0.2,0.25,0.32,0.4,0.5,0.63,0.8,1,1.25,1.6,2)"
        ":as=correlation_dimension_wide",
        *("higuchi_fd", "katz_fd", "lempel_ziv_complexity:threshold=mean"),
    ),
    "sfs7": (
        "spwvd_renyi_entropy",
        "spectral_entropy",
        "wavelet_entropy",
        "svd_entropy",
        "svd_exp_entropy",
        "approximate_entropy",
        "spectral_exp_entropy",
    ),
    "relieff6": (
        "cwt_renyi_entropy",
        "wavelet_entropy",
        "spwvd_renyi_entropy",
        "spectral_entropy",
        "stockwell_energy_entropy",
        "gst_energy_entropy",
    ),
    # Order 2 with one conjugate is the power, which standardising makes 1.
    "moments": tuple(f"moment:p={p}:q={q}" for p, q in MOMENT_ORDERS if (p, q) != (2, 1)),
    "cumulants": tuple(f"cumulant:p={p}:q={q}" for p, q in CUMULANT_ORDERS if (p, q) != (2, 1)),
}
