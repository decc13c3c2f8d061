"""Tables and the chart from simulated frames."""

import numpy as np

import fastent as fe
from benchmarks.modulation.trials import DIGITAL_SNRS, RANDOM_CARRIER, RANDOM_CLOCK, score
from benchmarks.timing import duration, seconds, table
from fastent.features.sets import FEATURE_SETS
from fastent.plots import new_figure

RADAR_SNRS = (0, -5, -10, -15, -20)
SMALL = (200, 150)
# Each keeps the signal's energy over the noise density, as at −10 dB in 2,000 real samples.
RADAR_VARIANTS = {
    "The defaults": (-10, {}),
    "Carrier 17.3 MHz": (-10, {"carrier": 17.3e6}),
    "A third of the bandwidth": (
        -10,
        {"bandwidth": (3.3e6, 6.7e6), "symbol_width": (150e-9, 270e-9)},
    ),
    "Twice the bandwidth": (-10, {"bandwidth": (20e6, 40e6), "symbol_width": (25e-9, 45e-9)}),
    "Sweeps three times as fast": (-10, {"modulation_rate": (300e3, 600e3)}),
    "500 samples, at −4 dB": (-4, {"length": 500}),
    "4,000 samples, at −13 dB": (-13, {"length": 4000}),
    "Complex, at −13 dB": (-13, {"iq": True}),
}
DIGITAL_VARIANTS = {
    "Random timing, and a carrier from 0.22 to 0.28": RANDOM_CLOCK,
    "Carrier 0.237, 18.3 samples a symbol": {"carrier": 0.237, "samples_per_symbol": 18.3},
    "Raised-cosine pulses": {"pulse": "raised_cosine"},
}


def _calibration(trial):
    return f"{100 * trial.result.calibration_error:.1f}"


def radar(runs):
    def row(name, cell, snrs=RADAR_SNRS):
        return [name, *(cell(snr) if snr in snrs else "" for snr in (*RADAR_SNRS, -60))]

    def fixed(snr):
        return runs.radar(snr, counts=SMALL) if snr == -60 else runs.radar(snr)

    def few_frames(snr):
        repeats = range(2 if runs.quick else 10)
        return [runs.radar(snr, counts=(15, 60), repeat=repeat) for repeat in repeats]

    rows = [
        row("`modulation`", lambda snr: score(fixed(snr).hits), (*RADAR_SNRS, -60)),
        row("Its calibration error", lambda snr: _calibration(fixed(snr)), (*RADAR_SNRS, -60)),
        row(
            "Carrier from 15 to 35 MHz",
            lambda snr: score(runs.radar(snr, **RANDOM_CARRIER).hits),
            RADAR_SNRS[:4],
        ),
        row(
            "15 training frames a class",
            lambda snr: score([trial.result.accuracy for trial in few_frames(snr)]),
            RADAR_SNRS[:3],
        ),
        row("`radar7`", lambda snr: score(runs.radar(snr, "radar7").hits)),
    ]
    return table(["Radar", *(f"{snr} dB".replace("-", "−") for snr in (*RADAR_SNRS, -60))], rows)


def variants(runs):
    rows = [
        [name, score(runs.radar(snr, counts=SMALL, **options).hits)]
        for name, (snr, options) in RADAR_VARIANTS.items()
    ]
    return table(["Radar, 200 training frames a class", "Accuracy"], rows)


def digital(runs):
    def row(name, trial, **options):
        weakest = runs.frames(fe.simulate.digital, 100, -10, "weakest", **options)
        return [name, score(trial.hits), score(trial.retested(weakest).hits), _calibration(trial)]

    rows = [
        row("`modulation`", runs.digital()),
        *(
            row(name, runs.digital(counts=(20, 10), **options), **options)
            for name, options in DIGITAL_VARIANTS.items()
        ),
        row("`entropy16`", runs.digital("entropy16")),
    ]
    return table(["Digital", "−10 to 15 dB", "−10 dB", "Calibration error"], rows)


def mistuned(runs):
    """Models that learned a carrier and timing, on frames that have neither."""
    rows = []
    for snr in RADAR_SNRS[:3]:
        frames = runs.frames(fe.simulate.radar, 100, snr, "mistuned", **RANDOM_CARRIER)
        tuned, blind = runs.radar(snr).retested(frames), runs.radar(snr, **RANDOM_CARRIER)
        rows.append([f"Radar, {snr} dB".replace("-", "−"), score(tuned.hits), score(blind.hits)])
    frames = runs.frames(fe.simulate.digital, 10, DIGITAL_SNRS, "mistuned", **RANDOM_CLOCK)
    tuned, blind = runs.digital().retested(frames), runs.digital(counts=(20, 10), **RANDOM_CLOCK)
    rows.append(["Digital, −10 to 15 dB", score(tuned.hits), score(blind.hits)])
    return table(["Random test carriers", "Trained on one carrier", "Trained on random ones"], rows)


def ablation(runs, others):
    """`others` are further trials by name."""
    trials = {
        "Radar, −10 dB": runs.radar(-10),
        "Radar, −15 dB": runs.radar(-15),
        "Random carrier, −10 dB": runs.radar(-10, **RANDOM_CARRIER),
        "Digital": runs.digital(),
        **others,
    }

    def row(name, changed):
        pairs = zip(changed, trials.values(), strict=False)
        cells = [score(new.hits.astype(int) - old.hits).replace("-", "−") for new, old in pairs]
        return [name, *cells, *[""] * (len(trials) - len(cells))]

    rows = [
        row(f"Without `{feature}`", [trial.without(feature) for trial in trials.values()])
        for feature in FEATURE_SETS["modulation"]
    ]
    papers = [
        runs.radar(-10, "radar7"),
        runs.radar(-15, "radar7"),
        runs.radar(-10, "radar7", **RANDOM_CARRIER),
        runs.digital("entropy16"),
    ]
    joined = [trial.joined(paper) for trial, paper in zip(trials.values(), papers, strict=False)]
    return table(["Change in accuracy", *trials], [*rows, row("With the paper's features", joined)])


def cost(runs):
    def per_frame(frames):
        budget = 0 if runs.quick else 0.5
        return seconds(lambda: fe.extract(frames, "modulation", n_jobs=1), budget) / len(frames)

    rows = []
    for length, iq, snr in (
        (2000, False, 0),
        (2000, False, -20),
        (2000, True, -20),
        (128, True, -20),
    ):
        count = 16000 // length
        frames = runs.frames(fe.simulate.radar, count, snr, "cost", length=length, iq=iq).values
        ours = per_frame(frames)
        name = f"{length:,} {'complex' if iq else 'real'} samples, {snr} dB".replace("-", "−")
        rows.append([name, duration(ours), f"{1 / ours:,.0f}"])
    return table(["Frame", "Time", "Frames a second"], rows)


def chart(runs):
    def by_snr(snrs, *features, **options):
        return {snr: runs.radar(snr, *features, **options).result.accuracy for snr in snrs}

    blind = runs.digital(counts=(20, 10), **RANDOM_CLOCK)
    panels = {
        "Radar and jamming, 7 classes": {
            "modulation": by_snr(RADAR_SNRS),
            "modulation, random carrier": by_snr(RADAR_SNRS[:4], **RANDOM_CARRIER),
            "radar7 (the paper's features)": by_snr(RADAR_SNRS, "radar7"),
        },
        "Digital modulations, 9 classes": {
            "modulation": runs.digital().result.by_snr(),
            "modulation, random carrier and timing": blind.result.by_snr(),
            "entropy16 (the paper's features)": runs.digital("entropy16").result.by_snr(),
        },
    }
    figure = new_figure(10, 3.9)
    for axes, (title, curves) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for (label, curve), style in zip(curves.items(), ["C0.-", "C0.--", "C1.-"], strict=True):
            axes.plot(list(curve), 100 * np.array(list(curve.values())), style, label=label)
        axes.set(title=title, xlabel="SNR (dB)", ylabel="Accuracy (%)", ylim=(0, 102))
        axes.locator_params("x", steps=[5])
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize="small")
    return figure
