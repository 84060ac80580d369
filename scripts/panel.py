"""How safe `denoise` is with no options: `python scripts/panel.py develop|report [WORD]`.

Each half has 24 inputs of the same kinds, with other data, lengths and noise levels. The choice was
developed on the first half alone. Once a method changes after `report` has been seen, that half
needs new data. It needs the sets `ecg`, `speech`, `mcmaster`, `cbsd68`, `kodak24`, `cc15` and
`polyu` under DENOISEBENCH_DATA.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pywt
import soundfile
from PIL import Image
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.signal import chirp, lfilter, savgol_filter
from skimage import data
from skimage.restoration import denoise_wavelet

from denoisebench import estimate_noise
from denoisebench_plugins.denoisers.auto.choice import choose

DATA = Path(os.environ["DENOISEBENCH_DATA"])


def picture(folder, index, mode, pattern="*"):
    files = sorted(path for path in (DATA / folder).glob(pattern) if path.suffix)
    return np.asarray(Image.open(files[index]).convert(mode)) / 255


def panel(half, seed=0):
    """Each input as its name, its clean data and its noisy data."""
    rng = np.random.default_rng([2 * half, seed])

    def pick(*both):
        return both[half]

    def white(clean, sigma):
        return clean, rng.normal(clean, sigma)

    def eight_bit(clean, sigma):
        return clean, np.rint(rng.normal(255 * clean, sigma)).clip(0, 255) / 255

    def low_pass(clean, sigma, pole):
        noise = lfilter([1], [1, -pole], rng.standard_normal(len(clean)))
        return clean, clean + sigma * noise / noise.std()

    def counts(clean):
        return clean, rng.poisson(clean).astype(float)

    def peaks(length, count, width):
        offsets = np.arange(length)[:, None] - rng.uniform(0, length, count)
        return 1 / (1 + (offsets / width) ** 2) @ rng.uniform(0.3, 1, count)

    def smooth(length, width):
        curve = gaussian_filter1d(rng.standard_normal(length), width)
        return curve / curve.std()

    def steps(length, rate):
        return np.cumsum(rng.standard_normal(length) * (rng.random(length) < rate))

    ticks = np.arange(pick(8000, 12_000))
    ecg = np.loadtxt(DATA / "ecg/mitdb100.csv", delimiter=",", skiprows=1)
    ecg = ecg[pick(np.s_[:4000], np.s_[4000:8000]), pick(-2, -1)]
    words = sorted((DATA / "speech").glob("*.wav"))[half::2]
    spoken = pick(words[:5], [words[5], words[6], words[9]])
    speech = np.concatenate([np.pad(soundfile.read(word)[0], 1000) for word in spoken])
    word = soundfile.read(words[pick(7, 8)])[0]
    burst = np.zeros(pick(200_000, 300_000))
    burst[70_000:70_600] = np.hanning(600) * np.sin(pick(1.1, 0.35) * np.arange(600))

    yield "steps", *white(steps(pick(1000, 3000), pick(0.01, 0.007)), pick(0.3, 0.4))
    yield "peaks", *white(peaks(pick(2000, 1400), 12, pick(6, 2.5)), pick(0.05, 0.03))
    yield "drift", *white(smooth(pick(2000, 900), pick(80, 30)), pick(0.3, 0.15))
    yield "random walk", *white(np.cumsum(rng.standard_normal(pick(2000, 1200))), pick(1, 2))
    yield "tone", *white(np.sin(pick(1.9635, 0.47) * ticks) / 2, pick(0.01, 0.05))
    yield "chirp", *white(chirp(ticks, 0.002, len(ticks), pick(0.3, 0.22)), pick(0.3, 0.12))
    yield (
        "Doppler, Piece-Regular",
        *white(pywt.data.demo_signal(pick("doppler", "piece-regular"), 2048), pick(0.05, 3)),
    )
    yield "rare burst", *white(burst, pick(0.02, 0.04))
    yield "short signal", *white(smooth(pick(100, 120), pick(6, 4)), pick(0.3, 0.25))
    yield "ECG", *white(ecg, pick(0.05, 0.07))
    yield "speech", *white(word, word.std() * pick(0.3, 0.2))
    yield "speech, low-pass noise", *low_pass(speech, speech.std() * pick(0.5, 0.4), pick(0.9, 0.7))
    yield "counts", *counts(pick(2, 5) + pick(30, 60) * peaks(pick(1500, 2500), 8, pick(10, 7)))
    yield (
        "quantised sensor",
        *(lambda x, y: (x, np.rint(y)))(
            *white(20 + pick(3, 5) * smooth(pick(3000, 2000), pick(60, 45)), pick(0.3, 0.4))
        ),
    )
    yield (
        "steps, low-pass noise",
        *low_pass(3 * steps(pick(8000, 5000), 0.001), 0.3, pick(0.7, 0.8)),
    )

    def photograph(index, mode):
        return picture(pick("mcmaster", "cbsd68"), pick(0, 48) + index, mode)

    masked, noisy = white(photograph(3, "L"), pick(15, 12) / 255)
    rows, columns = (np.arange(side) - side // 2 for side in masked.shape)
    is_inside = np.hypot(rows[:, None], columns) < pick(160, 130)
    texture = picture("kodak24", 12, "L")[378:] if half else data.grass() / 255
    stars = gaussian_filter(1.0 * (rng.random((256, 256)) < 0.002), pick(2, 1.7))
    yield "texture", *eight_bit(texture, pick(3, 2))
    yield "gray photograph", *eight_bit(photograph(0, "L"), pick(10, 7))
    yield "colour photograph", *eight_bit(photograph(4, "RGB"), pick(25, 18))
    yield "masked image", masked * is_inside, noisy * is_inside
    yield "photon image", *counts(pick(5, 12) * photograph(6, "L"))
    yield "sparse photons", *counts(0.05 + pick(100, 60) * stars)
    clean = photograph(8, "L")
    noise = gaussian_filter(rng.standard_normal(clean.shape), pick(1, 1.2))
    yield "blurred noise", clean, clean + pick(15, 12) / 255 * noise / noise.std()
    for index in pick((2, 11), (33, 78)):
        pair = (
            picture(pick("cc15", "polyu"), index, "RGB", f"*_{end}.*") for end in ("mean", "real")
        )
        yield f"camera {index}", *pair


def baselines(y):
    """A Gaussian blur, Savitzky-Golay and scikit-image's wavelet, at their usual settings."""
    axes = range(min(y.ndim, 2))
    fitted = y
    for axis in axes:
        fitted = savgol_filter(fitted, 11, 3, axis=axis)
    blurs = [gaussian_filter(y, width, axes=axes) for width in (1, 2)]
    scale = np.abs(y).max()
    colours = {"channel_axis": -1, "convert2ycbcr": True} if y.ndim == 3 else {}
    return [*blurs, fitted, scale * denoise_wavelet(y / scale, **colours)]


def gain(clean, y, estimate):
    return 10 * np.log10(np.mean((y - clean) ** 2) / np.mean((estimate - clean) ** 2))


if __name__ == "__main__":
    print("| Input | Choice | Expected gain | Gain | Best baseline's | Seconds to choose |")
    print("| --- " * 6 + "|")
    for name, clean, y in panel(["develop", "report"].index(sys.argv[1])):
        if "".join(sys.argv[2:]) not in name:
            continue
        start = time.perf_counter()
        noise = estimate_noise(y)
        candidate, risk, _ = choose(y, noise)
        seconds = time.perf_counter() - start
        rival = np.nanmax([gain(clean, y, each) for each in baselines(y)])
        gains = risk.gain if risk else np.nan, gain(clean, y, candidate(y, noise)), rival
        figures = " | ".join(f"{value:.1f}" for value in (*gains, seconds))
        print(f"| {name} | `{candidate.name}` | {figures} |", flush=True)
