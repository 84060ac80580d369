"""How safe `denoise` is with no options: `python scripts/panel.py develop|report [WORD]`.

Each half has 24 inputs of the same kinds, with other data, lengths and noise levels. The choice was
developed on the first half alone. It needs the sets `ecg`, `speech`, `mcmaster`, `kodak24`, `cc15`
and `polyu` under DENOISEBENCH_DATA.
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
    rng = np.random.default_rng([half, seed])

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

    ticks = np.arange(pick(8000, 20_000))
    ecg = np.loadtxt(DATA / "ecg/mitdb100.csv", delimiter=",", skiprows=1)
    ecg = ecg[pick(np.s_[:4000], np.s_[8000:]), pick(-2, -1)]
    words = sorted((DATA / "speech").glob("*.wav"))[half::2]
    speech = np.concatenate([np.pad(soundfile.read(word)[0], 1000) for word in words[:5]])
    word = soundfile.read(words[7])[0]
    burst = np.zeros(pick(200_000, 500_000))
    burst[70_000:70_600] = np.hanning(600) * np.sin(pick(1.1, 0.6) * np.arange(600))

    yield "steps", *white(steps(pick(1000, 5000), pick(0.01, 0.004)), pick(0.3, 0.5))
    yield "peaks", *white(peaks(pick(2000, 1200), 12, pick(6, 3)), pick(0.05, 0.02))
    yield "drift", *white(smooth(pick(2000, 600), pick(80, 40)), pick(0.3, 0.1))
    yield "random walk", *white(np.cumsum(rng.standard_normal(pick(2000, 800))), pick(1, 2.5))
    yield "tone", *white(np.sin(pick(1.9635, 0.83) * ticks) / 2, pick(0.01, 0.1))
    yield "chirp", *white(chirp(ticks, 0.002, len(ticks), pick(0.3, 0.15)), pick(0.3, 0.05))
    yield (
        "Doppler, HeaviSine",
        *white(pywt.data.demo_signal(pick("doppler", "heavisine"), 2048), pick(0.05, 0.5)),
    )
    yield "rare burst", *white(burst, pick(0.02, 0.05))
    yield "short signal", *white(smooth(pick(100, 150), pick(6, 5)), pick(0.3, 0.2))
    yield "ECG", *white(ecg, pick(0.05, 0.1))
    yield "speech", *white(word, word.std() * pick(0.3, 0.1))
    yield "speech, low-pass noise", *low_pass(speech, speech.std() * pick(0.5, 0.3), pick(0.9, 0.8))
    yield "counts", *counts(pick(2, 10) + pick(30, 100) * peaks(pick(1500, 4000), 8, pick(10, 15)))
    yield (
        "quantised sensor",
        *(lambda x, y: (x, np.rint(y)))(
            *white(20 + pick(3, 6) * smooth(pick(3000, 1500), pick(60, 100)), pick(0.3, 0.5))
        ),
    )
    yield (
        "steps, low-pass noise",
        *low_pass(3 * steps(pick(8000, 6000), 0.001), 0.3, pick(0.7, 0.6)),
    )

    folder = pick("mcmaster", "kodak24")
    rows, columns = np.ogrid[-250:250, -250:250]
    is_inside = np.hypot(rows, columns) < pick(160, 120)
    masked, noisy = white(picture(folder, 3, "L"), pick(15, 10) / 255)
    stars = gaussian_filter(1.0 * (rng.random((256, 256)) < 0.002), pick(2, 1.5))
    yield "texture", *eight_bit(pick(data.grass, data.gravel)() / 255, pick(3, 4))
    yield "gray photograph", *eight_bit(picture(folder, 0, "L"), pick(10, 5))
    yield "colour photograph", *eight_bit(picture(folder, 4, "RGB"), pick(25, 35))
    yield "masked image", masked * is_inside, noisy * is_inside
    yield "photon image", *counts(pick(5, 20) * picture(folder, 6, "L"))
    yield "sparse photons", *counts(0.05 + pick(100, 40) * stars)
    clean = picture(folder, 8, "L")
    noise = gaussian_filter(rng.standard_normal(clean.shape), pick(1, 0.8))
    yield "blurred noise", clean, clean + pick(15, 20) / 255 * noise / noise.std()
    for index in pick((2, 11), (17, 63)):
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
