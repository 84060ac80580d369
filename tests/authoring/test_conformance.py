import threading

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from denoisebench import InputError, Range, Skip, Synthetic, check, component
from denoisebench.authoring.conformance import check_results
from denoisebench.direct import find
from tests.gate.bench import cli

UNSEEDED = np.random.default_rng(0)


def blur(y, sigma, *, width: float = 1.0):
    return gaussian_filter(y, width)


def halves(y, sigma):
    return blur(y[: len(y) // 2 * 2], sigma)


def normalises(y, sigma):
    return blur((y - y.min()) / np.ptp(y), sigma) * np.ptp(y) + y.min()


def fussy(y, sigma):
    assert y.size > 9, "too small"
    return blur(y, sigma)


def in_integers(dtype, low=-np.inf, high=np.inf):
    top = np.iinfo(dtype).max

    def wrapper(y, sigma):
        return blur((top * y.clip(low, high)).astype(int).astype(dtype) / top, sigma)

    return wrapper


def psnr_in_bytes(clean, estimate):
    clean, estimate = ((255 * x).astype(int).astype(np.uint8) / 255 for x in (clean, estimate))
    return -10 * np.log10(np.mean((clean - estimate) ** 2))


class Remembers:
    last = 0

    def __call__(self, y, sigma):
        self.last = blur(y, sigma) + 1e-2 * np.mean(self.last)
        return self.last


class RandomWeights:
    def __init__(self):
        self.width = UNSEEDED.uniform(1, 2)

    def __call__(self, y, sigma):
        return blur(y, sigma, width=self.width)


def shapeless(y, sigma, *, model):
    if model != "mine":
        raise Skip("another model")
    return blur(y, sigma)


@component(tune={"size": Range(1.5, 9), "sise": [1]})
def mistuned(y, sigma, *, size: int = 1):
    return blur(y, sigma, width=size)


def in_place(clean, estimate):
    estimate -= clean
    return -np.abs(estimate).mean()


def walk(rng):
    return rng.normal(size=9).cumsum()


@pytest.mark.parametrize(
    ("kind", "faulty", "message"),
    [
        ("denoiser", lambda y, sigma: y[..., None], r"shape \(1024, 1\) for .* \(1024,\)"),
        ("denoiser", lambda y, sigma: None, "returned None"),
        ("denoiser", halves, "odd size 101: .* Pad the input"),
        ("denoiser", lambda y, sigma: blur(np.resize(y, max(y.size, 3)), sigma), "tiny size 2"),
        ("denoiser", in_integers(np.uint8), "takes 1.1 for 0.1, as a cast to uint8"),
        ("denoiser", in_integers(np.uint16, low=0), "wrap-around: .* clip them before the cast"),
        ("metric", psnr_in_bytes, "wrap-around: .* uint8"),
        ("denoiser", normalises, "constant input: .* Guard each division"),
        ("denoiser", lambda y, sigma: blur(y, sigma) * sigma / sigma, "sigma of 0: .*nan"),
        ("denoiser", lambda y, sigma: blur(np.log(np.exp(y * 9)) / 9, sigma), "offset input"),
        ("denoiser", lambda y, sigma: blur(np.sqrt(y + 1), sigma) ** 2 - 1, "negative input"),
        ("denoiser", lambda y, sigma: blur(y, sigma) + UNSEEDED.normal(0, 1e-3), "`rng`"),
        ("denoiser", Remembers, "two results"),
        ("denoiser", RandomWeights, "two instances"),
        ("denoiser", lambda y, sigma: y - blur(y, sigma), "not the noise"),
        ("denoiser", lambda y, sigma: 255 * blur(y, sigma), "not to 255"),
        ("denoiser", lambda y, sigma: exit(0), "SystemExit"),
        ("denoiser", shapeless, "skipped every input"),
        ("denoiser", mistuned, "did you mean 'size'"),
        ("metric", lambda clean, estimate: np.abs(clean - estimate).mean(), 'better="lower"'),
        ("metric", lambda clean, estimate: clean - estimate, "not one number"),
        ("metric", lambda clean, estimate: np.nan, "returned NaN"),
        ("metric", in_place, "read-only"),
        ("noise", lambda clean, sigma: UNSEEDED.normal(clean, sigma), "two results"),
        ("source", lambda: [np.zeros(3)], "must return a mapping"),
        ("source", lambda: {"a": [np.nan]}, "found nan"),
        ("source", lambda: {"a": UNSEEDED.random(3)}, "different items"),
        ("source", lambda: Synthetic(walk, 2, data_range=(0, 1)), "wider `data_range`"),
        ("source", lambda: Synthetic(walk, 2, model=threading.Lock()), "can be pickled"),
    ],
)
def test_a_fault_is_named(kind, faulty, message):
    with np.errstate(all="ignore"), pytest.raises(AssertionError, match=message):
        check(faulty, kind=kind)


def statuses(denoiser, model=None):
    found = check_results(find("denoiser", denoiser), {}, model)
    return {(o.status, o.check) for o in found if o.status != "pass"}


def test_a_plain_function_passes_every_check():
    assert statuses(blur) == set()
    assert statuses(shapeless, model="mine") == set()


def test_doubtful_but_lawful_behaviour_draws_a_note():
    assert statuses(lambda y, sigma: y) == {("note", "beats the noisy input")}
    clipping = statuses(lambda y, sigma: blur(y, sigma).clip(0, 1))
    assert clipping == {("note", "offset input"), ("note", "negative input")}


def test_a_cast_after_clipping_does_not_wrap():
    check(in_integers(np.uint8, low=0, high=1))


def test_refusing_no_noise_or_a_few_samples_draws_a_note():
    assert statuses(lambda y, sigma: blur(y, sigma) * (sigma / sigma)) == {("note", "sigma of 0")}
    unusual = [o for o in check_results(find("denoiser", fussy), {}) if o.status != "pass"]
    assert {(o.status, o.check[:9]) for o in unusual} == {("note", "tiny size")}
    assert all("too small" in o.message and "conformance.py, line" in o.message for o in unusual)


def test_only_declared_data_is_checked_and_skipping_is_allowed():
    @component(accepts=["gray"])
    def large_gray(y, sigma):
        height, width = y.shape
        if min(height, width) < 2:
            raise Skip("too small")
        return blur(y, sigma)

    assert statuses(large_gray) == {("skip", "tiny size 1x1")}


def test_a_learner_is_fitted_but_not_on_the_checked_item():
    gaps = []

    @component(accepts=["signal"])
    class Spy:
        def fit(self, items):
            self.items = items

        def __call__(self, y, sigma):
            if sigma == 0:
                gaps.extend(np.abs(item - y).max() for item in self.items)
            return blur(y, sigma)

    check(Spy)
    assert min(gaps) > 0


def test_bad_requests_are_input_errors():
    with pytest.raises(InputError, match="did you mean 'identity'"):
        check("identiti")
    with pytest.raises(InputError, match="did you mean 'width'"):
        check(blur, params={"widht": 2})
    with pytest.raises(InputError, match="did you mean 'metric'"):
        check(blur, kind="metrics")


def test_the_command_and_its_exit_codes(tmp_path):
    (file := tmp_path / "mine.py").write_text("def scale(y, sigma, *, by=1): return by * y")
    options = [], ["--with", "by=-2"], ["--with", "by"], ["--kind", "source", "--with", "to=1"]
    assert [cli("check", f"{file}:scale", *each).exit_code for each in options] == [0, 1, 2, 2]
    both = cli("check", "gaussian").output
    assert "The source gaussian conforms" in both
    assert "The noise gaussian conforms" in both


@pytest.mark.parametrize(("setting", "kind"), [("length=64", "source"), ("clip=true", "noise")])
def test_parameters_choose_among_kinds_of_one_name(setting, kind):
    result = cli("check", "gaussian", "--with", setting)
    assert result.exit_code == 0
    assert f"The {kind} gaussian conforms" in result.output


def test_what_a_component_prints_shows_only_under_a_failure(tmp_path):
    code = "def loud(y, sigma):\n print('size', y.size, end='')\n assert y.size != 101\n return y"
    (file := tmp_path / "mine.py").write_text(code)
    lines = cli("check", f"{file}:loud").output.splitlines()
    (index,) = (index for index, line in enumerate(lines) if line.startswith("fail  signal"))
    assert lines[index + 1] == "      printed: size 101"
    assert not any(line.startswith("size") for line in lines)
    assert sum("printed" in line for line in lines) == sum(line[:4] == "fail" for line in lines)
