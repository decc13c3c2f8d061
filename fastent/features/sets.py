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
